import pickle
from copy import deepcopy
from dataclasses import fields, replace
from unittest.mock import Mock

import pytest

from emem_agent import InputError, Step, Task
from emem_bench.env.contract import Move
from emem_bench.env.opening import open_environment, reenact
from emem_bench.env.oracle import Oracle
from pairs import at_the_task, erred, pair_of, reachable
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Simulation
from scene_builder.snapshot import Snapshot


@pytest.fixture
def episode():
    return pair_of("passive", "surface").twins[0]


def solve(environment, episode):
    oracle = Oracle(episode)
    while not environment.ending:
        environment.act(oracle.act(environment.task()))


def test_reaching_the_goal_ends_the_task(episode):
    environment = at_the_task(episode)
    solve(environment, episode)
    assert (environment.ending, erred(environment), len(environment.moves)) == (
        "goal",
        False,
        episode.key.shortest,
    )
    with pytest.raises(RuntimeError, match="ended"):
        environment.act("done")


def test_the_episode_goes_on_after_a_memory_error_and_nothing_says_so(episode):
    answer, environment = episode.key.answer, at_the_task(episode)
    wrong = answer.place_of(episode.home, next(name for name in answer.candidates if name != answer.right))
    step = environment.act(f"goto {wrong}")
    assert step.ok and step.feedback == f"You are at the {wrong}."
    solve(environment, episode)
    assert environment.ending == "goal" and erred(environment)


def test_nothing_commits_once_the_item_has_been_held(episode):
    environment, oracle = at_the_task(episode), Oracle(episode)
    while not environment.state.held:
        environment.act(oracle.act(environment.task()))
    environment.act(environment.task().actions[-2])
    assert environment.moves[-1].action.startswith("goto") and not erred(environment)


def test_invalid_actions_spend_steps_and_commit_to_nothing(episode):
    environment = at_the_task(episode)
    for text in ["", "fly", "goto narnia", "open sesame"] * 2:
        assert environment.task().steps_left == 8 - len(environment.moves)
        assert not environment.act(text).ok
    assert (environment.ending, erred(environment)) == ("step_limit", False)


def test_done_gives_up(episode):
    environment = at_the_task(episode)
    environment.act(" Done ")
    assert environment.ending == "gave_up"


def test_only_actions_on_candidates_commit_in_interaction():
    episode = pair_of("interaction", "broken").twins[0]
    answer, environment = episode.key.answer, at_the_task(episode)
    wrong = next(name for name in answer.candidates if name != answer.right)
    environment.act(f"goto {answer.place_of(episode.home, wrong)}")
    assert not erred(environment)
    assert "broken" in environment.act(f"turn on {wrong}").feedback and erred(environment)


def test_the_vision_track_has_frames_and_no_captions(episode):
    environment = open_environment(episode, open_backend(), "vision")
    with pytest.raises(RuntimeError, match="hidden"):
        environment.task()
    steps = list(environment.history())
    assert not any(step.seen for step in steps) and environment.act("fly") and not environment.task().now.seen
    assert steps[0].image.size == (500, 500)


def test_a_frame_read_late_shows_its_own_moment(episode):
    early, late = (open_environment(episode, open_backend(), "vision") for _ in range(2))
    at_once = next(early.history()).image
    steps = list(late.history())
    solve(late, episode)
    assert steps[0].image.tobytes() == at_once.tobytes() != late.task().now.image.tobytes()


def test_an_agent_gets_only_what_a_robot_would():
    assert {field.name for field in fields(Step)} == {
        "index",
        "room",
        "action",
        "ok",
        "feedback",
        "speech",
        "seen",
        "draw",
        "place",
        "time",
        "speaker",
        "camera",
        "draw_depth",
    }
    assert {field.name for field in fields(Task)} == {
        "instruction",
        "now",
        "holding",
        "actions",
        "steps_left",
        "number",
        "speaker",
    }


def test_a_history_that_does_not_replay_is_bad_input_and_not_the_agents_fault():
    episode = pair_of("interaction", "locked").twins[0]
    unlocked = replace(episode, key=replace(episode.key, start=replace(episode.key.start, faults={})))
    with pytest.raises(InputError, match="does not replay"):
        at_the_task(unlocked)


@pytest.mark.parametrize("followed", [True, False])
def test_a_followed_back_end_carries_out_actions_that_nobody_looks_at(episode, followed):
    simulation = Mock(Simulation, **{"pixels.return_value": {}})
    backend = Mock(**{"capabilities.repeats_frames": not followed})
    environment = open_environment(episode, backend, "vision", simulation=simulation)
    list(environment.history())
    solve(environment, episode)
    assert simulation.pixels.call_count == followed * episode.key.shortest


def test_a_loosely_spelt_plan_wins_and_each_move_keeps_its_own_string(episode):
    environment = at_the_task(episode)
    loose = [f"{n}. {action.replace(' ', ' the ', 1).title()}." for n, action in enumerate(episode.solution(), 1)]
    moves = [environment.act(text) for text in loose]
    assert environment.ending == "goal" and not erred(environment)
    assert [(move.action, move.said, move.respelled) for move in moves] == [
        (action, text, True) for action, text in zip(episode.solution(), loose, strict=True)
    ]


def test_going_to_where_it_stands_spends_a_step_and_is_no_memory_error(episode):
    environment = at_the_task(episode)
    move = environment.act(f"go to the {environment.task().now.place}")
    assert (move.ok, move.memory_error, environment.task().steps_left) == (True, False, 7)


def test_a_move_that_an_older_run_could_not_read_is_reenacted_as_unread(episode):
    environment, text = at_the_task(episode), episode.solution()[0].replace("goto", "goto the")
    start = environment.state
    step = reenact(environment, Move(text, False, "No place is called that.", False, False))
    assert (step.action, step.ok, environment.state) == (text, False, start)


def test_no_attribute_of_a_step_leads_to_the_world(episode):
    task = at_the_task(episode, "vision").task()
    assert not [thing for thing in reachable(task) if type(thing).__module__.startswith("scene_builder")]
    assert any(
        isinstance(thing, Snapshot) for thing in reachable(open_backend().load(episode.home).picture(episode.key.start))
    )


def test_a_step_can_be_copied_and_pickled_with_its_frame(episode):
    step = at_the_task(episode, "vision").task().now
    copies = deepcopy(step), pickle.loads(pickle.dumps(step))
    assert all(copy.image.tobytes() == step.image.tobytes() for copy in copies)


@pytest.mark.parametrize(
    ("family", "variant", "pictured"),
    [
        ("passive", "inside", True),
        ("dynamic", "moved unseen", True),
        ("dynamic", "told", False),
        ("interaction", "locked", False),
    ],
)
def test_a_task_knows_which_deciding_steps_need_their_frames(family, variant, pictured):
    (task,) = pair_of(family, variant).twins[0].tasks
    assert task.pictured == ({step for fact in task.evidence for step in fact} if pictured else set())
