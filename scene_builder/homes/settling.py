"""Nudge fixtures until each stands on the floor, rests on another or hangs on a wall, and none overlaps another."""

import math
from collections.abc import Sequence
from dataclasses import replace

import shapely

from scene_builder.boxes import collides, distance, escapes, extent, facing, gaps, part, rounded, shifted, turned
from scene_builder.geometry import Box
from scene_builder.homes.counters import tap_of
from scene_builder.homes.fronts import fitted
from scene_builder.homes.habits import habits
from scene_builder.world.home import Fixture, Room
from scene_builder.world.walls import against, doorways, gap_behind, walls_of

FARTHEST_NUDGE = 0.75
DRESSINGS = ("Blinds", "Curtains")  # These hang over windows.
BUILT_IN = ("CounterTop", "Sink", "Cabinet")
FLOOR_WILL_DO = ("Safe", "HousePlant")


def settled(room: Room, loose: Sequence[Fixture], kept: Sequence[Fixture] = ()) -> list[Fixture]:
    """The fixtures that can be kept, each as near as possible to where it was given. `kept` are there already."""
    scene = _Settling(room, kept)
    for fixture in sorted(loose, key=lambda fixture: habits()[fixture.kind].rank):
        mount = habits()[fixture.kind].mount
        if fixture.kind == "Faucet":
            continue
        if mount == "wall":
            scene.hang(fixture)
        elif mount == "top":
            scene.rest(fixture)
        elif scene.stand(fixture) and fixture.kind == "Sink":
            scene.keep(tap_of(scene.kept[-1], [other for other in loose if other.kind == "Faucet"]))
    return scene.kept


def sized(fixture: Fixture) -> Box:
    """The fixture's box within the bounds of its type, with its back where it was if that matters."""
    habit, box = habits()[fixture.kind], fixture.box
    width, height, depth = (
        min(max(*pair), most) for *pair, most in zip(box.size, habit.least, habit.most, strict=True)
    )
    box = shifted(box, forward=(depth - box.depth) / 2 if habit.backed else 0)
    return replace(box, width=width, height=height, depth=depth)


def bulk(fixture: Fixture, beside: Fixture) -> Box:
    """The part of a fixture that must stay out of another: the front of a chair's seat may go under a table."""
    box = fixture.box
    if fixture.kind == "Chair" and beside.kind in ("DiningTable", "Desk") and not beside.fronts:
        return part(box, z=(-box.depth / 2, box.depth * 0.1))
    return box


