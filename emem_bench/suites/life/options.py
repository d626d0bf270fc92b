"""The options that turn a life's difficulty."""

from pydantic import BaseModel, ConfigDict, Field

USUAL_CANDIDATES = 4


class LifeOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    candidates: int = Field(USUAL_CANDIDATES, ge=2, le=6)
    changes: int | None = Field(None, ge=1, le=8)  # How often a thing that changes does so. Else each family draws it.
    gap: int | None = Field(None, ge=20)  # The least median gap. Else it grows with the life.
    clutter: float = Field(0.9, ge=0, le=1)  # The share of the slots that hold an item of the clutter.
    decoys: float = Field(1.0, ge=0, le=3)  # Threads that are never asked about, for each that is.
    tasks_a_day: int = Field(6, ge=1, le=20)
    wordings: dict[str, list[str]] = {}  # They replace those of the same purpose.
