"""Find where to stand and how to look, so that an area is wholly in view, unhidden and large."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from scene_builder.boxes import part
from scene_builder.geometry import Box, Camera
from scene_builder.render.scene import FRAME_SIZE
from scene_builder.world.home import Fixture

Floats = NDArray[np.float64]

EYE_HEIGHTS = (0.7, 0.9, 1.1, 1.3, 1.5, 1.7, 1.9)  # From crouching to tiptoe.
BEARINGS = (0, -14, 14, -28, 28, -45, 45)
RANGES = (0.35, 0.5, 0.65, 0.8, 1.0, 1.2, 1.5, 1.9, 2.4)
FOVS = (40.0, 75.0)
STEEPEST = 62.0
SHALLOWEST = 20.0  # Flatter than this, a flat item shows only its edge.
LEAST_DENSITY = 60_000  # Pixels to a square metre of the area, at its worst corner.
AMPLE_DENSITY = 140_000
# The share of the half frame that an area may reach, sideways and up, and down: the held item is below that.
MARGIN, LOWER_MARGIN = 0.92, 0.6
TALL_ITEM = 0.3

_GRID = np.array([(bearing, far, eye) for bearing in BEARINGS for far in RANGES for eye in EYE_HEIGHTS], dtype=float)
_CORNERS = np.array([(u, v) for u in (-1, 1) for v in (-1, 1)], dtype=float)
_SAMPLES = np.array([(u, v) for u in (-0.96, -0.5, 0, 0.5, 0.96) for v in (-0.96, 0, 0.96)])


@dataclass(frozen=True)
class View:
    camera: Camera
    merit: float


def solids(fixture: Fixture) -> Iterator[Box]:
    """Boxes that cover what a fixture can hide, and leave clear what lies on it."""
    box = fixture.box
    width, height, depth = box.size
    seats = {"Chair": (0.5, -0.28, 0.5), "Sofa": (0.5, -0.14, 0.39), "ArmChair": (0.5, -0.16, 0.31)}
    seats |= {"Bed": (0.6, -0.17, 0.5), "Toilet": (0.5, -0.12, 0.5)}
    if fixture.kind in seats:
        seat, back, arm = seats[fixture.kind]
        yield part(box, y=(0, height * seat))
        yield part(box, z=(-depth / 2, depth * back))
        if arm < 0.5:
            yield part(box, (arm * width, width / 2), (0, height * 0.78))
            yield part(box, (-width / 2, -arm * width), (0, height * 0.78))
    elif fixture.kind == "Faucet":
        yield part(box, z=(-depth / 2, 0.07 - depth / 2))
    elif fixture.kind != "Floor":
        yield box


def around(hollow: Box, open_at: str) -> list[Box]:
    """The boards around a hollow that is open at its `top` or its `front`."""
    x, z, board = hollow.width / 2, hollow.depth / 2, 0.02
    sides = [part(hollow, (x, x + board)), part(hollow, (-x - board, -x))]
    if open_at == "top":
        return [*sides, part(hollow, z=(z, z + board)), part(hollow, z=(-z - board, -z))]
    return [*sides, part(hollow, y=(hollow.height, hollow.height + board))]


def hidden(eyes: Floats, points: Floats, boxes: Sequence[Box]) -> NDArray[np.bool_]:
    """For each eye and point, whether a box lies between them."""
    if not boxes:
        return np.zeros((len(eyes), len(points)), dtype=bool)
    rows = np.array([(b.x, b.y + b.height / 2, b.z, *b.size, *_sin_cos(b.yaw)) for b in boxes])
    halves, sin, cos = rows[:, 3:6] / 2, rows[:, 6], rows[:, 7]

    def local(world: Floats) -> Floats:
        x, y, z = (world[:, None, axis] - rows[:, axis] for axis in range(3))
        return np.stack([x * cos - z * sin, y, x * sin + z * cos])

    start, end = local(eyes)[:, :, None], local(points)[:, None]
    step = end - start
    step[np.abs(step) < 1e-9] = 1e-9
    middle, reach = -start / step, halves.T[:, None, None] / np.abs(step)
    enter, leave = np.maximum((middle - reach).max(axis=0), 0), np.minimum((middle + reach).min(axis=0), 1)
    return np.asarray((leave - enter > 1e-5).any(axis=-1))


def area_points(area: Box) -> Floats:
    """Points just above the floor of an area, where the flattest item would be."""
    return _spread(area, _SAMPLES, 0.004)


class Framer:
    """Frames things in one room. `floor` is where a camera may be."""

    def __init__(self, floor: shapely.Geometry) -> None:
        self._floor = floor
        shapely.prepare(floor)

    def area(self, area: Box, obstacles: Sequence[Box], liked: float = 40.0) -> View | None:
        """The best view of an area and what may stand on it, from its front, looking down by about `liked` degrees."""
        tall = min(area.height, TALL_ITEM)
        corners = np.vstack([_spread(area, _CORNERS, 0), _spread(area, _CORNERS, tall)])
        grid, eyes = self._eyes(area)
        aim = np.array([area.x, area.y + tall * 0.2, area.z])
        pitch, half = _fitted(eyes, aim, corners, LOWER_MARGIN)
        offsets = eyes[:, None] - corners[:4]
        ranges = np.sqrt((offsets * offsets).sum(axis=-1))
        nearness = (offsets[..., 1] / ranges**3).min(axis=1)
        # Pixels to spare are better spent on showing what the area belongs to.
        half = np.maximum(half, np.minimum(FRAME_SIZE / 2 * np.sqrt(np.abs(nearness) / AMPLE_DENSITY), 0.56))
        density = (FRAME_SIZE / 2 / half) ** 2 * nearness
        slope = np.degrees(np.arctan2(grid[:, 2] - area.y, grid[:, 1]))
        merit = np.log(np.clip(density, 1, AMPLE_DENSITY)) - ((slope - liked) / 28) ** 2 - np.abs(grid[:, 0]) / 70
        merit -= np.maximum(half - 0.5, 0) * 1.5 + np.maximum(0.9 - ranges.min(axis=1), 0) * 0.5
        fit = (density >= LEAST_DENSITY) & (slope >= SHALLOWEST)
        points = np.vstack([area_points(area), _spread(area, _CORNERS * 0.7, min(tall, 0.12))])
        return _best(eyes, aim, pitch, half, np.where(fit, merit, -np.inf), points, obstacles, 0)

    def thing(self, box: Box, obstacles: Sequence[Box], tolerance: float = 0.0) -> View | None:
        """The best view of the front of a whole thing, of which the share `tolerance` may be hidden."""
        corners = np.vstack([_spread(box, _CORNERS, 0), _spread(box, _CORNERS, box.height)])
        grid, eyes = self._eyes(box)
        aim = np.array([box.x, box.y + box.height / 2, box.z])
        pitch, half = _fitted(eyes, aim, aim + (corners - aim) * 1.15, 0.85)
        merit = -np.abs(grid[:, 0]) / 45 - ((pitch - 15) / 30) ** 2 - np.abs(grid[:, 2] - 1.5) / 2
        merit -= np.maximum(half - 0.45, 0) * 2 + np.abs(grid[:, 1] - 0.9) * 0.5
        face = np.array([(-0.7, 0.6), (0, 0.6), (0.7, 0.6)])
        points = np.vstack([_spread(box, face, box.height * share) for share in (0.15, 0.5, 0.7, 0.92)])
        return _best(eyes, aim, pitch, half, merit, points, obstacles, int(tolerance * len(points)))

    def _eyes(self, box: Box) -> tuple[Floats, Floats]:
        angles = np.radians(box.yaw + _GRID[:, 0])
        x, z = box.x + np.sin(angles) * _GRID[:, 1], box.z + np.cos(angles) * _GRID[:, 1]
        eyes = np.round(np.stack([x, _GRID[:, 2], z], axis=1) + 1e-7, 3)
        free = shapely.contains_xy(self._floor, eyes[:, 0], eyes[:, 2])
        return _GRID[free], eyes[free]


def _fitted(eyes: Floats, aim: Floats, corners: Floats, lower: float) -> tuple[Floats, Floats]:
    """For each eye looking at `aim`: its pitch, and the tangent of half the narrowest view that holds the corners."""
    ahead = aim - eyes
    ahead /= np.sqrt((ahead * ahead).sum(axis=1, keepdims=True))
    level = np.hypot(ahead[:, 0], ahead[:, 2])[:, None]
    east, north, rise = ahead[:, :1] / level, ahead[:, 2:] / level, ahead[:, 1:2]
    x, y, z = (corners[:, axis] - eyes[:, axis, None] for axis in range(3))
    along = x * east + z * north
    depth = np.maximum(along * level + y * rise, 1e-6)
    right, up = (x * north - z * east) / depth, (y * level - along * rise) / depth
    half = np.maximum(np.maximum(np.abs(right), up) / MARGIN, -up / lower).max(axis=1, initial=0)
    return np.degrees(np.arcsin(-rise[:, 0])), np.maximum(half, math.tan(math.radians(FOVS[0] / 2)))


def _best(
    eyes: Floats,
    aim: Floats,
    pitch: Floats,
    half: Floats,
    merit: Floats,
    points: Floats,
    obstacles: Sequence[Box],
    most_hidden: int,
) -> View | None:
    fit = np.isfinite(merit) & (half <= math.tan(math.radians(FOVS[1] / 2))) & (pitch <= STEEPEST) & (pitch >= -25)
    merit = np.round(merit, 5)  # So that mirrored views tie, and the tie falls the same way on every machine.
    order = [index for index in np.argsort(-merit, kind="stable").tolist() if fit[index]]
    lowest = points[:, 1].min()
    near = [
        box
        for box in obstacles
        if box.top > min(lowest, EYE_HEIGHTS[0])
        and math.hypot(box.x - aim[0], box.z - aim[2]) < RANGES[-1] + (box.width + box.depth) / 2
    ]
    for batch in (order[:4], order[4:30], order[30:]):
        clear = hidden(eyes[batch], points, near).sum(axis=1) <= most_hidden if batch else np.zeros(0, dtype=bool)
        if clear.any():
            index = batch[int(clear.argmax())]
            x, y, z = eyes[index].tolist()
            yaw = round(math.degrees(math.atan2(aim[0] - x, aim[2] - z)), 1) % 360 + 0.0
            fov = round(2 * math.degrees(math.atan(half[index])), 1)
            camera = Camera(x + 0.0, y, z + 0.0, round(yaw, 1), round(float(pitch[index]), 1) + 0.0, fov)
            return View(camera, float(merit[index]))
    return None


def _spread(box: Box, shares: Floats, rise: float) -> Floats:
    sin, cos = _sin_cos(box.yaw)
    u, v = shares[:, 0] * box.width / 2, shares[:, 1] * box.depth / 2
    return np.stack([box.x + u * cos + v * sin, np.full(len(shares), box.y + rise), box.z - u * sin + v * cos], axis=1)


def _sin_cos(yaw: float) -> tuple[float, float]:
    return round(math.sin(math.radians(yaw)), 9), round(math.cos(math.radians(yaw)), 9)
