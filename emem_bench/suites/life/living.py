"""Executing one twin: its draws become events, every step is captioned, and each clue is judged in its own frame."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from emem_bench.env.captions import RECOGNISABLE, boxed_caption, is_fair
from emem_bench.env.replay import Entry
from emem_bench.suites.life.itinerary import Handover, Itinerary
from emem_bench.suites.life.plans import Fact, Telling
from emem_bench.suites.life.records import LifeKey, Rehearsal, viewed
from emem_bench.suites.life.stock import resting
from emem_bench.suites.life.weaving import Thread
from scene_builder.backends.contract import LifelikeSimulation
from scene_builder.render.daylight import tint
from scene_builder.world.actions import Action
from scene_builder.world.home import Home
from scene_builder.world.rules import Event
from scene_builder.world.state import State

Speech = Mapping[int, tuple[str, str]]


def events_of(
    drawn: Sequence[tuple[Thread, int]], itinerary: Itinerary, actions: Sequence[Action], handed: Mapping[Handover, str]
) -> dict[int, tuple[Event, ...]]:
    """What residents do after each step's action. `handed` has what they hand over where no thread says."""
    leaving, coming = defaultdict[int, list[Event]](list), defaultdict[int, list[Event]](list)
    handed = dict(handed)
    for thread, draw in drawn:
        telling = thread.tellings[draw]
        handed |= telling.handed
        for stay, seat in zip(telling.stays, thread.seats[draw], strict=True):
            if stay.start < (stop := min(stay.stop, thread.now)):
                coming[stay.start].append(Event("move", stay.item, spot=resting(stay.item, seat.slot)))
                leaving[stop].append(Event("take away", stay.item))
        for step, thing, fault in telling.faults:
            coming[step].append(Event("fault", thing, fault=fault))
        leaving[thread.now] += [Event("fault", thing) for thing in sorted({thing for _, thing, _ in telling.faults})]
    for errand, item in handed.items():
        coming[errand.given].append(Event("hand over", item))
        later = (step for step in range(errand.put, len(actions)) if actions[step].verb == "goto")
        leaving[next(later, len(actions))].append(Event("take away", item))
    carried = {errand.put: item for errand, item in handed.items()}
    carried |= {step + 2: actions[step].target for step in itinerary.picks}
    for step, item in carried.items():
        coming[step].insert(0, Event("move", item, spot=resting(item, itinerary.puts[step])))
    return {step: events for step in range(len(actions)) if (events := (*leaving[step], *coming[step]))}


def shows_clearly(simulation: LifelikeSimulation, home: Home, state: State, thing: str) -> bool:
    """An item has to be a fair clue. A device has only to be large enough, since its light is plain to see."""
    shown = simulation.legibility(state, thing)
    return is_fair(shown, fmean(tint(state.hour or 12))) if thing in home.item else shown.pixels >= RECOGNISABLE


class Living:
    """One twin, a step at a time. Twins take turns, since the renderer then draws only what differs."""

    def __init__(
        self,
        home: Home,
        key: LifeKey,
        seed: int,
        itinerary: Itinerary,
        actions: Sequence[Action],
        drawn: Sequence[tuple[Thread, int]],
        speech: Speech,
    ) -> None:
        self._home, self._seed, self._times, self._actions = home, seed, itinerary.times, actions
        self._outcomes = key.walk(home, actions)
        self._speech = {**speech, **{n: said for one, draw in drawn for n, said in one.tellings[draw].speech.items()}}
        self._due: dict[int, list[Fact]] = defaultdict(list)
        for telling in (thread.tellings[draw] for thread, draw in drawn if thread.rehearsals):
            for fact in filter(lambda fact: _is_sight(fact, telling), telling.facts):
                for step in fact.steps:
                    self._due[step].append(fact)
        self._fair: set[tuple[Fact, int]] = set()
        self._sights: dict[str, list[int]] = defaultdict(list)
        self.key = key
        self.entries: list[Entry] = []

    def step(self, simulation: LifelikeSimulation) -> None:
        position, outcome, home = len(self.entries), next(self._outcomes), self._home
        state = viewed(self.key.cluttered(outcome.state), self._seed, (position,), self._times[position])
        extents = simulation.extents(state)
        for name in extents.keys() & outcome.state.spots.keys():
            if extents[name].pixels >= RECOGNISABLE:
                self._sights[name].append(position)
        for fact in self._due.get(position, ()):
            if all(shows_clearly(simulation, home, state, thing) for thing in fact.things):
                boxes = [extents[thing].box for thing in fact.things]
                if all(left[0] < right[0] and left[2] < right[2] for left, right in pairwise(boxes)):
                    self._fair.add((fact, position))
        speaker, speech = self._speech.get(position, ("", ""))
        room, action, seen = home.place[state.at].room, self._actions[position], boxed_caption(home, state, extents)
        time = self._times[position]
        self.entries.append(Entry(room, str(action), outcome.feedback, outcome.ok, speech, seen, speaker, time))

    def rehearsal(self, thread: Thread, draw: int) -> Rehearsal | None:
        """The thread's task with its evidence, or None if a clue came out unfair."""
        telling, evidence, pictured, sightings = thread.tellings[draw], [], set(), []
        for fact in telling.facts:
            steps = list(fact.steps)
            if _is_sight(fact, telling):
                if not (steps := [step for step in steps if (fact, step) in self._fair]):
                    return None
                sightings += [(step, thing) for step in steps for thing in fact.things]
                steps += self._sights_since(fact, telling, thread.now)
            if _is_sight(fact, telling) or fact.how == "missing":
                pictured.update(steps)
            evidence.append(tuple(steps))
        return replace(
            thread.rehearsals[draw],
            evidence=tuple(sorted(evidence)),
            pictured=tuple(sorted(pictured)),
            sightings=tuple(sightings),
            thread=tuple(sorted(telling.steps)),
        )

    def _sights_since(self, fact: Fact, telling: Telling, now: int) -> list[int]:
        """The later steps that show the same things, while they stay where they are."""
        step, again = fact.steps[0], []
        for stay in telling.stays:
            if stay.item in fact.things and stay.start <= step < stay.stop:
                sights = self._sights[stay.item]
                again.append(set(sights[bisect_left(sights, step + 1) : bisect_left(sights, min(stay.stop, now))]))
        return sorted(set.intersection(*again)) if again else []


def _is_sight(fact: Fact, telling: Telling) -> bool:
    return fact.how == "shown" or (fact.how == "tried" and telling.sense == "seen")
