"""Furniture of Holodeck's houses, which have ProcTHOR's schema but assets that we have no figures for.

An object's id says what it is: `writing desk-0 (bedroom)`, or `lamp-1|nightstand-0 (bedroom)` for a thing on another.
"""

import re
from functools import cache

from scene_builder.geometry import Vector
from scene_builder.homes.habits import habits, table
from scene_builder.homes.procthor_schema import ObjectRecord
from scene_builder.meshes.shapes import usual_size

_ID = re.compile(r"(?P<name>[^|]+)-\d+(?P<host>\|.+)? \(.+\)")
_HIGHEST_STANDING = 1.15  # Metres, of the centre of a thing on the floor.
_MARGIN = 0.1  # Holodeck widens a footprint on the floor by so much, to keep things apart.


def named_kind(thing: ObjectRecord) -> tuple[str, Vector] | None:
    """The type of fixture that the id names, and its size. None for any other id, and so for all of ProcTHOR's."""
    if not (match := _ID.fullmatch(thing.id)):
        return None
    words = re.findall(r"[a-z]+", match["name"].lower())
    endings = (" ".join(words[start:]) for start in range(len(words)))
    standing = thing.position.y <= _HIGHEST_STANDING
    mounts = ("top",) if match["host"] else ("floor", "top") if standing else ("wall", "top")
    kinds = next((_kinds()[ending] for ending in endings if ending in _kinds()), [])
    kind = next((kind for kind in kinds if habits()[kind].mount in mounts), None)
    if kind is None or (kind == "DeskLamp" and not match["host"]):  # That one hangs on a wall.
        return None
    return kind, _size(thing, kind)


def _size(thing: ObjectRecord, kind: str) -> Vector:
    """Floor furniture keeps its own footprint and height, where its type has bounds that keep them sensible."""
    habit = habits()[kind]
    if habit.mount != "floor" or not all(habit.least) or not thing.vertices:
        return usual_size(kind)
    across, along = (max(axis) / 100 - min(axis) / 100 - _MARGIN for axis in zip(*thing.vertices, strict=True))
    width, depth = (along, across) if round(thing.rotation.y / 90) % 2 else (across, along)
    return max(width, 0.1), max(2 * thing.position.y, 0.1), max(depth, 0.1)


@cache
def _kinds() -> dict[str, list[str]]:
    return {name: kinds.split() for name, kinds in table("holodeck_names.csv")}
