import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from emem_bench.env.household import pinhole
from scene_builder.backends import open_backend
from scene_builder.backends.conformance import ROOMS, Trial
from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.process import UnityFault
from scene_builder.errors import SceneInputError, UnusableHomeError
from scene_builder.homes.ithor import home_of
from scene_builder.homes.procthor import house_home, read_houses
from scene_builder.snapshot import Spot
from scene_builder.world.state import State
from stand_in.homes import furnished_house
from stand_in.launcher import StandIn

INTERACTIONS = ("PickupObject", "PutObject", "OpenObject", "CloseObject", "ToggleObjectOn", "ToggleObjectOff")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    stand_in = StandIn(tmp_path_factory.mktemp("unity"))
    with stand_in.backend() as backend:
        yield stand_in, Trial(backend)


@pytest.fixture
def stand_in(running):
    yield running[0]
    running[0].plan()


@pytest.fixture
def trial(running):
    running[1].simulation = running[1].simulation.anew()
    running[1].simulation.pixels(running[1].start)
    return running[1]


def every_interaction(trial):
    drawer, device = trial.receptacle(trial.small, shuts=True), trial.home.devices[0]
    state = trial.act(trial.act(trial.start, "pick", trial.flat), "put", trial.table.name)
    state = replace(state, at=drawer.place, facing=None, spots={})
    state = trial.act(trial.act(state, "open", drawer.name), "close", drawer.name)
    return trial.act(trial.act(replace(state, at=device.place), "turn on", device.name), "turn off", device.name)


def test_a_home_keeps_only_what_unity_has_and_items_stay_in_their_room(trial):
    assert trial.home.sealed
    assert "bedroom rug" in home_of(ROOMS).receptacle
    assert not [fixture for fixture in trial.home.fixtures if fixture.kind == "Floor"]
    assert all(front.source for fixture in trial.home.fixtures for front in fixture.fronts if front.motion)
    supplies = trial.backend.adapt(home_of(ROOMS)).inventory
    assert "AlarmClock" in supplies["bedroom"].keys() - supplies["living room"].keys()
    assert "Box" not in supplies["living room"]
    assert (supplies["bedroom"]["Pen"].prominent, supplies["bedroom"]["Mug"].prominent) == (False, True)


def test_an_adapted_home_is_drawn_by_the_embedded_back_end(trial):
    embedded = open_backend().load(trial.home)
    for receptacle in trial.home.receptacles:
        opened = frozenset([receptacle.name] if receptacle.door else ())
        state = State(receptacle.place, {trial.small: Spot(receptacle.name)}, None, receptacle.name, opened)
        assert trial.small in embedded.pixels(state), receptacle.name


def test_a_home_made_for_the_embedded_back_end_is_refused(trial):
    with pytest.raises(SceneInputError, match="Generate one with `backend=ai2thor`"):
        trial.backend.load(replace(trial.home, items=(replace(trial.home.items[0], colour="red"),)))


def test_each_action_is_one_forced_interaction_in_unity(trial, stand_in):
    # Each state is new, or its frame would be remembered.
    drawer, device = trial.receptacle(trial.small, shuts=True), trial.home.devices[0]
    with stand_in.listening() as requests:
        state = trial.act(replace(trial.act(trial.start, "pick", trial.flat), spots={}), "put", trial.table.name)
        state = trial.act(replace(state, at=drawer.place), "open", drawer.name)
        state = trial.act(state, "close", drawer.name)
        state = trial.act(replace(state, at=device.place), "turn on", device.name)
        trial.act(state, "turn off", device.name)
    made = [request for request in requests if request["action"] in INTERACTIONS]
    assert list(dict.fromkeys(request["action"] for request in made)) == list(INTERACTIONS)
    assert all(set(request) == {"action", "objectId", "forceAction", "sequenceId"} for request in made)
    assert "Reset" not in {request["action"] for request in requests}


def test_a_room_is_restored_at_once_though_its_ids_change(trial, stand_in):
    before = trial.simulation.pixels(trial.start)
    away = trial.act(trial.start, "goto", trial.home.places[-1].name)
    with stand_in.listening() as requests:
        after = trial.simulation.pixels(replace(away, at=trial.start.at, lit=frozenset([trial.home.devices[0].name])))
    actions = [request["action"] for request in requests]
    assert (actions.count("Reset"), actions.count("SetObjectPoses"), actions.count("PlaceObjectAtPoint")) == (1, 1, 0)
    assert after == before


@pytest.mark.parametrize("action", [*INTERACTIONS[:1], *INTERACTIONS[2:], "TeleportFull"])
def test_a_success_that_changes_nothing_is_a_disagreement(action, trial, stand_in):
    stand_in.plan(ignore=[action])
    with pytest.raises(Disagreement):
        every_interaction(trial)
    stand_in.plan()
    assert every_interaction(trial).lit == frozenset()


@pytest.mark.parametrize("forget_disabled", [False, True])
def test_an_item_goes_and_comes_back_whether_or_not_unity_lists_it_meanwhile(forget_disabled, trial, stand_in):
    stand_in.plan(forget_disabled=forget_disabled)
    assert trial.large not in trial.simulation.pixels(replace(trial.start, spots={}))
    assert trial.shows(replace(trial.start, spots={trial.large: trial.start.spots[trial.large]}), trial.large)


def test_a_disabled_item_that_is_still_in_the_frame_is_a_disagreement(trial, stand_in):
    stand_in.plan(ignore=["DisableObject"])
    with pytest.raises(Disagreement, match="draws an item that it has disabled"):
        trial.simulation.pixels(replace(trial.start, spots={}))


