"""Random moments in the train split's rooms, far richer in items than an episode's."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random

from emem_bench.suites.life.slots import fitted, slots_of
from scene_builder.geometry import Camera, Sway
from scene_builder.homes import ithor
from scene_builder.snapshot import Spot
from scene_builder.world.home import Home, Item, Receptacle
from scene_builder.world.kinds import CONTAINER, item_kinds
from scene_builder.world.placing import fits_box
from scene_builder.world.state import State

_ITEMS = 500  # Of each size: the usual one, and a life's, which fits its slots.
_BOXES = 40
_OFFERED = 120  # Of those items, for one frame.
_LIFELIKE = 0.45  # The share of frames that are laid out and lit as a life's are.
_AT_DEVICE = 0.14
_DENSITIES = (6, 15, 30, 60)  # Items tried for a square metre. A standard episode has six.
_MOST_ITEMS = 22  # On one receptacle.
_SWAY = (-12, 12), (-3, 6), (-0.03, 0.14), (-1.5, 1.5), (-1.2, 1.2)


@cache
def train_rooms() -> list[Home]:
    firsts = ithor.FIRST_NUMBERS.values()
    return [ithor.home_of([f"FloorPlan{first + n}"]) for n in ithor.SPLITS["train"] for first in firsts]


def restyled(room: Home, rng: Random) -> Home:
    """The room with other materials and styles of furniture, and a stock of items of every kind."""
    variants = {kind: rng.getrandbits(16) for kind in sorted({fixture.kind for fixture in room.fixtures})}
    kinds, items = list(item_kinds()), []
    for number in range(2 * _ITEMS):
        row = item_kinds()[CONTAINER if number < _BOXES else kinds[number % len(kinds)]]
        size = row.size if number < _ITEMS or row.kind == CONTAINER else fitted(row.size)[0]
        items.append(Item(f"item {number}", row.kind, rng.choice(row.colours or [None]), size, rng.randrange(4)))
    return replace(
        room,
        rooms=tuple(replace(one, variant=rng.getrandbits(16)) for one in room.rooms),
        fixtures=tuple(replace(one, variant=variants[one.kind]) for one in room.fixtures),
        items=tuple(items),
    )


def random_state(home: Home, rng: Random) -> State:
    (at, facing), lifelike = _viewpoint(home, rng), rng.random() < _LIFELIKE
    opened = {one.name for one in home.receptacles if one.door and rng.random() < (0.8 if one.name == facing else 0.06)}
    camera = (home.receptacle.get(facing or "") or home.device.get(facing or "") or home.place[at]).camera
    stock = rng.sample(home.items[_ITEMS:] if lifelike else home.items[:_ITEMS], _OFFERED)
    held = stock.pop() if rng.random() < 0.5 else None
    spots: dict[str, Spot] = {}
    for receptacle in sorted(home.receptacles, key=lambda one: one.place != at):  # The stock may run out.
        if (not receptacle.door or receptacle.name in opened) and _is_ahead(camera, receptacle):
            spots.update((_slotted if lifelike else _scattered)(receptacle, stock, rng))
    for box in [home.item[name] for name in spots] + ([held] if held else []):
        if box.kind == CONTAINER and rng.random() < 0.7:
            small = (item for item in stock if item.kind != CONTAINER and fits_box(item.size, box.size))
            if inner := next(small, None):
                stock.remove(inner)
                spots[inner.name] = Spot(box.name)
    return State(
        at,
        spots,
        held.name if held else None,
        facing,
        frozenset(opened),
        frozenset(device.name for device in home.devices if rng.random() < 0.5),
        sway=Sway(*(rng.uniform(*limits) for limits in _SWAY)) if lifelike or rng.random() < 0.6 else None,
        hour=rng.uniform(6, 22) if lifelike else None,
    )


def _viewpoint(home: Home, rng: Random) -> tuple[str, str | None]:
    """A place, and the compartment or device that is faced there. Large places show more, and are chosen more."""
    if home.devices and rng.random() < _AT_DEVICE:
        device = rng.choice(home.devices)
        return device.place, device.name
    areas = dict.fromkeys(home.place, 0.02)
    for receptacle in home.receptacles:
        areas[receptacle.place] += receptacle.area.width * receptacle.area.depth
    (at,) = rng.choices(list(areas), list(map(math.sqrt, areas.values())))
    doors = [one.name for one in home.receptacles if one.door and one.place == at]
    return at, rng.choice(doors) if doors and rng.random() < 0.45 else None


def _is_ahead(camera: Camera, receptacle: Receptacle) -> bool:
    area, yaw = receptacle.area, math.radians(camera.yaw)
    x, z = area.x - camera.x, area.z - camera.z
    ahead, aside = x * math.sin(yaw) + z * math.cos(yaw), x * math.cos(yaw) - z * math.sin(yaw)
    return abs(aside) < ahead + max(area.width, area.depth)


def _slotted(receptacle: Receptacle, stock: list[Item], rng: Random) -> Iterator[tuple[str, Spot]]:
    """Takes items from `stock`, and stands them in rows."""
    slots = slots_of(receptacle)
    for slot in rng.sample(slots, min(_MOST_ITEMS, math.ceil(len(slots) * rng.uniform(0.5, 1)))):
        if item := next((one for one in stock if one.kind != CONTAINER and one.size[1] <= slot.headroom), None):
            stock.remove(item)
            yield item.name, slot.spot(fitted(item_kinds()[item.kind].size)[2] + rng.uniform(-15, 15))


def _scattered(receptacle: Receptacle, stock: list[Item], rng: Random) -> Iterator[tuple[str, Spot]]:
    """Takes items from `stock`, and lays them where they touch no other."""
    area, taken = receptacle.area, list[tuple[float, float, float, float]]()
    wanted = min(_MOST_ITEMS, int(rng.choice(_DENSITIES) * area.width * area.depth + 2 * rng.random()))
    for _ in range(4 * wanted):
        if len(taken) == wanted or not stock:
            return
        # The first is likely to be large, since a large one seldom finds room later.
        item = max(rng.choices(stock, k=1 if taken else 2), key=lambda one: max(one.size))
        turn = 90.0 * (rng.random() < 0.25)
        width, height, depth = item.size[:: -1 if turn else 1]
        if width > area.width or depth > area.depth or height > area.height:
            continue
        u, v = (area.width - width) * (rng.random() - 0.5), (area.depth - depth) * (rng.random() - 0.5)
        if all(abs(u - x) > (width + w) / 2 + 0.02 or abs(v - z) > (depth + d) / 2 + 0.03 for x, z, w, d in taken):
            stock.remove(item)
            taken.append((u, v, width, depth))
            yield item.name, Spot(receptacle.name, u, v, turn + rng.uniform(-12, 12) * (rng.random() < 0.4))
