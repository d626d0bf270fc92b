"""Homes made of ProcTHOR houses. A house's own small objects are left out, since items are placed anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import shapely

from scene_builder.boxes import part, turned
from scene_builder.errors import UnusableHomeError
from scene_builder.geometry import Box, Vector
from scene_builder.homes.counters import DEPTH, stretches
from scene_builder.homes.filling import drawers_for, filled
from scene_builder.homes.habits import habits, table, variant_of
from scene_builder.homes.holodeck import named_kind
from scene_builder.homes.procthor_files import House, procthor_10k, read_houses
from scene_builder.homes.procthor_rooms import hole_box, walkable_rooms
from scene_builder.homes.procthor_schema import HouseRecord, ObjectRecord
from scene_builder.homes.settling import settled
from scene_builder.meshes.stage_sets import IDS_PER_ZONE, zones_of
from scene_builder.world.home import Fixture, Home, Room

__all__ = ["House", "house_home", "objects_kept", "procthor_10k", "read_houses"]

MOST_FIXTURES = 150  # In one zone.


@lru_cache(maxsize=64)
def house_home(house: House) -> Home:
    """The home, with no items. Raises `UnusableHomeError` if it cannot host episodes."""
    record, name = house.record(), house.home_name
    rooms = walkable_rooms(record, name)
    loose = {room: [*_windows(record, key, room), *_furniture(record.objects, room)] for key, room in rooms.items()}
    if max(Counter(room.zone for room, own in loose.items() for _ in own).values(), default=0) > MOST_FIXTURES:
        raise UnusableHomeError("too many objects")
    home = filled(name, {room: settled(room, own) for room, own in loose.items()})
    if any(len(zone.ids()) > IDS_PER_ZONE for zone in zones_of(home).values()):
        raise UnusableHomeError("too many objects")
    return home


def objects_kept(house: House) -> tuple[int, int]:
    """How many of the house's objects are in its home, and how many it has."""
    objects, sources = list(house.record().objects), {fixture.source for fixture in house_home(house).fixtures}
    for thing in objects:
        objects += thing.children or ()
    return sum(thing.id in sources for thing in objects), len(objects)


@cache
def _assets() -> dict[str, tuple[str, Vector]]:
    return {asset: (kind, (float(x), float(y), float(z))) for asset, kind, x, y, z in table("procthor_assets.csv")}


def _windows(record: HouseRecord, key: str, room: Room) -> Iterator[Fixture]:
    for window in record.windows or ():
        if window.room0 == key:
            yield Fixture("", "Window", room.name, hole_box(record, window), room.variant, window.id)


def _furniture(objects: Sequence[ObjectRecord], room: Room) -> Iterator[Fixture]:
    floor = shapely.Polygon(room.outline)
    for thing in objects:
        yield from _furniture(thing.children or (), room)
        kind, (width, height, depth) = _assets().get(thing.asset_id) or named_kind(thing) or ("", (0, 0, 0))
        at = thing.position
        box = Box(at.x, at.y - height / 2, at.z, width, height, depth, round(thing.rotation.y) % 360)
        if kind not in habits() or not shapely.contains_xy(floor, *box.to_world(0, 0.02)):
            continue
        fixture = Fixture("", kind, room.name, box, variant_of(thing.asset_id), thing.id)
        if kind == "CounterTop":
            for leg in _legs(thing.asset_id, replace(box, y=0)):
                yield from stretches(replace(fixture, box=leg), (), ())
        elif kind == "Sink":  # Its box takes in the tap.
            stand = part(box, z=(-box.depth / 2, 0.52 - box.depth / 2))
            yield replace(fixture, box=replace(stand, height=0.86, width=max(box.width, 0.6)))
        else:
            yield drawers_for(fixture)


def _legs(asset: str, box: Box) -> Iterator[Box]:
    """An L has a second leg on its own right, and a C has one on each side."""
    sides = {"L": (3,), "C": (3, 1)}.get(asset.split("_")[1], ())
    if not sides:
        yield box
        return
    yield part(box, z=(-box.depth / 2, DEPTH - box.depth / 2))
    ahead = part(box, z=(DEPTH - box.depth / 2, box.depth / 2))
    for side in (turned(ahead, quarters) for quarters in sides):
        yield part(side, z=(-side.depth / 2, DEPTH - side.depth / 2))
