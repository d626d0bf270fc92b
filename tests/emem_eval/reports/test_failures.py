import pytest

from emem_bench.env.contract import Move
from emem_eval import open_dataset, run_episode
from emem_eval.reports.failures import cause_of, causes_of
from emem_eval.scoring.results import Result
from pairs import at_the_task, pair_of


def cause(episode, actions, events=(), ending="gave_up", after=()):
    environment = at_the_task(episode, "vision")
    for action in actions:
        environment.act(action)
    result = Result.of(episode, episode.tasks[0], ending, moves=environment.moves)
    assert not result.success
    return cause_of(episode, result, [*events, *({"event": "move"} for _ in actions), *after])


def traced(event, steps, **fields):
    return {"event": event, "steps": list(steps), **fields}


def toward(episode, candidate):
    return f"goto {episode.key.answer.place_of(episode.home, candidate)}"


@pytest.fixture(scope="module")
def passive():
    episode = pair_of("passive", "surface").twins[0]
    answer = episode.key.answer
    wrong = next(name for name in answer.candidates if toward(episode, name) != toward(episode, answer.right))
    return episode, [toward(episode, wrong)], episode.key.evidence[0][0]


def test_the_cause_is_the_first_stage_that_lost_the_clue(passive):
    episode, astray, clue = passive
    written, found, missed = traced("write", [clue]), traced("evidence", [clue]), traced("evidence", [])
    assert cause(episode, astray, [traced("write", []), missed]) == "never_written"
    assert cause(episode, astray, [written, missed]) == "not_retrieved"
    assert cause(episode, astray, [written, found]) == "retrieved_not_used"
    assert cause(episode, astray, [written, missed], after=[found]) == "not_retrieved"
    assert cause(episode, astray) == "untraced"
    assert cause(episode, ["done"], [written, missed]) == "not_retrieved"


def test_a_frame_noted_without_the_target_does_not_count_as_written(passive):
    episode, astray, clue = passive

    def noting(name):
        return [traced("write", [clue], notes=[{"step": clue, "caption": name}]), traced("evidence", [])]

    assert cause(episode, astray, noting("zzz")) == "never_written"
    assert cause(episode, astray, noting(f"x{episode.key.answer.target.split()[-1]}y")) == "never_written"
    assert cause(episode, astray, noting(episode.key.answer.target)) == "not_retrieved"


def test_a_step_whose_action_was_logged_with_no_note_of_its_frame_is_not_written(passive):
    episode, astray, clue = passive
    logged = traced("write", episode.key.evidence[0], notes=[])
    assert cause(episode, astray, [logged, traced("evidence", [])]) == "never_written"
    assert cause(episode, astray, [logged, traced("evidence", [clue], frames=[clue])]) == "retrieved_not_used"


def test_what_comes_after_the_wrong_action_is_too_late(passive):
    episode, astray, clue = passive
    written, found = traced("write", [clue]), traced("evidence", [clue])
    assert cause(episode, astray, [written], after=[found]) == "not_retrieved"
    assert cause(episode, astray, [traced("write", [])], after=[written, found]) == "never_written"


@pytest.mark.parametrize("wrong", [True, False])
@pytest.mark.parametrize(("traced_at", "recall"), [(0, 1), (1, 0)])
def test_recall_counts_only_before_the_deciding_action(passive, wrong, traced_at, recall):
    episode, astray, clue = passive
    actions = [*astray * wrong, *episode.solution(), "done"]

    class Citer:
        def __init__(self, context):
            self.trace, self.plan = context.trace, enumerate(actions)

        def observe(self, step):
            pass

        def act(self, task):
            number, action = next(self.plan)
            if number == traced_at:
                self.trace("evidence", steps=[clue], tokens=7)
            return action

    (row,) = run_episode(Citer, episode, "captioned", reraise=True)
    assert row.memory_error == wrong
    assert (row.evidence_recall, row.evidence_precision, row.evidence_tokens) == (recall, recall, 7)


def test_a_lifes_clue_is_looked_for_in_the_writes_of_all_tasks_before(lives):
    life = next(open_dataset(lives).episodes())
    own, key = next((o, k) for o, k in zip(life.key.rehearsals, life.tasks, strict=True) if k.number and o.sightings)
    first, clues = life.tasks[0], [step for fact in key.evidence for step in fact]
    failed = Result.of(life, key, "memory_error", moves=[Move("goto far", False, "", True, True)])

    def cause_after(*earlier):
        results = {first.id: Result.of(life, first, "goal"), key.id: failed}
        traces = {first.id: earlier, key.id: [traced("write", []), traced("evidence", []), {"event": "move"}]}
        return causes_of(life, results, lambda task: traces.get(task, []))[key.id]

    def noting(text):
        return traced("write", clues, notes=[{"step": step, "caption": text} for step in clues])

    assert cause_after(traced("write", [])) == cause_after(noting("zzz")) == "never_written"
    shown = ", ".join(thing for _, thing in own.sightings)
    assert cause_after(traced("write", clues)) == cause_after(noting(shown)) == "not_retrieved"
    assert cause_after(traced("write", []), {"event": "left_out"}) == cause_after() == "not_retrieved"


def test_failures_that_are_not_of_memory(passive):
    episode, astray, _ = passive
    first = episode.solution()[0]
    assert cause(episode, [first, "done"]) == "execution"
    assert cause(episode, ["pick unicorn", "done"]) == "execution"
    assert cause(episode, ["I would go north", "done"]) == cause(episode, [], ending="format_error") == "format"
    assert cause(episode, [], ending="context_overflow") == "error"
    assert cause(episode, astray, [traced("evidence", [])], ending="format_error") == "not_retrieved"


def test_following_an_older_sighting_is_stale_and_a_guess_at_the_same_place_is_not():
    episode = pair_of("dynamic", "moved unseen").twins[0]
    target = episode.key.answer.target
    sighting = min(step for step, item in episode.key.sightings if item == target)
    back = [toward(episode, list(episode.replay())[sighting].state.base_of(target))]
    assert cause(episode, back, [traced("evidence", [sighting])]) == "stale"
    assert cause(episode, back, [traced("evidence", [])]) == "not_retrieved"


def test_following_a_switch_that_was_undone_since_is_stale():
    episode = pair_of("dynamic", "left on").twins[0]
    wrong = next(name for name in episode.key.answer.candidates if name != episode.key.answer.right)
    actions = [toward(episode, wrong), f"turn off {wrong}"]
    last = {entry.action: step for step, entry in enumerate(episode.history.steps)}
    deciding = [steps[0] for steps in episode.key.evidence]
    assert cause(episode, actions, [traced("evidence", [last[f"turn on {wrong}"]])]) == "stale"
    assert cause(episode, actions, [traced("evidence", deciding)]) == "retrieved_not_used"


def test_a_trace_of_any_shape_can_be_read(passive):
    episode, astray, _ = passive
    odd = [traced("write", ["x", None], notes=[3, {"step": []}]), {"event": "evidence", "steps": "all"}]
    assert cause(episode, astray, odd) == "never_written"
