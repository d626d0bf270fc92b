"""What a user asks of a training run."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator

from emem_train.data.rows import Kind

# These may change when a run is resumed, perhaps on other hardware. Rows and an adapter count by their digests.
_MOVES_NO_WEIGHT = {
    "data",
    "mistakes",
    "adapter",
    "out",
    "validation",
    "validation_rows",
    "batch_size",
    "activation_checkpointing",
    "max_tokens",
    "save_every",
    "validate_every",
    "loader_workers",
    "merge",
}


class Training(BaseModel):
    """docs/training.md describes each field. Paths are relative to the working directory."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    model: str = Field(min_length=1)
    data: Path
    out: Path
    validation: Path | None = None
    validation_rows: NonNegativeInt = 192
    keep: dict[Kind, Annotated[float, Field(ge=0, le=1)]] = {}
    mistakes: tuple[Path, ...] = ()
    adapter: Path | None = None
    short_system: bool = False
    max_tokens: PositiveInt = 8192

    epochs: float = Field(1.0, gt=0)
    steps: PositiveInt | None = None
    rows_per_step: PositiveInt = 16
    batch_size: PositiveInt = 1
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(2e-4, gt=0)
    warmup: float = Field(0.03, ge=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)

    lora_rank: PositiveInt = 16
    lora_alpha: PositiveInt = 32
    lora_layers: PositiveInt | None = None
    lora_vision: bool | Literal["connector"] = False
    precision: Literal["bf16", "fp32"] = "bf16"
    activation_checkpointing: bool = True

    save_every: PositiveInt = 50
    validate_every: PositiveInt = 100
    loader_workers: NonNegativeInt = 0
    merge: bool = False

    @field_validator("model", mode="before")
    @classmethod
    def _as_eval_spells_it(cls, model: Any) -> Any:
        return model.strip().removeprefix("hf/") if isinstance(model, str) else model

    @field_validator("optimiser", "precision", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        name = value.strip().lower() if isinstance(value, str) else value
        return "bf16" if name == "bfloat16" else "fp32" if name == "float32" else name

    @field_validator("mistakes", mode="before")
    @classmethod
    def _one_or_several(cls, paths: Any) -> Any:
        return [paths] if isinstance(paths, str | Path) else paths

    @field_validator("data", "out", "validation", "adapter")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    def identity(self) -> dict[str, Any]:
        """All of it that can move the weights."""
        return self.model_dump(mode="json", exclude=_MOVES_NO_WEIGHT)
