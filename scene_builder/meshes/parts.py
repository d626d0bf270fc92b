"""Turns the parts of a drawing into triangles, still in centimetres and not yet coloured."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scene_builder.meshes import primitives
from scene_builder.meshes.drawings import Part, letters
from scene_builder.meshes.primitives import Floats, applied, merged, rotation, sin_cos, snapped, transformed, unit
from scene_builder.render.scene import Material, Mesh

BLANK = (0, 0, 0), Material.MATTE
AXES = {"x": rotation(2, -90), "y": np.eye(3), "z": rotation(0, 90)}
LETTER_PITCH = 3.2


class Coat(NamedTuple):
    """How a triangle looks, in both states of its object."""

    paint: str = "main"
    glow: str | None = None  # The paint that it shines in while the object is on.
    lit: bool | None = None  # The only state in which it is there.


@dataclass
class Assembly:
    """Builds the parts of one style. In its meshes, a triangle's material is the number of its coat."""

    style: int
    coats: dict[Coat, int] = field(default_factory=dict)

    def group(self, parts: tuple[Part, ...], coat: Coat) -> Mesh:
        return merged(self._part(part, coat) for part in parts if part.style in (None, self.style))

    def _part(self, part: Part, outer: Coat) -> Mesh:
        coat = Coat(part.paint or outer.paint, part.glow or outer.glow, outer.lit if part.lit is None else part.lit)
        if part.parts:
            return _placed(self.group(part.parts, coat), part)
        mesh = _solid(part)
        numbers = np.full_like(mesh.materials, self._number(coat))
        if part.checks:
            numbers[mesh.materials > 0] = self._number(coat._replace(paint=part.checks))
        return _placed(replace(mesh, materials=numbers), part)

    def _number(self, coat: Coat) -> int:
        return self.coats.setdefault(coat, len(self.coats))


def _solid(part: Part) -> Mesh:
    if part.box:
        width, height, depth = part.box
        low, high = (-width / 2, 0, -depth / 2), (width / 2, height, depth / 2)
        return primitives.box(low, high, *BLANK, part.round, part.sides or 1 + (part.round > 0.8) + (part.round > 5))
    if part.ball:
        return transformed(_ball(part.sides or 12), np.diag(part.ball))
    if part.drum:
        radius, height = part.drum[0] / 2, part.drum[1]
        return primitives.lathe([(0, 0), (radius, 0), (radius, height), (0, height)], *BLANK, part.sides or 16)
    if part.dot:
        return primitives.lathe([(part.dot / 2, 0), (0, 0)], *BLANK, part.sides or 8)
    if part.ring:
        count, radius = part.sides or 16, part.ring[0] / 2
        hoop = [(sin * radius, 0, cos * radius) for sin, cos in (sin_cos(360 * n / count) for n in range(count))]
        return primitives.tube([*hoop, hoop[0]], part.ring[1], *BLANK, 6 if part.ring[1] > 0.5 else 4)
    if part.lathe:
        return primitives.lathe(_line(part.lathe, part.smooth), *BLANK, part.sides or 16)
    if part.tube:
        rows = _line(np.column_stack([part.tube, np.broadcast_to(part.radius, len(part.tube))]), part.smooth)
        return primitives.tube([row[:3] for row in rows], [row[3] for row in rows], *BLANK, part.sides or 8)
    if part.slab:
        return primitives.extrusion(_line(part.slab, part.smooth, closed=True), 0, part.thick, *BLANK)
    if part.panel:
        lying = primitives.extrusion(_line(part.panel, part.smooth, closed=True), 0, part.thick, *BLANK)
        return transformed(lying, np.eye(3)[[0, 2, 1]])
    if part.sheet:
        return _sheet(_cut(_cut(np.array(part.sheet), part.smooth).swapaxes(0, 1), part.smooth))
    first = -LETTER_PITCH * (len(part.text) - 1) / 2 - 1
    strokes = ([(first + LETTER_PITCH * n + x, y - 2, 0) for x, y in letters()[c]] for n, c in enumerate(part.text))
    return merged(primitives.tube(stroke, part.radius, *BLANK, 6) for stroke in strokes)


