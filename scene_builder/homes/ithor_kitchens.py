"""Recover built-in furniture from iTHOR's boxes: a counter's box may hold an L or a U, and stoves are only burners."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median

from scene_builder.boxes import collides, distance, divided, extent, part, shared, turned
from scene_builder.geometry import Box
from scene_builder.homes.counters import DEPTH, LONGEST, stretches, without
from scene_builder.homes.fronts import measured
from scene_builder.world.home import Fixture, Room
from scene_builder.world.walls import gap_behind, walls_of

EVIDENCE = ("Mark", "Drawer", "Cabinet", "Sink", "Toaster", "CoffeeMachine", "Microwave", "StoveBurner", "HousePlant")
COUNTER_HEIGHTS = (0.75, 1.1)
REACH = 0.85  # The deepest that a leg can be.


def hull(frame: Box, boxes: Sequence[Box]) -> Box:
    """The smallest box, square to `frame`, that holds them all."""
    xs, zs = zip(*(extent(frame, box) for box in boxes), strict=True)
    ys = (min(box.y for box in boxes) - frame.y, max(box.top for box in boxes) - frame.y)
    return part(frame, (min(xs)[0], max(x for _, x in xs)), ys, (min(zs)[0], max(z for _, z in zs)))


def stove_of(room: Room, things: Sequence[Fixture]) -> list[Fixture]:
    burners = [thing for thing in things if thing.kind == "StoveBurner"]
    if not burners:
        return []
    hob = hull(Box(0, 0, 0, 0, 0, 0), [burner.box for burner in burners])
    walls = walls_of(room)
    sides = [turned(hob, quarters) for quarters in range(4)]
    hob = min(sides, key=lambda side: min(gap_behind(side, walls), 0.7) + (side.depth - side.width) * 3)
    gap = gap_behind(hob, walls)
    back = -hob.depth / 2 - (gap if gap < 0.45 else 0.06)
    half = min(max(hob.width + 0.08, 0.7), 0.95) / 2
    box = part(hob, (-half, half), (-hob.y, 0.0), (back, back + DEPTH + 0.02))
    return [replace(burners[0], kind="Stove", box=replace(box, height=min(max(box.height, 0.85), 0.98)))]


def counters_of(
    room: Room, things: Sequence[Fixture], appliances: Sequence[Box], parts: list[Fixture], sinks: list[Fixture]
) -> list[Fixture]:
    """The stretches of counter. The `parts` and `sinks` that they take in are removed from those lists."""
    walls = walls_of(room)
    runs: list[Fixture] = []
    tops = [thing for thing in things if thing.kind == "CounterTop"]
    legs = [(top, leg) for top in tops for leg in _legs(top.box, things, walls)]
    for top, leg in sorted(legs, key=lambda pair: (gap_behind(pair[1], walls) > 0.1, -round(pair[1].width, 3))):
        obstacles = [*appliances, *(run.box for run in runs)]
        runs += [replace(top, box=box, variant=room.variant) for box in without(leg, obstacles)]
    found: list[Fixture] = []
    owners = {one: _owner(one, runs) for one in [*parts, *sinks] if one.box.y < 1.05}
    for run in runs:
        own = [one for one, owner in owners.items() if owner is run]
        held, basins = [one for one in own if one.kind != "Sink"], [one for one in own if one.kind == "Sink"]
        found += stretches(run, [one for one in held if _in_face(run.box, one.box)], basins)
        parts[:] = [one for one in parts if one not in held]
        sinks[:] = [one for one in sinks if one not in basins]
    return found


def cupboards_of(room: Room, parts: Sequence[Fixture], others: Sequence[Box]) -> Iterator[Fixture]:
    """Group the cabinets that belong to no furniture into units, on the wall or on the floor."""
    walls = walls_of(room)
    rows: list[list[Fixture]] = []
    for one in (replace(one, box=_from_wall(one.box, walls)) for one in parts):
        if collides(one.box, others, 0.12):
            continue
        near = [row for row in rows if any(_adjacent(one.box, other.box) for other in row)]
        rows = [row for row in rows if row not in near] + [[one, *(other for row in near for other in row)]]
    for row in rows:
        frame = hull(row[0].box, [one.box for one in row])
        gap = gap_behind(frame, walls)
        for low, high in divided((-frame.width / 2, frame.width / 2), LONGEST):
            own = [one for one in row if low <= frame.to_local(one.box.x, one.box.z)[0] < high]
            if not own or all(one.kind == "Drawer" for one in own):
                continue
            box = hull(frame, [one.box for one in own])
            back = extent(box, frame)[1][0] - (gap if gap < 0.45 else 0)
            hung = box.y > 0.9
            depth = min(max(box.depth / 2 - back, 0.32), 0.4 if hung else DEPTH)
            top = min(box.height + 0.03, room.height - box.y - 0.02)
            box = part(box, None, (0 if hung else -box.y, top), (back, back + depth))
            if hung and gap >= 0.45:  # The wall that it hangs on is no part of the data.
                wall = part(box, None, (-box.y, room.height - box.y), (-depth / 2 - 0.08, -depth / 2))
                if collides(wall, others, 0.07):
                    continue
                yield Fixture("", "Wall", room.name, wall, room.variant)
            yield Fixture("", "Cabinet", room.name, box, room.variant, own[0].source, measured(box, own))


def _legs(top: Box, things: Sequence[Fixture], walls: Sequence[Box]) -> list[Box]:
    """The straight runs in a counter's box, each facing the way that it is used from."""
    box = replace(top, y=0.0, height=min(max(top.top, COUNTER_HEIGHTS[0]), COUNTER_HEIGHTS[1]))
    smaller = [one.box for one in things if one.kind == "CounterTop" and _area(one.box) < _area(box)]
    signs = [
        one for one in things if one.kind in EVIDENCE and _over(box, one) and not any(_over(b, one) for b in smaller)
    ]
    parts = [one.box for one in signs if one.kind in ("Drawer", "Cabinet") and one.box.y < top.top]
    if not parts and signs and min(box.width, box.depth) > 1.5:  # An island set at an angle: keep its middle.
        used = hull(box, [one.box for one in signs])
        box = replace(box, x=used.x, z=used.z, width=box.width * 0.6, depth=box.depth * 0.6)
    sides = [turned(box, quarters) for quarters in range(4)]
    backed = [side for side in sides if gap_behind(side, walls) < 0.3]
    if min(box.width, box.depth) < 1.0 or (len(parts) < 3 and not backed):
        return [_to_wall(min(sides, key=lambda side: _awkwardness(side, parts, walls)), walls)]
    legs: list[Box] = []
    while sides and len(legs) < 3:
        # The side that explains most of what is still unexplained has a leg along it, the likelier at a wall.
        side = max(sides, key=lambda side: (len(_along(side, signs)) + 0.1) * (2 if side in backed else 1))
        own = _along(side, signs)
        if legs and len(own) < (1 if side in backed else 2):
            break
        ends = [extent(side, one.box)[1][1] + side.depth / 2 for one in own if one.box in parts]
        leg = part(side, z=(-side.depth / 2, min(max(median(ends or [DEPTH]), 0.5), REACH) - side.depth / 2))
        if len(legs) > 1:  # The third side of a U may be short: it ends where the evidence does.
            corner = [other for other in legs if (other.yaw - leg.yaw) % 180][:1]
            low, high = extent(leg, hull(leg, [*corner, *(one.box for one in own)]))[0]
            leg = part(leg, (max(low - 0.05, -leg.width / 2), min(high + 0.05, leg.width / 2)))
        legs.append(leg)
        signs = [one for one in signs if one not in own]
        sides = [other for other in sides if other is not side and (other.depth > 2.0 or (other.yaw - side.yaw) % 180)]
    return [_to_wall(leg, walls) for leg in legs]


