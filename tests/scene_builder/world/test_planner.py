from itertools import product

import pytest

from scene_builder.world.planner import Goal, plan
from scene_builder.world.rules import Event, apply, happen, menu
from two_rooms import HOME, START


def fewest_steps(goal):
    """By trying everything on the menu."""
    states = [START]
    for steps in range(7):
        if any(map(goal.met, states)):
            return steps
        reached = [apply(HOME, state, action).state for state in states for action in menu(HOME, state)]
        states = list({repr((s.at, s.held, sorted(s.opened), sorted(s.spots.items()))): s for s in reached}.values())
    return None


@pytest.mark.parametrize(
    ("item", "support"), list(product(["egg", "red mug"], ["bed", "dresser top drawer", "fridge"]))
)
def test_plans_work_and_none_is_shorter(item, support):
    goal, state = Goal("rests", item, support), START
    actions = plan(HOME, START, goal)
    for action in actions:
        state = apply(HOME, state, action).state
    assert goal.met(state) and len(actions) == fewest_steps(goal)


def test_locks_and_faults_stop_the_planner():
    assert plan(HOME, START, Goal("rests", "egg", "dresser low drawer")) is None
    assert plan(HOME, START, Goal("on", "lamp")) is None
    assert len(plan(HOME, happen(HOME, START, Event("fault", "lamp")), Goal("on", "lamp"))) == 2


def test_it_frees_its_hand_first():
    holding = happen(HOME, START, Event("hand over", "egg"))
    assert [action.verb for action in plan(HOME, holding, Goal("rests", "red mug", "bed"))] == [
        "put",
        "pick",
        "goto",
        "put",
    ]


def test_it_meets_several_goals():
    assert "close fridge" in map(str, plan(HOME, START, Goal("rests", "egg", "bed"), Goal("closed", "fridge")))
