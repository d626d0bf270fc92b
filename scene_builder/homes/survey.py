"""Find what can be used in a furnished room: surfaces, compartments and devices, each with a camera."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from scene_builder.boxes import collides, escapes, extent, gaps, part, rounded, shared, shifted, turned
from scene_builder.framing import Framer, View, around, solids
from scene_builder.geometry import Box, Camera
from scene_builder.homes.habits import habits
from scene_builder.meshes.cabinetry_measures import APPLIANCES, PANEL, TUBS, basin, cavity, opened, panel, tray_floor
from scene_builder.world.home import Door, Fixture, Front, Motion, Receptacle, Room
from scene_builder.world.kinds import Support, supports
from scene_builder.world.walls import walls_of

LARGEST_AREAS = ((1.1, 0.5), (0.8, 0.4), (0.5, 0.3))  # Tried in turn, until one can be framed.
SMALLEST_AREA = (0.22, 0.15)
HEADROOM = 0.45
DRAWER_HEADROOM = 0.16  # More than many a real drawer has: items show only when it is out, clear of all above.
SWING = (105.0, 88.0)
FLAT_TOPS = ("CounterTop", "Dresser", "TVStand", "ShelvingUnit", "Cabinet", "Shelf", "Floor")
ANY_SIDE = ("DiningTable", "CoffeeTable", "SideTable", "Bed", "Ottoman", "Stool", "DogBed", "Floor", "Toilet")
SURFACE_KINDS = {"Stove": "StoveBurner", "Cabinet": "CounterTop"}
BODY = 0.13  # How near the camera may come to furniture. One leans over a counter to look.


def standing_room(room: Room, fixtures: Sequence[Fixture]) -> BaseGeometry:
    """The floor that is clear of furniture, without the pockets that are too small or shut in to stand in."""
    taken = [shapely.Polygon(one.box.footprint()) for one in fixtures if one.kind != "Floor" and one.box.y < 2.0]
    clear = shapely.Polygon(room.outline).difference(shapely.union_all(taken))
    pockets = list(shapely.get_parts(clear.buffer(-0.17, join_style="mitre")))
    largest = max((pocket.area for pocket in pockets), default=0)
    kept = shapely.union_all([pocket for pocket in pockets if pocket.area >= min(largest, 0.8)])
    return kept.buffer(0.17 - BODY + 0.0003, join_style="mitre")  # The odd figure keeps cameras off the very edge.


class Survey:
    def __init__(self, room: Room, fixtures: Sequence[Fixture]) -> None:
        self._fixtures = fixtures
        self._framer = Framer(standing_room(room, fixtures))
        self._walls = walls_of(room, 0.1, openings=True)
        self._solids = [(fixture, box) for fixture in fixtures for box in solids(fixture)]

    def whole(self, fixture: Fixture, tolerance: float = 0.0) -> Camera | None:
        """A camera that shows the fixture itself."""
        box = fixture.box
        if fixture.kind == "Faucet":  # The water shows below it.
            box = part(box, y=(-0.02, box.height))
        sides = range(4) if fixture.kind in ("FloorLamp", "DeskLamp") else range(1)
        others = self._others(
            fixture, *(one for one in self._fixtures if fixture.kind == "Faucet" and one.kind == "Sink")
        )
        views = (self._framer.thing(turned(box, quarters), others, tolerance) for quarters in sides)
        best = max(filter(None, views), key=lambda view: view.merit, default=None)
        return best.camera if best else None

    def surface(self, fixture: Fixture) -> Receptacle | None:
        """The best place to put things on or in a fixture that needs no opening. It has no name yet."""
        found: list[tuple[float, Receptacle]] = []
        for kind, level, rim, sides in self._levels(fixture):
            obstacles = self._others(fixture if rim else None) + rim
            for quarters in sides:
                for area in _areas(turned(level, quarters), obstacles):
                    if view := self._framer.area(area, obstacles):
                        inside = fixture.kind in (*TUBS, "Bathtub", "DogBed")
                        held = Receptacle(
                            "", kind, "", "in" if inside else "on", area, view.camera, None, fixture.source
                        )
                        # A bed is best known from its side, and shelving by its top when that is low enough.
                        usual = quarters % 2 == 1 if fixture.kind == "Bed" else quarters == 0
                        found.append((_worth(area, view) + 0.25 * usual + 0.5 * (kind == "ShelvingUnit"), held))
                        break
        return max(found, key=lambda pair: pair[0])[1] if found else None

    def compartment(self, fixture: Fixture, front: Front) -> Receptacle | None:
        """What is behind a front, if it can open and be looked into. It has no name yet."""
        hollow, others = cavity(fixture, front), self._others(fixture)
        kind = fixture.kind if fixture.kind in APPLIANCES else "Drawer" if front.motion == "slide" else "Cabinet"
        for door in _doors(rounded(panel(fixture, front)), front, hollow):
            leaf = opened(door)
            if door.motion == "slide":
                back = PANEL * 2 - door.travel
                area = part(door.box, (0.035 - door.box.width / 2, door.box.width / 2 - 0.035), None, (back, -0.06))
                area = replace(area, y=tray_floor(door.box), height=DRAWER_HEADROOM)
                seen = shifted(area, forward=door.travel)
                swept = part(door.box, None, (0, area.top - door.box.y), (PANEL, door.travel + 0.04))
                obstacles = [*others, fixture.box, leaf]
            else:
                deep = min(hollow.depth - 0.02, 0.3)
                x, z = hollow.width / 2 - 0.025, hollow.depth / 2 - 0.015
                area = seen = part(hollow, (-x, x), (0, min(hollow.height - 0.03, HEADROOM)), (z - deep, z))
                swept = part(leaf, y=(0.01, leaf.height - 0.01))
                obstacles = [*others, leaf, *around(hollow, "front")]
            if seen.width > 0.9:
                area, seen = part(area, (-0.45, 0.45)), part(seen, (-0.45, 0.45))
            if not _roomy(area) or area.height < 0.12 or collides(swept, others, 0.008):
                continue
            if door.motion != "slide" and collides(part(door.box, z=(PANEL, door.box.width * 0.7)), others, 0.02):
                continue
            view = self._framer.area(seen, obstacles, 52.0 if door.motion == "slide" else 40.0)
            if view and not collides(Box(*_eye(view.camera), 0.16, 0.16, 0.16), [swept]):
                return Receptacle("", kind, "", "in", rounded(area), view.camera, door, front.source)
        return None

    def _others(self, *skipped: Fixture | None) -> list[Box]:
        return [*self._walls, *(box for one, box in self._solids if not any(one is skip for skip in skipped))]

    def _levels(self, fixture: Fixture) -> Iterator[tuple[str, Box, list[Box], range]]:
        """Each level part of a fixture: its receptacle type, its box, its rim, and the sides to see it from."""
        box, kind = fixture.box, SURFACE_KINDS.get(fixture.kind, fixture.kind)
        if fixture.source.endswith("BathtubBasin"):
            kind = "BathtubBasin"
        if fixture.kind in TUBS:
            hollow = basin(fixture)
            for quarters in range(1 if fixture.kind == "Sink" else 4):
                side = turned(hollow, quarters)
                x, z = side.width / 2 - 0.02, side.depth / 2
                level = part(side, (-x, x), (0, HEADROOM), (0.02 - z, z - side.height * 0.7))
                built_in = fixture.kind == "Sink" and box.depth > 0.53
                yield "SinkBasin" if built_in else kind, level, around(hollow, "top"), range(1)
        elif fixture.kind in FLAT_TOPS or fixture.kind == "Stove" or (fixture.fronts and habits()[fixture.kind].bears):
            x, z = box.width / 2 - 0.03, box.depth / 2 - (0.07 if fixture.kind == "Stove" else 0.025)
            if fixture.kind != "Cabinet" or box.top < 1.2:
                level = part(box, (-x, x), (box.height, box.height + HEADROOM), (-z, z))
                yield kind, level, [], range(4 if fixture.kind in ANY_SIDE or box.depth > 0.8 else 1)
            for front in fixture.fronts:
                hollow = cavity(fixture, front)
                if front.motion is None and hollow.height > 0.2:
                    x, z = hollow.width / 2 - 0.025, hollow.depth / 2 - 0.01
                    level = part(hollow, (-x, x), (0, hollow.height - 0.02), (max(z - 0.28, 0.02 - z), z))
                    yield "Shelf" if fixture.kind == "ShelvingUnit" else kind, level, around(hollow, "front"), range(1)
        elif support := supports().get(fixture.kind):
            level, rim = _supported(box, support), []
            if fixture.kind in ("Bathtub", "DogBed"):
                x, z = box.width * (support.x[1] + 0.06), box.depth * (support.z[1] + 0.08)
                rim = around(part(box, (-x, x), None, (-z, z)), "top")
            if fixture.kind == "Bathtub":  # The near side hides the near half.
                level = part(level, z=(-level.depth / 2, 0.04))
            yield kind, level, rim, range(4 if fixture.kind in ANY_SIDE else 1)


def _supported(box: Box, support: Support) -> Box:
    (left, right), (back, front), floor = support.x, support.z, box.height * support.y
    return part(
        box, (left * box.width, right * box.width), (floor, floor + HEADROOM), (back * box.depth, front * box.depth)
    )


def _doors(leaf: Box, front: Front, hollow: Box) -> Iterator[Door]:
    if front.motion == "slide":
        for share in (1.0, 0.75):
            yield Door("slide", leaf, round(hollow.depth * share, 3))
    elif front.motion:
        other: Motion = "hinge right" if front.motion == "hinge left" else "hinge left"
        for motion, swing in itertools.product((front.motion, other), SWING):
            yield Door(motion, leaf, swing)


def _areas(level: Box, obstacles: Sequence[Box]) -> Iterator[Box]:
    """Ever smaller rectangles of a level that are clear of what stands on it, and of what they would hide behind."""
    low = part(level, y=(0.005, min(level.height, 0.2)))
    standing = [extent(level, box) for box in obstacles if escapes(low, box)]
    xs, zs = (-level.width / 2, level.width / 2), (-level.depth / 2, level.depth / 2)
    backs = sorted({zs[0], *(z[1] + 0.02 for _, z in standing if z[1] < zs[1])})
    clear = [
        (span, (back, zs[1]))
        for back in backs
        for span in gaps(xs, [(x[0] - 0.02, x[1] + 0.02) for x, z in standing if shared(z, (back, zs[1])) > 0])
    ]
    tried = set()
    for widest, deepest in LARGEST_AREAS:
        options = []
        for (left, right), (back, front) in clear:
            width, depth = min(right - left, widest), min(front - back, deepest)
            for start in ((left + right - width) / 2, left, right - width):
                options.append(rounded(part(level, (start, start + width), None, (front - depth, front))))
        options = sorted(filter(_roomy, options), key=lambda area: -round(area.width * area.depth, 4))
        for area in options[:3]:
            if area not in tried:
                tried.add(area)
                above = [box.y - area.y - 0.01 for box in obstacles if escapes(part(area, y=(0.1, area.height)), box)]
                yield rounded(replace(area, height=max(min([area.height, *above]), 0.15)))


def _roomy(area: Box) -> bool:
    short, long = sorted((round(area.width, 3), round(area.depth, 3)))
    return long >= SMALLEST_AREA[0] and short >= SMALLEST_AREA[1]


def _worth(area: Box, view: View) -> float:
    return round(view.merit + 2.5 * math.sqrt(area.width * area.depth), 4)


def _eye(camera: Camera) -> tuple[float, float, float]:
    return camera.x, camera.y - 0.08, camera.z