def _along(side: Box, signs: Sequence[Fixture]) -> list[Fixture]:
    return [one for one in signs if _over(part(side, z=(-side.depth / 2, REACH - side.depth / 2)), one)]


def _over(box: Box, thing: Fixture) -> bool:
    return distance(box, thing.box.x, thing.box.z) < 0.01


def _area(box: Box) -> float:
    return round(box.width * box.depth, 4)


def _awkwardness(side: Box, parts: Sequence[Box], walls: Sequence[Box]) -> float:
    """How unlikely it is that this side of a straight counter is its front."""
    room_ahead = gap_behind(turned(side, 2), walls)
    inset = fmean(abs(side.depth / 2 - extent(side, one)[1][1]) for one in parts) if parts else 0.0
    backed = gap_behind(side, walls) < 0.3 and side.depth < 1.0
    return round(
        (room_ahead < 0.6) * 3 + (side.depth > max(side.width, 0.8)) * 2 + inset * 4 - backed - room_ahead / 20, 4
    )


def _to_wall(run: Box, walls: Sequence[Box]) -> Box:
    """A run stretched or cut to meet the walls behind it and at its ends."""
    back, right, left = (gap_behind(turned(run, quarters), walls) for quarters in (0, 3, 1))
    back, right, left = (gap if gap < 0.28 else 0.0 for gap in (back, right, left))
    front = max(run.depth / 2, 0.42 - run.depth / 2 - back)
    return part(run, (-run.width / 2 - left, run.width / 2 + right), None, (-run.depth / 2 - back, front))


def _owner(one: Fixture, runs: Sequence[Fixture]) -> Fixture | None:
    nearest = min(runs, key=lambda run: distance(run.box, one.box.x, one.box.z), default=None)
    reach = 0.12 if one.kind == "Sink" else 0.3
    return nearest if nearest and distance(nearest.box, one.box.x, one.box.z) < reach else None


def _in_face(run: Box, box: Box) -> bool:
    return abs(extent(run, box)[1][1] - run.depth / 2) < 0.22


def _from_wall(box: Box, walls: Sequence[Box]) -> Box:
    sides = [turned(box, quarters) for quarters in range(4)]
    return min(sides, key=lambda side: round(min(abs(gap_behind(side, walls)), 0.45) + side.depth / 2, 4))


def _adjacent(one: Box, other: Box) -> bool:
    xs, zs = extent(one, other)
    across, up = shared(xs, (-one.width / 2, one.width / 2)), shared((one.y, one.top), (other.y, other.top))
    level = abs(one.y - other.y) < 0.08
    touching = (across > -0.12 and level) or (across > 0.1 and up > -0.1)
    return one.yaw == other.yaw and shared(zs, (-one.depth / 2, one.depth / 2)) > 0.1 and touching
