import csv
import os
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from scene_builder.meshes.shapes import build, known_kinds, switches, usual_size
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Material
from scene_builder.sheets.kinds import portrait
from scene_builder.world.kinds import CONTAINER, CONTAINER_FLOOR, item_kinds, palette, supports

# What AI2-THOR lets an agent switch on, and the burner that its knob lights.
TOGGLEABLE = [
    *("Candle", "CellPhone", "CoffeeMachine", "DeskLamp", "Desktop", "Faucet", "FloorLamp", "Laptop", "LightSwitch"),
    *("Microwave", "ShowerHead", "StoveBurner", "StoveKnob", "Television", "Toaster"),
]
DIGEST = """
import hashlib
from scene_builder.meshes.shapes import build, known_kinds, usual_size
meshes = [build(kind, usual_size(kind), variant=1) for kind in known_kinds()]
print(hashlib.sha256(b"".join(mesh.vertices.tobytes() + mesh.normals.tobytes() for mesh in meshes)).hexdigest())
"""


def first_hits(mesh, origins, direction):
    """For each ray, the distance to the first triangle that faces it, and that triangle's index."""
    a, b, c = mesh.vertices.astype(float)[mesh.triangles].transpose(1, 0, 2)
    facing = np.flatnonzero(np.cross(b - a, c - a) @ direction < -1e-12)
    edges = np.stack([b - a, c - a, np.broadcast_to(-np.array(direction), a.shape)], axis=2)[facing]
    u, v, distance = np.einsum("tij,rtj->irt", np.linalg.inv(edges), np.array(origins)[:, None] - a[facing])
    distance[(u < -1e-9) | (v < -1e-9) | (u + v > 1 + 1e-9)] = np.inf
    return distance.min(axis=1), facing[distance.argmin(axis=1)]


def heights(mesh, xs, zs):
    origins = [(x, 10, z) for x in np.linspace(*xs, 13) for z in np.linspace(*zs, 13)]
    return 10 - first_hits(mesh, origins, (0, -1.0, 0))[0]


def seen_triangles(mesh, size):
    """The triangle at each point of a grid over the object, seen from its front and 40 degrees above."""
    up, ahead = np.array([0, 0.766, -0.643]), np.array([0, -0.643, -0.766])
    spread = mesh.vertices @ up
    xs, ys = np.linspace(-size[0] / 2, size[0] / 2, 24), np.linspace(spread.min(), spread.max(), 24)
    distance, triangles = first_hits(mesh, [(x, 0, 0) + y * up - ahead for x in xs for y in ys], ahead)
    return triangles[np.isfinite(distance)]


@pytest.mark.parametrize("kind", known_kinds())
def test_a_shape_fills_any_size_within_its_budget(kind):
    for variant, stretch in enumerate([(1, 1, 1), (2.2, 0.6, 1.1), (0.4, 1.7, 0.5), (1, 1, 1)]):
        width, height, depth = size = tuple(np.multiply(usual_size(kind), stretch).tolist())
        states = [build(kind, size, variant=variant, on=on) for on in (False, True)]
        corners = np.vstack([mesh.vertices[mesh.triangles].reshape(-1, 3) for mesh in states])
        assert np.allclose(corners.min(axis=0), (-width / 2, 0, -depth / 2), atol=1e-4)
        assert np.allclose(corners.max(axis=0), (width / 2, height, depth / 2), atol=1e-4)
        for mesh in states:
            assert 12 < len(mesh.triangles) <= (1200 if kind in item_kinds() else 2000)
            assert np.allclose(np.linalg.norm(mesh.normals[mesh.triangles], axis=2), 1, atol=1e-3)


@pytest.mark.parametrize("kind", known_kinds())
def test_a_shape_is_right_side_out(kind):
    mesh = build(kind, usual_size(kind))
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    area = np.linalg.norm(faces, axis=1)
    assert area[(faces * mesh.normals[mesh.triangles].sum(axis=1)).sum(axis=1) > 0].sum() > 0.99 * area.sum()


def test_no_two_types_share_a_shape_and_every_item_has_one():
    assert len({build(kind, (1, 1, 1)).vertices.tobytes() for kind in known_kinds()}) == len(known_kinds()) >= 124
    assert {*item_kinds(), *supports()} <= set(known_kinds())


@pytest.mark.parametrize("table", ["ithor_rooms.csv", "procthor_assets.csv"])
def test_every_type_of_the_simulator_has_a_shape(table):
    lines = files("scene_builder").joinpath(f"data/{table}").read_text("utf-8").splitlines()
    kinds = {row["kind"] for row in csv.DictReader(line for line in lines if not line.startswith("#"))}
    assert len(kinds) > 40
    assert kinds - {"Mark"} <= set(known_kinds())  # A mark is a point in a room, not an object.


