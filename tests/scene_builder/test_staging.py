import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

import home_checks
from home_checks import view
from house_files import house
from scene_builder import staging as staging_module
from scene_builder.geometry import Camera
from scene_builder.homes.ithor import home_of
from scene_builder.homes.procthor import house_home, read_houses
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.sheets.homes import CAPTION, TILE, draw_home, draw_plan
from scene_builder.snapshot import Snapshot, Spot
from scene_builder.staging import Staging
from scene_builder.world.home import Home, Item
from scene_builder.world.kinds import CONTAINER_FLOOR, item_kinds

SOURCES = ["FloorPlan25", "FloorPlan224", "FloorPlan323", "FloorPlan427"]
ITEMS = tuple(Item(kind.lower(), kind, "red", item_kinds()[kind].size) for kind in ("Mug", "Box", "Fork", "Plunger"))
TOP, BOTTOM = "bedroom side table 1 top drawer", "bedroom side table 1 bottom drawer"


@pytest.fixture(scope="module")
def home():
    return replace(home_of(SOURCES), items=ITEMS)


@pytest.fixture(scope="module")
def renderer():
    return ReferenceRenderer()


@pytest.fixture(scope="module")
def seen(home, renderer):
    staging = Staging(home)
    return lambda moment: {staging.labels.get(key): n for key, n in renderer.pixels(staging.scene(moment)).items()}


def test_a_fork_is_large_and_unhidden_in_every_corner_of_every_area(home, renderer):
    shown = list(home_checks.forks_in_corners(home, renderer))
    assert len(shown) > 200
    assert [one.name for one, fork in shown if fork.pixels < 300 or fork.unhidden < 0.9] == []


def test_areas_lie_on_what_is_drawn(home):
    assert [one.name for one, drops in home_checks.drops(home) if max(map(abs, drops)) > 0.006] == []


def test_every_place_shows_its_fixture(home, seen):
    for place in home.places:
        moment = Snapshot(home.zone_of(place.name), place.camera, (), None, frozenset(), frozenset())
        assert seen(moment).get(place.name, 0) > 2000, place.name


def test_a_compartment_shows_its_contents_only_when_open(home, seen):
    for one in (one for one in home.receptacles if one.door):
        items = [("mug", Spot(one.name))]
        assert "mug" in seen(view(home, one, items, opened=[one.name])), one.name
        assert "mug" not in seen(view(home, one, items)), one.name


def test_an_open_drawer_is_pushed_aside_to_see_the_one_below(home, seen):
    items = [("fork", Spot(BOTTOM)), ("mug", Spot(TOP))]
    alone = seen(view(home, home.receptacle[BOTTOM], items, opened=[BOTTOM]))
    both = seen(view(home, home.receptacle[BOTTOM], items, opened=[BOTTOM, TOP]))
    assert both["fork"] == alone["fork"] and "mug" not in both
    assert both[TOP] != alone[TOP]


def test_every_device_shows_whether_it_is_on(home):
    staging, renderer = Staging(home), ReferenceRenderer(100)
    for device in home.devices:
        off, on = (renderer.draw(staging.scene(view(home, device, lit=lit))).rgb for lit in ([], [device.name]))
        assert (np.abs(on.astype(int) - off).max(axis=2) > 30).sum() >= 12, device.name  # 300 pixels at full size.


def test_an_item_in_a_box_sits_on_its_floor_and_comes_along(home, seen):
    bed = home.receptacle["bedroom bed"]
    items = [("mug", Spot("box")), ("box", Spot(bed.name, 0.2, 0.1, 30))]
    mug, box = Staging(home).scene(view(home, bed, items)).movers[-2:]
    assert np.subtract(mug.position, box.position) == pytest.approx((0, CONTAINER_FLOOR, 0))
    assert {"mug", "box"} <= set(seen(view(home, bed, items[:1], held="box")))


@pytest.mark.parametrize("fov", [40, 75])
@pytest.mark.parametrize("name", ["mug", "box", "fork", "plunger"])
def test_the_held_item_is_whole_in_the_lower_right_corner(home, renderer, name, fov):
    staging, bed = Staging(home), home.receptacle["bedroom bed"]
    ids = renderer.ids(staging.scene(view(home, replace(bed, camera=replace(bed.camera, fov=fov)), held=name)))
    rows, columns = np.nonzero(ids == next(key for key, label in staging.labels.items() if label == name))
    assert len(rows) > 300
    assert 395 <= rows.min() <= rows.max() < 499 and 320 < columns.min() <= columns.max() < 499


def test_a_room_has_the_same_stage_and_meshes_in_any_home_and_thread(home):
    other = TypeAdapter(Home).validate_json(TypeAdapter(Home).dump_json(home_of(["FloorPlan21", *SOURCES[1:]])))
    moment = view(home, home.receptacle[TOP], opened=[TOP])
    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(lambda one: Staging(one).scene(moment), [home, other] * 2)
    assert all(scene.stage is first.stage and scene.movers == first.movers for scene in rest)


def test_the_cache_of_stages_is_bounded(monkeypatch):
    monkeypatch.setattr(staging_module, "MOST_SETS", 1)
    monkeypatch.setattr(staging_module, "_sets", type(staging_module._sets)())
    one, other = home_of(["FloorPlan401"]), home_of(["FloorPlan404"])
    stages = [Staging(home).scene(view(home, home.devices[0])).stage for home in (one, one, other, one)]
    assert stages[0] is stages[1] and stages[0] is not stages[3]


def test_a_frame_looks_through_an_open_wall_but_into_no_other_zone(tmp_path, renderer):
    (tmp_path / "house.json").write_text(json.dumps(house()))
    home = house_home(read_houses(tmp_path / "house.json")[0])
    staging, names = Staging(home), set()
    for yaw in range(0, 360, 60):
        scene = staging.scene(Snapshot(0, Camera(3, 1.6, 2, yaw, 15, 75), (), None, frozenset(), frozenset()))
        names |= {staging.labels[key] for key in renderer.pixels(scene) if key}
    assert {"kitchen fridge", "living room sofa"} <= names
    assert not any(name.startswith("bedroom") for name in names)


def test_the_sheet_has_the_plan_and_a_view_of_each_place_with_its_items():
    home = replace(home_of(["FloorPlan427"]), items=ITEMS)
    empty, laid = (np.array(draw_home(home, spots)) for spots in ({}, {"mug": Spot(home.places[0].name)}))
    plan = np.array(draw_plan(home, empty.shape[1]))
    assert np.array_equal(empty[: len(plan)], plan) and len(empty) == len(plan) + TILE + 2 * CAPTION
    assert (empty != laid)[len(plan) :, :TILE].any(axis=2).sum() > 300
