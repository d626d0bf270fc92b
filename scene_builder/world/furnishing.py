"""Filling a home with pickupable items, following ProcTHOR's placement statistics."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random

from scene_builder.geometry import Vector
from scene_builder.snapshot import Spot
from scene_builder.world.home import Home, Item, Receptacle
from scene_builder.world.kinds import Inventory, Supply, item_kinds, noun
from scene_builder.world.placing import Footprint, footprint, free_spots

_VARIANTS = 4
_RARE = 0.012  # The rate of a kind that suits the room but was never counted on that receptacle.
_ITEMS_PER_SQUARE_METRE = 6.0
_AGAIN = 0.3  # Each item of a kind makes the next one in its room this much as likely, or a room gets six remotes.


@cache
def _statistics() -> dict[str, dict[str, dict[str, float]]]:
    table = json.loads(files("scene_builder").joinpath("data/placement.json").read_text("utf-8"))
    return {"rooms": table["rooms"], "receptacles": table["receptacles"]}


@cache
def _every_kind() -> Mapping[str, Supply]:
    return {kind: Supply(row.size, prominent=True) for kind, row in item_kinds().items()}


def likelihood(home: Home, kind: str, receptacle: Receptacle) -> float:
    """How usual it is to find that kind of item there: the room's weight (0 to 2) times the receptacle's rate."""
    statistics = _statistics()
    room = home.room[home.place[receptacle.place].room]
    rate = statistics["receptacles"].get(receptacle.kind, {}).get(kind, 0.0)
    return statistics["rooms"][room.kind].get(kind, 0) * (rate + _RARE)


class Furnisher:
    """Hands out items and room for them. No two items of a home can be mistaken for each other.

    Without `colours` a name has no colour, so a home has one item of each kind at most. With an `inventory`, a room
    gets only what is listed for it, and `stock` and `take` offer what is listed for `room`.
    """

    def __init__(
        self, home: Home, rng: Random, *, colours: bool = True, inventory: Inventory | None = None, room: str = ""
    ) -> None:
        self._home, self._rng, self._room = home, rng, room or home.rooms[0].name
        self._inventory = inventory or dict.fromkeys(home.room, _every_kind())
        self._items: list[Item] = []
        self._taken: dict[str, list[Footprint]] = defaultdict(list)
        self._added = Counter[tuple[str, str]]()
        self.spots: dict[str, Spot] = {}
        self._left: dict[str, list[str | None]] = {
            kind: list(row.colours) if colours and row.colours else [None] for kind, row in item_kinds().items()
        }

    @property
    def home(self) -> Home:
        return replace(self._home, items=tuple(sorted(self._items, key=lambda item: item.name)))

    @property
    def stock(self) -> dict[str, list[str | None]]:
        """The colours left of each kind."""
        return {kind: colours for kind, colours in self._left.items() if kind in self.supplies}

    @property
    def supplies(self) -> Mapping[str, Supply]:
        return self._inventory[self._room]

    def take(self, kind: str, colour: str | None = None, room: str = "") -> Item:
        """A new item of the home, in any colour left unless one is given. It is nowhere until it gets a spot."""
        colour = colour or self._rng.choice(self._left[kind])
        row, supply = item_kinds()[kind], self._inventory[room or self._room][kind]
        self.withdraw(lambda other, shade: shade == colour and item_kinds()[other].resembles == row.resembles)
        name = f"{colour} {noun(kind)}" if colour else noun(kind)
        self._items.append(Item(name, kind, colour, supply.size, self._rng.randrange(_VARIANTS)))
        return self._items[-1]

    def withdraw(self, unwanted: Callable[[str, str | None], bool]) -> None:
        """Keeps out of the home every further item whose kind and colour are `unwanted`."""
        left = {kind: [c for c in colours if not unwanted(kind, c)] for kind, colours in self._left.items()}
        self._left = {kind: colours for kind, colours in left.items() if colours}

    def reserve(self, receptacle: Receptacle, size: Vector, *, anywhere: bool = True) -> Spot | None:
        """Keeps a spot clear and in view: a random one, or the one that putting an item down would choose."""
        spots = free_spots(receptacle, size, self._taken[receptacle.name], in_view=True)
        spot = next(spots, None)
        if spot and anywhere:
            spot = self._rng.choice([spot, *(other for other in spots if other.turn == spot.turn)])
        if spot:
            self._taken[receptacle.name].append(footprint(spot, size))
        return spot

    def add(self, receptacle: Receptacle, longest: float = math.inf) -> Item | None:
        """Puts one more likely item there, with no side over `longest`, if one fits."""
        room = self._home.place[receptacle.place].room
        supplies = self._inventory[room]
        kinds = [kind for kind in self._left if kind in supplies and max(supplies[kind].size) <= longest]
        weights = [likelihood(self._home, kind, receptacle) * _AGAIN ** self._added[room, kind] for kind in kinds]
        for kind in self._rng.choices(kinds, weights, k=4) if any(weights) else ():
            if spot := self.reserve(receptacle, supplies[kind].size):
                item = self.take(kind, room=room)
                self.spots[item.name] = spot
                self._added[room, kind] += 1
                return item
        return None

    def fill(self) -> None:
        """Gives every receptacle a number of items that suits its area, counting what is reserved there."""
        for receptacle in self._rng.sample(self._home.receptacles, len(self._home.receptacles)):
            usual = _ITEMS_PER_SQUARE_METRE * receptacle.area.width * receptacle.area.depth
            wanted = int(usual * self._rng.uniform(0.5, 1.5) + self._rng.random() + (0 if receptacle.door else 0.5))
            for _ in range(wanted - len(self._taken[receptacle.name])):
                self.add(receptacle)
