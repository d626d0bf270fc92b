"""ProcTHOR houses written by hand, and the way to other people's."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from scene_builder.homes.procthor_files import procthor_10k_rows


def outside_data(*parts):
    if not os.environ.get("EMEM_TEST_DATA"):
        pytest.skip("EMEM_TEST_DATA is not set")
    return Path(os.environ["EMEM_TEST_DATA"], *parts)


def xyz(x, y, z):
    return {"x": x, "y": y, "z": z}


def room(number, kind, corners):
    return {"id": f"room|{number}", "roomType": kind, "floorPolygon": [xyz(x, 0, z) for x, z in corners]}


def wall(name, number, start, end, **extra):
    polygon = [xyz(x, y, z) for y in (0, 2.8) for x, z in (start, end)]
    return {"id": name, "roomId": f"room|{number}", "polygon": polygon, **extra}


def hole(name, first, second, in_wall, low, high, old_schema):
    ends = xyz(*low, 0), xyz(*high, 0)
    shape = {"boundingBox": {"min": ends[0], "max": ends[1]}} if old_schema else {"holePolygon": list(ends)}
    return {"id": name, "room0": f"room|{first}", "room1": f"room|{second}", "wall0": in_wall, **shape}


def thing(name, asset, position, yaw, *children):
    return {"id": name, "assetId": asset, "position": xyz(*position), "rotation": xyz(0, yaw, 0), "children": children}


def house(old_schema=False):
    """A kitchen open to an L-shaped living room, two bedrooms behind doors, and a bathroom with no way in."""
    apple = thing("small|1|0", "Apple_1", (0.3, 1.0, 0.3), 0)
    return {
        "rooms": [
            room(1, "Kitchen", [(0, 0), (0, 4), (4, 4), (4, 0)]),
            room(2, "LivingRoom", [(4, 0), (4, 4), (7, 4), (7, 2.5), (9, 2.5), (9, 0)]),
            room(3, "Bedroom", [(0, 4), (0, 8), (4, 8), (4, 4)]),
            room(4, "Bedroom", [(4, 4), (4, 8), (7, 8), (7, 4)]),
            room(5, "Bathroom", [(7, 4), (7, 8), (9, 8), (9, 4)]),
        ],
        "walls": [
            wall("open", 1, (4, 4), (4, 0), empty=True),
            wall("open too", 2, (4, 0), (4, 4), empty=True),
            wall("kitchen north", 1, (0, 4), (4, 4)),
            wall("living north", 2, (7, 4), (4, 4)),
            wall("bedroom north", 3, (0, 8), (4, 8)),
        ],
        "doors": [
            hole("door|1|3", 1, 3, "kitchen north", (2.5, 0), (3.5, 2.1), old_schema),
            hole("door|2|4", 2, 4, "living north", (0.5, 0), (1.5, 2.1), old_schema),
        ],
        "windows": [hole("window|3|0", 3, 3, "bedroom north", (2, 1), (3, 2), old_schema)],
        "objects": [
            thing("1|0", "Countertop_L_8x6", (0.92, 0.47, 1.23), 90, apple),
            thing("1|1", "Fridge_1", (0.4, 0.98, 3.2), 90),
            thing("2|0", "RoboTHOR_sofa_alrid", (6.5, 0.45, 0.55), 0),
            thing("2|1", "No_Such_Asset", (6, 0.5, 2), 0),
            thing("3|0", "Bed_1", (1.2, 0.5, 6.8), 90),
        ],
        "metadata": {"schema": "0.0.1" if old_schema else "1.0.0"},
    }


def holodeck_house():
    """One room, with ids and footprints as Holodeck writes them, and assets that ProcTHOR lacks."""
    things = [
        ("sectional_sofa-0 (den)", (3, 0.4, 0.5), 0),
        ("writing desk-0 (den)", (0.4, 0.38, 3), 90),
        ("Coffee Table-0 (den)", (3, 0.2, 2), 0),
        ("table lamp-0|writing desk-0 (den)", (0.3, 1, 3.4), 90),
        ("wall shelf-0 (den)", (5, 1.4, 6.85), 180),
        ("grand piano-0 (den)", (5.5, 0.5, 4), 0),
        ("wall lamp-0 (den)", (0.1, 1.8, 5), 90),
        ("toy chair-0|Coffee Table-0 (den)", (3, 0.5, 2), 0),
    ]
    objects = [thing(name, f"{n:032x}", *pose) for n, (name, *pose) in enumerate(things)]
    objects[1]["vertices"] = [[0, 220], [0, 380], [80, 380], [80, 220]]
    objects[2]["vertices"] = "another program's"
    return {"rooms": [room(1, "den", [(0, 0), (0, 7), (7, 7), (7, 0)])], "walls": [], "objects": objects}


def furnished_house():
    """`house` with enough surfaces, compartments and devices for every family."""
    made = house()
    made["objects"] += [
        thing("1|2", "Dining_Table_16_1", (2.8, 0.4, 1.2), 0),
        thing("2|2", "Dresser_219_1", (5.2, 0.45, 3.7), 180),
        thing("2|3", "Floor_Lamp_1", (8.6, 0.9, 2.1), 180),
        thing("3|1", "Dresser_219_1", (1.1, 0.45, 4.3), 0),
        thing("3|2", "Floor_Lamp_1", (3.6, 0.9, 7.6), 180),
        thing("3|3", "Desk_301_1", (3.6, 0.4, 6.0), 270),
        thing("4|0", "Bed_1", (5.2, 0.5, 6.8), 90),
        thing("4|1", "Dresser_219_1", (4.8, 0.45, 4.3), 0),
        thing("4|2", "Floor_Lamp_1", (6.7, 0.9, 7.6), 180),
    ]
    return made


@contextmanager
def prior_with(**splits):
    """Stands in for the `prior` package, with those lines in each split. Gives the calls that are made of it."""
    calls = []

    def load_dataset(name, revision="main"):
        print("A notice")
        calls.append((name, revision))
        return {split: SimpleNamespace(data=lines) for split, lines in splits.items()}

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "prior", SimpleNamespace(load_dataset=load_dataset))
        try:
            yield calls
        finally:
            procthor_10k_rows.cache_clear()
