"""What only many tasks can show: that no count of sights or mentions wins a hard family, and that gaps are long.

The audit and `FamilyContract` share these tests.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from scipy.special import betainc, betaincinv

from emem_agent.actions import parse
from emem_bench.clustering import UPPER, Z, cluster_sums, equal_weights, squares, student, variance_from
from emem_bench.env.contract import Pair
from emem_bench.env.replay import Entry
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.plans import Telling
from emem_bench.suites.life.wordings import plainly
from scene_builder.world.home import Home, called

MARGIN = 0.05  # A shortcut that is nearer than this to chance is of no use, however sure the difference.
SHORT_GAP, MOST_SHORT = 100, 1 / 5

_ORDERS: dict[str, Callable[[list[int]], float]] = {
    "first": lambda steps: -min(steps, default=math.inf),
    "last": lambda steps: max(steps, default=-1),
    "most": len,
    "least": lambda steps: -len(steps),
}
_WAYS = {
    "seen": ("seen",),
    "held": ("held",),
    "mentioned": ("mentioned",),
    "seen or mentioned": ("seen", "mentioned"),
}
_Occasions = dict[tuple[str, str], list[tuple[int, str]]]  # By way and name: each step, with what went with it.


class DrawnTask(NamedTuple):
    """One task under several draws, which depend on each other. `value` is their mean, from 0 to 1."""

    value: float
    expected: float
    cluster: str
    family: str = ""


class Rate(NamedTuple):
    """A mean of trials, in which families weigh equally. It is worth so many independent `tosses`.

    A report's interval counts fewer, since it errs on the wide side. Here that would let a shortcut pass.
    """

    value: float
    expected: float
    tosses: float

    @classmethod
    def of(cls, tried: Sequence[DrawnTask]) -> "Rate":
        """Where the trials of one cluster agree more than those of two, they count as fewer (Korn and Graubard)."""
        weights = equal_weights([one.family for one in tried])
        value, expected = fmean([one.value for one in tried], weights), fmean([one.expected for one in tried], weights)
        residuals = (weight * (one.value - value) for one, weight in zip(tried, weights, strict=True))
        sums, count = cluster_sums((one.cluster for one in tried), residuals), 1 / squares(weights)
        if (freedom := len(sums) - 1) and (variance := variance_from(sums)):
            count = min(count, max(value * (1 - value) / (variance * (student(freedom) / Z) ** 2), 1))
        return cls(value, expected, count)

    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's, at 95%."""
        won, lost = self.value * self.tosses, (1 - self.value) * self.tosses
        low = float(betaincinv(won, lost + 1, 1 - UPPER)) if won else 0.0
        return low, float(betaincinv(won + 1, lost, UPPER)) if lost else 1.0

    def luck(self, allowance: float = 0) -> float:
        """The probability of so high a value, were the truth what is expected plus `allowance`.

        >>> round(Rate(1, 0.25, 4).luck() * 4**4, 6)
        1.0
        """
        won, limit = self.value * self.tosses, self.expected + allowance
        return float(betainc(won, self.tosses - won + 1, limit)) if self.value > limit else 1.0

    def departs(self, false_alarms: float) -> bool:
        """Whether it is away from chance, either way. A pick that is always wrong rules a candidate out."""
        luck = min(self.luck(), Rate(1 - self.value, 1 - self.expected, self.tosses).luck())
        return abs(self.value - self.expected) > MARGIN and luck < false_alarms / 2


class Drawn(NamedTuple):
    """One task under several draws: for each, the right candidate and the occasions on which any name came up."""

    family: str
    cluster: str
    candidates: tuple[str, ...]
    about: str
    now: int
    draws: list[tuple[str, _Occasions]]


def shortcut_rates(tasks: Iterable[Drawn]) -> dict[tuple[str, str], Rate]:
    """By family and shortcut. A tie shares the credit, and a shortcut that always ties is left out."""
    found, picky = defaultdict(list), set()
    for task in tasks:
        credits = defaultdict(list)
        for right, occasions in task.draws:
            for shortcut, picks in _picks(task, occasions):
                credits[shortcut].append((right in picks) / len(picks))
                if len(picks) < len(task.candidates):
                    picky.add((task.family, shortcut))
        for shortcut, own in credits.items():
            found[task.family, shortcut].append(DrawnTask(fmean(own), 1 / len(task.candidates), task.cluster))
    return {name: Rate.of(found[name]) for name in sorted(picky)}


