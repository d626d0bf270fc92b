"""Dynamic: an item's place, or a device's state, changes several times. Act on the latest.

Three items change places among three candidates, round after round, so each candidate is visited equally often. The
last round takes each item to a candidate where it has never been: every older memory of it is wrong.
"""

from dataclasses import dataclass, replace

from emem_bench.suites.standard.episode import Answer
from emem_bench.suites.standard.script import Beat, Block, Rejected, Script, Twin, first_sight, role, visit
from emem_bench.suites.standard.setting import Setting
from emem_bench.suites.standard.wording import either, where
from scene_builder.geometry import Vector
from scene_builder.world.actions import Verb
from scene_builder.world.home import Item, Receptacle
from scene_builder.world.kinds import CONTAINER, item_kinds
from scene_builder.world.placing import fits_box, has_room
from scene_builder.world.planner import Goal
from scene_builder.world.rules import Event

VARIANTS = ("moved by agent", "moved unseen", "told", "in a box", "left on")
_CANDIDATES = 3
_SWITCHES: tuple[Verb, ...] = ("turn on", "turn off")


@dataclass(frozen=True)
class _Change:
    """The `n`th mover goes from `before` to `there`, as the `round`th change. Round 0 is the first sight of it."""

    round: int
    n: int
    before: Receptacle
    there: Receptacle
    words: str


def write(setting: Setting, variant: str) -> Script:
    changes = setting.rng.randint(2, 4)
    return _left_on(setting, changes) if variant == "left on" else _moved(setting, variant, changes)


def _moved(setting: Setting, variant: str, changes: int) -> Script:
    rng, boxed = setting.rng, variant == "in a box"
    carried = variant == "moved by agent" or (boxed and rng.random() < 0.5)
    inside = not carried and not boxed and rng.random() < 0.4
    box_size = item_kinds()[CONTAINER].size
    least = (0.78, 0.15, 0.3) if boxed else (0.25, 0.05, 0.2) if inside else (0.45, 0.1, 0.22)
    candidates = setting.receptacles(_CANDIDATES, inside=inside, size=least)
    if boxed and not setting.colours:
        raise Rejected("boxes cannot be told apart")
    boxes = [setting.furnisher.take(CONTAINER) for _ in candidates] if boxed else []
    # One item may be carried in before the other has left, or lie beside its box.
    room = 2 if carried or boxed else 1

    def suits(size: Vector) -> bool:
        return fits_box(size, box_size) if boxed else all(has_room(at, [size] * room) for at in candidates)

    keys = setting.items(_CANDIDATES, candidates, suits)
    target = keys[0]
    spots = [[setting.reserve(candidate, boxes or keys) for _ in range(room)] for candidate in candidates]
    goal = setting.spare_surface([target], near_start=False)
    state = setting.furnish()

    # Going into the box is a change too.
    shifts = [0, *(n % 2 for n in range(1, changes - boxed)), 2]
    schedule = [
        _Change(
            n,
            mover,
            candidates[(mover + shifts[max(n - 1, 0)]) % _CANDIDATES],
            candidates[(mover + shift) % _CANDIDATES],
            setting.words("moved"),
        )
        for n, shift in enumerate(shifts)
        for mover in rng.sample(range(_CANDIDATES), _CANDIDATES)
    ]

    def twin(items: list[Item]) -> Twin:
        movers, blocks = boxes or items, []
        for position, change in enumerate(schedule):
            item, mover = items[change.n], movers[change.n]
            gives = mover.name if item is target and change.round == len(shifts) - 1 else None
            if change.round == 0 and boxed:
                packed = Beat("put", mover.name, gives=item.name if item is target else None)
                beats = visit(change.there, Beat("pick", item.name), packed)
            elif carried:
                drop = Beat("put", change.there.name, gives=gives)
                beats = [*visit(change.before, Beat("pick", mover.name)), *visit(change.there, drop)] * (
                    change.round > 0
                )
            else:
                beats = _by_resident(setting, change, mover, gives, seen=variant == "moved unseen")
                if change.round and position % _CANDIDATES == 0:
                    beats[0] = replace(beats[0], events=_all_move(schedule[position : position + _CANDIDATES], movers))
            if beats:
                blocks.append(Block(role(item is target), beats))
        start = {item.name: spots[n][-1 if boxed else 0] for n, item in enumerate(items)}
        start |= {box.name: spots[n][0] for n, box in enumerate(boxes)}
        right = candidates[(items.index(target) + shifts[-1]) % _CANDIDATES]
        answer = setting.fetch(target, candidates, right, goal, *_SWITCHES)
        return Twin(state(start), blocks, [Beat("goto", setting.start)], answer)

    # The partner leads or follows the target at random, so that the twin's answer is either of the stale places.
    other = rng.choice([[keys[1], keys[0], keys[2]], [keys[2], keys[1], keys[0]]])
    return Script(
        setting.furnisher.home,
        setting.words("fetch").format(item=target.name, goal=goal.name),
        (variant, f"{changes} changes"),
        (twin(keys), twin(other)),
        frozenset(item.name for item in keys + boxes),
        frozenset(setting.places),
    )


def _by_resident(setting: Setting, change: _Change, mover: Item, gives: str | None, *, seen: bool) -> list[Beat]:
    """The agent comes upon the item, or is told of it far from the candidates."""
    if change.round and not seen:
        speech = change.words.format(item=mover.name, there=where(change.there), before=where(change.before))
        return [Beat("goto", setting.near_start(change.round * _CANDIDATES + change.n), speech=speech, gives=gives)]
    beats, sight = visit(change.there), first_sight(change.there)
    beats[sight] = replace(beats[sight], shows=mover.name, gives=gives)
    return beats


def _all_move(changes: list[_Change], movers: list[Item]) -> tuple[Event, ...]:
    taken = [Event("take away", movers[change.n].name) for change in changes]
    return *taken, *(Event("move", movers[change.n].name, change.there.name) for change in changes)


def _left_on(setting: Setting, changes: int) -> Script:
    """Two groups of devices are switched equally often, and one of each is left on. The task names one group."""
    rng = setting.rng
    count = rng.choice((2, 2, 3))
    devices = setting.devices(count + 2, telling=True)
    named = [device.name for device in devices[:count]]
    order = [device for _ in range(changes) for device in rng.sample(devices, len(devices))]
    state = setting.furnish()

    def twin(right: str) -> Twin:
        ends_on = {right, devices[-1].name}
        lit = {device.name for device in devices if (device.name in ends_on) == (changes % 2 == 0)}
        start, blocks = state(lit=lit), []
        for position, device in enumerate(order):
            gives = device.name if device.name in named and position >= len(order) - len(devices) else None
            switch = Beat("turn off" if device.name in lit else "turn on", device.name, gives=gives)
            blocks.append(Block(role(device.name in named), [Beat("goto", device.place), switch]))
            lit ^= {device.name}
        answer = Answer(Goal("off", right), right, tuple(sorted(named)), right, ("goto", "open", *_SWITCHES))
        return Twin(start, blocks, [Beat("goto", setting.start)], answer)

    return Script(
        setting.furnisher.home,
        setting.words("left on").format(candidates=either(named)),
        ("left on", f"{changes} changes"),
        (twin(named[0]), twin(named[1])),
        frozenset(device.name for device in devices),
        frozenset(setting.places),
    )
