"""Boards, handles and finishes: what made-to-measure furniture and the shell of a room are built from."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import yaml

from scene_builder.boxes import part
from scene_builder.geometry import Box
from scene_builder.meshes import primitives
from scene_builder.render.scene import Material, Mesh

Finish = tuple[tuple[int, int, int], Material]

STEEL: Finish = (188, 192, 198), Material.METAL
DARK: Finish = (44, 44, 48), Material.GLOSS
WHITE: Finish = (238, 236, 230), Material.MATTE


@cache
def _colours() -> dict[str, list[list[int]]]:
    text = files("scene_builder").joinpath("data/finishes.yaml").read_text("utf-8")
    colours: dict[str, list[list[int]]] = yaml.safe_load(text)
    return colours


def chosen(group: str, variant: int, material: Material) -> Finish:
    options = _colours()[group]
    red, green, blue = options[(variant // len(group)) % len(options)]  # Groups of one length do not go in step.
    return (red, green, blue), material


def shaded(finish: Finish, share: float) -> Finish:
    red, green, blue = (min(round(channel * share), 255) for channel in finish[0])
    return (red, green, blue), finish[1]


def board(box: Box, finish: Finish, radius: float = 0.0) -> Mesh:
    x, z = box.width / 2, box.depth / 2
    if box.yaw == 0:
        return primitives.box((box.x - x, box.y, box.z - z), (box.x + x, box.top, box.z + z), *finish, radius)
    mesh = primitives.box((-x, 0, -z), (x, box.height, z), *finish, radius)
    return primitives.moved(mesh, (box.x, box.y, box.z), box.yaw)


def grown(box: Box, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Box:
    """The box with this much added on both sides of each axis."""
    return Box(box.x, box.y - y, box.z, box.width + 2 * x, box.height + 2 * y, box.depth + 2 * z, box.yaw)


def carved(solid: Box, holes: Iterable[Box], finish: Finish) -> list[Mesh]:
    """A solid less some holes, as boards. All must have a yaw of 0."""
    pieces = [solid]
    for hole in holes:
        pieces = [rest for piece in pieces for rest in _less(piece, hole)]
    return [board(piece, finish) for piece in pieces]


def bar(face: Box, x: float, y: float, length: float, upright: bool, finish: Finish = STEEL) -> list[Mesh]:
    """A handle on two posts, centred at `x, y` on the front of `face`."""
    front, half, thick = face.depth / 2, length / 2, 0.006
    dx, dy = (thick, half) if upright else (half, thick)
    meshes = [board(part(face, (x - dx, x + dx), (y - dy, y + dy), (front + 0.016, front + 0.028)), finish)]
    for sign in (-0.75, 0.75):
        u, v = (x, y + sign * half) if upright else (x + sign * half, y)
        meshes.append(board(part(face, (u - 0.004, u + 0.004), (v - 0.004, v + 0.004), (front, front + 0.016)), finish))
    return meshes


def _less(solid: Box, hole: Box) -> Iterator[Box]:
    outer, inner = _bounds(solid), _bounds(hole)
    if any(min(a[1], b[1]) - max(a[0], b[0]) < 1e-5 for a, b in zip(outer, inner, strict=True)):
        yield solid
        return
    for axis in (1, 0, 2):
        (low, high), (start, end) = outer[axis], inner[axis]
        for span in ((low, start), (end, high)):
            if span[1] - span[0] > 1e-5:
                yield part(Box(0, 0, 0, 0, 0, 0), *(span if index == axis else outer[index] for index in range(3)))
        outer[axis] = max(low, start), min(high, end)


def _bounds(box: Box) -> list[tuple[float, float]]:
    x, z = box.width / 2, box.depth / 2
    return [(box.x - x, box.x + x), (box.y, box.top), (box.z - z, box.z + z)]
