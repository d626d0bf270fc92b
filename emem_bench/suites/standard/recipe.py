"""All that decides a dataset of standard episodes."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from emem_agent.plugins import suggest
from emem_bench.suites.recipes import BaseRecipe, in_pairs
from emem_bench.suites.standard.families import FAMILIES, LONGEST_HISTORY

MOST_EPISODES = 200_000


class Recipe(BaseRecipe):
    """Pairs go to the `families` in turn."""

    episodes: int = Field(default=40, gt=0, le=MOST_EPISODES)
    families: tuple[str, ...] = Field(default=tuple(FAMILIES), min_length=1)
    history_steps: int | None = None

    _in_pairs = field_validator("episodes")(in_pairs)

    @field_validator("families")
    @classmethod
    def _known(cls, families: tuple[str, ...]) -> tuple[str, ...]:
        names = [name.strip().lower() for name in families]
        for name in names:
            if name not in FAMILIES:
                raise ValueError(
                    f"{name!r} is unknown.{suggest(name, list(FAMILIES))} Families: {', '.join(FAMILIES)}."
                )
        return tuple(name for name in FAMILIES if name in names)

    @model_validator(mode="after")
    def _long_enough(self) -> Self:
        neediest = max(self.families, key=lambda name: FAMILIES[name].shortest)
        least = FAMILIES[neediest].shortest
        if self.history_steps is not None and not least <= self.history_steps <= LONGEST_HISTORY:
            raise ValueError(
                f"`history_steps`: {neediest} takes from {least} to {LONGEST_HISTORY:,} steps, not {self.history_steps}"
            )
        return self

    def pairs(self) -> dict[str, tuple[str, int]]:
        turns = (divmod(n, len(self.families)) for n in range(self.episodes // 2))
        return {f"{self.families[turn]}-{number:05d}": (self.families[turn], number) for number, turn in turns}
