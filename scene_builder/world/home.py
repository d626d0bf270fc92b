"""A resolved home: all that does not change during an episode. Datasets store it whole.

Names are lower case, unique among things of one class, and readable: `bedroom dresser`, `bedroom dresser top drawer`,
`red mug`. A place shares its name with the fixture that it is at, and with that fixture's main receptacle. Items that
are called the same are told apart by a number, as in `red mug#2`, which no agent is shown.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scene_builder.geometry import Box, Camera, Point, Vector

RoomKind = Literal["kitchen", "living room", "bedroom", "bathroom"]
Split = Literal["train", "val", "test"]
Motion = Literal["slide", "hinge left", "hinge right", "hinge top"]  # Left and right as one sees them from the front.


def called(text: str) -> str:
    """A name, or a text with names in it, as an agent is given it.

    >>> called("You pick up the red mug#2.")
    'You pick up the red mug.'
    """
    return re.sub(r"#\d+", "", text) if "#" in text else text


@dataclass(frozen=True)
class Room:
    """A frame shows one `zone` and nothing of any other: rooms joined by an open wall share one, doors are shut."""

    name: str
    kind: RoomKind
    source: str  # The same wherever this room appears, such as `FloorPlan21`.
    zone: int
    outline: tuple[Point, ...]  # Anticlockwise in x and z. The floor is at y = 0.
    height: float
    variant: int = 0  # Seeds its materials.
    doors: tuple[Box, ...] = ()  # Shut, against a wall and facing into the room.
    openings: tuple[tuple[Point, Point], ...] = ()  # Stretches of the outline that have no wall.
    elevation: float = 0.0  # The height of its floor in the simulator. Add it to any y to get the simulator's.


@dataclass(frozen=True)
class Front:
    """A drawer, a door or (with no motion) an open shelf in the face of a fixture, measured in the fixture's frame."""

    motion: Motion | None
    x: tuple[float, float]
    y: tuple[float, float]
    source: str = ""
    name: str = ""  # Of the compartment behind it. A front with no name does not open.


@dataclass(frozen=True)
class Fixture:
    """Something that stays where it is: furniture, an appliance, a window. `kind` is an AI2-THOR object type."""

    name: str
    kind: str
    room: str
    box: Box
    variant: int = 0  # Seeds its colour and proportions.
    source: str = ""  # Its object id in the simulator, if it has one.
    fronts: tuple[Front, ...] = ()


@dataclass(frozen=True)
class Place:
    """Where the agent can stand."""

    name: str
    room: str
    camera: Camera


@dataclass(frozen=True)
class Door:
    """What shuts a compartment. `box` is the panel when shut, facing outwards."""

    motion: Motion
    box: Box
    travel: float = 0.0  # How far it opens: metres if it slides, degrees if it swings.


@dataclass(frozen=True)
class Receptacle:
    """Somewhere to put things: a surface, or a compartment if it has a door.

    Items rest on the bottom face of `area` (as it lies when shut), which is clear of fixtures and faces the camera.
    Its height is the headroom.
    """

    name: str
    kind: str
    place: str
    relation: Literal["on", "in"]
    area: Box
    camera: Camera
    door: Door | None = None
    source: str = ""


@dataclass(frozen=True)
class Device:
    """The fixture of the same name, which can be switched from `place` and shows whether it is on."""

    name: str
    kind: str
    place: str
    camera: Camera


@dataclass(frozen=True)
class Item:
    """A pickupable object."""

    name: str
    kind: str
    colour: str | None
    size: Vector
    variant: int = 0


@dataclass(frozen=True)
class Home:
    name: str  # Equal for homes made of the same rooms.
    rooms: tuple[Room, ...]
    fixtures: tuple[Fixture, ...]
    places: tuple[Place, ...]
    receptacles: tuple[Receptacle, ...]
    devices: tuple[Device, ...]
    items: tuple[Item, ...] = ()
    sealed: bool = False  # Items cannot leave their room, as in Unity's iTHOR scenes.

    @cached_property
    def room(self) -> dict[str, Room]:
        return {room.name: room for room in self.rooms}

    @cached_property
    def fixture(self) -> dict[str, Fixture]:
        return {fixture.name: fixture for fixture in self.fixtures}

    @cached_property
    def place(self) -> dict[str, Place]:
        return {place.name: place for place in self.places}

    @cached_property
    def receptacle(self) -> dict[str, Receptacle]:
        return {receptacle.name: receptacle for receptacle in self.receptacles}

    @cached_property
    def device(self) -> dict[str, Device]:
        return {device.name: device for device in self.devices}

    @cached_property
    def item(self) -> dict[str, Item]:
        return {item.name: item for item in self.items}

    def zone_of(self, place: str) -> int:
        return self.room[self.place[place].room].zone
