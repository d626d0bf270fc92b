from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from render_scenes import CAMERA, block, put, room, wandering
from scene_builder.geometry import Camera
from scene_builder.render.cpu import occlusion
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Instance, Material, Scene, Stage

GREY = (150, 150, 150)


def draw(*movers, stage=None, held=(), camera=CAMERA, size=250):
    return ReferenceRenderer(size).draw(Scene(stage or room(), movers, held, camera))


def darkening(frame, before, id=1):
    """How much darker each pixel of an id has become."""
    return (before.rgb.mean(axis=2) - frame.rgb.mean(axis=2))[(frame.ids == id) & (before.ids == id)]


@pytest.mark.parametrize(("seed", "size"), [(0, 500), (1, 333), (2, 530)])
def test_reuse_changes_no_pixel(seed, size):
    renderer = ReferenceRenderer(size)
    for scene in wandering(seed, 40):
        reused, fresh = renderer.draw(scene), ReferenceRenderer(size).draw(scene)
        assert (reused.rgb == fresh.rgb).all()
        assert (reused.ids == fresh.ids).all()
        reused.rgb[:] = 0  # It is the caller's to change.


def test_reuse_changes_no_pixel_in_a_real_room(kitchen_scenes):
    renderer = ReferenceRenderer()
    for scene in kitchen_scenes + kitchen_scenes[::-2]:
        fresh = ReferenceRenderer().draw(scene)
        assert (renderer.draw(scene).rgb == fresh.rgb).all()
        assert (renderer.ids(scene) == fresh.ids).all()


def test_reuse_follows_a_shadow_cast_from_out_of_view():
    renderer, empty = ReferenceRenderer(250), Scene(room(), (), (), CAMERA)
    overhead = replace(empty, movers=(put((0.2, 0.05, 0.2), GREY, (0.3, 2.1, 0.35), 2),))
    before, after = renderer.draw(empty), renderer.draw(overhead)
    assert 2 not in after.ids
    assert darkening(after, before).max() > 20
    assert (after.rgb == ReferenceRenderer(250).draw(overhead).rgb).all()


def test_reuse_follows_a_change_of_order_between_coincident_movers():
    red, blue = (put((0.2, 0.2, 0.2), colour, (0, 0.75, 0), 2) for colour in ((200, 0, 0), (0, 0, 200)))
    renderer, stage = ReferenceRenderer(250), room()
    renderer.draw(Scene(stage, (red, blue), (), CAMERA))
    assert (renderer.draw(Scene(stage, (blue, red), (), CAMERA)).rgb == draw(blue, red).rgb).all()


def test_a_small_change_lights_few_pixels_again(monkeypatch):
    renderer, empty, lit = ReferenceRenderer(), Scene(room(), (), (), CAMERA), []
    renderer.draw(empty)
    openness = occlusion.openness
    monkeypatch.setattr(occlusion, "openness", lambda *given: (lit.append(given[-1].size), openness(*given)))
    renderer.draw(replace(empty, movers=(put((0.08, 0.1, 0.08), GREY, (0, 0.75, 0), 2),)))
    assert 0 < sum(lit) < 500 * 500 / 4


def test_undoing_a_change_lights_nothing_again_and_leaves_no_shadow_behind(monkeypatch):
    renderer, empty = ReferenceRenderer(250), Scene(room(), (), (), CAMERA)
    before = renderer.draw(empty)
    renderer.draw(replace(empty, movers=(put((0.2, 0.05, 0.2), GREY, (0.3, 2.1, 0.35), 2),)))
    with monkeypatch.context() as patch:
        patch.setattr(occlusion, "openness", lambda *_: pytest.fail("lit again"))
        assert (renderer.draw(empty).rgb == before.rgb).all()
    after = replace(empty, movers=(put((0.08, 0.1, 0.08), GREY, (0, 0.75, 0), 3),))
    assert (renderer.draw(after).rgb == ReferenceRenderer(250).draw(after).rgb).all()


def test_threads_that_share_a_renderer_get_the_frames_of_one_alone():
    scenes, shared, alone = list(wandering(3, 60)), ReferenceRenderer(200), ReferenceRenderer(200)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda scene: (shared.draw(scene), shared.pixels(scene)), scenes))
    for scene, (frame, pixels) in zip(scenes, results, strict=True):
        assert (frame.rgb == alone.draw(scene).rgb).all()
        assert pixels == alone.pixels(scene)


def test_shadows_have_soft_edges_and_glowing_or_held_things_cast_none():
    def overhead(material):
        return darkening(draw(put((0.2, 0.05, 0.2), GREY, (0.3, 2.1, 0.35), 2, material=material)), draw())

    shadow = overhead(Material.MATTE)
    assert ((shadow > 0.25 * shadow.max()) & (shadow < 0.75 * shadow.max())).sum() > 100
    assert not overhead(Material.GLOW).any()
    held = darkening(draw(held=(put((0.1, 0.1, 0.1), GREY, (0, -0.1, 0.6), 2),)), draw())
    assert (held != 0).sum() < 200  # Its outline alone.


def test_an_item_darkens_the_surface_that_it_touches():
    # It glows, so it casts no shadow, and is white, so its outline only brightens.
    resting = draw(put((0.2, 0.2, 0.2), (255, 255, 255), (0, 0.75, 0), 2, material=Material.GLOW))
    assert (darkening(resting, draw()) > 5).sum() > 40


def test_edges_take_the_shades_between_their_two_sides():
    slanted = put((1, 1, 0.01), (255, 255, 255), (0, -0.5, 2), 1, 40.0, Material.GLOW)
    frame = draw(slanted, stage=Stage((), ()), camera=Camera(0, 0, 0, 0, 0))
    assert set(np.round(frame.rgb[..., 0] / frame.rgb.max() * 4).flat) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("material", ["WOOD", "TILE", "FABRIC", "STONE", "PLANKS", "PLASTER"])
def test_a_texture_varies_the_colour_and_keeps_its_mean(material):
    plain, textured = draw(size=500), draw(stage=room(Material[material]), size=500)
    change = darkening(textured, plain)
    assert abs(change.mean()) < 12
    assert (
        abs(np.diff(change)).mean()
        > 2 * abs(np.diff(darkening(draw(stage=room(Material.GLOSS), size=500), plain))).mean()
    )


@pytest.mark.parametrize("colour", [(200, 30, 30), (40, 150, 60), (40, 70, 200), (235, 235, 235)])
def test_a_colour_can_be_read_inside_a_cupboard(colour):
    cupboard = Instance(block((0.6, 0.5, 0.5), GREY, inward=True), (0, 0.8, 0), 0, 2)
    lid, item = put((0.8, 0.02, 0.9), GREY, (0, 1.3, 0), 2), put((0.1, 0.1, 0.1), colour, (0, 0.8, 0.1), 3)
    frame = draw(cupboard, lid, item, camera=Camera(0, 1.25, -1.1, 0, 15))
    assert np.median(frame.rgb[frame.ids == 3], axis=0) == pytest.approx(colour, rel=0.3, abs=12)


def test_an_empty_scene_is_black_even_with_something_held_out_of_view():
    frame = draw(stage=Stage((), ()), held=(put((0.1, 0.1, 0.1), GREY, (0, 0, -1), 2),))
    assert not frame.rgb.any()
    assert not frame.ids.any()
