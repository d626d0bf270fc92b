"""The stand-in's scenes: boxes from the project's tables of rooms and assets, and small objects of its own."""

import csv
import gzip
import json
import math
import re
import secrets
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

DATA = Path(__file__).parents[3] / "scene_builder" / "data"
ITEM_ASSETS = DATA.parent / "backends" / "unity" / "assets.yaml"
OPENS = {"Cabinet", "Drawer", "Fridge", "Microwave", "Safe", "Doorway"}
SWITCHES = {"CoffeeMachine", "DeskLamp", "Faucet", "FloorLamp", "Television", "Toaster"}
MOVES = {"ArmChair", "Chair", "CoffeeMachine", "DeskLamp", "DiningTable", "FloorLamp", "SideTable", "Sofa", "Toaster"}
TABLES = {
    "CoffeeTable",
    "CounterTop",
    "Desk",
    "DiningTable",
    "Dresser",
    "SideTable",
    "Shelf",
    "ShelvingUnit",
    "TVStand",
}
SEATS = {"ArmChair", "Bed", "Chair", "Sofa", "Toilet"}
BASINS = {"Bathtub", "DogBed", "GarbageCan", "LaundryHamper", "Sink", "SinkBasin"}
HOLDS = (OPENS - {"Doorway"}) | TABLES | SEATS | (BASINS - {"Sink"}) | {"Ottoman", "Stool", "StoveBurner"}
# For kitchens, living rooms, bedrooms and bathrooms. Some come twice, as in Unity.
SMALL = (
    "Apple Bowl Bread Cup DishSponge Egg Fork Knife Lettuce Mug Pan Plate Pot Potato SaltShaker SoapBottle Spatula "
    "Spoon Tomato Vase Vase WineBottle",
    "Box CreditCard KeyChain Laptop Newspaper Pillow RemoteControl Statue Statue TissueBox Vase WateringCan",
    "AlarmClock Book CD CellPhone CreditCard KeyChain Laptop Mug Pen Pencil Pillow Pillow TeddyBear",
    "Candle Cloth HandTowel Plunger ScrubBrush SoapBar SoapBottle SprayBottle ToiletPaper ToiletPaper Towel",
)
THIN = {"CD", "CreditCard", "Fork", "KeyChain", "Knife", "Pen", "Pencil", "Spoon"}


@dataclass
class Body:
    id: str
    kind: str
    centre: list
    extent: list
    pickupable: bool = False
    name: str = ""
    pivot: tuple = (0, 0, 0)  # From its centre to its position.
    yaw: float = 0.0
    active: bool = True
    drawn: bool = True
    is_open: bool = False
    is_on: bool = False
    parent: "Body | None" = None
    carrier: "Body | None" = None  # What it is attached to, and moves with, wherever it rests.
    slide: tuple = (0.0, 0.0)
    size: list = field(default_factory=list)

    def __post_init__(self):
        self.name, self.size = self.name or f"{self.kind}_{secrets.token_hex(4)}", self.size or list(self.extent)

    @property
    def position(self):
        return [round(a + b, 4) for a, b in zip(self.centre, self.pivot, strict=True)]

    @property
    def level(self):
        """The height at which things rest on or in it."""
        share = 0.5 if self.kind in (*SEATS, "Fridge") else 0.1 if self.kind in BASINS | OPENS else 1.0
        return self.centre[1] + self.extent[1] * (share - 0.5)

    def covers(self, x, z, margin=0.0):
        reach_x, reach_z = self.extent[0] / 2 + margin, self.extent[2] / 2 + margin
        return abs(x - self.centre[0]) < reach_x and abs(z - self.centre[2]) < reach_z


def id_at(kind, position):
    return "|".join([kind, *(f"{value:+06.2f}" for value in position)])


@cache
def table(name):
    return list(csv.reader((DATA / name).read_text().splitlines()[2:]))


def upright(width, height, depth, yaw):
    sin, cos = abs(math.sin(math.radians(yaw))), abs(math.cos(math.radians(yaw)))
    return [width * cos + depth * sin, height, width * sin + depth * cos]


def small(kind, position, name=""):
    extent = [0.16, 0.01, 0.02] if kind in THIN else [0.11, 0.08, 0.07]
    return Body(name or id_at(kind, position), kind, list(position), extent, True, name)


