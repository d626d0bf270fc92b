"""What a user asks of an evaluation."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from emem_agent import Track
from emem_bench.episode import LONGEST_PLAN, TASK_STEPS


class Evaluation(BaseModel):
    """`options` whose keys start with `model.` go to the model, and the rest to the agent.

    With no `track`, an agent that can only read captions gets them, and any other gets vision.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    agent: str
    track: Track | None = None
    model: str | None = None
    base_url: str | None = None
    memory: str | None = None
    options: dict[str, str] = Field({}, title="--option")
    limit: int | None = Field(None, ge=2)
    task_steps: int = Field(TASK_STEPS, ge=LONGEST_PLAN, le=100)
    renderer: Literal["auto", "cpu", "gpu"] = "auto"

    @field_validator("track", "renderer", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("options", mode="before")
    @classmethod
    def _as_text(cls, options: Any) -> Any:
        """YAML reads `true` and `3` as what they are, but options are text wherever they come from."""
        if not isinstance(options, dict):
            return options
        scalars = {key: str(value).lower() for key, value in options.items() if isinstance(value, int | float)}
        return options | scalars
