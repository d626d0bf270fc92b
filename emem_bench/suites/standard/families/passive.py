"""Passive: an item lies among others where the agent goes on another errand. No text names it. Fetch it.

The agent runs the same errand at four stations, each of which shows one item that might be asked for. Twins exchange
two of those items, and so share all their text.
"""

import math
from dataclasses import replace

from emem_bench.suites.standard.script import Beat, Block, Rejected, Script, Twin, first_sight, role, visit
from emem_bench.suites.standard.setting import Setting
from scene_builder.world.home import Item, Receptacle
from scene_builder.world.placing import has_room

VARIANTS = ("surface", "inside", "crowded")
_STATIONS = 4
_ERRAND = (0.14, 0.1, 0.12)
_SMALL = 0.24
_CROWD = 9
_SHARE_ALIKE = 0.35


def write(setting: Setting, variant: str) -> Script:
    rng, furnisher = setting.rng, setting.furnisher
    crowded = variant == "crowded"
    stations = setting.receptacles(
        _STATIONS, inside=variant == "inside", size=(0.7, 0.2, 0.35) if crowded else (0.32, 0.05, 0.2)
    )
    alike = setting.colours and rng.random() < _SHARE_ALIKE
    keys = setting.items(
        _STATIONS // (1 + alike), stations, lambda size: all(has_room(at, [size, _ERRAND]) for at in stations)
    )
    if alike:  # Two kinds in two colours each, so that the decoys have a look-alike too.
        keys = [each for item in keys for each in (item, _look_alike(setting, item))]
    target, partner = keys[:2]
    spots = [setting.reserve(station, keys, anywhere=station.area.width > 0.7) for station in stations]
    errands = [_errand(setting, station, crowded) for station in stations]
    goal = setting.spare_surface([target], near_start=False)
    order = rng.sample(range(_STATIONS), _STATIONS)
    state = setting.furnish()

    def twin(lying: list[Item]) -> Twin:
        blocks = []
        for n in order:
            beats, sight, is_clue = list(errands[n]), first_sight(stations[n]), lying[n] is target
            gives = target.name if is_clue else None
            beats[sight] = replace(beats[sight], shows=lying[n].name, among=_CROWD * crowded, gives=gives)
            blocks.append(Block(role(is_clue), beats))
        return Twin(
            state({item.name: spot for item, spot in zip(lying, spots, strict=True)}),
            blocks,
            [Beat("goto", setting.start)],
            setting.fetch(target, stations, stations[lying.index(target)], goal),
        )

    rooms = {setting.home.place[station.place].room for station in stations[:2]}
    tags = (variant, f"look-alike in {'the same' if len(rooms) == 1 else 'another'} room") if alike else (variant,)
    return Script(
        furnisher.home,
        setting.words("fetch").format(item=target.name, goal=goal.name),
        tags,
        (twin(keys), twin([partner, target, *keys[2:]])),
        frozenset(item.name for item in keys),
        frozenset(setting.places),
    )


def _look_alike(setting: Setting, item: Item) -> Item:
    if item.kind not in setting.furnisher.stock:
        raise Rejected("no look-alike in another colour")
    return setting.furnisher.take(item.kind)


def _errand(setting: Setting, station: Receptacle, crowded: bool) -> list[Beat]:
    """Carry something else away from the station."""
    lengths = (_SMALL, _ERRAND[0]) if crowded else (math.inf, _SMALL, _ERRAND[0], _ERRAND[0])
    item = next(filter(None, (setting.furnisher.add(station, longest) for longest in lengths)), None)
    if item is None:
        raise Rejected("no room for a key item")
    for _ in range(_CROWD + 1 if crowded else 1):
        setting.furnisher.add(station, _SMALL)
    drop = setting.spare_surface([item], near_start=True)
    return [*visit(station, Beat("pick", item.name)), *visit(drop, Beat("put", drop.name))]
