"""Receptacles divided into slots. An item in a slot hides no neighbour, so threads can share a surface unaware."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from scene_builder.geometry import Vector
from scene_builder.snapshot import Spot
from scene_builder.world.home import Home, Receptacle

_PITCH = (0.155, 0.19)  # The least distance between slots, across and in depth.
_FOOTPRINT = (0.145, 0.18)
_TALLEST = 0.3
_NO_STORE = {"GarbageCan", "Toilet", "Stove", "StoveBurner"}  # Nobody keeps things there.
_MOST_ZONES = 5  # A robot that kept up more rooms than this would see each too seldom.


@dataclass(frozen=True, slots=True)
class Slot:
    """Rows count from the back, and columns from the left as the camera sees them."""

    receptacle: str
    row: int
    column: int
    right: float
    forward: float
    headroom: float

    def spot(self, turn: float) -> Spot:
        return Spot(self.receptacle, self.right, self.forward, turn)


def slots_of(receptacle: Receptacle) -> list[Slot]:
    area = receptacle.area
    columns, rows = int(area.width / _PITCH[0]), min(2, int(area.depth / _PITCH[1]))
    if not (columns and rows):
        return []
    across, deep = area.width / columns, area.depth / rows
    return [
        Slot(
            receptacle.name,
            row,
            column,
            round(((columns - 1) / 2 - column) * across, 3),
            round((row - (rows - 1) / 2) * deep, 3),
            min(area.height, deep - 0.12 if row else _TALLEST),  # A tall item in front would hide the one behind.
        )
        for row in range(rows)
        for column in range(columns)
    ]


def fitted(size: Vector) -> tuple[Vector, float, float]:
    """An item's size in a life, the share that this is of its usual size, and how it is turned in a slot.

    >>> fitted((0.27, 0.02, 0.06))
    ((0.18, 0.013, 0.04), 0.67, 90.0)
    """
    width, height, depth = size
    turned = width > 1.5 * depth and height < 0.06  # A long, flat thing is known as well from its end.
    across, deep = (depth, width) if turned else (width, depth)
    scale = min(1.0, _FOOTPRINT[0] / across, _FOOTPRINT[1] / deep, _TALLEST / height)
    return (round(width * scale, 3), round(height * scale, 3), round(depth * scale, 3)), round(scale, 2), 90.0 * turned


def stores(home: Home) -> dict[str, list[Slot]]:
    """The slots of each receptacle that a life uses: surfaces that a visit shows, and compartments."""
    usable = [
        one
        for one in home.receptacles
        if one.kind not in _NO_STORE and (one.door or one.camera == home.place[one.place].camera) and slots_of(one)
    ]
    zones = [home.zone_of(one.place) for one in usable]
    kept = sorted(set(zones), key=lambda zone: (-zones.count(zone), zone))[:_MOST_ZONES]
    return {one.name: slots_of(one) for one, zone in zip(usable, zones, strict=True) if zone in kept}


def apart(home: Home, name: str, others: Iterable[str]) -> bool:
    """Whether a receptacle can be told from the others by eye, and by where the robot has to go."""
    one = home.receptacle[name]
    for other in map(home.receptacle.__getitem__, others):
        alike = one.kind == other.kind and not one.door and home.zone_of(one.place) == home.zone_of(other.place)
        least = 2.0 if one.kind == "CounterTop" else 1.0
        if one.place == other.place or (alike and math.dist(*((r.area.x, r.area.z) for r in (one, other))) < least):
            return False
    return True
