import math

import numpy as np
import pytest

from scene_builder.geometry import Box
from scene_builder.meshes.primitives import GRID, box, extrusion, lathe, merged, moved, transformed, tube
from scene_builder.render.scene import Material

PAINT = (200, 30, 30), Material.MATTE
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
HOLE = [(0.2, 0.2), (0.7, 0.2), (0.7, 0.7), (0.2, 0.7)]
BRICK = box((0, 0, 0), (1, 2, 3), *PAINT)
RING = [(math.sin(step * math.pi / 16), 0, math.cos(step * math.pi / 16)) for step in range(32)]
SOLIDS = {
    "box": (BRICK, 6),
    "bevelled box": (box((0, 0, 0), (1, 2, 3), *PAINT, radius=0.005), 6),
    "rounded box": (box((1, 2, 3), (0, 0, 0), *PAINT, radius=0.2), 6 - 24 * 0.04 * (1 - math.pi / 4)),
    "cylinder": (lathe([(0, 0), (1, 0), (1, 2), (0, 2)], *PAINT, segments=64), 2 * math.pi),
    "cup": (lathe([(0, 0), (2, 0), (2, 2), (1, 2), (1, 1), (0, 1)], *PAINT, segments=64), 7 * math.pi),
    "rod": (tube([(0, 0, 0), (1, 2, 2)], 0.5, *PAINT, sides=64), 0.75 * math.pi),
    "ring": (tube([*RING, RING[0]], 0.1, *PAINT, sides=64), 0.02 * math.pi**2),
    "extrusion": (extrusion(ELL, 1, 3, *PAINT), 6),
    "extrusion wound the other way, with a hole": (extrusion(ELL[::-1], 1, 3, *PAINT, holes=[HOLE]), 5.5),
    "mirrored": (transformed(BRICK, np.diag([-2.0, 1, 1])), 12),
    "merged": (merged([BRICK, moved(BRICK, (5, 0, 0), 33)]), 12),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_closed_right_side_out_and_on_the_grid(name):
    mesh, volume = SOLIDS[name]
    a, b, c = (mesh.vertices.astype(float) + 7)[mesh.triangles].transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    assert (faces * a).sum() / 6 == pytest.approx(volume, rel=0.015)
    assert ((faces[:, None] * mesh.normals[mesh.triangles]).sum(axis=2) > 0).all()
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-3)
    assert not (mesh.vertices * GRID % 1).any()
    assert len(mesh.colours) == len(mesh.materials) == len(mesh.triangles)
    assert (mesh.vertices.dtype, mesh.normals.dtype, mesh.triangles.dtype) == (np.float32, np.float32, np.int32)


def test_moving_agrees_with_the_yaw_of_boxes():
    place = Box(4, 1, -2, 1, 1, 1, yaw=70)
    expected = [place.to_world(x, z) for x, _, z in BRICK.vertices]
    assert np.allclose(moved(BRICK, (4, 1, -2), 70).vertices[:, ::2], expected, atol=1e-4)
