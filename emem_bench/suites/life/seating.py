"""Finding slots for a thread's items. They are kept for every draw at once, so that all draws fit or none."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random

from emem_bench.env.captions import is_fair
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.plans import Telling, Unfit
from emem_bench.suites.life.records import LifeKey
from emem_bench.suites.life.slots import Slot
from emem_bench.suites.life.stock import item_of, resting
from scene_builder.backends.contract import Simulation
from scene_builder.world.home import Home, called
from scene_builder.world.state import State

Shows = Callable[[str, Slot], bool]
_DIMMEST, _SMALLER, _MORE_HIDDEN = 0.68, 0.75, 0.1  # What the hour and the camera's sway may take from a clue.
_SLOTS_TRIED = 3


@dataclass
class Seat:
    """What one slot must hold, in one draw or another."""

    start: int
    stop: int
    items: set[str] = field(default_factory=set)
    slot: Slot = field(init=False)


def clear_sight(home: Home, key: LifeKey, simulation: Simulation) -> Shows:
    """Whether an item would be a fair clue in a slot, at any hour. `simulation` has every item of the catalogue."""

    @cache
    def shows(item: str, slot: Slot) -> bool:
        name, receptacle = slot.receptacle, home.receptacle[slot.receptacle]
        opened = frozenset([name] if receptacle.door else [])
        state = key.cluttered(State(receptacle.place, {item: resting(item, slot)}, facing=name, opened=opened))
        shown = simulation.legibility(state, item)
        worst = replace(shown, pixels=int(shown.pixels * _SMALLER), unhidden=shown.unhidden - _MORE_HIDDEN)
        return is_fair(worst, _DIMMEST)

    return shows


def seat(tellings: Sequence[Telling], now: int, ground: Groundwork, shows: Shows, rng: Random) -> list[list[Seat]]:
    """For each telling, the seat of each of its stays. Nothing is taken yet."""
    seats: dict[str, dict[tuple[bool, int], Seat]] = defaultdict(dict)  # By receptacle, then by column or by count.
    seated: list[list[Seat]] = []
    for telling in tellings:
        seated.append([])
        busy: dict[tuple[str, int], list[range]] = defaultdict(list)
        for stay in telling.stays:
            number = stay.column or 0
            while stay.column is None and any(
                stay.start < other.stop and other.start < stay.stop for other in busy[stay.receptacle, number]
            ):
                number += 1
            busy[stay.receptacle, number].append(range(stay.start, stay.stop))
            own = seats[stay.receptacle].setdefault((stay.column is not None, number), Seat(stay.start, stay.start))
            own.start, own.stop = min(own.start, stay.start), max(own.stop, min(stay.stop + 1, now))
            own.items.add(called(stay.item))
            seated[-1].append(own)
    # Looking is what costs, so first see that there is room at all.
    for check in (lambda item, slot: True), shows:
        for receptacle, wanted in seats.items():
            _settle(wanted, rng.sample(ground.slots[receptacle], len(ground.slots[receptacle])), ground, check)
    return seated


def _settle(wanted: dict[tuple[bool, int], Seat], slots: list[Slot], ground: Groundwork, shows: Shows) -> None:
    def fits(one: Seat, slot: Slot) -> bool:
        free = one.start >= one.stop or ground.ledger.is_free(slot, one.start, one.stop)
        return free and all(item_of(item).size[1] <= slot.headroom for item in one.items)

    def take(row: list[Seat], choices: list[list[Slot]]) -> None:
        roomy = [choice for choice in choices if all(map(fits, row, choice))]
        for choice in roomy[:_SLOTS_TRIED]:
            if all(shows(item, slot) for one, slot in zip(row, choice, strict=True) for item in sorted(one.items)):
                for one, slot in zip(row, choice, strict=True):
                    one.slot = slot
                    slots.remove(slot)
                return
        raise Unfit("a clue would be too small, hidden or faint" if roomy else "a place has no room left")

    if row := [wanted[key] for key in sorted(wanted) if key[0]]:
        grid = {(slot.row, slot.column): slot for slot in slots}
        runs = ([grid.get((first.row, first.column + n)) for n in range(len(row))] for first in slots)
        take(row, [[slot for slot in run if slot] for run in runs if all(run)])
    for (in_row, _), one in wanted.items():
        if not in_row:  # A flat item goes in front, which leaves the back for tall ones.
            take([one], [[slot] for slot in sorted(slots, key=lambda slot: -slot.row)])
