"""Generalization: a resident corrects where things go, and never states the rule. Put away a new kind of item.

A household has two or three rules, by category or by colour, with three examples each. Twins exchange the examples
of two rules, and so their destinations.
"""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import product

import yaml

from emem_bench.suites.standard.episode import Answer
from emem_bench.suites.standard.script import Beat, Block, Rejected, Script, Twin, role, visit
from emem_bench.suites.standard.setting import Setting
from emem_bench.suites.standard.wording import where
from scene_builder.world.furnishing import likelihood
from scene_builder.world.home import Item, Receptacle
from scene_builder.world.kinds import item_kinds, palette
from scene_builder.world.placing import envelope
from scene_builder.world.planner import Goal
from scene_builder.world.rules import Event

VARIANTS = ("by kind", "by kind", "by colour")
_EXAMPLES = 3
_USUAL = 0.1  # A likelihood from which common sense would guess the destination.


@dataclass(frozen=True)
class _Lesson:
    destination: int
    example: int
    giver: str
    request: str
    wrong: Receptacle
    correction: str


@cache
def categories() -> dict[str, dict[str, list[str]]]:
    return dict(yaml.safe_load(files("emem_bench.suites.standard").joinpath("categories.yaml").read_text("utf-8")))


def write(setting: Setting, variant: str) -> Script:
    rng, rules = setting.rng, setting.rng.randint(2, 3)
    setting.begin_holding()
    target, examples = _by_kind(setting, rules) if variant == "by kind" else _by_colour(setting, rules)
    setting.furnisher.withdraw(lambda kind, _: item_kinds()[kind].resembles == item_kinds()[target.kind].resembles)
    items = [target, *(item for rule in examples for item in rule)]
    size = envelope(item.size for item in items)
    homes = setting.receptacles(rules, inside=rng.random() < 0.4, size=size, telling=False)
    if any(likelihood(setting.home, target.kind, destination) >= _USUAL for destination in homes):
        raise Rejected("common sense predicts a destination")
    for destination in homes:
        setting.reserve(destination, items)
    wrong = [setting.spare_surface(items, near_start=False) for _ in range(2)]
    lessons = []
    for n, example in product(range(rules), range(_EXAMPLES)):
        first = rng.choice(wrong)
        room = setting.home.place[first.place].room
        spare = [p.name for p in setting.home.places if p.room == room and p.name not in setting.places]
        giver = rng.choice([name for name in spare if name != first.place] or spare)
        lessons.append(_Lesson(n, example, giver, setting.words("hand over"), first, setting.words("correction")))
    rng.shuffle(lessons)
    state = setting.furnish()

    def twin(taught: list[list[Item]]) -> Twin:
        blocks, right = [], homes[taught.index(examples[0])]
        cleared: tuple[Event, ...] = ()
        for lesson in lessons:
            item, destination = taught[lesson.destination][lesson.example], homes[lesson.destination]
            is_clue = destination is right
            blocks.append(Block(role(is_clue), _teach(lesson, item.name, destination, cleared, is_clue)))
            cleared = (Event("take away", item.name),)
        closing = [Beat("goto", setting.start, events=(*cleared, Event("hand over", target.name)))]
        names = tuple(sorted(destination.name for destination in homes))
        answer = Answer(Goal("rests", target.name, right.name), target.name, names, right.name, ("put",))
        return Twin(state(), blocks, closing, answer)

    return Script(
        setting.furnisher.home,
        setting.words("put away").format(item=target.name),
        (variant, f"{rules} rules"),
        (twin(examples), twin([examples[1], examples[0], *examples[2:]])),
        frozenset(item.name for item in items),
        frozenset(setting.places),
    )


def _teach(lesson: _Lesson, name: str, right: Receptacle, cleared: tuple[Event, ...], is_clue: bool) -> list[Beat]:
    wrong = lesson.wrong
    speech = lesson.correction.format(item=name, there=where(right), before=where(wrong))
    told = Beat("put", wrong.name, speech=speech, gives=f"where the {name} goes" if is_clue else None)
    return [
        Beat("goto", lesson.giver, events=(*cleared, Event("hand over", name)), speech=lesson.request),
        *visit(wrong, told, Beat("pick", name)),
        *visit(right, replace(told, target=right.name, speech="")),
    ]


def _unlike_categories(setting: Setting, count: int) -> list[list[str]]:
    """The shuffled kinds of categories that nobody would confuse."""
    chosen: list[dict[str, list[str]]] = []
    stock = setting.furnisher.stock
    for category in setting.rng.sample(list(categories().values()), len(categories())):
        kinds = [kind for kind in category["kinds"] if kind in stock]
        if not setting.colours and len({item_kinds()[kind].resembles for kind in kinds}) < _EXAMPLES + (not chosen):
            continue  # The first category gives the target too.
        if len(chosen) < count and all(set(category["near"]).isdisjoint(other["near"]) for other in chosen):
            chosen.append(category | {"kinds": kinds})
    if len(chosen) < count:
        raise Rejected("too few examples of a rule")
    return [setting.rng.sample(category["kinds"], len(category["kinds"])) for category in chosen]


def _unlike(kind: str, others: list[str]) -> list[str]:
    return [other for other in others if item_kinds()[other].resembles != item_kinds()[kind].resembles]


def _by_kind(setting: Setting, rules: int) -> tuple[Item, list[list[Item]]]:
    """A rule's examples all differ in colour, and no example has the target's: colour explains nothing."""
    furnisher, groups = setting.furnisher, _unlike_categories(setting, rules)
    ruled = {kind for group in groups for kind in group}
    target = furnisher.take(groups[0][0])
    groups[0] = _unlike(target.kind, groups[0])
    examples: list[list[Item]] = []
    for group in groups:
        examples.append([])
        for kind in group:
            used = {target.colour, *(item.colour for item in examples[-1])} - {None}
            colours = [colour for colour in furnisher.stock.get(kind, ()) if colour not in used]
            if colours and len(examples[-1]) < _EXAMPLES:
                examples[-1].append(furnisher.take(kind, setting.rng.choice(colours)))
        if len(examples[-1]) < _EXAMPLES:
            raise Rejected("too few examples of a rule")
    furnisher.withdraw(lambda kind, _: kind in ruled)  # Lying about uncorrected, they would contradict the rules.
    return target, examples


def _by_colour(setting: Setting, rules: int) -> tuple[Item, list[list[Item]]]:
    """Every rule has one example from each of the same three categories: kind explains nothing."""
    furnisher, rng = setting.furnisher, setting.rng
    colours, groups = rng.sample(list(palette()), rules), _unlike_categories(setting, _EXAMPLES)

    def take(kinds: list[str], colour: str) -> Item:
        kinds = [kind for kind in kinds if colour in furnisher.stock.get(kind, ())]
        if not kinds:
            raise Rejected("too few examples of a rule")
        return furnisher.take(rng.choice(kinds), colour)

    target = take(groups[0], colours[0])
    groups[0] = _unlike(target.kind, groups[0])
    examples = [[take(group, colour) for group in groups] for colour in colours]
    furnisher.withdraw(lambda _, colour: colour in colours)
    return target, examples
