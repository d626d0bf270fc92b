"""Make a room of iTHOR's object boxes, which have no walls and do not say what faces where or belongs to what."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from scene_builder.boxes import distance, extent, part, shifted, turned
from scene_builder.geometry import Box
from scene_builder.homes.fronts import FITTED, measured
from scene_builder.homes.habits import habits, variant_of
from scene_builder.homes.ithor_kitchens import counters_of, cupboards_of, stove_of
from scene_builder.homes.ithor_outline import notched, rectangle
from scene_builder.homes.settling import settled, sized
from scene_builder.world.home import Fixture, Room, RoomKind
from scene_builder.world.walls import gap_behind, walls_of, with_door

BUILT_HERE = ("Floor", "CounterTop", "Sink", "Cabinet", "Shelf")
PARTS = ("Drawer", "Cabinet")


def laid_out(source: str, kind: RoomKind, name: str, things: Sequence[Fixture]) -> tuple[Room, list[Fixture]]:
    floor = next(thing.box for thing in things if thing.kind == "Floor")
    things = list(_understood(things))
    height = round(min(max(2.5, *(thing.box.top + 0.1 for thing in things)), 3.0), 2)
    room = Room(name, kind, source, 0, rectangle(floor, things), height, variant_of(source), elevation=floor.y)
    fixtures = _furnished(room, things)
    if (outline := notched(room, fixtures, things)) != room.outline:
        room = replace(room, outline=outline)
        fixtures = _furnished(room, things)
    switch = next((thing.box for thing in things if thing.kind == "LightSwitch"), floor)
    return with_door(room, [fixture.box for fixture in fixtures], (switch.x, switch.z)), fixtures


def _understood(things: Sequence[Fixture]) -> Iterator[Fixture]:
    """The things, less those that have no place in these rooms, and with a few retyped by how they stand."""
    beds = [thing.box for thing in things if thing.kind == "Bed"]
    for thing in things:
        box = thing.box
        if thing.kind == "CounterTop" and box.top < 0.65:  # The surround of a bath.
            continue
        if thing.kind in ("Desk", "Dresser", *PARTS) and any(_holds(bed, box) for bed in beds):  # Beds are not lofted.
            continue
        if thing.kind in ("Sink", "Bathtub"):
            yield _with_basin(thing, things)
        else:
            yield replace(thing, kind="Shelf") if thing.kind == "DiningTable" and box.y > 0.4 else thing


def _furnished(room: Room, things: Sequence[Fixture]) -> list[Fixture]:
    walls = walls_of(room)
    parts = [thing for thing in things if thing.kind in PARTS]
    sinks = [thing for thing in things if thing.kind == "Sink"]
    loose = stove_of(room, things)
    for thing in things:
        if thing.kind in habits() and thing.kind not in BUILT_HERE:
            own = [one for one in parts if thing.kind in FITTED and _holds(thing.box, one.box)]
            parts = [one for one in parts if one not in own]
            box = _faced(thing, own, things, walls) if habits()[thing.kind].mount == "floor" else thing.box
            loose.append(replace(thing, box=box, fronts=measured(replace(box, y=0), own)))
    appliances = [one.box for one in settled(room, [one for one in loose if one.kind in ("Fridge", "Stove")])]
    loose += counters_of(room, things, appliances, parts, sinks)
    for sink in sinks:
        own = [one for one in parts if _holds(replace(sink.box, y=0, height=sink.box.top), one.box)]
        parts = [one for one in parts if one not in own]
        box = _washstand(sink.box, walls)
        loose.append(replace(sink, box=box, variant=room.variant, fronts=measured(box, own)))
    standing = [sized(one) for one in loose if habits()[one.kind].mount == "floor"]
    loose += cupboards_of(room, parts, standing)
    furniture = [one.box for one in things if one.kind in FITTED or one.kind in ("Bed", "Bathtub")]
    shelves = [one for one in things if one.kind == "Shelf" and one.box.y > 0.4]
    loose += [shelf for shelf in shelves if not any(_holds(box, shelf.box) for box in furniture)]
    return settled(room, loose)


def _holds(box: Box, one: Box) -> bool:
    return distance(box, one.x, one.z) < 0.02 and one.y + min(one.height / 2, 0.05) < box.top and one.top > box.y


def _faced(thing: Fixture, parts: Sequence[Fixture], things: Sequence[Fixture], walls: Sequence[Box]) -> Box:
    """The box with its true front: the simulator's yaw is right for seats and beds, but arbitrary for much else."""
    habit = habits()[thing.kind]
    if not (parts or habit.wide or habit.backed) or thing.kind in ("Toilet", "Fridge"):
        return thing.box
    chairs = [one.box for one in things if one.kind == "Chair" and thing.kind == "Desk"]

    def awkwardness(quarters: int) -> float:
        side = turned(thing.box, quarters)
        cost = 0.0 if quarters == 0 else 1.2 if thing.kind in ("Sofa", "Bed") else 0.3
        cost += 2.0 * (gap_behind(turned(side, 2), walls) < 0.4) - 0.5 * (gap_behind(side, walls) < 0.3)
        if side.depth > side.width * 1.15 and thing.kind != "Bed":
            cost += 3.0 if habit.wide else 0.6
        if thing.kind == "Bed" and side.depth < side.width:
            cost += 3.0
        if parts:
            cost += 4 * fmean(abs(side.depth / 2 - extent(side, one.box)[1][1]) for one in parts)
        ahead = shifted(side, forward=side.depth / 2)
        return round(cost - any(distance(part(ahead, z=(0, 0.4)), seat.x, seat.z) < 0.1 for seat in chairs), 4)

    return turned(thing.box, min(range(4), key=awkwardness))


def _with_basin(tub: Fixture, things: Sequence[Fixture]) -> Fixture:
    """The basin is the receptacle in the simulator, and shows where the middle of a sink is."""
    basin = next((thing for thing in things if thing.source == f"{tub.source}|{tub.kind}Basin"), tub)
    box = replace(tub.box, x=basin.box.x, z=basin.box.z) if tub.kind == "Sink" else tub.box
    return replace(tub, box=box, source=basin.source)


def _washstand(box: Box, walls: Sequence[Box]) -> Box:
    side = min((turned(box, quarters) for quarters in range(4)), key=lambda side: gap_behind(side, walls) + side.depth)
    gap = gap_behind(side, walls)
    back, half = -side.depth / 2 - (gap if gap < 0.4 else 0), min(max(side.width, 0.6), 1.0) / 2
    return replace(part(side, (-half, half), None, (back, back + 0.52)), y=0.0, height=0.86)
