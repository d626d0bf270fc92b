"""Shadow maps.

A stage has one, seen from a lamp some way above the middle of its lights, so that one downward view holds the whole
room. Walls and ceilings (id 0) cast nothing, or they would shut that lamp out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Vector
from scene_builder.render.canvas import scan_casters
from scene_builder.render.projection import Group, Rect, View
from scene_builder.render.reuse import MEGABYTE, Shelf, changes, patches
from scene_builder.render.scene import Instance, Stage
from scene_builder.render.visibility import fixed_part

TEXEL = 0.009  # Metres, at the height of a worktop.
WORKTOP = 0.9
LARGEST = 1024
RIM = 4  # Empty texels around the room, which is where points beyond it are looked up.


@dataclass(frozen=True, slots=True)
class Lamp:
    position: Vector
    focal: float
    side: int

    @property
    def view(self) -> View:
        (x, y, z), focal, middle = self.position, self.focal, (self.side - 1) / 2
        rows = (focal, -middle, 0, middle * y - focal * x), (0, -middle, -focal, middle * y + focal * z), (0, -1, 0, y)
        return np.array(rows, np.float64)

    @property
    def field(self) -> Rect:
        return Rect(0, 0, self.side, self.side).grown(-RIM)


def lamp_of(stage: Stage) -> Lamp:
    corners = np.array([(-1.0, 0.0, -1.0), (1.0, 2.0, 1.0)])
    if stage.instances:
        corners = fixed_part(stage).corners()
    low, high = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    lights = stage.lights or (((low[0] + high[0]) / 2, high[1], (low[2] + high[2]) / 2),)
    x, y, z = (round(sum(axis) / len(lights), 6) for axis in zip(*lights, strict=True))
    reach = max(x - low[0], high[0] - x, z - low[2], high[2] - z, 0.5)
    rise = max(0.55 * reach, 1.0)
    focal = min(max(y + rise - low[1] - WORKTOP, 1.0) / TEXEL, (LARGEST / 2 - RIM - 1) * rise / reach)
    return Lamp((x, y + rise, z), focal, 2 * (int(focal * reach / rise) + RIM + 1))


@dataclass(frozen=True, slots=True)
class ShadowMap:
    lamp: Lamp
    movers: tuple[Instance, ...]
    nearness: NDArray[np.float32]

    @property
    def nbytes(self) -> int:
        return self.nearness.nbytes


NO_SHADOWS = ShadowMap(Lamp((0.0, 10.0, 0.0), 100.0, 2 * RIM), (), np.zeros((2 * RIM, 2 * RIM), np.float32))


class Shadows:
    """Keeps the last map of each stage, and scans again only where movers have changed."""

    def __init__(self) -> None:
        self._maps: Shelf[ShadowMap] = Shelf(40 * MEGABYTE)

    def cast(self, stage: Stage, movers: tuple[Instance, ...]) -> ShadowMap:
        last = self._maps.get(stage)
        if last is not None and last.movers == movers:
            return last
        if last is None:
            lamp = lamp_of(stage)
            nearness, stale = np.zeros((lamp.side, lamp.side), np.float32), [lamp.field]
        else:
            lamp, nearness = last.lamp, last.nearness.copy()
            stale = patches(Group(changes(last.movers, movers)).rects(lamp.view), lamp.field)
        groups = fixed_part(stage), Group(movers)
        for rect in stale:
            nearness[rect.top : rect.bottom, rect.left : rect.right] = scan_casters(groups, lamp.view, rect)
        return self._maps.put(stage, ShadowMap(lamp, movers, nearness))
