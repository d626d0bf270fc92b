"""Where a dataset's homes come from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from emem_bench.recipe import Recipe
from emem_bench.sampling import HomeMaker
from scene_builder.home import Split
from scene_builder.homes import ithor


@dataclass(frozen=True)
class Offer:
    split: Split

    def __iter__(self) -> Iterator[HomeMaker]:
        while True:
            yield partial(ithor.compose, split=self.split)


class Sources:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    def identity(self) -> list[str]:
        return list(self._recipe.homes)

    def offer(self, family: str, number: int) -> Offer:
        return Offer(self._recipe.split)
