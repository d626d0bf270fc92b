from dataclasses import fields, replace
from unittest.mock import Mock

import pytest

from emem_agent import InputError, Step, Task
from emem_bench.env.household import Environment
from emem_bench.suites.standard.oracle import Oracle
from pairs import at_the_task, pair_of
from scene_builder.backends import open_backend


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
    assert (environment.ending, environment.memory_error, len(environment.moves)) == (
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
    assert environment.ending == "goal" and environment.memory_error


def test_nothing_commits_once_the_item_has_been_held(episode):
    environment, oracle = at_the_task(episode), Oracle(episode)
    while not environment.state.held:
        environment.act(oracle.act(environment.task()))
    environment.act(environment.task().actions[-2])
    assert environment.moves[-1].action.startswith("goto") and not environment.memory_error


def test_invalid_actions_spend_steps_and_commit_to_nothing(episode):
    environment = at_the_task(episode)
    for text in ["", "fly", "goto narnia", "open sesame"] * 2:
        assert environment.task().steps_left == 8 - len(environment.moves)
        assert not environment.act(text).ok
    assert (environment.ending, environment.memory_error) == ("step_limit", False)


def test_done_gives_up(episode):
    environment = at_the_task(episode)
    environment.act(" Done ")
    assert environment.ending == "gave_up"


def test_only_actions_on_candidates_commit_in_interaction():
    episode = pair_of("interaction", "broken").twins[0]
    answer, environment = episode.key.answer, at_the_task(episode)
    wrong = next(name for name in answer.candidates if name != answer.right)
    environment.act(f"goto {answer.place_of(episode.home, wrong)}")
    assert not environment.memory_error
    assert "broken" in environment.act(f"turn on {wrong}").feedback and environment.memory_error


def test_the_vision_track_has_frames_and_no_captions(episode):
    environment = Environment(episode, open_backend().load(episode.home), "vision")
    with pytest.raises(RuntimeError, match="hidden"):
        environment.task()
    steps = list(environment.history())
    assert not any(step.seen for step in steps) and not environment.act("fly").seen
    assert steps[0].image.size == (500, 500)


def test_a_frame_read_late_shows_its_own_moment(episode):
    early, late = (Environment(episode, open_backend().load(episode.home), "vision") for _ in range(2))
    at_once = next(early.history()).image
    steps = list(late.history())
    solve(late, episode)
    assert steps[0].image.tobytes() == at_once.tobytes() != late.now.image.tobytes()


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
    }
    assert {field.name for field in fields(Task)} == {"instruction", "now", "holding", "actions", "steps_left"}


def test_a_history_that_does_not_replay_is_bad_input_and_not_the_agents_fault():
    episode = pair_of("interaction", "locked").twins[0]
    unlocked = replace(episode, key=replace(episode.key, start=replace(episode.key.start, faults={})))
    with pytest.raises(InputError, match="does not replay"):
        at_the_task(unlocked)


@pytest.mark.parametrize("followed", [True, False])
def test_a_followed_back_end_carries_out_actions_that_nobody_looks_at(episode, followed):
    simulation = Mock()
    environment = Environment(episode, simulation, "vision", followed=followed)
    list(environment.history())
    solve(environment, episode)
    assert simulation.pixels.call_count == followed * episode.key.shortest
