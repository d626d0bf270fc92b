"""The measures of made-to-measure fixtures, shared by those who frame them and those who draw them."""

import math
from dataclasses import replace

from scene_builder.boxes import part, shifted
from scene_builder.geometry import Box
from scene_builder.world.home import Door, Fixture, Front

PANEL = 0.02  # Thickness of a door, and of the boards around a cavity.
SLAB = 0.035  # Thickness of a top.
PLINTH = 0.08
TRAY = 0.07  # From the top of a drawer's front down to its floor. A deep floor would hide behind the front.
CAVITY_DEPTH = 0.38  # Nothing can be seen further in than this.
TAP_LEDGE = 0.1
TUBS = {"Sink": 0.11, "GarbageCan": 0.1, "LaundryHamper": 0.08}  # How far below the rim things lie.
APPLIANCES = ("Fridge", "Microwave", "Safe")  # Each is its own one compartment.
TABLES = ("Desk", "SideTable", "CoffeeTable", "DiningTable")


def panel(fixture: Fixture, front: Front) -> Box:
    face, reveal = fixture.box.depth / 2, 0.004
    x, y = (front.x[0] + reveal, front.x[1] - reveal), (front.y[0] + reveal, front.y[1] - reveal)
    return part(fixture.box, x, y, (face - PANEL, face))


def cavity(fixture: Fixture, front: Front) -> Box:
    """The hollow behind a front."""
    face = fixture.box.depth / 2 - PANEL
    x, y = (front.x[0] + PANEL, front.x[1] - PANEL), (front.y[0] + PANEL, front.y[1] - PANEL)
    return part(fixture.box, x, y, (face - min(CAVITY_DEPTH, fixture.box.depth - 2 * PANEL), face))


def tray_floor(door: Box) -> float:
    """The height in the world of the floor of the drawer with this front."""
    return max(door.top - TRAY, door.y + PANEL)


def basin(fixture: Fixture) -> Box:
    """The hollow in the top of a sink, bin or hamper."""
    box = fixture.box
    y = (box.height - TUBS[fixture.kind], box.height)
    if fixture.kind != "Sink":
        x, z = box.width / 2 - PANEL, box.depth / 2 - PANEL
        return part(box, (-x, x), y, (-z, z))
    half, front = min(0.36, box.width / 2 - 0.05), box.depth / 2 - 0.05
    return part(box, (-half, half), y, (max(front - 0.4, TAP_LEDGE - box.depth / 2), front))


def opened(door: Door, share: float = 1.0) -> Box:
    """The panel of a door that has gone `share` of its way."""
    travel = door.travel * share
    if door.motion == "slide":
        return shifted(door.box, forward=travel)
    side = 1 if door.motion == "hinge left" else -1  # Seen from the front, left is the fixture's own right.
    half, angle = door.box.width / 2, math.radians(travel)
    swung = shifted(door.box, side * half * (1 - math.cos(angle)), half * math.sin(angle))
    return replace(swung, yaw=(door.box.yaw + side * travel) % 360)
