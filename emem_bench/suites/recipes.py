"""What the generators of all suites are asked, and what they do."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field, field_validator

from emem_bench.env.contract import Episode, Pair
from scene_builder.backends.contract import Backend
from scene_builder.world.home import Home, Split

HOMES_TRIED = 12

HomeMaker = Callable[[Random], Home]


class BaseRecipe(BaseModel):
    """Pairs go to the sources of `homes` in turn."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    families: tuple[str, ...] = ()
    seed: int = 0
    split: Split = "test"
    homes: tuple[str, ...] = Field(default=("ithor",), min_length=1)
    backend: Literal["embedded", "ai2thor"] = "embedded"
    frames: bool = False

    @field_validator("families", "homes", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        """One name, several with commas between, or a list of either. A file's name may have a comma of its own."""
        given = [value] if isinstance(value, str) else value
        if not isinstance(given, list | tuple) or not all(isinstance(names, str) for names in given):
            return value
        return [name for names in given for name in _split(names)]

    @field_validator("split", "backend", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    def pairs(self) -> dict[str, tuple[str, int]]:
        """Each pair's id, with the name that it is listed under and its number among those."""
        raise NotImplementedError


class Sampler(Protocol):
    """A recipe made ready to travel to a worker. A pair depends on it and on its own id alone."""

    def settings(self) -> dict[str, Any]:
        """What decides the episodes, beyond the recipe as it was given."""

    def sample(
        self,
        pair: str,
        homes: Iterator[HomeMaker],
        backend: Backend,
        rejections: Counter[str],
        tick: Callable[[], None],
    ) -> Pair[Episode] | None:
        """The pair with that id, or None if none of `homes` gave one. `rejections` counts the attempts that failed."""


def _split(names: str) -> list[str]:
    if "," not in names or any(map(os.path.exists, (names, names.rpartition(":")[0]))):
        return [names]
    return [name.strip() for name in names.split(",") if name.strip()] or [names]


def in_pairs(episodes: int) -> int:
    if episodes % 2:
        raise ValueError(f"episodes come as twins, so {episodes} cannot be made. Give an even number.")
    return episodes