def _picks(task: Drawn, occasions: _Occasions) -> Iterator[tuple[str, list[str]]]:
    scopes = {"": "", **({" with the item": f" {task.about} "} if task.about else {})}
    for (way, channels), (scope, needed) in product(_WAYS.items(), scopes.items()):
        steps = {
            candidate: [
                step
                for channel, name in product(channels, candidate.split(" + "))
                for step, company in occasions.get((channel, name), ())
                if step < task.now and needed in f" {company} "
            ]
            for candidate in task.candidates
        }
        for order, score in _ORDERS.items():
            best = max(map(score, steps.values()))
            yield f"{order} {way}{scope}", [name for name in steps if score(steps[name]) == best]


def as_lived(pair: Pair[Life]) -> Iterator[Drawn]:
    """The tasks of the hard families in both twins, with all that the captions show and the residents say."""
    occasions = [_lived(life) for life in pair.twins]
    for request, *own in zip(
        pair.twins[0].history.requests, *(life.key.rehearsals for life in pair.twins), strict=True
    ):
        if own[0].hard:
            draws = [(one.right, seen) for one, seen in zip(own, occasions, strict=True)]
            yield Drawn(own[0].family, pair.id, own[0].candidates, own[0].about, request.after, draws)


def as_told(family: str, cluster: str, tellings: Sequence[Telling], ground: Groundwork, now: int) -> Drawn:
    """A thread in all its draws, with its own items and words alone. An item is seen at each visit to its place."""
    draws, first = [], tellings[0]
    mentions = _mentions(ground.home, first.candidates)
    for telling in tellings:
        occasions: _Occasions = defaultdict(list)
        for stay in telling.stays:
            for step in filter(range(stay.start, stay.stop).__contains__, ground.itinerary.visits[stay.receptacle]):
                for name in (stay.item, stay.receptacle):
                    occasions["seen", called(name)].append((step, called(stay.item)))
        for errand, item in telling.handed.items():
            for name in (item, errand.slot.receptacle):
                occasions["held", called(name)].append((errand.put, called(item)))
                occasions["seen", called(name)].append((errand.put, called(item)))
        for step, (_, words) in telling.speech.items():
            for name, company in mentions(words).items():
                occasions["mentioned", name].append((step, company))
        draws.append((telling.right, occasions))
    return Drawn(family, cluster, first.candidates, first.question.about, now, draws)


def _lived(life: Life) -> _Occasions:
    candidates = {name for key in life.tasks for candidate in key.candidates for name in candidate.split(" + ")}
    occasions: _Occasions = defaultdict(list)
    mentions, held = _mentions(life.home, candidates), ""
    for position, step in enumerate(life.history.steps):
        found = [("seen", *sight) for sight in _sights(step, candidates).items()]
        found += [("mentioned", *mention) for mention in mentions(step.speech).items()]
        if held and step.action.startswith("put "):  # A place is held with what was put down there.
            found.append(("held", parse(step.action)[1], held))
        if held := next((thing.name for thing in step.seen if thing.relation == "held"), ""):
            found.append(("held", held, held))
        for channel, name, company in found:
            occasions[channel, name].append((position, company))
    return occasions


def _mentions(home: Home, candidates: Iterable[str]) -> Callable[[str], dict[str, str]]:
    """Finds the names in a remark, each with the remark in plain words."""
    known = {*(name for one in candidates for name in one.split(" + ")), *home.receptacle, *home.device} - {"ask"}
    # Longer names come first, so that a drawer is not also a mention of its dresser.
    names = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(known, key=len, reverse=True)))})\b")

    def mentions(remark: str) -> dict[str, str]:
        plain = remark and " ".join(re.findall(r"[\w-]+", plainly(remark).lower()))
        return dict.fromkeys(names.findall(plain), plain)

    return mentions


def _sights(step: Entry, candidates: set[str]) -> dict[str, str]:
    """A receptacle is seen with what rests there, and an item with all that is in the frame."""
    sights: dict[str, str] = defaultdict(str)
    for thing in step.seen:
        rests = thing.relation in ("on", "in", "held")
        if thing.name in candidates:
            sights[thing.name] += " , ".join(other.name for other in step.seen) if rests else ""
        if rests and thing.support and thing.support in candidates:
            sights[thing.support] += f" , {thing.name}"
    return sights
