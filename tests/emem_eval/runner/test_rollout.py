"""The loop, through `run_episode`."""

from dataclasses import replace

import pytest

from emem_agent import Agent, Context, GaveUp, InputError, RequestRefused
from emem_bench.env.oracle import KeyReader
from emem_eval import open_dataset, run_episode
from emem_eval.runner.rollout import Rollout
from emem_eval.runner.tracing import TraceLog
from emem_eval.scoring.scores import summarise
from small_life import Listener, SmallLives


@pytest.fixture(scope="module")
def life(dataset):
    return SmallLives(dataset).episode("life-00000-a")


@pytest.fixture(scope="module")
def episode(dataset):
    return open_dataset(dataset).episode("passive-00000-a")


def play(agent, episode, track="captioned", **more):
    return run_episode(agent, episode, track, renderer="cpu", **more)


class Faulty(Listener):
    """Raises `error` in the method `where`, when the second task is the next or the current one."""

    def __init__(self, where, error):
        super().__init__(Context())
        self.where, self.error, self.ended = where, error, 0

    def observe(self, step):
        self.fail("observe")
        super().observe(step)

    def act(self, task):
        self.fail("act")
        return super().act(task)

    def end_task(self):
        self.fail("end_task")
        self.ended += 1

    def fail(self, method):
        if method == self.where and self.ended == 1:
            raise self.error


def test_each_task_has_a_row(life):
    rows = play(Listener, life)
    assert [(row.task, row.number, row.family, row.sense, row.kept_bytes) for row in rows[:2]] == [
        ("life-00000-a-00", 0, "passive", "seen", 10),
        ("life-00000-a-01", 1, "hearsay", "told", 20),
    ]
    assert len(rows) == 4 and all(row.success and row.chance == 0.25 and row.episode == life.id for row in rows)


@pytest.mark.parametrize(
    ("where", "error", "endings", "ended"),
    [
        ("act", KeyError("mug"), ["goal", "agent_error", "goal", "goal"], 4),
        ("act", RequestRefused("filtered"), ["goal", "request_refused", "goal", "goal"], 4),
        ("observe", KeyError("mug"), ["goal", *["agent_error"] * 3], 1),
        ("end_task", KeyError("mug"), ["goal", "goal", "agent_error", "agent_error"], 1),
    ],
)
def test_a_fault_in_act_ends_one_task_and_any_other_ends_the_rest(life, where, error, endings, ended):
    rows = play(agent := Faulty(where, error), life)
    assert [row.ending for row in rows] == endings and agent.ended == ended
    assert all(str(error) in row.message and not row.moves for row in rows if not row.success)


def test_a_constructor_that_fails_ends_every_task(life):
    assert [row.message[:17] for row in play(lambda: 1 / 0, life)] == ["ZeroDivisionError"] * 4


def test_a_fault_can_be_let_out_but_giving_up_is_none(life):
    with pytest.raises(KeyError, match="mug"):
        play(Faulty("act", KeyError("mug")), life, reraise=True)
    assert play(Faulty("act", GaveUp()), life, reraise=True)[1].ending == "gave_up"


def test_a_wrong_choice_ends_a_lifes_task(life):
    class Sitter(Agent):
        def observe(self, step): ...

        def act(self, task):
            return "goto sofa"

    assert [row.ending for row in play(Sitter, life)] == ["goal", *["memory_error"] * 3]


def test_a_key_reader_is_made_with_its_episode_and_context(episode):
    class Reader(KeyReader):
        def __init__(self, episode, context):
            self.plan = iter(episode.solution(0) if context.track == "captioned" else ())

        def observe(self, step): ...

        def act(self, task):
            return next(self.plan).replace("goto ", "Go to the ")

    (row,) = play(Reader, episode)
    assert row.success and summarise([row])["respelled_actions"] == sum("goto" in m.action for m in row.moves) > 0


def test_the_scratch_folder_is_empty_and_goes_with_the_episode(life):
    folders = []

    def make(context):
        assert not any(context.folder.iterdir())
        folders.append(context.folder)
        (context.folder / "notes").touch()
        return Listener(context)

    assert all(row.success for _ in range(2) for row in play(make, life))
    assert folders[0] != folders[1] and not any(folder.exists() for folder in folders)


@pytest.mark.parametrize(
    ("track", "field", "recall"),
    [("captioned", "text", 1), ("vision", "text", 0), ("vision", "frames", 1), ("vision", "perceived", 1)],
)
def test_a_pictured_clue_counts_only_if_its_frame_was_shown_or_read(life, track, field, recall):
    class Citer(Listener):
        def act(self, task):
            self.context.trace("evidence", steps=[self.heard[-1].index], **{field: [self.heard[-1].index]})
            return "done"

    assert [row.evidence_recall for row in play(Citer, life, track)[:2]] == [recall, 1]


def test_evidence_traced_once_a_lifes_task_is_decided_has_no_recall(life):
    class Late(Listener):
        def act(self, task):
            return "goto sofa"

        def end_task(self):
            self.context.trace("evidence", steps=[self.heard[-1].index])

    assert [row.evidence_recall for row in play(Late, life, "captioned") if row.memory_error] == [0, 0, 0]


def test_a_task_that_failed_before_retrieving_has_no_recall(life):
    class Early(Listener):
        def act(self, task):
            return super().act(task) if task.number else 1 / 0

    assert summarise(play(Early, life))["evidence"] == {"recall": 0.75, "precision": 1, "tokens": None}
    assert summarise(play("oracle", life))["evidence"]["recall"] is None


def test_a_trace_has_its_own_task_the_agents_spelling_and_a_limit(life):
    class Wordy(Listener):
        def act(self, task):
            self.context.trace("lost_write", steps=[], reason="x" * 1000)
            return super().act(task)

    environment, trace = life.begin(None), TraceLog(limit=500)
    act = environment.act
    environment.act = lambda text: replace(act(text), said=text.upper())
    rows = list(Rollout(life, environment, "captioned", trace).play(lambda: Wordy(Context(trace=trace))))
    for result, events in rows:
        assert [event["event"] for event in events] == ["kept", "evidence", "move", "left_out"]
        assert events[2]["said"] == events[2]["action"].upper() and result.lost_writes == 1


def test_wrong_arguments_are_named(episode):
    with pytest.raises(InputError, match=r"dataset\.episodes\(\)"):
        run_episode("random", episode.id)
    with pytest.raises(InputError, match="give its class"):
        run_episode(Listener(Context()), episode, options={"depth": 2})