def ithor(number, objects=None):
    if objects:
        rows = json.loads(gzip.decompress(Path(objects, f"FloorPlan{number}.json.gz").read_bytes())).values()
        bodies = [recorded(row) for row in rows]
    else:
        bodies = [tabled(*row[1:]) for row in table("ithor_rooms.csv") if row[0] == str(number) and row[-1]]
        x, _, z = next(body for body in bodies if body.kind == "Floor").centre
        kinds = SMALL[max(number // 100 - 1, 0)].split()
        bodies += [small(kind, (x + n / 50, 0.05, z)) for n, kind in enumerate(kinds)]
    floor = next(body for body in bodies if body.kind == "Floor")
    for body in bodies:
        body.is_on = body.kind == "FloorLamp"
        if body.kind == "Drawer":
            body.slide = way_out(body, floor, bodies)
    return bodies, [floor]


def tabled(kind, x, y, z, width, height, depth, yaw, source):
    centre = [float(x), float(y) + float(height) / 2, float(z)]
    pivot = tuple(float(part) - middle for part, middle in zip(source.split("|")[1:4], centre, strict=True))
    # As in another build, zero is printed otherwise.
    return Body(
        source.replace("|00.00", "|+00.00"),
        kind,
        centre,
        upright(*map(float, (width, height, depth, yaw))),
        pivot=pivot,
    )


def recorded(row):
    centre, extent = (list(row["axisAlignedBoundingBox"][key].values()) for key in ("center", "size"))
    pivot = tuple(a - b for a, b in zip(row["position"].values(), centre, strict=True))
    corners = row["pickupable"] and row["objectOrientedBoundingBox"]["cornerPoints"]
    size = [math.dist(corners[0], corners[n]) for n in (1, 4, 3)] if corners else []
    return Body(row["objectId"], row["objectType"], centre, extent, row["pickupable"], pivot=pivot, size=size)


def way_out(drawer, floor, bodies):
    """The side with the most clear floor before it."""
    furniture = [one for one in bodies if one.kind in HOLDS and abs(one.centre[1] - drawer.centre[1]) < 1]

    def clear(side):
        x, _, z = drawer.centre
        points = [
            (x + side[0] * (drawer.extent[0] / 2 + far), z + side[1] * (drawer.extent[2] / 2 + far))
            for far in (0.1, 0.3, 0.6)
        ]
        return sum(floor.covers(*p, -0.1) and not any(one.covers(*p) for one in furniture) for p in points)

    return max(((1, 0), (-1, 0), (0, 1), (0, -1)), key=clear)


def house(record):
    assets = {asset: (kind, list(map(float, size))) for asset, kind, *size in table("procthor_assets.csv")}
    listed = (line.split(": ") for line in ITEM_ASSETS.read_text().splitlines() if not line.startswith("#"))
    kinds = {re.sub("[^a-z]", "", asset.lower()): kind for kind, asset in listed}
    bodies, floors, waiting = [], [], list(record["objects"])
    for room in record["rooms"]:
        xs, zs = ([point[axis] for point in room["floorPolygon"]] for axis in "xz")
        centre = [(min(xs) + max(xs)) / 2, 0, (min(zs) + max(zs)) / 2]
        floors.append(Body(room["id"], "Floor", centre, [max(xs) - min(xs), 0, max(zs) - min(zs)]))
    for thing in waiting:
        waiting += thing.get("children") or ()
        centre, yaw = [thing["position"][axis] for axis in "xyz"], thing["rotation"]["y"]
        if thing["assetId"] in assets:
            kind, size = assets[thing["assetId"]]
            bodies.append(Body(thing["id"], kind, centre, upright(*size, yaw), name=thing["id"]))
            bodies += drawers(bodies[-1], size, yaw)
        elif kind := kinds.get(re.sub("[^a-z]", "", thing["assetId"].lower())):
            bodies.append(small(kind, centre, thing["id"]))
    bodies += [Body(door["id"], "Doorway", [0, -5, 0], [0, 0, 0], is_open=True) for door in record.get("doors") or ()]
    return bodies + floors, floors


def drawers(body, size, yaw):
    """Unity makes these itself: they are in no house file."""
    width, height, depth = size
    side = round(math.sin(math.radians(yaw))), round(math.cos(math.radians(yaw)))
    for n in range({"Dresser": 2, "SideTable": 1, "Desk": 1, "TVStand": 1}.get(body.kind, 0)):
        centre = [body.centre[0], body.centre[1] + height / 2 - 0.13 - 0.2 * n, body.centre[2]]
        yield Body(
            f"{body.id}___{n}", "Drawer", centre, upright(min(width - 0.08, 0.7), 0.17, depth - 0.03, yaw), slide=side
        )
