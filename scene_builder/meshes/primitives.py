"""The few solids that every mesh is made of, in metres with y up.

Results are the same bit for bit on every machine: sines are rounded, no matrix library sums anything, and vertices
and normals are snapped to `GRID`.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from scene_builder.geometry import Point, Vector
from scene_builder.render.scene import Material, Mesh

Colour = tuple[int, int, int]  # sRGB
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

GRID = 65536.0  # Steps to the metre.
CREASE = 0.68  # Cosine of the sharpest bend, about 47 degrees, that is still shaded as smooth.


def box(low: Vector, high: Vector, colour: Colour, material: Material, radius: float = 0.0, steps: int = 0) -> Mesh:
    """The box between two opposite corners: 12 triangles, or more with its edges rounded to `radius`.

    An edge is rounded in 1, 2 or 3 `steps` (44, 108 or 204 triangles); by default, in more the larger the radius.
    """
    centre, half = np.add(low, high) / 2, np.abs(np.subtract(high, low)) / 2
    radius = min(radius, float(half.min()))
    steps = steps or 1 + (radius > 0.008) + (radius > 0.05)
    corners, normals, triangles = _rounded_cube(steps) if radius > 0 else _cube()
    return _mesh(centre + corners * (half - radius) + normals * radius, normals, triangles, colour, material)


def lathe(profile: Sequence[Point], colour: Colour, material: Material, segments: int = 16) -> Mesh:
    """A profile of `(radius, y)` points spun about the y axis. Gentle bends are smooth, and sharp ones stay sharp.

    Walk the profile outwards along the underside, up the outside, then inwards (and down, into a vessel). It is closed
    only where the radius is 0: a cylinder is `[(0, 0), (r, 0), (r, h), (0, h)]`.
    """
    points, normals, joined = _creased(profile, closed=False)
    sin, cos = _circle(segments)
    spoke, up = np.stack([sin, 0 * sin, cos], axis=1), np.array([0.0, 1.0, 0.0])
    vertices, facing = (rows[:, :1, None] * spoke + rows[:, 1:, None] * up for rows in (points, normals))
    triangles = _bands(len(points), segments)
    solid = np.stack([joined & (points[:-1, 0] != 0), joined & (points[1:, 0] != 0)], axis=1)
    return _mesh(vertices, facing, triangles[solid], colour, material)


def tube(
    path: Sequence[Vector], radius: float | Sequence[float], colour: Colour, material: Material, sides: int = 8
) -> Mesh:
    """A round rod along `path`, with one radius or one for each point. Its ends are capped, or joined if they meet."""
    points = np.array(path, dtype=float)
    steps = unit(np.diff(points, axis=0))
    first, last = (steps[-1], steps[0]) if np.array_equal(points[0], points[-1]) else (steps[0], steps[-1])
    ahead = unit(np.vstack([first, steps]) + np.vstack([steps, last]))
    # Each ring takes its bearing from the one before, so that the rod does not twist.
    bearing, bearings = np.eye(3)[np.abs(steps).max(axis=0).argmin()].tolist(), []
    for x, y, z in ahead.tolist():
        along = bearing[0] * x + bearing[1] * y + bearing[2] * z
        bearing = [bearing[0] - along * x, bearing[1] - along * y, bearing[2] - along * z]
        bearings.append(bearing)
    across = unit(np.array(bearings))
    sin, cos = _circle(sides)
    normals = across[:, None] * cos[:, None] + np.cross(ahead, across)[:, None] * sin[:, None]
    rings = points[:, None] + normals * np.reshape(radius, (-1, 1, 1))
    count = len(points) * sides
    triangles = [_bands(len(points), sides).reshape(-1, 3), _fan(sides)[:, ::-1] + count, _fan(sides) + count + sides]
    caps = np.repeat([[-ahead[0]], [ahead[-1]]], sides, axis=1)
    return _mesh(np.vstack([rings, rings[[0, -1]]]), np.vstack([normals, caps]), np.vstack(triangles), colour, material)


def extrusion(
    outline: Sequence[Point],
    bottom: float,
    top: float,
    colour: Colour,
    material: Material,
    holes: Sequence[Sequence[Point]] = (),
) -> Mesh:
    """A simple polygon of `(x, z)` points, wound either way and less its `holes`, raised from `bottom` to `top`."""
    polygon = shapely.orient_polygons(shapely.Polygon(outline, holes))
    flat = shapely.get_coordinates(shapely.constrained_delaunay_triangles(polygon)).reshape(-1, 4, 2)[:, :3]
    u, v = flat[:, 1] - flat[:, 0], flat[:, 2] - flat[:, 0]
    flat = np.where((u[:, 1] * v[:, 0] > u[:, 0] * v[:, 1])[:, None, None], flat, flat[:, ::-1]).reshape(-1, 2)
    lid, up = np.arange(len(flat)).reshape(-1, 3), np.tile([0.0, 1.0, 0.0], (len(flat), 1))
    parts = [
        _mesh(_raised(flat, top), up, lid, colour, material),
        _mesh(_raised(flat, bottom), -up, lid[:, ::-1], colour, material),
    ]
    for ring in (polygon.exterior, *polygon.interiors):
        points, normals, joined = _creased(shapely.get_coordinates(ring), closed=True)
        vertices = np.stack([_raised(points, bottom), _raised(points, top)], axis=1)
        wall = 2 * np.flatnonzero(joined)[:, None] + np.array([0, 1, 2, 2, 1, 3])
        parts.append(_mesh(vertices, np.repeat(_raised(normals, 0), 2, axis=0), wall, colour, material))
    return merged(parts)


def moved(mesh: Mesh, offset: Vector, yaw: float = 0.0) -> Mesh:
    """The mesh turned by `yaw` degrees about the y axis, as an `Instance` is, then shifted."""
    return transformed(mesh, rotation(1, yaw), offset)


def merged(meshes: Iterable[Mesh]) -> Mesh:
    """One mesh with the triangles of all, in order. There must be at least one."""
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts]).tolist()
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
        np.concatenate([part.colours for part in parts]),
        np.concatenate([part.materials for part in parts]),
    )


def rotation(axis: int, degrees: float) -> Floats:
    """The matrix of a turn about axis 0, 1 or 2, which takes y to z, z to x or x to y."""
    sin, cos = sin_cos(degrees)
    matrix, a, b = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cos, -sin, sin, cos
    return matrix


def transformed(mesh: Mesh, matrix: Floats, offset: ArrayLike = (0.0, 0.0, 0.0)) -> Mesh:
    """The mesh turned, stretched or mirrored by a 3 x 3 matrix, then shifted. It stays right side out."""
    once, twice = matrix[[1, 2, 0]], matrix[[2, 0, 1]]
    cofactors = once[:, [1, 2, 0]] * twice[:, [2, 0, 1]] - once[:, [2, 0, 1]] * twice[:, [1, 2, 0]]
    sign = 1 if (matrix[0] * cofactors[0]).sum() > 0 else -1
    return Mesh(
        snapped(applied(matrix, mesh.vertices) + np.asarray(offset)),
        snapped(unit(applied(sign * cofactors, mesh.normals))),
        np.ascontiguousarray(mesh.triangles[:, ::sign]),
        mesh.colours,
        mesh.materials,
    )


def applied(matrix: Floats, rows: NDArray[np.floating]) -> Floats:
    """`rows @ matrix.T`, summed in a fixed order."""
    result: Floats = rows[:, :1] * matrix[:, 0] + rows[:, 1:2] * matrix[:, 1] + rows[:, 2:] * matrix[:, 2]
    return result


def unit(rows: Floats) -> Floats:
    result: Floats = rows / np.maximum(np.sqrt((rows * rows).sum(axis=-1, keepdims=True)), 1e-30)
    return result


def snapped(values: Floats) -> NDArray[np.float32]:
    return (np.rint(values * GRID) / GRID + 0.0).astype(np.float32)  # Adding zero turns -0.0 into 0.0.


def _mesh(vertices: Floats, normals: Floats, triangles: Indices, colour: Colour, material: Material) -> Mesh:
    count = triangles.size // 3
    return Mesh(
        snapped(vertices.reshape(-1, 3)),
        snapped(normals.reshape(-1, 3)),
        np.ascontiguousarray(triangles.reshape(-1, 3), dtype=np.int32),
        np.full((count, 3), colour, dtype=np.uint8),
        np.full(count, material, dtype=np.uint8),
    )


def sin_cos(degrees: float) -> Point:
    return round(math.sin(math.radians(degrees)), 9), round(math.cos(math.radians(degrees)), 9)


@cache
def _circle(count: int) -> Floats:
    return np.array([sin_cos(360 * step / count) for step in range(count)]).T


@cache
def _bands(rings: int, count: int) -> Indices:
    """Triangles between rings of `count` vertices, by band; first those with an edge on the lower ring."""
    here = np.arange((rings - 1) * count).reshape(-1, count)
    after = np.roll(here, -1, axis=1)
    lower, upper = np.stack([here, after, after + count], axis=2), np.stack([here, after + count, here + count], axis=2)
    return np.stack([lower, upper], axis=1)


@cache
def _fan(count: int) -> Indices:
    return np.array([(0, corner, corner + 1) for corner in range(1, count - 1)])


def _raised(points: Floats, y: float) -> Floats:
    return np.stack([points[:, 0], np.full(len(points), y), points[:, 1]], axis=1)


def _creased(line: ArrayLike, closed: bool) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """A line's points, doubled at sharp bends; their right-hand normals; and which neighbours an edge joins."""
    points = np.array(line, dtype=float)
    edges = unit(np.diff(points, axis=0))[:, ::-1] * (1, -1)
    before, after = np.vstack([edges[-1 if closed else 0], edges]), np.vstack([edges, edges[0 if closed else -1]])
    sharp = (before * after).sum(axis=1, keepdims=True) < CREASE
    normals = np.where(sharp[:, None], np.stack([before, after], axis=1), unit(before + after)[:, None])
    kept = np.hstack([np.ones_like(sharp), sharp])
    points = np.stack([points, points], axis=1)[kept]
    return points, normals[kept], np.diff(points, axis=0).any(axis=1)


