"""Laying threads over the itinerary. Each is fitted for all its draws before any answer is drawn."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, takewhile
from random import Random

from emem_agent import InputError
from emem_bench.env.contract import TASK_STEPS
from emem_bench.suites.life.family import Family
from emem_bench.suites.life.itinerary import PARTS
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.plans import Telling, Unfit
from emem_bench.suites.life.proof import task_fault, telling_fault
from emem_bench.suites.life.records import Rehearsal
from emem_bench.suites.life.seating import Seat, Shows, seat
from emem_bench.suites.life.stock import resting, with_items
from emem_bench.suites.life.story import Story
from scene_builder.world.home import Home, called
from scene_builder.world.planner import plan
from scene_builder.world.state import State

_ATTEMPTS = 14  # For one family at one time. Each allows a shorter gap than the last.
_SHORT_GAP = 100
_LEAST_STORY = 45
_RESET_WITHIN = 60
_OTHER_TIMES = 30


class LeakyFamily(InputError):
    """A family's threads break a rule of the suite."""


@dataclass(frozen=True)
class Thread:
    """`tellings`, `seats` and `rehearsals` have an entry for each draw. A decoy has no rehearsals."""

    now: int
    tellings: list[Telling]
    seats: list[list[Seat]]
    rehearsals: list[Rehearsal]
    resets: dict[int, str]

    @property
    def longest_gap(self) -> int:
        """Over its draws. A chance sight of a clue can only shorten a gap."""
        return self.now - 1 - min(max(fact.steps[0] for fact in telling.facts) for telling in self.tellings)


