"""Derive the tables of iTHOR rooms and ProcTHOR assets from the procthor wheel (0.0.1.dev2, Apache-2.0).

Usage: python scripts/derive_rooms.py procthor-0.0.1.dev2-py3-none-any.whl
"""

import argparse
import csv
import json
import statistics
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from scene_builder.geometry import Box
from scene_builder.homes.habits import habits

CREDIT = (
    "# Derived by scripts/derive_rooms.py from procthor 0.0.1.dev2 (Allen Institute for AI, Apache-2.0). In metres."
)
FIRST_NUMBERS = {"kitchens": 1, "living_rooms": 201, "bedrooms": 301, "bathrooms": 401}
STANDING = {"GarbageCan", "Fridge", "Sofa", "ArmChair", "Bed", "Chair", "Toilet", "DiningTable", "SideTable", "Desk"}
Row = Sequence[str | float]


def box_of(thing: dict[str, Any]) -> Box:
    """The oriented box if there is one. Otherwise only the four square directions can be recovered."""
    yaw, oriented = thing["rotation"]["y"], thing["objectOrientedBoundingBox"]
    square = round(yaw / 90) * 90
    frame = Box(0, 0, 0, 0, 0, 0, round(yaw if oriented and abs(yaw - square) > 4 else square) % 360)
    corners = (oriented or thing["axisAlignedBoundingBox"])["cornerPoints"]
    us, vs = zip(*(frame.to_local(x, z) for x, _, z in corners), strict=True)
    ys = [y for _, y, _ in corners]
    x, z = frame.to_world((min(us) + max(us)) / 2, (min(vs) + max(vs)) / 2)
    return Box(x, min(ys), z, max(us) - min(us), max(ys) - min(ys), max(vs) - min(vs), frame.yaw)


def room_rows(number: int, things: list[dict[str, Any]]) -> Iterator[Row]:
    # Some Floor boxes include a step or a threshold, so the floor's level is read off the furniture.
    level = statistics.median(box_of(thing).y for thing in things if thing["objectType"] in STANDING)
    for thing in sorted(things, key=lambda thing: thing["objectId"]):
        kind, box = thing["objectType"], box_of(thing)
        if kind == "Floor":
            yield number, kind, box.x, level, box.z, box.width, 0, box.depth, box.yaw, thing["objectId"]
        elif not thing["pickupable"]:
            yield number, kind, box.x, box.y - level, box.z, *box.size, box.yaw, thing["objectId"]
        elif any(parent.startswith("CounterTop") for parent in thing["parentReceptacles"] or ()):
            # Where something lay on a counter: evidence of which sides of its box an L or a U follows.
            yield number, "Mark", box.x, box.y - level, box.z, 0, 0, 0, 0, ""


def asset_rows(database: dict[str, list[dict[str, Any]]]) -> Iterator[Row]:
    for kind, assets in sorted(database.items()):
        for asset in assets if kind in habits() else ():
            yield asset["assetId"], kind, *(asset["boundingBox"][axis] for axis in "xyz")


def write(path: Path, header: str, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{CREDIT}\n{header}\n")
        csv.writer(file, lineterminator="\n").writerows(
            [cell if isinstance(cell, str) else f"{round(cell, 2) + 0.0:g}" for cell in row] for row in rows
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "scene_builder" / "data")
    options = parser.parse_args()
    with zipfile.ZipFile(options.wheel) as wheel:
        rooms = json.loads(wheel.read("procthor/databases/ai2thor-object-metadata.json"))
        assets = json.loads(wheel.read("procthor/databases/asset-database.json"))
    rows = [
        row
        for group, first in FIRST_NUMBERS.items()
        for number, things in enumerate(rooms[group], first)
        for row in room_rows(number, things)
    ]
    write(options.out / "ithor_rooms.csv", "room,kind,x,y,z,width,height,depth,yaw,id", rows)
    write(options.out / "procthor_assets.csv", "asset,kind,width,height,depth", list(asset_rows(assets)))


if __name__ == "__main__":
    main()
