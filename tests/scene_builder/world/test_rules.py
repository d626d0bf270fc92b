from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emem_bench.env.replay import action_of
from scene_builder.world.actions import VERBS, Action
from scene_builder.world.placing import footprint
from scene_builder.world.rules import Event, ImpossibleEventError, apply, happen, menu
from scene_builder.world.state import snapshot
from two_rooms import HOME, START

NAMES = sorted({*HOME.place, *HOME.receptacle, *HOME.device, *HOME.item, "unicorn"})
ANY_ACTION = st.builds(Action, st.sampled_from(VERBS), st.sampled_from(NAMES))


def do(*texts, state=START, home=HOME):
    for text in texts:
        outcome = apply(home, state, action_of(text))
        state = outcome.state
    return outcome


def wander(choices):
    state = START
    for choice in choices:
        actions = menu(HOME, state)
        state = apply(HOME, state, actions[choice % len(actions)]).state
    return state


REACHED = st.lists(st.integers(0, 60), max_size=40).map(wander)


def test_an_item_is_carried_from_one_place_to_another():
    outcome = do("pick red mug", "goto bed", "put bed")
    assert outcome.ok and outcome.state.held is None
    assert outcome.state.spots["red mug"].support == "bed"


def test_a_shut_compartment_keeps_its_contents_out_of_reach_and_sight():
    shut = do("goto fridge", "pick egg")
    assert not shut.ok and "egg" not in dict(snapshot(HOME, shut.state).items)
    assert do("goto fridge", "open fridge", "pick egg").state.held == "egg"
    assert "closed" in do("pick red mug", "goto fridge", "put fridge").feedback


@pytest.mark.parametrize(("attempt", "fault"), [("open dresser low drawer", "locked"), ("turn on lamp", "broken")])
def test_a_fault_refuses_every_attempt_until_it_is_mended(attempt, fault):
    outcome = do("goto dresser", attempt, attempt)
    assert not outcome.ok and fault in outcome.feedback
    mended = happen(HOME, outcome.state, Event("fault", action_of(attempt).target))
    assert do(attempt, state=mended).ok


def test_a_box_takes_its_content_along():
    state = do("pick red mug", "put blue box", "pick blue box").state
    assert state.carries("red mug")
    assert do("goto bed", "put bed", "pick red mug", state=state).state.held == "red mug"


def test_a_full_receptacle_refuses_more():
    filled = do("pick red mug", "goto dresser", "open dresser top drawer", "put dresser top drawer").state
    outcome = do("put dresser top drawer", state=happen(HOME, filled, Event("hand over", "egg")))
    assert not outcome.ok and "no room" in outcome.feedback and outcome.state.held == "egg"


def test_items_stay_in_their_room_in_a_sealed_home():
    sealed = replace(HOME, sealed=True)
    assert not do("pick red mug", "goto bed", home=sealed).ok
    assert do("pick red mug", "goto fridge", home=sealed).ok


def test_residents_obey_the_world_too():
    with pytest.raises(ImpossibleEventError):
        happen(HOME, START, Event("move", "blue box", "dresser top drawer"))
    with pytest.raises(ImpossibleEventError):
        happen(HOME, do("pick red mug").state, Event("hand over", "egg"))


def test_a_refusal_does_not_say_whether_or_where_a_thing_is():
    assert do("pick egg").feedback == do("pick unicorn").feedback.replace("unicorn", "egg")
    assert "locked" not in do("open dresser low drawer").feedback


@given(REACHED, ANY_ACTION)
def test_no_action_loses_copies_or_overlaps_an_item(state, action):
    after = apply(HOME, state, action).state
    assert sorted([*after.spots, *filter(None, [after.held])]) == sorted(HOME.item)
    for (one, here), (other, there) in combinations(after.spots.items(), 2):
        a, b = footprint(here, HOME.item[one].size), footprint(there, HOME.item[other].size)
        apart = abs(a.right - b.right) >= a.half_width + b.half_width
        assert here.support != there.support or apart or abs(a.forward - b.forward) >= a.half_depth + b.half_depth


@given(REACHED, ANY_ACTION)
def test_a_refusal_changes_nothing_but_the_gaze(state, action):
    outcome = apply(HOME, state, action)
    assert outcome.ok or replace(outcome.state, facing=state.facing) == state


@given(REACHED, ANY_ACTION)
def test_whatever_changes_the_world_is_on_the_menu(state, action):
    changed = replace(apply(HOME, state, action).state, facing=state.facing) != state
    assert not changed or action in menu(HOME, state)


@given(REACHED)
def test_faults_show_in_neither_menu_nor_frame(state):
    sound = replace(state, faults={})
    assert menu(HOME, state) == menu(HOME, sound)
    assert snapshot(HOME, state) == snapshot(HOME, sound)
