"""Homes composed of iTHOR's 120 rooms. Each room keeps its own coordinates, and is a zone by itself."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from scene_builder.errors import SceneInputError
from scene_builder.geometry import Box
from scene_builder.homes.filling import at_free_wall
from scene_builder.homes.habits import table, variant_of
from scene_builder.homes.ithor_layout import laid_out
from scene_builder.homes.naming import room_names
from scene_builder.homes.resolving import joined, resolved, rug_for
from scene_builder.homes.settling import settled
from scene_builder.world.home import Fixture, Home, RoomKind, Split

FIRST_NUMBERS: dict[RoomKind, int] = {"kitchen": 1, "living room": 201, "bedroom": 301, "bathroom": 401}
SPLITS: dict[Split, range] = {"train": range(15), "val": range(15, 20), "test": range(20, 30)}
ROOM_KINDS = {f"FloorPlan{first + index}": kind for kind, first in FIRST_NUMBERS.items() for index in range(30)}
# iTHOR has these in a few rooms, none of them in the test split. One room in three gets one, with an empty `source`.
EXTRAS: dict[RoomKind, str] = {"living room": "Ottoman", "bathroom": "LaundryHamper"}


def compose(rng: random.Random, split: Split) -> Home:
    """A kitchen, a living room, a bedroom and a bathroom of one split, with no items."""
    return home_of([f"FloorPlan{first + rng.choice(SPLITS[split])}" for first in FIRST_NUMBERS.values()])


def home_of(sources: Sequence[str]) -> Home:
    """The home made of the rooms with these names, such as `FloorPlan21`."""
    for source in sources:
        if source not in ROOM_KINDS:
            raise SceneInputError(f"{source!r} is not an iTHOR room: use FloorPlan1-30, 201-230, 301-330 or 401-430")
    if not sources or len(set(sources)) < len(sources):
        raise SceneInputError(f"a home needs at least one room, and each only once, not {list(sources)}")
    names = room_names([ROOM_KINDS[source] for source in sources])
    parts = [_room(source, name) for source, name in zip(sources, names, strict=True)]
    zoned = (replace(part, rooms=(replace(part.rooms[0], zone=zone),)) for zone, part in enumerate(parts))
    return joined("+".join(sources), zoned)


@cache
def _room(source: str, name: str) -> Home:
    things = [
        # Chairs of one room are a set, and so are its lamps and tables.
        Fixture("", kind, name, Box(*map(float, figures)), variant_of(source, kind), object_id)
        for _, kind, *figures, object_id in _rows()[source]
    ]
    room, fixtures = laid_out(source, ROOM_KINDS[source], name, things)
    if (extra := EXTRAS.get(room.kind)) and room.variant % 3 == 0 and all(one.kind != extra for one in fixtures):
        fixtures = settled(room, at_free_wall(extra, room, fixtures), fixtures)
    if room.kind in ("living room", "bedroom"):
        fixtures += rug_for(room, fixtures, next(thing.source for thing in things if thing.kind == "Floor"))
    return resolved(room, fixtures)


@cache
def _rows() -> dict[str, list[list[str]]]:
    rooms = defaultdict(list)
    for row in table("ithor_rooms.csv"):
        rooms[f"FloorPlan{row[0]}"].append(row)
    return rooms
