import gzip
import json
import os
import random
import subprocess
import sys

import pytest
import shapely
from pydantic import TypeAdapter

import home_checks
from house_files import outside_data
from scene_builder.errors import SceneInputError
from scene_builder.homes.ithor import ROOM_KINDS, compose, home_of
from scene_builder.world.home import Home

LARGE = ("Fridge", "Sofa", "Bed", "Toilet", "ArmChair", "Dresser", "Desk", "DiningTable", "CoffeeTable", "TVStand")


@pytest.fixture(scope="module")
def rooms():
    return {source: home_of([source]) for source in ROOM_KINDS}


@pytest.mark.parametrize(
    "check", [home_checks.misnamed, home_checks.overlapping, home_checks.adrift, home_checks.cameras_astray]
)
def test_every_room_is_sound(rooms, check):
    assert len(rooms) == 120
    assert [(source, fault) for source, home in rooms.items() for fault in check(home)] == []


def test_every_room_has_a_door_surfaces_and_a_device(rooms):
    for home in rooms.values():
        assert home.rooms[0].doors and home.devices, home.name
        assert sum(receptacle.door is None for receptacle in home.receptacles) >= 4, home.name


def test_splits_share_no_room_and_test_has_the_last_ten():
    used = {
        split: {room.source for seed in range(150) for room in compose(random.Random(seed), split).rooms}
        for split in ("train", "val", "test")
    }
    assert [len(sources) for sources in used.values()] == [60, 20, 40]
    assert len(set().union(*used.values())) == 120
    assert used["test"] == {f"FloorPlan{base + number}" for base in (0, 200, 300, 400) for number in range(21, 31)}


def test_a_home_has_four_zones_and_enough_for_episodes():
    for seed in range(100):
        home = compose(random.Random(seed), "test")
        assert [(room.name, room.zone) for room in home.rooms] == list(
            zip(("kitchen", "living room", "bedroom", "bathroom"), range(4), strict=True)
        )
        assert 24 <= len(home.places) <= 50
        assert len({device.place for device in home.devices}) >= 6
        assert sum(receptacle.door is not None for receptacle in home.receptacles) >= 6


def test_the_test_split_has_thirty_types_of_receptacle(rooms):
    last_ten = [home for source, home in rooms.items() if int(source.removeprefix("FloorPlan")) % 100 > 20]
    assert len({receptacle.kind for home in last_ten for receptacle in home.receptacles}) >= 30


def test_a_home_survives_json():
    home, adapter = compose(random.Random(1), "val"), TypeAdapter(Home)
    assert adapter.validate_json(adapter.dump_json(home)) == home


def test_another_process_makes_the_same_home():
    sources = ["FloorPlan7", "FloorPlan218", "FloorPlan324", "FloorPlan426"]
    code = f"from scene_builder.homes.ithor import home_of; print(home_of({sources}))"
    other = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other.strip() == repr(home_of(sources))


def test_rooms_of_one_kind_are_numbered():
    home = home_of(["FloorPlan301", "FloorPlan302"])
    assert {"bedroom 1 bed", "bedroom 2 bed"} <= set(home.place)
    assert list(home_checks.misnamed(home)) == []


@pytest.mark.parametrize("sources", [["FloorPlan31"], [], ["FloorPlan1", "FloorPlan1"]])
def test_wrong_rooms_are_refused(sources):
    with pytest.raises(SceneInputError, match="room"):
        home_of(sources)


def test_an_l_shaped_counter_leaves_its_corner_free(rooms):
    counter = "CounterTop|-01.87|+00.95|-01.21"
    legs = [fixture.box for fixture in rooms["FloorPlan1"].fixtures if fixture.source == counter]
    assert {box.yaw for box in legs} == {0, 90}
    assert not any(home_checks.footprint(box).contains(shapely.Point(-1.1, -1.0)) for box in legs)


def test_compartments_are_named_as_seen_from_the_front(rooms):
    compared = 0
    for home in rooms.values():
        for name, one in home.receptacle.items():
            if " top " in name and (other := home.receptacle.get(name.replace(" top ", " bottom "))):
                assert one.area.y > other.area.y, name
            if " left " in name and (other := home.receptacle.get(name.replace(" left ", " right "))):
                # Whoever faces a fixture has its own right on their left.
                assert other.door.box.to_local(one.area.x, one.area.z)[0] > 0, name
                compared += 1
    assert compared > 50


def test_fixtures_match_an_independent_record(rooms):
    folder, pieces, fronts, ids, known = outside_data("ithor", "objects"), [], [], 0, 0
    for source, home in rooms.items():
        objects = json.loads(gzip.decompress((folder / f"{source}.json.gz").read_bytes()))
        sources = {thing.source for thing in (*home.fixtures, *home.receptacles)} - {""}
        ids, known = ids + len(sources), known + len(sources & set(objects))
        doors = {one.source: one.door.box for one in home.receptacles if one.kind in ("Drawer", "Cabinet")}
        for name, real in objects.items():
            x, y, z = (real["axisAlignedBoundingBox"]["center"][axis] for axis in "xyz")
            if real["objectType"] in LARGE:
                alike = [home_checks.footprint(one.box) for one in home.fixtures if one.kind == real["objectType"]]
                pieces.append(shapely.contains_xy(alike, x, z).any())
            if door := doors.get(name):
                rise = door.y + door.height / 2 + home.rooms[0].elevation - y
                fronts.append(max(abs(door.to_local(x, z)[0]), abs(rise)) < 0.15)
    print(f"{known} of {ids} ids are known; {sum(pieces)} of {len(pieces)} large pieces cover their true centre;")
    print(f"{sum(fronts)} of {len(fronts)} drawers and cabinets are within 0.15 m of their place in the face")
    assert known > 0.97 * ids
    assert sum(pieces) > 0.95 * len(pieces)
    assert sum(fronts) > 0.95 * len(fronts)


def test_walkable_floor_is_clear_by_an_independent_record(rooms):
    folder, clear = outside_data("ithor", "reachable"), {}
    for source, home in rooms.items():
        points = shapely.points(json.loads((folder / f"{source}.json").read_text())["reachable_xz"])
        standing = [home_checks.footprint(one.box) for one in home.fixtures if one.box.y == 0 and one.kind != "Floor"]
        clear[source] = shapely.contains(shapely.Polygon(home.rooms[0].outline) - shapely.union_all(standing), points)
    free, total = sum(own.sum() for own in clear.values()), sum(map(len, clear.values()))
    worst = min(clear, key=lambda source: clear[source].mean())
    print(f"{free} of {total} walkable points are clear; the worst room is {worst}, at {clear[worst].mean():.0%}")
    assert free > 0.98 * total
    assert clear[worst].mean() > 0.8