@pytest.mark.parametrize("action", ["DisableObject", "EnableObject", "HideObject", "UnhideObject"])
def test_a_refusal_to_show_or_hide_an_item_is_a_disagreement(action, trial, stand_in):
    stand_in.plan(refuse=[action])
    with pytest.raises(Disagreement, match="show or hide"):
        trial.simulation.pixels(State(trial.table.place, held=trial.small))
        trial.simulation.pixels(replace(trial.start, spots={trial.small: Spot(trial.table.name)}))


def test_a_held_item_hides_nothing_and_shows_again_when_it_is_put_down(trial):
    holding = replace(trial.start, held=trial.small)
    assert trial.simulation.pixels(holding) == trial.simulation.pixels(trial.start)
    assert trial.shows(trial.act(holding, "put", trial.table.name), trial.small)


def test_a_held_item_that_a_resident_takes_away_shows_when_it_is_back(trial):
    trial.simulation.pixels(replace(trial.start, held=trial.small))
    trial.simulation.pixels(replace(trial.start, spots={}))
    assert trial.shows(replace(trial.start, spots={trial.small: Spot(trial.table.name)}), trial.small)


def test_an_item_that_a_resident_took_from_a_drawer_does_not_move_with_it(trial):
    drawers = (r for r in trial.home.receptacles if r.kind == "Drawer")
    drawer = next(r for r in drawers if trial.home.place[r.place].room == trial.room)
    state = trial.act(trial.act(State(drawer.place, held=trial.small), "open", drawer.name), "put", drawer.name)
    moved = replace(state, at=trial.table.place, facing=None, spots={trial.small: Spot(trial.table.name)})
    before = trial.simulation.pixels(moved)[trial.small]
    assert trial.simulation.pixels(replace(moved, opened=frozenset())).get(trial.small) == before


def test_a_put_that_finds_no_room_is_tried_by_hand_before_it_is_a_disagreement(trial, stand_in):
    holding = replace(trial.start, held=trial.small)
    stand_in.plan(refuse=["PutObject"])
    trial.simulation.pixels(holding)
    assert trial.shows(trial.act(holding, "put", trial.table.name), trial.small)
    stand_in.plan(refuse=["PutObject", "PlaceObjectAtPoint"])
    with pytest.raises(Disagreement, match="no room") as caught:
        trial.act(replace(holding, spots={}), "put", trial.table.name)
    assert caught.value.item == trial.small


def test_an_item_behind_another_is_known_to_be_hidden(trial):
    behind = {trial.large: Spot(trial.table.name, 0, 0.075), trial.small: Spot(trial.table.name, 0, 0)}
    alone = trial.simulation.legibility(replace(trial.start, spots={trial.small: behind[trial.small]}), trial.small)
    hidden = trial.simulation.legibility(replace(trial.start, spots=behind), trial.small)
    assert hidden.unhidden < alone.unhidden == 1


def test_threads_share_one_unity(trial, stand_in):
    states = [replace(trial.start, spots={name: spot}) for name, spot in trial.start.spots.items()] * 2
    starts = len(stand_in.read("pids"))
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda state: trial.simulation.anew().pixels(state), states))
    assert [set(one).intersection(trial.home.item) for one in seen] == [set(state.spots) for state in states]
    assert len(stand_in.read("pids")) == starts


def test_one_crash_loses_nothing_and_a_second_is_the_back_ends_error(trial, stand_in):
    stand_in.plan(crash="PickupObject", times=3)
    with pytest.raises(UnityFault, match="PickupObject"):
        trial.act(trial.start, "pick", trial.flat)
    assert trial.shows(trial.act(trial.start, "pick", trial.flat), trial.large)


def test_a_camera_is_known_without_asking_unity(trial, stand_in):
    with stand_in.listening() as requests:
        cameras = {trial.simulation.camera(State(place.name)) for place in trial.home.places}
    assert len(cameras) > 3 and not requests


def test_depth_is_drawn_once_it_is_asked_for_and_puts_an_items_pixels_where_unity_has_it(tmp_path):
    stand_in = StandIn(tmp_path)
    with stand_in.backend() as backend:
        trial = Trial(backend)
        drawer, simulation = trial.receptacle(trial.small, shuts=True), trial.simulation
        inside = State(drawer.place, {trial.small: Spot(drawer.name)}, None, drawer.name, frozenset([drawer.name]))
        simulation.pixels(trial.start)
        assert not any(request.get("renderDepthImage") for request in stand_in.read("requests.jsonl"))
        for state, name in (trial.start, trial.large), (inside, trial.small):
            bare, depth = simulation.depth(replace(state, spots={}))(), simulation.depth(state)()
            alone = replace(state, spots={name: state.spots[name]})
            rows, columns = np.nonzero(simulation.depth(alone)() != bare)
            points = pinhole(simulation.camera(state)).point(columns, rows, depth[rows, columns])
            things = backend._studio.unity.step({"action": "GetReachablePositions"}).things.values()
            (real,) = (thing for thing in things if thing.kind == trial.home.item[name].kind)
            points[:, 1] += trial.home.room[trial.room].elevation
            within = (abs(points - real.centre) <= np.array(real.extent) / 2 + 0.01).all(axis=1)
            assert len(rows) > 100 and within.mean() > 0.95


@pytest.mark.parametrize(
    ("action", "reason"), [("CreateHouse", "could not build"), ("GetReachablePositions", "nowhere to stand")]
)
def test_a_house_that_unity_refuses_is_one_to_skip(action, reason, trial, stand_in, tmp_path):
    (path := tmp_path / "house.json").write_text(json.dumps(furnished_house()))
    stand_in.plan(refuse=[action])
    with pytest.raises(UnusableHomeError, match=reason):
        trial.backend.adapt(house_home(read_houses(path)[0]), [str(path)])
