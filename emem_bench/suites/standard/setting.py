"""One home being prepared for a pair: families choose their candidates and key items through it."""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import TypeVar

from emem_bench.suites.standard import wording
from emem_bench.suites.standard.episode import Answer
from emem_bench.suites.standard.script import Rejected
from scene_builder.backends.contract import Capabilities, Inventory
from scene_builder.geometry import Vector
from scene_builder.snapshot import Spot
from scene_builder.world.actions import Verb
from scene_builder.world.furnishing import Furnisher, likelihood
from scene_builder.world.home import Device, Home, Item, Receptacle, Split
from scene_builder.world.kinds import CONTAINER, item_kinds
from scene_builder.world.placing import envelope, has_room
from scene_builder.world.planner import Goal
from scene_builder.world.state import Fault, State

_Located = TypeVar("_Located", Receptacle, Device)
_NO_STORE = {"GarbageCan", "Toilet", "Stove", "StoveBurner"}  # Nobody keeps things there.
_SHARE_LIT = 0.25


class Setting:
    """`start` is where the task will begin. Candidates and decoys alike lie out of its sight, so it favours none.

    Where items cannot leave their room, all receptacles that a family is given share one, and a task that begins
    `holding` something begins there.
    """

    def __init__(
        self, home: Home, rng: Random, split: Split, capabilities: Capabilities, inventory: Inventory | None = None
    ) -> None:
        self.home, self.rng, self.split = home, rng, split
        self.colours = capabilities.chooses_colours
        self.start = rng.choice(home.places).name
        self.places: set[str] = set()  # Those of candidates and decoys.
        others = [room.name for room in home.rooms if room.zone != home.zone_of(self.start)]
        self._room = rng.choice(others) if home.sealed and others else None
        self.furnisher = Furnisher(home, rng, colours=self.colours, inventory=inventory, room=self._room or "")

    def begin_holding(self) -> None:
        if self._room:
            self.start = self.rng.choice([place.name for place in self.home.places if place.room == self._room])

    def near_start(self, n: int) -> str:
        """The `n`th of the places in the start's zone that are no candidate's, going round and round."""
        places = [p.name for p in self.home.places if self._in_sight(p.name) and p.name not in self.places]
        return places[n % len(places)]

    def words(self, purpose: str) -> str:
        return wording.choose(self.rng, self.split, purpose)

    def receptacles(
        self, count: int, *, inside: bool, size: Vector = (0.2, 0.05, 0.15), telling: bool = True
    ) -> list[Receptacle]:
        """Compartments or surfaces with room for `size`, each at a place of its own.

        Surfaces are `telling` if what lies on them will differ between twins when the task starts.
        """
        pool = [r for r in self._stores(size) if (r.door is not None) == inside and self._free(r.place)]
        return self._claim(pool, count, hidden=inside or not telling)

    def devices(self, count: int, *, telling: bool) -> list[Device]:
        return self._claim(list(self.home.devices), count, hidden=not telling)

    def items(self, count: int, holders: list[Receptacle], suits: Callable[[Vector], bool] | None = None) -> list[Item]:
        """Key items of unlike kinds, any of which fits any of `holders`. Kinds usual there are likelier.

        `suits` is asked about the size that holds all of them.
        """
        supplies = self.furnisher.supplies
        kinds = [kind for kind in self.furnisher.stock if kind != CONTAINER and supplies[kind].prominent]
        weight = {kind: 1 + sum(likelihood(self.home, kind, holder) > 0 for holder in holders) for kind in kinds}
        chosen: list[Item] = []
        for kind in sorted(kinds, key=lambda kind: self.rng.expovariate(weight[kind])):
            size = envelope([supplies[kind].size, *(item.size for item in chosen)])
            alike = any(item_kinds()[item.kind].resembles == item_kinds()[kind].resembles for item in chosen)
            if not alike and all(has_room(holder, [size]) for holder in holders) and (suits is None or suits(size)):
                chosen.append(self.furnisher.take(kind))
                if len(chosen) == count:
                    return self.rng.sample(chosen, count)  # The first is the least constrained, and must not stand out.
        raise Rejected("no key item fits")

    def reserve(self, receptacle: Receptacle, items: Iterable[Item], *, anywhere: bool = False) -> Spot:
        """A spot that any one of `items` can take."""
        spot = self.furnisher.reserve(receptacle, envelope(item.size for item in items), anywhere=anywhere)
        if spot is None:
            raise Rejected("no room for a key item")
        return spot

    def spare_surface(self, items: list[Item], *, near_start: bool) -> Receptacle:
        """A surface that is no candidate, with room kept for any one of `items`."""
        size = envelope(item.size for item in items)
        pool = [r for r in self._stores(size) if r.relation == "on" and not r.door and self._free(r.place)]
        self.rng.shuffle(pool)
        if near_start:
            pool.sort(key=lambda surface: not self._in_sight(surface.place))
        for surface in pool:
            if self.furnisher.reserve(surface, size, anywhere=False):
                return surface
        raise Rejected("too few surfaces")

    def fetch(
        self, item: Item, candidates: list[Receptacle], right: Receptacle, goal: Receptacle, *verbs: Verb
    ) -> Answer:
        names = tuple(sorted(candidate.name for candidate in candidates))
        rests = Goal("rests", item.name, goal.name)
        return Answer(rests, item.name, names, right.name, ("goto", "open", *verbs), until_held=item.name)

    def furnish(self) -> Callable[..., State]:
        """Fills the rest of the home, and gives a function that makes a twin's first state from what is its own."""
        self.furnisher.fill()
        at = self.rng.choice([place.name for place in self.home.places if place.name not in self.places])
        others = {d.name for d in self.home.devices if d.place not in self.places and self.rng.random() < _SHARE_LIT}

        def state(spots: Mapping[str, Spot] = {}, lit: Iterable[str] = (), faults: Mapping[str, Fault] = {}) -> State:
            return State(at, {**self.furnisher.spots, **spots}, lit=frozenset({*others, *lit}), faults=faults)

        return state

    def _stores(self, size: Vector) -> list[Receptacle]:
        return [r for r in self.home.receptacles if r.kind not in _NO_STORE and _holds(r, size)]

    def _in_sight(self, place: str) -> bool:
        return self.home.zone_of(place) == self.home.zone_of(self.start)

    def _free(self, place: str) -> bool:
        return place not in self.places and self._room in (None, self.home.place[place].room)

    def _claim(self, pool: list[_Located], count: int, *, hidden: bool) -> list[_Located]:
        """In the start's own zone only if nothing else will do, and only what is `hidden` from the eye."""
        self.rng.shuffle(pool)
        pool.sort(key=lambda thing: self._in_sight(thing.place))
        chosen: list[_Located] = []
        for thing in pool:
            allowed = thing.place != self.start and (hidden or not self._in_sight(thing.place))
            if len(chosen) < count and allowed and thing.place not in self.places:
                chosen.append(thing)
                self.places.add(thing.place)
        if len(chosen) < count:
            raise Rejected("too few candidates out of sight")
        return self.rng.sample(chosen, count)


def _holds(receptacle: Receptacle, size: Vector) -> bool:
    return all(need <= room for need, room in zip(size, receptacle.area.size, strict=True))