class _Settling:
    def __init__(self, room: Room, kept: Sequence[Fixture]) -> None:
        self.room = room
        self.walls = walls_of(room)
        self.bounds = [*walls_of(room, openings=True), *doorways(room)]
        self.floor = shapely.Polygon(room.outline).buffer(0.01, join_style="mitre")
        self.kept = list(kept)

    def keep(self, fixture: Fixture) -> bool:
        self.kept.append(fitted(replace(fixture, box=rounded(fixture.box))))
        return True

    def stand(self, fixture: Fixture) -> bool:
        box = sized(fixture)
        box = replace(box, y=box.y if fixture.kind == "Cabinet" else 0.0)
        if habits()[fixture.kind].backed and 0.01 < (gap := gap_behind(box, self.walls)) < 0.3:
            box = shifted(box, forward=0.01 - gap)
        attempts = [(1.0, 0.25), (0.85, 0.25), (1.0, FARTHEST_NUDGE), (0.75, FARTHEST_NUDGE)]
        if fixture.kind in BUILT_IN:  # These fit their neighbours, so they give way by narrowing.
            attempts = [(1.0, 0.03), (0.95, 0.06), (0.85, 0.15), (0.7, 0.3)]
        for scale, reach in attempts:
            least = habits()[fixture.kind].least
            smaller = replace(box, width=max(box.width * scale, least[0]))
            if moved := self._nudged(replace(fixture, box=smaller), smaller, reach, 3):
                return self.keep(replace(fixture, box=moved))
        return False

    def rest(self, fixture: Fixture) -> bool:
        box = sized(fixture)
        hosts = [host for host in self.kept if habits()[host.kind].bears and host.box.top < 1.45]
        hosts.sort(key=lambda host: round(distance(host.box, box.x, box.z) + abs(host.box.top - box.y) / 2, 4))
        if box.y < 0.2 and fixture.kind in FLOOR_WILL_DO:
            return self.stand(fixture)
        reach = 1.6 if fixture.kind in ("Microwave", "CoffeeMachine", "Toaster") else 0.45
        for host in hosts:
            if distance(host.box, box.x, box.z) < reach and (found := self._atop(fixture.kind, box, host)):
                return self.keep(replace(fixture, box=found))
        if fixture.kind == "Microwave":  # Its hood or niche is no part of the data.
            return False
        if fixture.kind in FLOOR_WILL_DO:
            return self.stand(fixture)
        # It stood on a ledge, a mantel or a bracket that the data leaves out.
        kind = "TVStand" if fixture.kind == "Television" else "SideTable"
        table = replace(box, width=box.width + 0.2, height=0.6, depth=box.depth + 0.2)
        if self.stand(Fixture("", kind, fixture.room, table, fixture.variant)):
            found = self._atop(fixture.kind, box, self.kept[-1])
            return found is not None and self.keep(replace(fixture, box=found))
        return False

    def hang(self, fixture: Fixture) -> bool:
        def remoteness(wall: Box) -> float:
            turn = facing(fixture.box, wall.yaw)
            return distance(wall, turn.x, turn.z) + (0.4 if turn.depth > turn.width else 0)

        wall = min(self.walls, key=remoteness, default=None)
        if wall is None or remoteness(wall) > 0.85:
            return False
        box = sized(replace(fixture, box=facing(fixture.box, wall.yaw)))
        if box.depth > 0.35:  # It is end on to this wall, so it hung on something else.
            return False
        width, top = min(box.width, wall.width - 0.1), min(fixture.box.top, self.room.height - 0.06)
        limit = (wall.width - width) / 2 - 0.04
        along = min(max(wall.to_local(box.x, box.z)[0], -limit), limit)
        bottom = box.y if fixture.kind == "Shelf" else max(top - box.height, 0.1)
        box = against(wall, along, bottom, (width, box.height if fixture.kind == "Shelf" else top - bottom, box.depth))
        others = [
            other.box for other in self.kept if not (fixture.kind in DRESSINGS and other.kind == "Window")
        ] + list(self.room.doors)
        if fixture.kind in DRESSINGS and not collides(box, (one.box for one in self.kept if one.kind == "Window")):
            return False
        trimmed = _cleared(box, others)
        least = [min(pair) for pair in zip(habits()[fixture.kind].least, box.size, strict=True)]
        if (
            trimmed.width < max(least[0], box.width * 0.4) - 1e-6
            or trimmed.height < max(least[1], box.height * 0.4) - 1e-6
        ):
            return False
        if habits()[fixture.kind].least[0] == 0 and trimmed != box:
            return False
        return width > 0.05 and self.keep(replace(fixture, box=trimmed))

    def _nudged(self, fixture: Fixture, start: Box, reach: float, tries: int) -> Box | None:
        box = fixture.box
        pairs = [(box, wall) for wall in self.bounds] + [(bulk(fixture, other), other.box) for other in self.kept]
        ways = next((ways for own, other in pairs if (ways := escapes(own, other))), None)
        if ways is None:
            return box if self.floor.contains(shapely.Polygon(box.footprint())) else None
        found = []
        for dx, dz in ways[:6:2] if tries else ():
            moved = replace(box, x=box.x + dx, z=box.z + dz)
            if _apart(moved, start) <= reach:
                found.append(self._nudged(replace(fixture, box=moved), start, reach, tries - 1))
        return min(filter(None, found), key=lambda moved: _apart(moved, start), default=None)

    def _atop(self, kind: str, box: Box, host: Fixture) -> Box | None:
        """Where a thing fits on a host, square to it, and towards the back or an end so as to leave room for items."""
        top = host.box
        if not host.fronts or (kind == "Television" and gap_behind(top, self.walls) > 0.5):
            own = facing(top, box.yaw)
            backed = [side for side in (turned(own, n) for n in range(4)) if gap_behind(side, self.walls) < 0.3]
            top = own if kind == "Television" else max(backed, key=lambda side: side.width, default=own)
        free_standing = gap_behind(top, self.walls) > 0.5 and top.depth > 0.7
        scale = min(1.0, (top.width - 0.02) / box.width, (top.depth - 0.02) / box.depth)
        if scale < (0.99 if kind in ("Microwave", "Safe") else 0.65):
            return None
        width, height, depth = (side * scale for side in box.size)
        right, forward = top.to_local(box.x, box.z)
        slack = (top.depth - depth) / 2 - 0.01
        forward = min(max(forward, -slack), slack) if free_standing else -slack + min(0.04, slack)
        if kind in ("Microwave", "Safe"):  # Their doors must swing over the edge, not over the items.
            forward = slack - min(0.02, slack)
        strip = part(top, None, (top.height, top.height + height), (forward - depth / 2, forward + depth / 2))
        taken = [extent(top, other.box)[0] for other in self.kept if escapes(strip, other.box)]
        free = gaps((-top.width / 2, top.width / 2), taken, width + 0.019)
        options = [min(max(right, low + width / 2 + 0.01), high - width / 2 - 0.01) for low, high in free]
        if kind != "Television":
            options = [end for low, high in free for end in (low + width / 2 + 0.01, high - width / 2 - 0.01)]
        if not options:
            return None
        along = min(options, key=lambda option: round(abs(option - right), 4))
        return part(strip, (along - width / 2, along + width / 2))


def _cleared(box: Box, others: Sequence[Box]) -> Box:
    """The largest part of something on a wall that stays out of what stands before it, cut one obstacle at a time."""
    for other in others:
        if escapes(box, other, 0.004 if other.depth < 0.12 else 0.025):
            xs = extent(box, other)[0]
            sides = [part(box, span) for span in gaps((-box.width / 2, box.width / 2), [(xs[0] - 0.03, xs[1] + 0.03)])]
            ys = (other.y - box.y - 0.04, other.top - box.y + 0.06)
            sides += [part(box, y=span) for span in gaps((0, box.height), [ys])]
            box = max(sides, key=lambda side: round(side.width * side.height, 6), default=replace(box, width=0))
    return box


def _apart(one: Box, other: Box) -> float:
    return round(math.hypot(one.x - other.x, one.z - other.z), 4)
