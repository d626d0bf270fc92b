import hashlib
from collections import deque
from dataclasses import replace
from random import Random

import pytest

from emem_bench.env.contract import Pair
from emem_bench.suites.standard.twins import history_fault, task_fault
from pairs import VARIANTS, at_the_task, erred, pair_of
from scene_builder.world.rules import Event, happen

POLICIES = 24


def view(task, *, frame=False):
    now = task.now
    shown = now.image.tobytes() if frame else b""
    return repr((task.instruction, task.holding, task.actions, task.steps_left, now)).encode() + shown


def play(episode, policy, hints):
    """A deterministic policy with no history: its every choice hangs on all that it has seen during the task.

    So that it often wins one twin, it knows both twins' answers, though not which twin it is in. Odd policies first
    peek, with actions that commit to nothing.
    """
    environment, seen, views = at_the_task(episode), hashlib.sha256(str(policy).encode()), []
    peeks = (policy % 2) * (1 + policy % 3)
    while not environment.ending:
        task = environment.task()
        views.append((view(task, frame=policy < 2), erred(environment)))
        seen.update(views[-1][0])
        rng = Random(seen.digest())
        if len(views) <= peeks:
            safe = [a for a in task.actions if a != "done" and not a.startswith(episode.key.answer.committing)]
            options = safe or ["look around"]
        else:
            tried = {move.action for move in environment.moves}
            options = [a for a in hints[policy // 2 % 2] if a in task.actions and a not in tried][:1]
            options = options if options and rng.random() < 0.95 else task.actions
        environment.act(rng.choice(options))
    return environment.ending == "goal" and not erred(environment), views


def solution(episode):
    return episode.solution()


@pytest.mark.parametrize(("family", "variant"), VARIANTS)
def test_no_policy_that_ignores_the_history_wins_both_twins(family, variant):
    twins = pair_of(family, variant).twins
    hints, wins = [solution(twin) for twin in twins], 0
    for policy in range(POLICIES):
        (won_a, views_a), (won_b, views_b) = (play(twin, policy, hints) for twin in twins)
        assert not (won_a and won_b)
        wins += won_a + won_b
        for (a, erred_a), (b, erred_b) in zip(views_a, views_b, strict=False):
            assert a == b or erred_a or erred_b
    assert wins, "these policies must be able to win one twin, or the test proves nothing"


def starts(pair):
    return tuple(deque(twin.replay(), maxlen=1)[0].state for twin in pair.twins)


def with_answers(pair, **changes):
    keys = [replace(twin.key, answer=replace(twin.key.answer, **changes)) for twin in pair.twins]
    return Pair(pair.id, tuple(replace(twin, key=key) for twin, key in zip(pair.twins, keys, strict=True)))


def test_a_task_that_starts_in_sight_of_a_candidate_is_refused():
    pair = pair_of("passive", "surface")
    answer = pair.twins[0].key.answer
    beside = answer.place_of(pair.twins[0].home, answer.right)
    assert task_fault(pair, starts(pair)) is None
    assert "told apart" in task_fault(pair, tuple(replace(state, at=beside) for state in starts(pair)))


@pytest.mark.parametrize(
    ("family", "variant"), [("passive", "inside"), ("interaction", "locked"), ("dynamic", "left on")]
)
def test_a_free_look_is_refused(family, variant):
    pair = pair_of(family, variant)
    assert "told apart" in task_fault(with_answers(pair, committing=("put",)), starts(pair))


def test_a_goal_that_costs_no_risk_is_refused():
    pair = pair_of("generalization", "by kind")
    assert "goal can be reached" in task_fault(with_answers(pair, committing=()), starts(pair))


def test_an_example_left_lying_at_the_answer_is_refused():
    pair = pair_of("generalization", "by kind")
    left = []
    for twin, state in zip(pair.twins, starts(pair), strict=True):
        example = next(item for item in twin.home.item if state.base_of(item) is None)
        left.append(happen(twin.home, state, Event("move", example, twin.key.answer.right)))
    assert "told apart" in task_fault(pair, tuple(left))


def test_twins_must_share_their_distractors():
    pair = pair_of("dynamic", "told")
    a, b = pair.twins
    steps = (replace(b.history.steps[0], action="goto elsewhere"), *b.history.steps[1:])
    assert "outside their clues" in history_fault(
        Pair(pair.id, (a, replace(b, history=replace(b.history, steps=steps))))
    )
    assert "different answers" in history_fault(Pair(pair.id, (a, a)))