@cache
def _cube() -> tuple[Floats, Floats, Indices]:
    face = [(1.0, -1.0, -1.0), (1.0, 1.0, -1.0), (1.0, 1.0, 1.0), (1.0, -1.0, 1.0)]
    sides = [(axis, sign) for axis in range(3) for sign in (1, -1)]
    corners = np.vstack([sign * np.roll(face[::sign], axis, axis=1) for axis, sign in sides])
    normals = np.repeat([sign * np.eye(3)[axis] for axis, sign in sides], 4, axis=0)
    return corners, normals, np.vstack([_fan(4) + 4 * side for side in range(6)])


@cache
def _rounded_cube(steps: int) -> tuple[Floats, Floats, Indices]:
    """A sphere cut into eighths, with the corner of the cube that each vertex belongs to."""
    arc = [90 * step / steps for step in range(steps + 1)]
    rows = [(side, *sin_cos(start + angle)) for side, start in ((-1, -90), (1, 0)) for angle in arc]
    quarters = (1, 1, 0), (1, -1, 90), (-1, -1, 180), (-1, 1, 270)
    ring = [(x, z, *sin_cos(start + angle)) for x, z, start in quarters for angle in arc]
    corners = np.array([(x, y, z) for y, _, _ in rows for x, z, _, _ in ring], dtype=float)
    normals = np.array([(wide * sin, up, wide * cos) for _, up, wide in rows for _, _, sin, cos in ring])
    caps = _fan(4) * (steps + 1)
    triangles = np.vstack([_bands(len(rows), len(ring)).reshape(-1, 3), caps[:, ::-1], caps + len(corners) - len(ring)])
    a, b, c = (2 * corners + normals)[triangles].transpose(1, 0, 2)
    return corners, normals, triangles[np.cross(b - a, c - a).any(axis=1)]
