import json
import shutil
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest
from PIL import Image

from emem_agent import InputError, Step
from emem_agent.perception.boxes import overlaps
from emem_agent.perception.builtin import Builtin
from emem_bench.env.opening import open_environment
from emem_eval import open_dataset, run_episode
from scene_builder.backends import open_backend
from scene_builder.homes import ithor
from scene_builder.snapshot import Spot
from scene_builder.world.home import Item
from scene_builder.world.kinds import item_kinds
from scene_builder.world.state import State

SHIPPED = Path(str(files("emem_agent.perception") / "builtin_weights"))


@pytest.fixture(scope="module")
def clue(dataset):
    """A step that shows a clue on a surface, without captions, and the clue as the captions have it."""
    episode = next(one for one in open_dataset(dataset).episodes() if one.variants[0] in ("surface", "crowded"))
    index, name = episode.key.sightings[0]
    step = next(one for one in open_environment(episode, open_backend(), "captioned").history() if one.index == index)
    return replace(step, seen=()), next(thing for thing in step.seen if thing.name == name)


def seen_in(step, frame, name):
    (thing,) = (thing for thing in Builtin().see(replace(step, draw=lambda: frame)) if thing.name == name)
    return thing


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("EMEM_DETECTOR", str(shutil.copytree(SHIPPED, tmp_path / "weights")))
    return tmp_path / "weights"


@pytest.mark.parametrize(("suite", "noise"), [("dataset", "none"), ("dataset", "moderate"), ("lives", "none")])
def test_it_finds_the_clues_of_test_rooms(cli, request, suite, noise):
    words = "--noise", noise, "--one-twin", "--every", 20, "--workers", 0, "--json"
    scores = json.loads(cli("perceive", request.getfixturevalue(suite), *words).stdout)
    assert scores["clues"] >= 8 and scores["reports"] >= 50
    assert min(scores["clue_recall"], scores["clue_support"], scores["precision"]) >= 0.85
    assert scores["clue_overlap"] >= 0.75


def test_a_clue_is_described_as_a_caption_would(clue):
    step, thing = clue
    assert replace(seen_in(step, step.image, thing.name), box=None) == thing


def seen_after(home, state, action):
    step = Step(0, home.place[state.at].room, action, draw=open_backend().load(home).picture(state), place=state.at)
    return {str(replace(thing, box=None)) for thing in Builtin().see(step)}


@pytest.mark.parametrize(("fault", "shown"), [(None, "on"), ("dead", "off")])
@pytest.mark.parametrize("hour", [None, 21.5])
def test_a_lamp_that_stays_dark_is_off_whatever_its_switch_did(fault, shown, hour):
    home = ithor.home_of(["FloorPlan321"])
    lamp = next(device for device in home.devices if "lamp" in device.name)
    faults = {lamp.name: fault} if fault else {}
    state = State(lamp.place, facing=lamp.name, lit=frozenset([lamp.name]), faults=faults, hour=hour)
    assert f"{lamp.name} ({shown})" in seen_after(home, state, f"turn on {lamp.name}")


def test_it_tells_what_is_in_a_box_in_a_compartment_and_in_the_hand():
    kinds = ("red box", "Box"), ("green apple", "Apple"), ("blue mug", "Mug"), ("pink book", "Book")
    items = tuple(Item(name, kind, name.split()[0], item_kinds()[kind].size, 0) for name, kind in kinds)
    home = replace(ithor.home_of(["FloorPlan21", "FloorPlan321"]), items=items)
    bed, drawer = (next(one for one in home.receptacles if word in one.name.split()) for word in ("bed", "drawer"))
    spots = {"red box": Spot(bed.name), "green apple": Spot("red box"), "pink book": Spot(drawer.name)}
    at_bed = seen_after(home, State(bed.place, spots, "blue mug"), f"goto {bed.place}")
    assert {f"red box on {bed.name}", "green apple in red box", "blue mug held"} <= at_bed
    opened = State(drawer.place, spots, facing=drawer.name, opened=frozenset([drawer.name]))
    assert {f"pink book in {drawer.name}", f"{drawer.name} (open)"} <= seen_after(home, opened, f"open {drawer.name}")


def test_with_no_place_given_a_support_goes_by_its_noun(clue):
    step, thing = clue
    support = seen_in(Step(0, "", ""), step.image, thing.name).support
    assert support and support != thing.support and not support.startswith(step.room)


@pytest.mark.parametrize("side", [375, 1000])
def test_boxes_are_in_the_pixels_of_a_frame_of_any_size(clue, side):
    step, thing = clue
    box, other = (seen_in(step, frame, thing.name).box for frame in (step.image, step.image.resize((side, side))))
    assert overlaps([edge * side / 500 for edge in box], other)[0] > 0.75


def test_a_frame_need_not_be_square_or_rgb(clue):
    step, thing = clue
    left, top, right, bottom = seen_in(step, step.image, thing.name).box
    wide = seen_in(step, step.image.crop((0, 30, 500, 470)).convert("RGBA"), thing.name)
    assert overlaps((left, top - 30, right, bottom - 30), wide.box)[0] > 0.75


@pytest.mark.parametrize("size", [None, (1, 1), (3000, 2), (0, 0), (500, 500)])
def test_a_blank_frame_or_none_shows_nothing(size):
    assert Builtin().see(Step(0, "", "", draw=size and (lambda: Image.new("L", size)))) == ()


def test_emem_wins_on_the_vision_track_with_no_model(dataset):
    episode = next(one for one in open_dataset(dataset).episodes() if one.family == "passive")
    (result,) = run_episode("emem", episode, track="vision", reraise=True)
    assert result.success


@pytest.mark.parametrize("name", ["finder.onnx", "namer.onnx", "weights.json"])
@pytest.mark.parametrize("harm", ["missing", "cut", "empty"])
def test_a_missing_or_damaged_file_is_named(weights, name, harm):
    path = weights / name
    path.unlink() if harm == "missing" else path.write_bytes(path.read_bytes()[: 1000 * (harm == "cut")])
    with pytest.raises(InputError, match=rf"{name}(: No such file| is damaged).*EMEM_DETECTOR"):
        Builtin()


def test_a_lost_label_is_noticed(weights):
    manifest = json.loads((weights / "weights.json").read_text())
    del manifest["labels"]["kinds"][0]
    (weights / "weights.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"weights\.json is damaged"):
        Builtin()


def test_damaged_weights_stop_a_run_before_it_starts(cli, dataset, weights, tmp_path):
    (weights / "namer.onnx").write_bytes(b"nothing")
    done = cli("eval", dataset, "--agent", "emem", "--track", "vision", "--workers", 0, "--out", tmp_path / "run")
    assert done.returncode == 2 and "namer.onnx is damaged" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "run").exists()


def test_the_weights_are_small_and_have_a_card():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10**7
    assert "emem-bench train-detector" in (SHIPPED / "README.md").read_text()
