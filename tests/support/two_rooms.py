"""A home of two rooms, small enough to reason about. It has no shapes, so nothing can draw it."""

from scene_builder.geometry import Box, Camera
from scene_builder.snapshot import Spot
from scene_builder.world.home import Device, Door, Home, Item, Place, Receptacle, Room
from scene_builder.world.state import State

_PLACES = {"table": "kitchen", "fridge": "kitchen", "dresser": "bedroom", "bed": "bedroom"}


def _receptacle(name, place, width=1.0, door=False):
    area = Box(0, 0.8, 0, width, 0.3, 0.3)
    camera = Camera(0, 1.5, len(name), 180, 30)
    return Receptacle(
        name, "Drawer", place, "in" if door else "on", area, camera, Door("slide", area) if door else None
    )


HOME = Home(
    "toy",
    tuple(Room(name, name, name, zone, (), 2.5) for zone, name in enumerate(["kitchen", "bedroom"])),
    (),
    tuple(Place(name, room, Camera(n, 1.5, 0, 0, 30)) for n, (name, room) in enumerate(_PLACES.items())),
    (
        _receptacle("table", "table"),
        _receptacle("fridge", "fridge", door=True),
        _receptacle("dresser top drawer", "dresser", width=0.2, door=True),
        _receptacle("dresser low drawer", "dresser", door=True),
        _receptacle("bed", "bed"),
    ),
    (Device("lamp", "DeskLamp", "dresser", Camera(9, 1.5, 0, 0, 0)),),
    (
        Item("red mug", "Mug", "red", (0.14, 0.11, 0.1)),
        Item("egg", "Egg", None, (0.07, 0.09, 0.07)),
        Item("blue box", "Box", "blue", (0.32, 0.11, 0.26)),
    ),
)
START = State(
    "table",
    {"red mug": Spot("table", 0.3), "egg": Spot("fridge"), "blue box": Spot("table", -0.2)},
    faults={"dresser low drawer": "locked", "lamp": "broken"},
)
