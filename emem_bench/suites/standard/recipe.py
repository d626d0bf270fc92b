"""All that decides a dataset's episodes."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from emem_agent.plugins import suggest
from emem_bench.suites.standard.families import FAMILIES, LONGEST_HISTORY
from scene_builder.world.home import Split

MOST_EPISODES = 200_000


class Recipe(BaseModel):
    """Pairs go to the `families` in turn, and to the sources of `homes` in turn."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    episodes: int = Field(default=40, gt=0, le=MOST_EPISODES)
    families: tuple[str, ...] = Field(default=tuple(FAMILIES), min_length=1)
    seed: int = 0
    split: Split = "test"
    homes: tuple[str, ...] = Field(default=("ithor",), min_length=1)
    history_steps: int | None = None
    backend: Literal["embedded", "ai2thor"] = "embedded"
    frames: bool = False

    @field_validator("families", "homes", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("split", "backend", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("episodes")
    @classmethod
    def _in_pairs(cls, episodes: int) -> int:
        if episodes % 2:
            raise ValueError(f"episodes come as twins, so {episodes} cannot be made. Give an even number.")
        return episodes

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
        """Each pair's id, with its family and its number in that family."""
        turns = (divmod(n, len(self.families)) for n in range(self.episodes // 2))
        return {f"{self.families[turn]}-{number:05d}": (self.families[turn], number) for number, turn in turns}
