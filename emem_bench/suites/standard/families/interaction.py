"""Interaction: attempts fail, and nothing shows why to the eye. Use the one candidate that works.

The agent tries every member of two groups, in each of which exactly one works. The task names one group.
"""

from emem_bench.suites.standard.episode import Answer
from emem_bench.suites.standard.script import Beat, Block, Script, Twin, role
from emem_bench.suites.standard.setting import Setting
from emem_bench.suites.standard.wording import either
from scene_builder.world.actions import Verb
from scene_builder.world.home import Device, Receptacle
from scene_builder.world.planner import Goal
from scene_builder.world.rules import Event
from scene_builder.world.state import Fault

VARIANTS = ("locked", "broken", "jammed")
_FAULTS: dict[str, Fault] = {"locked": "locked", "broken": "broken", "jammed": "jammed"}
_ON_A_CANDIDATE: tuple[Verb, ...] = ("open", "close", "put", "turn on", "turn off")
_SHARE_MENDED = 0.3


def write(setting: Setting, variant: str) -> Script:
    rng, fault = setting.rng, _FAULTS[variant]
    count, mended = rng.randint(2, 4), rng.random() < _SHARE_MENDED
    things: list[Device] | list[Receptacle]
    if fault == "broken":
        things, item = setting.devices(count + 2, telling=False), None
    else:
        setting.begin_holding()
        things = setting.receptacles(count + 2, inside=True)
        item = setting.items(1, things)[0]
        for compartment in things:  # The decoys too, or they would be the fuller ones.
            setting.reserve(compartment, [item])
    names = [thing.name for thing in things]
    named, place = names[:count], {thing.name: thing.place for thing in things}
    rounds = [rng.sample(names, len(names)) for _ in range(1 + mended)]
    state = setting.furnish()

    def twin(right: str, other: str) -> Twin:
        # Where a fault is mended, what worked at first has failed since: only the later attempts count.
        working = [{other, names[-2]}, {right, names[-1]}][-len(rounds) :]
        blocks = []
        for n, tried in enumerate(rounds):
            changes = [Event("fault", name, fault=None if name in working[n] else fault) for name in names]
            for position, name in enumerate(tried):
                arrive = Beat("goto", place[name], events=tuple(changes) if n and not position else ())
                gives = name if name in named and n == len(rounds) - 1 else None
                blocks.append(Block(role(name in named), [arrive, *_attempt(name, fault, name in working[n], gives)]))
        goal = Goal("rests", item.name, right) if item else Goal("on", right)
        return Twin(
            state(faults={name: fault for name in names if name not in working[0]}),
            blocks,
            [Beat("goto", setting.start, events=(Event("hand over", item.name),) if item else ())],
            Answer(goal, item.name if item else right, tuple(sorted(named)), right, _ON_A_CANDIDATE, True),
        )

    words = setting.words("opens" if item else "works")
    return Script(
        setting.furnisher.home,
        words.format(item=item and item.name, candidates=either(named)),
        (variant, f"{count} candidates", *["mended"] * mended),
        (twin(named[0], named[1]), twin(named[1], named[0])),
        frozenset(),
        frozenset(setting.places),
    )


def _attempt(name: str, fault: Fault, works: bool, gives: str | None) -> list[Beat]:
    """Two steps either way: use it and undo that, or fail and try once more."""
    do: Verb = "turn on" if fault == "broken" else "open"
    undo: Verb = "turn off" if fault == "broken" else "close"
    return [Beat(verb, name, fails=not works, gives=gives) for verb in (do, undo if works else do)]
