import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from pydantic import TypeAdapter

import home_checks
from damage import damaged
from house_files import holodeck_house, house, outside_data, room, thing
from scene_builder.errors import SceneInputError, UnusableHomeError
from scene_builder.homes.habits import habits, table
from scene_builder.homes.procthor import house_home, objects_kept, read_houses
from scene_builder.meshes.shapes import usual_size
from scene_builder.world.home import Home

CHECKS = (home_checks.misnamed, home_checks.overlapping, home_checks.adrift, home_checks.cameras_astray)


@pytest.fixture
def home_from(tmp_path):
    def make(record):
        (tmp_path / "house.json").write_text(json.dumps(record))
        return house_home(read_houses(tmp_path / "house.json")[0])

    return make


def assert_hosts_episodes(home):
    assert [fault for check in CHECKS for fault in check(home)] == []
    assert len({one.place for one in home.receptacles if not one.door}) >= 12
    assert sum(one.door is not None for one in home.receptacles) >= 6
    assert len({device.place for device in home.devices}) >= 4


def test_a_holodeck_house_keeps_the_furniture_that_its_ids_name(home_from, tmp_path):
    home = home_from(holodeck_house())
    kept = {fixture.source.partition("-")[0]: fixture for fixture in home.fixtures if fixture.source}
    assert {name: fixture.kind for name, fixture in kept.items()} == {
        "sectional_sofa": "Sofa",
        "writing desk": "Desk",
        "Coffee Table": "CoffeeTable",
        "table lamp": "DeskLamp",
        "wall shelf": "Shelf",
    }
    assert kept["writing desk"].box.size == (1.5, 0.76, 0.7)
    assert objects_kept(read_houses(tmp_path / "house.json")[0]) == (5, 8)
    assert_hosts_episodes(home)


@settings(max_examples=60)
@given(damaged(holodeck_house()) | damaged(house()))
def test_any_damage_to_a_house_is_refused_or_gives_a_sound_home(tmp_path_factory, record):
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(record))
    with suppress(SceneInputError, UnusableHomeError):
        home = house_home(read_houses(path)[0])
        assert [fault for check in CHECKS for fault in check(home)] == []


def test_every_kind_that_holodeck_can_name_has_a_habit_and_a_size():
    kinds = {kind for _, kinds in table("holodeck_names.csv") for kind in kinds.split()}
    assert kinds <= habits().keys() and all(all(usual_size(kind)) for kind in kinds)


def test_objects_cannot_nest_without_end(home_from):
    stack = thing("0", "Box_1", (1, 1, 1), 0)
    for level in range(1, 120):
        stack = thing(str(level), "Box_1", (1, 1, 1), 0, stack)
    with pytest.raises(SceneInputError, match="nested 32 deep"):
        home_from(house() | {"objects": [stack]})


def test_open_walls_join_zones_and_sealed_rooms_are_left_out(home_from):
    home = home_from(house())
    assert {one.name: one.zone for one in home.rooms} == {
        "kitchen": 0,
        "living room": 0,
        "bedroom 1": 1,
        "bedroom 2": 2,
    }
    assert len(home.room["living room"].outline) == 6
    assert home.room["kitchen"].openings == home.room["living room"].openings == (((4, 0), (4, 4)),)


@pytest.mark.parametrize("old_schema", [False, True])
def test_doors_and_windows_are_measured_along_their_wall(home_from, old_schema):
    home = home_from(house(old_schema))
    doors = {one.name: [(door.x, door.yaw) for door in one.doors] for one in home.rooms}
    assert doors == {"kitchen": [(3, 180)], "bedroom 1": [(3, 0)], "living room": [(6, 180)], "bedroom 2": [(6, 0)]}
    window = home.fixture["bedroom 1 window"].box
    assert (window.x, window.y, window.yaw) == (2.5, 1, 180)


def test_a_sparse_house_is_filled_and_keeps_its_own_furniture(home_from):
    home = home_from(house())
    assert_hosts_episodes(home)
    assert {one.source for one in home.fixtures} == {"1|0", "1|1", "2|0", "3|0", "window|3|0", ""}
    assert {one.box.yaw for one in home.fixtures if one.kind == "CounterTop"} == {90, 0}
    assert home.receptacle["kitchen fridge"].door
    assert TypeAdapter(Home).validate_json(TypeAdapter(Home).dump_json(home)) == home


def test_rooms_of_different_houses_have_different_sources(home_from):
    one, other = home_from(house()), home_from(house() | {"windows": []})
    assert not {room.source for room in one.rooms} & {room.source for room in other.rooms}


def test_a_room_that_procthor_could_not_walk_is_left_out(home_from):
    warned = house() | {"metadata": {"warnings": {"RoomsNotNavigable": "Rooms [4] / 5 are not navigable."}}}
    assert [one.name for one in home_from(warned).rooms] == ["kitchen", "living room", "bedroom"]


def test_a_house_with_slanted_walls_serves(home_from):
    rooms = [room(1, "Hallway", [(0, 0), (7, 1), (9, 6), (4, 9), (-1, 6)])]
    assert_hosts_episodes(home_from({"rooms": rooms, "walls": [], "objects": []} | {"doors": None}))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rooms": [room(1, "Bathroom", [(0, 0), (0, 2), (2, 2), (2, 0)])], "doors": []}, "too few surfaces"),
        ({"rooms": [room(1, "Kitchen", [(0, 0), (4, 4), (0, 4), (4, 0)])]}, "outline crosses itself"),
        ({"rooms": [room(1, "Kitchen", [(0, 0), (0, 900), (900, 0)])]}, "too small or too large"),
        ({"rooms": house()["rooms"][:1] * 2}, "one id"),
        ({"walls": []}, "no place in a wall"),
        ({"objects": [thing(str(number), "Fridge_1", (2, 1, 2), 0) for number in range(200)]}, "too many objects"),
    ],
)
def test_a_house_that_cannot_serve_gives_its_reason(home_from, change, reason):
    with pytest.raises(UnusableHomeError, match=reason):
        home_from(house() | change)


def test_the_checks_notice_faults(home_from):
    home = home_from(house())
    fridge, place = home.fixture["kitchen fridge"], home.place["kitchen fridge"]
    floating = replace(fridge, box=replace(fridge.box, x=2, y=0.3))
    inside = replace(place, camera=replace(place.camera, x=fridge.box.x, z=fridge.box.z))
    broken = replace(home, fixtures=(*home.fixtures, fridge, floating), places=(*home.places, inside))
    assert all(list(check(broken)) for check in CHECKS)


def test_every_real_house_of_several_rooms_serves():
    houses = [one for one in read_houses(outside_data("procthor", "houses")) if len(one.record().rooms) > 1]
    assert len(houses) >= 10
    for one in houses:
        assert_hosts_episodes(house_home(one))
