"""Shadow maps.

A stage has one, seen from a lamp some way above the middle of its lights, so that one downward view holds the whole
room. Walls and ceilings (id 0) cast nothing, or they would shut that lamp out.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Vector
from scene_builder.render.cpu.canvas import scan_casters
from scene_builder.render.cpu.visibility import fixed_part
from scene_builder.render.projection import Group, Rect, View, around
from scene_builder.render.reuse import MEGABYTE, ByteBoundedCache, changes, patches
from scene_builder.render.scene import Instance, Stage

TEXEL = 0.011  # Metres, at the height of a worktop.
WORKTOP = 0.9
LARGEST = 1008
BLOCK = 16  # Changes are tracked in squares of this many texels.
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


_lamps: WeakKeyDictionary[Stage, Lamp] = WeakKeyDictionary()


def lamp_of(stage: Stage) -> Lamp:
    if (lamp := _lamps.get(stage)) is None:
        lamp = _lamps[stage] = _hang_lamp(stage)
    return lamp


def _hang_lamp(stage: Stage) -> Lamp:
    corners = np.array([(-1.0, 0.0, -1.0), (1.0, 2.0, 1.0)])
    if stage.instances:
        corners = fixed_part(stage).corners()
    low, high = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    lights = stage.lights or (((low[0] + high[0]) / 2, high[1], (low[2] + high[2]) / 2),)
    x, y, z = (round(sum(axis) / len(lights), 6) for axis in zip(*lights, strict=True))
    reach = max(x - low[0], high[0] - x, z - low[2], high[2] - z, 0.5)
    rise = max(0.55 * reach, 1.0)
    focal = min(max(y + rise - low[1] - WORKTOP, 1.0) / TEXEL, (LARGEST / 2 - RIM - 1) * rise / reach)
    return Lamp((x, y + rise, z), focal, BLOCK * math.ceil(2 * (focal * reach / rise + RIM) / BLOCK))


@dataclass(frozen=True, slots=True)
class ShadowMap:
    lamp: Lamp
    movers: tuple[Instance, ...]
    group: Group  # Of the movers.
    nearness: NDArray[np.float32]
    editions: NDArray[np.int64]  # For each block, a number that is new whenever one of its texels changes.

    @property
    def nbytes(self) -> int:
        return self.nearness.nbytes

    def altered(self, rect: Rect, since: NDArray[np.int64]) -> Rect | None:
        """The part of `rect` whose texels may differ from those of the map that had the editions `since`."""
        whole = Rect(0, 0, *since.shape)
        blocks = rect.coarse(BLOCK).cut_to(whole)
        where = blocks.within(whole)
        if not blocks.area or (found := around(since[where] != self.editions[where])) is None:
            return None
        return Rect(*((side + start) * BLOCK for side, start in zip(found, blocks[:2] * 2, strict=True))).cut_to(rect)


NO_SHADOWS = ShadowMap(
    Lamp((0.0, 10.0, 0.0), 100.0, BLOCK),
    (),
    Group(()),
    np.zeros((BLOCK, BLOCK), np.float32),
    np.zeros((1, 1), np.int64),
)


class Shadows:
    """Keeps the last map of each stage, and scans again only where movers have changed."""

    def __init__(self) -> None:
        self._maps: ByteBoundedCache[ShadowMap] = ByteBoundedCache(40 * MEGABYTE)
        self._editions = itertools.count()

    @contextmanager
    def cast(self, stage: Stage, movers: tuple[Instance, ...]) -> Iterator[ShadowMap]:
        """Lends the map, which is too large to copy for each change. Meanwhile another thread scans one of its own."""
        last = self._maps.take(stage)
        shadows = last if last is not None and last.movers == movers else self._updated(last, stage, movers)
        yield shadows
        self._maps.put(stage, shadows)

    def _updated(self, last: ShadowMap | None, stage: Stage, movers: tuple[Instance, ...]) -> ShadowMap:
        lamp, groups, edition = lamp_of(stage), (fixed_part(stage), Group(movers)), next(self._editions)
        whole = Rect(0, 0, lamp.side, lamp.side)
        if last is None:
            nearness, editions = scan_casters(groups, lamp.view, whole), np.full([lamp.side // BLOCK] * 2, edition)
        else:
            nearness, editions = last.nearness, last.editions.copy()  # Pictures keep the old editions.
            for rect in patches(Group(changes(last.movers, movers)).rects(lamp.view), whole):
                where, texels = rect.within(whole), scan_casters(groups, lamp.view, rect)
                rows, columns = np.nonzero(texels != nearness[where])
                editions[(rows + rect.top) // BLOCK, (columns + rect.left) // BLOCK] = edition
                nearness[where] = texels
        return ShadowMap(lamp, movers, groups[1], nearness, editions)