def _placed(mesh: Mesh, part: Part) -> Mesh:
    if part.ripple:
        mesh = _rippled(mesh, *part.ripple)
    if part.spread:
        mesh = replace(mesh, vertices=snapped(mesh.vertices + np.sign(mesh.vertices) * part.spread))
    matrix = AXES[part.axis] * part.scale
    for axis in (0, 2, 1):
        if part.turn[axis]:
            matrix = applied(rotation(axis, part.turn[axis]), matrix.T).T
    if not np.array_equal(matrix, AXES["y"]):
        mesh = transformed(mesh, matrix)
    spots = np.reshape(part.at, (-1, 3))
    for count, step in part.repeat:
        spots = np.vstack([spots + np.multiply(step, index) for index in range(count)])
    if spots.any():
        mesh = merged(replace(mesh, vertices=snapped(mesh.vertices + spot)) for spot in spots)
    if part.around > 1:
        mesh = merged(transformed(mesh, rotation(1, 360 * index / part.around)) for index in range(part.around))
    for name in part.mirror:
        mesh = merged([mesh, transformed(mesh, np.diag([-1.0 if name == other else 1.0 for other in "xyz"]))])
    return mesh


@cache
def _ball(sides: int) -> Mesh:
    rows = sides * 2 // 3
    profile = [(sin / 2, -cos / 2) for sin, cos in (sin_cos(180 * row / rows) for row in range(rows + 1))]
    mesh = primitives.lathe(profile, *BLANK, sides)
    return replace(mesh, normals=snapped(unit(mesh.vertices.astype(float))))


def _cut(points: Floats, times: int) -> Floats:
    """Chaikin's corner cutting along the first axis, which keeps both ends."""
    for _ in range(times):
        pairs = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.concatenate([points[:1], pairs.reshape(-1, *points.shape[1:])[1:-1], points[-1:]])
    return points


def _line(points: ArrayLike, times: int, closed: bool = False) -> list[Any]:
    """A line with its corners cut, but for those given twice."""
    line = np.array(points, dtype=float)
    for _ in range(times):
        line = _cut(np.vstack([line[-1:], line, line[:2]]), 1)[2:-2] if closed else _cut(line, 1)
    kept: list[Any] = line[np.append(True, np.abs(np.diff(line, axis=0)).max(axis=1) > 1e-9)].tolist()
    return kept


def _sheet(grid: Floats) -> Mesh:
    """Both sides of a surface through a grid of points. Its materials mark the squares that gingham leaves pale."""
    rows, columns = grid.shape[:2]
    row, column = np.divmod(np.arange((rows - 1) * (columns - 1)), columns - 1)
    corners = np.array([[0, 1, columns + 1], [0, columns + 1, columns]])
    triangles = ((row * columns + column)[:, None, None] + corners).reshape(-1, 3).astype(np.int32)
    points, pale = snapped(grid.reshape(-1, 3)), np.repeat(row & column & 1, 2).astype(np.uint8)
    sides = (Mesh(points, points, triangles[:, ::way], np.zeros_like(triangles, np.uint8), pale) for way in (1, -1))
    return _reshaded(merged(sides))


def _rippled(mesh: Mesh, waves: float, out: float, up: float) -> Mesh:
    """Waves about the y axis: `out` and `up` are their heights as shares of the distance from it."""
    x, y, z = mesh.vertices.astype(float).T
    wave = np.cos(waves * np.arctan2(x, z)).round(6)
    points = np.stack([x + x * out * wave, y + np.sqrt(x * x + z * z) * up * wave, z + z * out * wave], axis=1)
    return _reshaded(replace(mesh, vertices=snapped(points)))


def _reshaded(mesh: Mesh) -> Mesh:
    """The mesh with each normal averaged from the triangles that meet there."""
    a, b, c = mesh.vertices.astype(float)[mesh.triangles].transpose(1, 0, 2)
    sums = np.zeros((len(mesh.vertices), 3))
    np.add.at(sums, mesh.triangles, np.cross(b - a, c - a)[:, None])
    return replace(mesh, normals=np.where(sums.any(axis=1, keepdims=True), snapped(unit(sums)), mesh.normals))
