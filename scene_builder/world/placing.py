"""Finding room for an item on a receptacle or in a box. Stored histories replay through this, so it must not change."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from scene_builder.geometry import Point, Vector
from scene_builder.snapshot import Spot
from scene_builder.world.home import Home, Receptacle
from scene_builder.world.kinds import CONTAINER

_GRID = 0.04
_GAP = 0.025
_SHADE = 0.8  # How far an item hides the surface behind it, as a share of its height.
_BOX_WALLS = 0.05
_BOX_HEADROOM = 0.14


class Footprint(NamedTuple):
    right: float
    forward: float
    half_width: float
    half_depth: float
    height: float


def footprint(spot: Spot, size: Vector) -> Footprint:
    width, depth = (size[2], size[0]) if spot.turn == 90 else (size[0], size[2])
    return Footprint(spot.right, spot.forward, width / 2, depth / 2, size[1])


def envelope(sizes: Iterable[Vector]) -> Vector:
    """The smallest size that holds each of `sizes`."""
    widths, heights, depths = zip(*sizes, strict=True)
    return max(widths), max(heights), max(depths)


def fits_box(size: Vector, box: Vector) -> bool:
    return size[0] <= box[0] - _BOX_WALLS and size[2] <= box[2] - _BOX_WALLS and size[1] <= _BOX_HEADROOM


@lru_cache(maxsize=8192)
def _grid(columns: int, rows: int, first: int) -> tuple[Point, ...]:
    """Positions outwards from column `first` of the middle row, the front before the back."""
    cells = [(u, v) for u in range(-columns, columns + 1) for v in range(-rows, rows + 1)]
    cells.sort(key=lambda cell: (abs(cell[0] - first) + abs(cell[1]), -cell[1], cell[0]))
    return tuple((round(u * _GRID, 3), round(v * _GRID, 3)) for u, v in cells)


def free_spots(receptacle: Receptacle, size: Vector, taken: list[Footprint], *, in_view: bool) -> Iterator[Spot]:
    """Spots where an item of `size` touches no other. With `in_view` it also hides none and is hidden by none."""
    area, shade = receptacle.area, _SHADE if in_view else 0.0
    if size[1] > area.height:
        return
    for turn, width, depth in ((0.0, size[0], size[2]), (90.0, size[2], size[0])):
        if width > area.width or depth > area.depth:
            continue
        blocked = [
            (
                other.right - other.half_width - width / 2 - _GAP,
                other.right + other.half_width + width / 2 + _GAP,
                other.forward - other.half_depth - depth / 2 - max(_GAP, shade * other.height),
                other.forward + other.half_depth + depth / 2 + max(_GAP, shade * size[1]),
            )
            for other in taken
        ]
        columns, rows = int((area.width - width) / 2 / _GRID), int((area.depth - depth) / 2 / _GRID)
        # Starting just beside the middle leaves the other half whole.
        for u, v in _grid(columns, rows, int((width + _GAP) / 2 / _GRID) + 1):
            for left, right, back, front in blocked:
                if left < u < right and back < v < front:
                    break
            else:
                yield Spot(receptacle.name, u, v, turn)


def has_room(receptacle: Receptacle, sizes: Iterable[Vector]) -> bool:
    """Whether things of those sizes, put in turn on an empty receptacle, would all be in view."""
    taken: list[Footprint] = []
    for size in sizes:
        spot = next(free_spots(receptacle, size, taken, in_view=True), None)
        if spot is None:
            return False
        taken.append(footprint(spot, size))
    return True


def find_spot(home: Home, spots: Mapping[str, Spot], item: str, support: str) -> Spot | None:
    """Where `item` would come to rest on or in `support`, or None if there is no room. A box holds one small item."""
    thing = home.item[item]
    others = [(spot, home.item[name].size) for name, spot in spots.items() if spot.support == support and name != item]
    if support in home.item:
        box = home.item[support]
        suits = box.kind == CONTAINER and thing.kind != CONTAINER and fits_box(thing.size, box.size)
        return Spot(support) if suits and not others else None
    taken = [footprint(spot, size) for spot, size in others]
    for in_view in (True, False):
        for spot in free_spots(home.receptacle[support], thing.size, taken, in_view=in_view):
            return spot
    return None
