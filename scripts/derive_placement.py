"""Derives scene_builder/data/placement.json from the databases in the procthor wheel (Apache-2.0).

pip download --no-deps procthor==0.0.1.dev2
python scripts/derive_placement.py procthor-0.0.1.dev2-py3-none-any.whl
"""

import json
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

ROOMS = {"kitchen": "inKitchens", "living room": "inLivingRooms", "bedroom": "inBedrooms", "bathroom": "inBathrooms"}
TABLE = Path(__file__).parents[1] / "scene_builder/data/placement.json"


def counted(rooms: list[list[dict[str, Any]]]) -> dict[str, dict[str, float]]:
    """ProcTHOR's measure, objects of a type per receptacle, for the receptacles that its own table leaves out."""
    totals = Counter(thing["objectType"] for room in rooms for thing in room)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for room in rooms:
        types = {thing["objectId"]: thing["objectType"] for thing in room}
        for thing in room:
            for parent in thing["parentReceptacles"] or ():
                counts[types[parent]][thing["objectType"]] += 1
    return {parent: {kind: n / totals[parent] for kind, n in row.items()} for parent, row in counts.items()}


def derive(wheel: Path) -> dict[str, Any]:
    with zipfile.ZipFile(wheel) as archive:
        notes, published, metadata = (
            json.loads(archive.read(f"procthor/databases/{name}.json"))
            for name in ("placement-annotations", "receptacles", "ai2thor-object-metadata")
        )
    kinds = sorted(kind for kind, pickupable in notes["isPickupable"].items() if pickupable)
    rates = counted([room for group in metadata.values() for room in group])
    rates |= {parent: {kind: cell["p"] for kind, cell in row.items()} for parent, row in published.items()}
    return {
        "credit": "Derived from procthor 0.0.1.dev2 (Allen Institute for AI, Apache-2.0).",
        "rooms": {room: {kind: n for kind in kinds if (n := notes[column][kind])} for room, column in ROOMS.items()},
        "receptacles": {
            parent: {kind: round(row[kind], 3) for kind in kinds if kind in row}
            for parent, row in sorted(rates.items())
        },
    }


if __name__ == "__main__":
    TABLE.write_text(json.dumps(derive(Path(sys.argv[1])), separators=(",", ":")).replace("},", "},\n") + "\n")
