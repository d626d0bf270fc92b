"""Add to a sparse house the furniture and lamps that episodes need. What is added has an empty `source`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import shapely

from scene_builder.boxes import part
from scene_builder.errors import UnusableHomeError
from scene_builder.geometry import Vector
from scene_builder.homes.resolving import joined, resolved, rug_for
from scene_builder.homes.settling import settled, sized
from scene_builder.world.home import Fixture, Front, Home, Room
from scene_builder.world.walls import against, doorways, free_stretches, walls_of

# Places with a surface, compartments, and places with a device: what a home must have, and what is aimed for.
NEEDS = ("surfaces", "compartments", "devices")
LEAST = (12, 6, 4)
AIM = (15, 8, 5)
MOST_ADDITIONS = 30
CLEARANCE = 0.9
SIZES: dict[str, Vector] = {
    "SideTable": (0.75, 0.62, 0.42),
    "Dresser": (0.9, 0.85, 0.46),
    "ShelvingUnit": (0.8, 1.5, 0.34),
    "Desk": (1.2, 0.76, 0.6),
    "ArmChair": (0.85, 0.88, 0.82),
    "Ottoman": (0.7, 0.42, 0.5),
    "LaundryHamper": (0.52, 0.62, 0.4),
    "GarbageCan": (0.38, 0.5, 0.34),
    "Stool": (0.42, 0.6, 0.4),
    "FloorLamp": (0.42, 1.65, 0.42),
    "DeskLamp": (0.24, 0.44, 0.24),
}
WITH_DRAWERS = ("Dresser", "SideTable")
SUITS = {
    "kitchen": ("SideTable", "ShelvingUnit", "Stool", "GarbageCan", "Dresser"),
    "living room": ("SideTable", "Dresser", "ShelvingUnit", "ArmChair", "Desk", "Ottoman"),
    "bedroom": ("SideTable", "Dresser", "Desk", "ShelvingUnit", "LaundryHamper", "ArmChair"),
    "bathroom": ("LaundryHamper", "SideTable", "GarbageCan", "Stool"),
}


def drawers_for(fixture: Fixture) -> Fixture:
    """House files do not say which tables have drawers, so side tables get one, and desks and TV stands two."""
    box = sized(fixture)
    half, top = box.width / 2, (box.height - 0.19, box.height)
    if fixture.kind == "SideTable":
        return replace(fixture, fronts=(Front("slide", (-min(half, 0.4), min(half, 0.4)), top),))
    if fixture.kind == "Desk":
        rows = (top, (top[0] - 0.2, top[0]))
        return replace(fixture, fronts=tuple(Front("slide", (-half, 0.45 - half), row) for row in rows))
    if fixture.kind == "TVStand":
        return replace(fixture, fronts=tuple(Front("slide", x, (0, 0.26)) for x in ((-half, 0), (0, half))))
    return fixture


def filled(name: str, furnished: Mapping[Room, Sequence[Fixture]]) -> Home:
    fixtures = {room: list(own) for room, own in furnished.items()}
    parts = {room: resolved(room, own) for room, own in fixtures.items()}
    tried: set[Fixture] = set()
    for _ in range(MOST_ADDITIONS):
        lacks = [
            need for need, has, aim in zip(NEEDS, _stock(joined(name, parts.values())), AIM, strict=True) if has < aim
        ]
        roomiest = sorted(
            parts, key=lambda room: round(len(parts[room].places) / shapely.Polygon(room.outline).area, 4)
        )
        offers = (
            (room, offer) for need in reversed(lacks) for room in roomiest for offer in _offers(need, room, parts[room])
        )
        room, offer = next(((room, offer) for room, offer in offers if offer not in tried), (None, None))
        if room is None or offer is None:
            break
        tried.add(offer)
        more = settled(room, [offer], fixtures[room])
        home = resolved(room, more)
        before, after = _stock(parts[room]), _stock(home)
        if after != before and all(new >= old for new, old in zip(after, before, strict=True)):
            fixtures[room], parts[room] = more, home
    home = joined(name, parts.values())
    for need, has, least in zip(NEEDS, _stock(home), LEAST, strict=True):
        if has < least:
            raise UnusableHomeError(f"too few {need}")
    return home


def _stock(home: Home) -> tuple[int, int, int]:
    compartments = sum(receptacle.door is not None for receptacle in home.receptacles)
    return len(home.receptacles) - compartments, compartments, len({device.place for device in home.devices})


def _offers(need: str, room: Room, home: Home) -> Iterator[Fixture]:
    """Things that might meet a need, those that the room has fewest of first."""
    kinds = [fixture.kind for fixture in home.fixtures]
    if need == "devices":
        lit = {device.place for device in home.devices}
        for host in home.fixtures:
            if host.kind in ("SideTable", "Dresser", "Desk") and host.name not in lit and host.box.width >= 0.6:
                width, height, depth = SIZES["DeskLamp"]
                end = host.box.width / 2
                box = part(host.box, (end - width, end), (host.box.height, host.box.height + height), (-depth, 0))
                yield Fixture("", "DeskLamp", room.name, box, room.variant + kinds.count("DeskLamp"))
        wanted = ["FloorLamp"] * (room.kind != "bathroom" and kinds.count("FloorLamp") < 2) + ["SideTable"]
    else:
        wanted = [kind for kind in SUITS[room.kind] if need == "surfaces" or kind in WITH_DRAWERS]
        if need == "surfaces" and room.kind != "bathroom" and "Floor" not in kinds:
            yield from rug_for(room, home.fixtures)
    for kind in sorted(wanted, key=kinds.count):
        if kinds.count(kind) < (3 if kind in WITH_DRAWERS else 2):
            yield from at_free_wall(kind, room, home.fixtures)


def at_free_wall(kind: str, room: Room, fixtures: Sequence[Fixture]) -> list[Fixture]:
    """A new piece in the middle of the longest free stretch of wall, if one is long enough."""
    others = [*doorways(room), *(fixture.box for fixture in fixtures if fixture.kind != "Floor")]
    spans = [(wall, span) for wall in walls_of(room) for span in free_stretches(wall, others, SIZES[kind], CLEARANCE)]
    if not spans:
        return []
    wall, (low, high) = max(spans, key=lambda pair: round(pair[1][1] - pair[1][0], 3))
    variant = room.variant + sum(fixture.kind == kind for fixture in fixtures)
    return [drawers_for(Fixture("", kind, room.name, against(wall, (low + high) / 2, 0, SIZES[kind]), variant))]
