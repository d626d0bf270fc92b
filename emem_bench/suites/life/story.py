"""What a family tells a thread with. Steps are named by their positions in the history."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from random import Random
from typing import TypeVar

from emem_bench.suites.life.itinerary import PARTS, Handover
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.options import USUAL_CANDIDATES
from emem_bench.suites.life.plans import Fact, Question, Stay, Telling, Unfit
from emem_bench.suites.life.slots import apart
from emem_bench.suites.life.stock import names_of
from scene_builder.world.home import called
from scene_builder.world.kinds import noun
from scene_builder.world.planner import Goal
from scene_builder.world.state import Fault

_Candidate = TypeVar("_Candidate", bound=str | tuple[str, ...])
_USUAL_STORY = 150  # Steps. What was in use so shortly before a story's end is not offered to it.


class Story:
    """One telling of a thread. Its task comes after `now` steps, and all that decides it happens before step `until`.

    A place, here, is a surface or a compartment. Methods raise `Unfit` if the life has no room for what is asked.
    """

    def __init__(
        self, ground: Groundwork, family: str, telling: Telling, seed: str, draw: int, until: int, now: int
    ) -> None:
        self._ground, self._family, self._draw = ground, family, draw
        self._itinerary, self._ledger = ground.itinerary, ground.ledger
        self._chosen: list[str] = []  # The places and devices among the candidates.
        self.telling, self.rng, self.until, self.now = telling, Random(seed), until, now
        self.home, self.residents, self.asker = ground.home, ground.residents, telling.asker
        self.count = ground.options.candidates

    # Choosing. None of this may depend on the draw.

    def draw(self, candidates: Sequence[_Candidate]) -> list[_Candidate]:
        """The candidates, turned so that the right one is first. A tuple is a set of places."""
        turned = [*candidates[self._draw :], *candidates[: self._draw]]
        sets: list[Sequence[str]] = [(one,) if isinstance(one, str) else one for one in turned]
        names = [" + ".join(sorted(map(called, members))) for members in sets]
        self.telling.candidates, self.telling.right = tuple(sorted(names)), names[0]
        self._chosen = [name for members in sets for name in members if name in self._itinerary.visits]
        return turned

    def among(self, most: int) -> int:
        """How many candidates there are in a home that allows `most`."""
        if most < self.count and (self.count, most) != (USUAL_CANDIDATES, USUAL_CANDIDATES - 1):
            raise Unfit("the home has too few candidates")
        return min(most, self.count)

    def changes(self, least: int, most: int) -> int:
        """How often a thing changes, unless the user has said."""
        return self._ground.options.changes or self.rng.randint(least, most)

    def variant(self, *names: str) -> str:
        """Draws one of the names, by which the task is then also reported."""
        self.telling.variant = self.rng.choice(names)
        return self.telling.variant

    def claim(self, tokens: Iterable[str]) -> str:
        """One of the tokens, which no other thread then has while this one lasts. It serves once, unless `resets`."""
        start = self.until - _USUAL_STORY
        free = [one for one in tokens if one not in self.telling.claims and self._ledger.is_free(one, start, self.now)]
        if not free:
            raise Unfit("all that it could be about is in use")
        token = self.rng.choice([one for one in free if self._ledger.is_new(one)] or free)
        self.telling.claims[token] = None
        return token

    def resets(self, token: str, purpose: str, **fields: object) -> None:
        """Lets a token serve other threads too, with these words said between them."""
        self.telling.claims[token] = self.words(purpose, **fields)

    def items(self, count: int) -> list[str]:
        """The names of items of unlike kinds, such as `red mug`."""
        kinds = self._ground.stock.singles
        if count > len(kinds):
            raise Unfit("there are too few kinds of item")
        items = [self.claim(names_of(kind)) for kind in self.rng.sample(kinds, count)]
        for item in items:
            self.resets(item, "reset_item", item=item)
        return items

    def item(self) -> str:
        return self.items(1)[0]

    def any_of(self, kind: str) -> str:
        """An item of a kind that the family has reserved or spared."""
        return self.rng.choice(names_of(kind))

    def kind(self, count: int) -> tuple[str, list[str]]:
        """The noun of a kind that the thread has to itself, and items of it in unlike colours, as far as those go."""
        kind = self.claim(self._ground.stock.wholes)
        self.resets(kind, "reset_kind", kind=noun(kind))
        names = self.rng.sample(names_of(kind), len(names_of(kind)))
        return noun(kind), [names[n % len(names)] + (f"#{n}" if n >= len(names) else "") for n in range(count)]

    def places(
        self, count: int = 0, *, quiet: bool = False, daily: bool = False, row: int = 0, unlike: Sequence[str] = ()
    ) -> list[str]:
        """Places that the robot has seen, as many as there are candidates unless `count` says otherwise.

        `quiet` ones are not seen again between `until` and the task. `daily` ones are seen in every part of a day,
        while their room is in use. With `row`, each is a surface that holds so many items side by side.
        """
        slots, weights = self._ground.slots, {}
        for name in self._itinerary.haunts if daily else slots:
            last = self._before(name, self.until)
            wide = not row or (not self.home.receptacle[name].door and sum(not one.row for one in slots[name]) >= row)
            if last and wide and name not in unlike and not (quiet and self._seen_since(name)):
                stop = self.now if quiet else last[-1] + 1
                weights[name] = sum(self._ledger.is_free(slot, last[-1], stop) for slot in slots[name])
        chosen: list[str] = []
        for name in sorted(filter(weights.get, weights), key=lambda name: self.rng.expovariate(weights[name])):
            if len(chosen) < (count or self.count) and apart(self.home, name, [*chosen, *unlike]):
                chosen.append(name)
        if len(chosen) < (count or self.count):
            raise Unfit(f"too few places {'are out of sight for long enough' if quiet else 'have room'}")
        return self.rng.sample(chosen, len(chosen))

    def widest_row(self) -> int:
        return max(sum(not slot.row for slot in slots) for slots in self._ground.slots.values())

    def untried(self, things: Iterable[str], count: int) -> list[str]:
        """Devices or compartments, at places of their own, that the robot does not try between `until` and the task."""
        pool = [name for name in things if self._before(name, self.until) and not self._seen_since(name)]
        chosen: list[str] = []
        for _ in range(count):
            taken = set(map(self._itinerary.place, chosen))
            chosen.append(self.claim(name for name in pool if self._itinerary.place(name) not in taken))
            self.resets(chosen[-1], "reset_device", thing=chosen[-1])
        return self.rng.sample(chosen, count)

    def visits(self, name: str, count: int = 1, before: int | None = None) -> list[int]:
        """The last steps before `until`, or `before`, that look at a place or turn on a device, in order."""
        steps = self._before(name, self.until if before is None else before, count)
        if len(steps) < count:
            raise Unfit("the robot has not been there often enough")
        return steps

    def rounds(self, places: Sequence[str], count: int, before: int | None = None) -> list[dict[str, int]]:
        """Stretches of the history, one after another, each with a step that looks at each of the places."""
        rounds: list[dict[str, int]] = []
        for _ in range(count):
            rounds.insert(0, {place: self.visits(place, 1, before)[0] for place in places})
            before = min(rounds[0].values())
        return rounds

    def parts(self, places: Sequence[str], count: int) -> list[tuple[range, dict[str, int]]]:
        """The last parts of days in which the robot saw the places: each with its steps, and a look at each place."""
        last, found = min(self.visits(place)[0] for place in places), []
        parts = self._itinerary.parts
        stop = bisect_left(parts, last + 1, key=lambda part: part.start)
        for part in parts[max(stop - count, 0) : stop]:
            looks = {place: self.visits(place, 1, min(part.stop, self.until))[0] for place in places}
            if min(looks.values()) in part:
                found.append((part, looks))
        if len(found) < count:
            raise Unfit("the robot has not been there often enough")
        return found

    def time(self, step: int) -> datetime:
        return self._itinerary.times[step]

    def part_of_day(self, step: int) -> str:
        parts = self._itinerary.parts
        return PARTS[min(bisect_left(parts, step + 1, key=lambda part: part.stop), len(parts) - 1) % len(PARTS)]

    def pauses(self, count: int, start: int, stop: int | None = None) -> list[int]:
        """Steps, in order, in which nobody speaks yet: from `start` up to `stop` or `until`."""
        steps = range(max(start, 0), self.until if stop is None else stop)
        free = [step for step in steps if step not in self._ground.spoken and step not in self.telling.speech]
        if len(free) < count:
            raise Unfit("there is no pause in which to speak")
        return sorted(self.rng.sample(free, count))

    def handovers(self, count: int) -> list[Handover]:
        """Errands, in order, in which a resident hands the robot something to put down at its next stop."""
        every = self._itinerary.handovers
        stop = bisect_left(every, self.until, key=lambda one: one.put)
        free = [one for one in every[max(stop - 4 * count, 0) : stop] if self._ledger.is_new(one)]
        if len(free) < count:
            raise Unfit("too few things are handed over")
        return sorted(self.rng.sample(free, count), key=lambda one: one.given)

    # Telling. What `decides` is the task's evidence, and its frame must show it clearly.

    def leave(self, item: str, place: str, step: int, column: int | None = None) -> None:
        """From that step on the item is there. At `now`, it is there for the task alone."""
        self.remove(item, step)
        self.telling.stays.append(Stay(item, place, step, self.now + 1, column))

    def remove(self, item: str, step: int) -> None:
        for stay in self.telling.stays:
            if stay.item == item and stay.start <= step:
                stay.stop = min(stay.stop, step)

    def show(self, item: str, place: str, step: int, *, decides: bool = True) -> None:
        """The step, which looks at the place, finds the item there."""
        stays = self.telling.stays
        if not any((one.item, one.receptacle) == (item, place) and one.start <= step < one.stop for one in stays):
            self.leave(item, place, step)
        self._note(Fact("shown", (step,), (item,)), decides)

    def glimpse(self, item: str, place: str, step: int, *, stop: int, decides: bool = False) -> None:
        """As `show`, but the item is gone before the robot looks there again, and by step `stop` at the latest."""
        visits = self._itinerary.visits[place]
        again = visits[bisect_left(visits, step + 1) :][:1]
        self.telling.stays.append(Stay(item, place, step, min([stop, *again])))
        self._note(Fact("shown", (step,), (item,)), decides)

    def miss(self, item: str, step: int, *, decides: bool = True) -> None:
        """The step, which looks at the item's place, finds it gone."""
        self.remove(item, step)
        self._note(Fact("missing", (step,)), decides)

    def line_up(self, items: Sequence[str], place: str, step: int, *, decides: bool = True) -> None:
        """The step finds the items side by side, from left to right."""
        for column, item in enumerate(items):
            self.leave(item, place, step, column)
        self._note(Fact("shown", (step,), tuple(items)), decides)

    def hand(self, item: str, errand: Handover, *, decides: bool = True) -> None:
        """It is this item that the errand is about. No text names it."""
        if not errand.takes(self.home, item):
            raise Unfit("a place has no room left")
        self.telling.handed[errand] = item
        self._note(Fact("shown", tuple(range(errand.given, errand.put + 1)), (item,)), decides)

    def attempt(self, thing: str, step: int, fault: Fault | None, *, decides: bool = True) -> None:
        """The step, which tries a device or a compartment, finds it working or with that fault."""
        if not step:
            raise Unfit("the robot has not been there often enough")
        self.telling.faults.append((step - 1, thing, fault))
        self._note(Fact("tried", (step,), (thing,)), decides)

    def say(self, step: int, purpose: str, speaker: str = "", *, decides: bool = False, **fields: object) -> str:
        """A resident says one of the wordings of that purpose. It gives the words."""
        anyone = self.rng.choice(self.residents)
        self.telling.speech[step] = speaker or anyone, (words := self.words(purpose, **fields))
        self._note(Fact("said", (step,)), decides)
        return words

    def words(self, purpose: str, **fields: object) -> str:
        return called(self._ground.wordings.fill(self._family, purpose, self.rng.random(), fields))

    def there(self, place: str) -> str:
        """Such as `in the kitchen fridge`."""
        return f"{self.home.receptacle[place].relation} the {place}"

    def fetch(self, item: str, purpose: str = "fetch", named: Sequence[str] = (), /, **fields: object) -> Question:
        """The task to bring the item to a surface. The wording is given `item` and `goal`, unless `fields` say else."""
        surfaces = [one for one in self.home.receptacles if one.name in self._itinerary.spares and one.relation == "on"]
        safe = self.safe_places()
        goals = [one.name for one in surfaces if one.place in safe and apart(self.home, one.name, named)]
        if not goals:
            raise Unfit("every surface shows a candidate")
        goal = self.rng.choice(goals)
        about = called(str(fields.setdefault("item", item))) if "kind" not in fields else str(fields["kind"])
        instruction = self.words(purpose, goal=goal, **fields)
        return Question(instruction, Goal("rests", item, goal), named=(goal, *named), about=about)

    def safe_places(self) -> list[str]:
        """Where the robot can stand without being at a candidate, or in sight of one."""
        itinerary, surfaces = self._itinerary, [name for name in self._chosen if self._is_surface(name)]
        zones, taken = (
            set(itinerary.zones) - set(map(itinerary.zone, surfaces)),
            set(map(itinerary.place, self._chosen)),
        )
        return [place for place in self.home.place if place not in taken and self.home.zone_of(place) in zones]

    def _note(self, fact: Fact, decides: bool) -> None:
        self.telling.steps.update(fact.steps)
        if decides:
            self.telling.facts.append(fact)

    def _before(self, name: str, step: int, count: int = 1) -> list[int]:
        visits = self._itinerary.visits.get(name, [])
        stop = bisect_left(visits, step)
        return visits[max(stop - count, 0) : stop]

    def _is_surface(self, name: str) -> bool:
        return name in self.home.receptacle and not self.home.receptacle[name].door

    def _seen_since(self, name: str) -> bool:
        """A surface may be seen from anywhere in its zone."""
        itinerary = self._itinerary
        steps = itinerary.entries[itinerary.zone(name)] if self._is_surface(name) else itinerary.visits.get(name, [])
        return bisect_left(steps, self.until) < bisect_left(steps, self.now)
