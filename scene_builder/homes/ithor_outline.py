"""Infer the walls of an iTHOR room, which its data leaves out, from what hangs on them and stands against them."""

from collections.abc import Iterator, Sequence

import shapely

from scene_builder.boxes import collides, extent, facing, part, turned
from scene_builder.geometry import Box, Point
from scene_builder.homes.habits import habits
from scene_builder.world.home import Fixture, Room
from scene_builder.world.walls import gap_behind, outline_of, walls_of

# The boxes of these reach into walls, or are far larger than the things themselves.
UNRELIABLE = ("Floor", "Mark", "Toilet", "Bathtub", "BathtubBasin", "Faucet", "ShowerGlass", "ShowerDoor", "HousePlant")
NEVER_FREE_STANDING = ("Toilet", "Fridge", "Stove", "Bed", "ShelvingUnit", "Wall")
ALWAYS_HUNG = ("LightSwitch", "Painting", "Poster", "Mirror", "Window")
NARROWEST_NOTCH = 0.3


def rectangle(floor: Box, things: Sequence[Fixture]) -> tuple[Point, ...]:
    """The Floor box often runs on behind the walls, so each wall is drawn in to what hangs on it or stands at it."""
    bounds = []
    for yaw in (90, 0, 270, 180):  # The walls at low x, low z, high x and high z, each facing in.
        frame = Box(0, 0, 0, 0, 0, 0, yaw)
        edge = extent(frame, floor)[1][0]
        hung, standing = [], []
        for thing in things:
            back, front = extent(frame, thing.box)[1]
            side = facing(thing.box, yaw)
            if thing.kind in habits() and habits()[thing.kind].mount == "wall":
                if side.depth < side.width or thing.box.yaw == yaw:
                    hung.append((max(back, front - 0.1), thing.kind))
            elif thing.kind not in UNRELIABLE:
                standing.append((back if thing.box.yaw % 90 == 0 else back + 0.1, thing.kind))
            elif thing.kind in ("Toilet", "Bathtub"):
                standing.append((back + 0.1, thing.kind))
        (nearest, first), (farthest, last) = min(standing), min(hung, default=(99.0, ""))
        if first == "CounterTop" and last in ("Window", "Blinds", "Curtains") and 0 < nearest - farthest < 0.5:
            wall = nearest  # A bay window.
        elif farthest < nearest + 0.2:
            wall = min(farthest, nearest)
        else:
            wall = nearest - 0.01 if nearest - edge < 0.55 else edge + 0.1
        bounds.append(round(max(wall, edge - 0.1) * (1 if yaw in (90, 0) else -1), 2) + 0.0)
    west, south, east, north = bounds
    return (west, south), (east, south), (east, north), (west, north)


def notched(room: Room, fixtures: Sequence[Fixture], things: Sequence[Fixture]) -> tuple[Point, ...]:
    """The outline less what lies behind things that must have a wall at their back, yet have none."""
    walls, floor = walls_of(room), shapely.Polygon(room.outline)
    placed = {fixture.source for fixture in fixtures}
    hung = [thing.box for thing in things if thing.kind in ALWAYS_HUNG and thing.source not in placed]
    standing = [one for one in fixtures if one.kind in NEVER_FREE_STANDING and one.box.yaw % 90 == 0]
    anchors = [part(one.box, z=(one.box.depth / 2,) * 2) if one.kind == "Wall" else one.box for one in standing]
    anchors += [_inwards(box, walls) for box in hung if min(box.width, box.depth) < 0.25]
    keep = [one.box for one in fixtures if one.kind != "Wall"] + hung
    for anchor in anchors:
        for notch in _notches(anchor, walls):
            if not collides(notch, (box for box in keep if box.y < notch.top), 0.11):
                rest = floor.difference(shapely.Polygon([(round(x, 2), round(z, 2)) for x, z in notch.footprint()]))
                if isinstance(rest, shapely.Polygon) and not rest.interiors:
                    floor = rest
                    break
    # Slivers between notches are no part of a room.
    opened = floor.buffer(-0.14, join_style="mitre").buffer(0.14, join_style="mitre")
    if not isinstance(opened, shapely.Polygon) or abs(opened.area - shapely.Polygon(room.outline).area) < 0.01:
        return room.outline
    return outline_of(shapely.Polygon([(round(x, 2), round(z, 2)) for x, z in opened.exterior.coords]))


def _inwards(box: Box, walls: Sequence[Box]) -> Box:
    sides = (turned(box, quarters) for quarters in range(4))
    return min((side for side in sides if side.width >= side.depth), key=lambda side: gap_behind(side, walls))


def _notches(anchor: Box, walls: Sequence[Box]) -> Iterator[Box]:
    """The space behind a thing: out to the nearer corner of the room, or else only as wide as the thing."""
    gap = gap_behind(anchor, walls)
    if not NARROWEST_NOTCH < gap < 9:
        return
    half, back = anchor.width / 2, -anchor.depth / 2
    right, left = (min(gap_behind(turned(anchor, quarters), walls), 9.0) for quarters in (3, 1))
    spans = [(-half - 0.1, half + right + 0.1), (-half - left - 0.1, half + 0.1)]
    corner = spans[0] if right < left else spans[1]
    for span in (corner, (-half - 0.1, half + 0.1)) if gap < 1.0 else (corner,):
        yield part(anchor, span, (-anchor.y, 3 - anchor.y), (back - gap - 0.1, back))
