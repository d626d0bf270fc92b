import math
from dataclasses import replace

import numpy as np
import pytest

from render_scenes import CAMERA, block, put, room, wandering
from scene_builder.geometry import Box, Camera
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Instance, Legibility, Scene, Stage

AHEAD = Camera(0.0, 0.0, 0.0, 0.0, 0.0, 90.0)  # At 200 pixels, a metre covers 100 of them from a metre away.
RED, WHITE = (255, 0, 0), (255, 255, 255)


def card(width, height, x, z, id, colour=RED):
    """A thin box centred at the height of the eye, with its face at depth `z`."""
    return put((width, height, 1e-4), colour, (x, -height / 2, z + 5e-5), id)


def facing(*movers, held=()):
    return Scene(Stage((), ()), movers, held, AHEAD)


@pytest.fixture
def renderer():
    return ReferenceRenderer(200)


def test_x_is_right_y_is_up_and_size_falls_with_depth(renderer):
    rows, columns = np.nonzero(renderer.ids(facing(put((0.4, 0.2, 1e-4), RED, (0.6, 0.2, 2.0), 7))) == 7)
    assert (columns.min(), columns.max() + 1, rows.min(), rows.max() + 1) == (120, 140, 80, 90)


@pytest.mark.parametrize("yaw", [0, 35, 90, 200])
def test_cameras_and_instances_turn_as_boxes_do(renderer, yaw):
    x, z = Box(1, 0, 2, 0, 0, 0, yaw).to_world(0.5, 1.0)
    turned = put((0.4, 0.2, 1e-4), RED, (x, -0.1, z), 3, yaw)
    scene = Scene(Stage((), ()), (turned,), (), Camera(1, 0, 2, yaw, 0, 90))
    assert (renderer.ids(scene) == renderer.ids(facing(card(0.4, 0.2, 0.5, 1, 3)))).all()


def test_a_positive_pitch_looks_down(renderer):
    scene = Scene(Stage((put((0.1, 0.1, 0.1), RED, (0, -1.05, 1), 2),), ()), (), (), replace(AHEAD, pitch=45))
    assert renderer.ids(scene)[100, 100] == 2


def test_the_nearer_hides_the_farther_and_what_is_held_hides_both(renderer):
    near, far, held = card(0.2, 0.2, 0, 1, 1), card(0.8, 0.8, 0, 2, 2), card(0.5, 0.5, 0, 5, 3)
    assert renderer.pixels(facing(near, far, held=(held,))) == {0: 38400, 1: 300, 2: 1200, 3: 100}


def test_the_back_of_a_triangle_is_not_drawn(renderer):
    assert renderer.pixels(facing(put((2, 2, 2), RED, (0, -1, 0), 1))) == {0: 40000}


@pytest.mark.parametrize("seed", range(12))
def test_a_room_that_crosses_the_near_plane_has_no_cracks(renderer, seed):
    rng = np.random.default_rng(seed)
    shell = Instance(block((3, 3, 3), WHITE, inward=True), (0, -1.5, 0), 0, 1)
    angles = rng.uniform(-90, 90, 2) if seed % 2 else rng.integers(-2, 3, 2) * 45.0
    camera = Camera(*(rng.uniform(-1.4, 1.4, 3) * (seed % 2)), *angles, 90)
    assert renderer.pixels(Scene(Stage((shell,), ()), (), (), camera)) == {1: 40000}


def test_ids_pixels_and_frames_agree_and_earlier_scenes_leave_no_trace(renderer):
    for scene in wandering(0, 40):
        ids = renderer.ids(scene)
        assert (ids == ReferenceRenderer(200).ids(scene)).all()
        assert (ids == renderer.draw(scene).ids).all()
        assert renderer.pixels(scene) == dict(zip(*np.unique(ids, return_counts=True), strict=True))
        ids[:] = 9  # It is the caller's to change.


def test_unhidden_counts_what_is_covered_and_what_is_beyond_the_edge(renderer):
    scene = facing(card(0.8, 0.8, 0, 2, 1), card(0.4, 0.6, 0.3, 1, 2), card(0.4, 0.2, -1, 1, 3))
    assert [renderer.legibility(scene, id).unhidden for id in (1, 2, 3)] == [0.75, 1.0, 0.5]
    assert renderer.legibility(scene, 1).pixels == 1200
    assert renderer.legibility(scene, 4) == Legibility(0, 0.0, 0.0)


def test_contrast_is_the_cielab_distance_from_the_background(renderer):
    cards = card(0.2, 0.2, -0.5, 1, 1), card(0.2, 0.2, 0.5, 1, 2, WHITE), card(9, 9, 0, 2, 3, WHITE)
    scene = facing(*cards, held=(card(0.2, 0.2, 0, 1, 4, (0, 0, 0)),))
    red_from_white = math.dist((53.24, 80.09, 67.20), (100, 0, 0))
    contrasts = [renderer.legibility(scene, id).contrast for id in (1, 2, 4)]
    assert contrasts == pytest.approx([red_from_white, 0, 100], abs=0.1)


def test_an_id_that_a_frame_cannot_hold_is_refused(renderer):
    with pytest.raises(ValueError, match="65,535"):
        renderer.pixels(facing(card(1, 1, 0, 1, 70_000)))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("triangles", np.full((12, 3), 24, np.int32), "does not exist"),
        ("materials", np.full(12, 99, np.uint8), "does not exist"),
        ("colours", np.zeros((11, 3), np.uint8), "shape"),
        ("vertices", np.full((24, 3), np.nan, np.float32), "not finite"),
    ],
)
def test_a_broken_mesh_is_refused(renderer, field, value, cause):
    broken = Instance(replace(block((1, 1, 1), RED), **{field: value}), (0, 0, 0), 0, 2)
    with pytest.raises(ValueError, match=cause):
        renderer.ids(Scene(room(), (broken,), (), CAMERA))