@pytest.mark.parametrize("kind", supports())
def test_a_support_is_level_and_clear_at_any_size(kind):
    support = supports()[kind]
    for variant, stretch in enumerate([(1, 1, 1), (1, 1, 1), (2, 0.5, 1.8), (0.5, 1.6, 0.5), (0.6, 1, 2), (2, 1, 0.6)]):
        width, height, depth = size = tuple(np.multiply(usual_size(kind), stretch).tolist())
        mesh = build(kind, size, variant=variant)
        found = heights(mesh, np.multiply(support.x, width), np.multiply(support.z, depth))
        assert np.abs(found - support.y * height).max() < 0.004


def test_the_container_is_open_down_to_its_floor():
    width, _, depth = size = item_kinds()[CONTAINER].size
    found = heights(build(CONTAINER, size, "red"), (-0.44 * width, 0.44 * width), (-0.43 * depth, 0.43 * depth))
    assert np.allclose(found, CONTAINER_FLOOR, atol=1e-4)


def test_legs_keep_their_thickness_on_a_long_table():
    def leg(width):
        x, y, _ = build("DiningTable", (width, 0.75, 0.9)).vertices.T
        return np.ptp(x[(y == 0) & (x > 0)])

    assert leg(2.6) == pytest.approx(leg(1.0), abs=1e-4)


@pytest.mark.parametrize("kind", [kind for kind, item in item_kinds().items() if item.colours])
def test_the_named_colour_covers_most_of_an_item(kind):
    size = usual_size(kind)
    for variant in range(3):
        red, blue = (build(kind, size, colour, variant) for colour in ("red", "blue"))
        seen = seen_triangles(red, size)
        redder = red.colours[seen, 0].astype(int) - red.colours[seen, 2] > 70
        bluer = blue.colours[seen, 2].astype(int) - blue.colours[seen, 0] > 70
        assert (redder & bluer).mean() > 0.5
        assert np.array_equal(red.vertices, blue.vertices)
        assert (red.colours == palette()["red"]).all(axis=1).any()


def test_colours_of_one_shape_share_their_vertices():
    size = 0.2137, 0.0213, 0.2137  # No other test has this size, so neither colour is cached without its shape.
    assert build("Plate", size, "red").vertices is build("Plate", size, "blue").vertices


@pytest.mark.parametrize("kind", item_kinds())
def test_variants_of_an_item_differ(kind):
    meshes = [build(kind, usual_size(kind), variant=variant) for variant in range(60)]
    shapes, colourings = {mesh.vertices.tobytes() for mesh in meshes}, {mesh.colours.tobytes() for mesh in meshes}
    assert len(shapes) <= 6
    assert len(shapes) > 1 or len(colourings) > 1


@pytest.mark.parametrize("kind", TOGGLEABLE)
def test_on_shows_in_the_picture_and_nothing_glows_when_off(kind):
    assert switches(kind)
    renderer = ReferenceRenderer(64)
    for variant in range(2):
        off, on = (renderer.draw(portrait(kind, variant=variant, on=state)) for state in (False, True))
        changed = np.abs(on.rgb.astype(int) - off.rgb).max(axis=2) > 50
        assert changed.sum() > 0.03 * (on.ids == 1).sum()
        assert Material.GLOW in build(kind, usual_size(kind), variant=variant, on=True).materials
        assert Material.GLOW not in build(kind, usual_size(kind), variant=variant).materials


def test_drawings_are_not_mirrored_in_the_left_handed_world():
    ids = ReferenceRenderer(64).ids(portrait("Pan"))
    assert ids[:, :32].sum() > 2 * ids[:, 32:].sum()  # The handle is drawn on the right.


def test_shapes_are_the_same_without_vector_instructions():
    features = np.show_config(mode="dicts")["SIMD Extensions"].get("found")
    if not features:
        pytest.skip("numpy uses no optional instructions on this processor")
    digests = {
        subprocess.check_output([sys.executable, "-c", DIGEST], env=os.environ | {"NPY_DISABLE_CPU_FEATURES": names})
        for names in ("", " ".join(features))
    }
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Unicorn", (1, 1, 1)), "Unicorn"),
        (("Mug", (1, 1, 1), "taupe"), "taupe.*red"),
        (("Mug", (1, -1, 1)), "size"),
        (("Mug", (1, float("nan"), 1)), "size"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        build(*arguments)


def test_a_flat_box_gives_a_finite_mesh():
    mesh = build("StoveBurner", (0.2, 0.0, 0.2))
    assert np.isfinite(mesh.normals).all()
    assert not mesh.vertices[:, 1].any()