class Weaver:
    """`reasons` counts why attempts failed, by family."""

    def __init__(self, ground: Groundwork, families: Mapping[str, Family], shows: Shows, rng: Random) -> None:
        self._ground, self._families, self._shows, self._rng = ground, families, shows, rng
        self.threads: list[Thread] = []
        self.reasons: dict[str, Counter[str]] = {name: Counter() for name in families}

    def weave(self, gap: int, idle_days: int, tick: Callable[[], None]) -> None:
        """The tasks come first, and the decoys take what is left. Each goes to the family that has had fewest."""
        rng, options, itinerary = self._rng, self._ground.options, self._ground.itinerary
        pauses, times = set(itinerary.pauses), []
        for day in range(idle_days * len(PARTS), len(itinerary.parts), len(PARTS)):
            steps = range(itinerary.parts[day].start + 1, itinerary.parts[day + len(PARTS) - 1].stop)
            times += sorted(rng.sample([step for step in steps if step in pauses], options.tasks_a_day))
        times[-1] = len(itinerary.actions)  # Steps after the last task would never be played.
        asked, least = Counter[str](), min(_SHORT_GAP, gap // 2)
        for now in chain(times, self._other_times(times, asked)):
            tick()
            longest = min(round(gap * rng.uniform(0.6, 1.5)), now - _LEAST_STORY)
            if not self._lay(asked, now, longest, min(least, longest)):
                self._lay(asked, now, least, least // 3)
        self.threads.sort(key=lambda thread: thread.now)
        decoys, late = Counter[str](), [step for step in itinerary.pauses if step > _LEAST_STORY]
        wanted = round(options.decoys * asked.total())
        for now in rng.choices(late, k=3 * wanted):
            tick()
            if decoys.total() < wanted:
                self._lay(decoys, now, rng.randint(10, min(80, now - _LEAST_STORY // 2)), 0, decoy=True)

    def _other_times(self, times: list[int], asked: Counter[str]) -> Iterator[int]:
        """For the tasks that did not fit at their hour, as happens when a life has few families."""
        if short := len(times) - asked.total():
            free = [step for step in self._ground.itinerary.pauses if step > times[0] and step not in times]
            others = self._rng.sample(free, min(len(free), max(2 * short, _OTHER_TIMES)))
            yield from takewhile(lambda _: asked.total() < len(times), others)

    def _lay(self, counts: Counter[str], now: int, longest: int, least: int, *, decoy: bool = False) -> bool:
        for name in sorted(self._families, key=lambda name: counts[name] + self._rng.random()):
            for attempt in range(_ATTEMPTS):
                gap = max(least, round(longest * 0.9**attempt))
                try:
                    self.threads.append(self._fit(name, now - gap, now, decoy))
                except Unfit as reason:
                    self.reasons[name][str(reason)] += not decoy
                else:
                    counts[name] += 1
                    return True
        return False

    def tell(self, name: str, seed: str, asker: str, until: int, now: int) -> list[Telling]:
        """A thread of that family, for each draw. Nothing is checked or taken."""
        first = self._tell(name, seed, asker, 0, until, now)
        return [first, *(self._tell(name, seed, asker, draw, until, now) for draw in range(1, len(first.candidates)))]

    def _fit(self, name: str, until: int, now: int, decoy: bool) -> Thread:
        ground, rng = self._ground, self._rng
        tellings = self.tell(name, str(rng.random()), rng.choice(ground.residents), until, now)
        if fault := telling_fault(tellings, ground.itinerary, now):
            raise LeakyFamily(f"the family {name} breaks {fault}.")
        takings, resets = self._claims(tellings, now)
        seats = seat(tellings, now, ground, (lambda item, slot: True) if decoy else self._shows, rng)
        rehearsals = []
        if not decoy:
            items = {stay.item for one in tellings for stay in one.stays} | {tellings[0].question.holding}
            home, hard = with_items(ground.home, filter(None, items)), self._families[name].hard
            rehearsals = [_rehearsal(home, name, hard, *own, now) for own in zip(tellings, seats, strict=True)]
            if fault := task_fault(home, rehearsals):
                raise Unfit(f"it breaks {fault}")
        takings |= {one.slot: (one.start, one.stop) for own in seats for one in own if one.start < one.stop}
        for thing, span in takings.items():
            ground.ledger.take(thing, *span)
        ground.spoken.update(resets, *(telling.speech for telling in tellings))
        return Thread(now, tellings, seats, rehearsals, resets)

    def _tell(self, name: str, seed: str, asker: str, draw: int, until: int, now: int) -> Telling:
        family = self._families[name]
        story = Story(self._ground, name, telling := Telling(family.sense, asker), seed, draw, until, now)
        telling.question = family.write(story)
        if not (safe := story.safe_places()):
            raise Unfit("every place shows a candidate")
        here = self._ground.itinerary.places[now - 1]
        telling.start = here if here in safe else Random(seed).choice(safe)
        return telling

    def _claims(self, tellings: list[Telling], now: int) -> tuple[dict[Hashable, tuple[int, int]], dict[int, str]]:
        """What the thread takes besides its seats, and the words that part it from other uses of the same things."""
        ground, speech = self._ground, {step for telling in tellings for step in telling.speech}
        steps = [step for one in tellings for step in (*one.steps, *(stay.start for stay in one.stays))]
        span, errands = (min(steps) - 1, now), {errand for telling in tellings for errand in telling.handed}
        if speech & ground.spoken - {step for errand in errands for step in (errand.given, errand.put)}:
            raise Unfit("there is no pause in which to speak")
        takings: dict[Hashable, tuple[int, int]] = dict.fromkeys(errands, span)
        resets: dict[int, str] = {}
        for token, words in {token: words for one in tellings for token, words in one.claims.items()}.items():
            things = [token, *ground.slots.get(token, ())]  # A compartment that may stick can hold no other's clue.
            if not all(ground.ledger.is_free(thing, *span) for thing in things):
                raise Unfit("all that it could be about is in use")
            takings |= dict.fromkeys(things, span)
            for between in ground.ledger.between(token, *span):
                free = [step for step in between[:_RESET_WITHIN] if step not in ground.spoken and step not in resets]
                if words is None or not free:
                    raise Unfit("all that it could be about is in use")
                resets[self._rng.choice(free)] = words
        return takings, resets


def _rehearsal(home: Home, family: str, hard: bool, telling: Telling, seats: list[Seat], now: int) -> Rehearsal:
    question = telling.question

    def place(name: str) -> str:
        return (home.receptacle.get(name) or home.device[name]).place

    lasting = [(stay.item, one.slot) for stay, one in zip(telling.stays, seats, strict=True) if stay.stop > now]
    spots = {item: resting(item, slot) for item, slot in lasting if not question.tour and item != question.holding}
    latest = {thing: fault for _, thing, fault in sorted(telling.faults, key=lambda change: change[0])}
    start = State(telling.start, spots, question.holding, faults={thing: f for thing, f in latest.items() if f})
    goal = None if telling.right == "ask" else question.goal
    if goal:
        solution = [called(str(action)) for action in plan(home, start, goal, limit=TASK_STEPS) or ()]
    else:
        solution = [*(f"goto {place(name)}" for name in question.tour), "done" if question.tour else "ask"]
    if not 0 < len(solution) <= TASK_STEPS:
        raise Unfit("the task has no short plan")
    named = tuple(sorted(set(map(place, question.named))))
    answer = telling.candidates, telling.right, tuple(solution), named, goal, question.about
    return Rehearsal(family, telling.variant, telling.sense, hard, start, *answer)
