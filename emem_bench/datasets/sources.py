"""Where a dataset's homes come from: iTHOR's rooms, procthor-10k, or the user's own houses."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path
from random import Random

from emem_agent import InputError
from emem_agent.plugins import suggest
from emem_bench.suites.recipes import HOMES_TRIED, BaseRecipe, HomeMaker
from scene_builder.homes import ithor
from scene_builder.homes.procthor import House, house_home, procthor_10k, read_houses
from scene_builder.world.home import Home, Split

_NAMED = ["ithor", "procthor-10k"]


@dataclass(frozen=True)
class Offer:
    """The homes that one pair may try, in order: these houses, or with none, iTHOR rooms of the split."""

    split: Split
    houses: tuple[House, ...] = ()

    def __iter__(self) -> Iterator[HomeMaker]:
        if not self.houses:
            return repeat(partial(ithor.compose, split=self.split))
        return (partial(_house_home, house) for house in self.houses)


def _house_home(house: House, rng: Random) -> Home:
    return house_home(house)


class Sources:
    """Reads every house at once, so that a broken file is refused before any work is done."""

    def __init__(self, recipe: BaseRecipe) -> None:
        self._recipe = recipe
        self._houses = [list(_read(name, recipe.split)) for name in recipe.homes]
        for houses in self._houses:
            houses.sort(key=lambda house: house.digest)  # So that file names and order change nothing.
            Random(recipe.seed).shuffle(houses)

    def identity(self) -> list[str]:
        """Houses are known by their content, wherever their files lie."""
        return [
            f"{name if name in _NAMED else 'houses'} ({len(houses)}, digest {_digest(houses)})" if houses else "ithor"
            for name, houses in zip(self._recipe.homes, self._houses, strict=True)
        ]

    def offer(self, family: str, number: int) -> Offer:
        """A family takes the sources in turn, and each family goes through a source's houses from its own start."""
        families = self._recipe.families if family in self._recipe.families else (family,)
        turn = number // len(self._houses)
        houses = self._houses[number % len(self._houses)]
        first = turn + families.index(family) * len(houses) // len(families)
        tried = range(first, first + min(HOMES_TRIED, len(houses)))
        return Offer(self._recipe.split, tuple(houses[n % len(houses)] for n in tried))


def _read(name: str, split: Split) -> Sequence[House]:
    if Path(name).exists() and name not in _NAMED:
        return read_houses(name)
    if name.lower() not in _NAMED:
        raise InputError(f"`homes`: {name}: no such file or folder.{suggest(name, _NAMED)}")
    return procthor_10k(split) if name.lower() == "procthor-10k" else ()


def _digest(houses: list[House]) -> str:
    return hashlib.sha256("".join(sorted(house.digest for house in houses)).encode()).hexdigest()[:16]
