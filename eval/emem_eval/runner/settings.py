"""What a user asks of an evaluation."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from emem_agent import Track
from emem_bench.env.contract import LONGEST_PLAN, TASK_STEPS


class Evaluation(BaseModel):
    """`options` whose keys start with `model.` go to the model, and the rest to the agent.

    With no `track`, an agent that can only read captions gets them, and any other gets vision. `limit`, `episodes`,
    `families` and `token_cap` say how far a run goes, and may be raised when it is resumed.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    agent: str
    track: Track | None = None
    model: str | None = None
    base_url: str | None = None
    memory: str | None = None
    options: dict[str, str] = Field(default={}, title="--option")
    limit: int | None = Field(default=None, ge=2)
    episodes: tuple[str, ...] = Field(default=(), title="--episode")
    families: tuple[str, ...] = Field(default=(), title="--family")
    token_cap: int | None = Field(default=None, ge=1)
    backend: Literal["embedded", "ai2thor"] | None = None
    task_steps: int = Field(default=TASK_STEPS, ge=LONGEST_PLAN, le=100)
    renderer: Literal["auto", "cpu", "gpu"] = "auto"

    @field_validator("track", "backend", "renderer", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("episodes", "families", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        """One name, several with commas between, or a list of either."""
        if isinstance(value, int):
            raise ValueError("give names, such as passive-00003. For a number of episodes, use limit")
        given = [value] if isinstance(value, str) else value
        if not isinstance(given, list | tuple) or not all(isinstance(names, str) for names in given):
            return value
        return [name.strip().lower() for names in given for name in names.split(",")]

    @field_validator("options", mode="before")
    @classmethod
    def _as_text(cls, options: Any) -> Any:
        """YAML reads `true` and `3` as what they are, but options are text wherever they come from."""
        if not isinstance(options, dict):
            return options
        return {key: str(value).lower() if isinstance(value, int | float) else value for key, value in options.items()}
