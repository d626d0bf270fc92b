"""What a user asks of a training run."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from emem_agent.settings import flat
from emem_train.data.rows import Kind

# These may change when a run is resumed, perhaps on other hardware. Rows and an adapter count by their digests.
_MOVES_NO_WEIGHT = {
    "data",
    "mistakes",
    "adapter",
    "out",
    "validation",
    "validation_rows",
    "validation_dataset",
    "validation_episodes",
    "validation_options",
    "batch_size",
    "activation_checkpointing",
    "max_tokens",
    "save_every",
    "validate_every",
    "loader_workers",
    "merge",
    "report_to",
}
_ONLY_FOR = {"lora": ("lora_rank", "lora_alpha", "lora_layers", "lora_vision", "adapter"), "full": ("full_vision",)}
_LEARNING_RATES = {"lora": 2e-4, "full": 1e-5}

VisionPart = bool | Literal["connector"]


class Training(BaseModel):
    """docs/training.md describes each field. Paths are relative to the working directory."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    model: str = Field(min_length=1)
    data: Path
    out: Path
    validation: Path | None = None
    validation_rows: NonNegativeInt = 192
    validation_dataset: Path | None = None
    validation_episodes: int = Field(32, ge=2)
    validation_options: dict[str, Any] = {}
    keep: dict[Kind, Annotated[float, Field(ge=0, le=1)]] = {}
    mistakes: tuple[Path, ...] = ()
    adapter: Path | None = None
    short_system: bool = False
    max_tokens: PositiveInt = 8192

    method: Literal["lora", "full"] = "lora"
    epochs: float = Field(1.0, gt=0)
    steps: PositiveInt | None = None
    rows_per_step: PositiveInt = 16
    batch_size: PositiveInt = 1
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(default_factory=lambda given: _LEARNING_RATES[given.get("method", "lora")], gt=0)
    warmup: float = Field(0.03, ge=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)

    lora_rank: PositiveInt = 16
    lora_alpha: PositiveInt = 32
    lora_layers: PositiveInt | None = None
    lora_vision: VisionPart = False
    full_vision: VisionPart = False
    precision: Literal["bf16", "fp32"] = "bf16"
    activation_checkpointing: bool = True

    save_every: PositiveInt = 50
    validate_every: PositiveInt = 100
    loader_workers: NonNegativeInt = 0
    merge: bool = False
    report_to: tuple[Literal["tensorboard", "wandb"], ...] = ()

    @field_validator("model", mode="before")
    @classmethod
    def _as_eval_spells_it(cls, model: Any) -> Any:
        return model.strip().removeprefix("hf/") if isinstance(model, str) else model

    @field_validator("method", "optimiser", "precision", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        name = value.strip().lower() if isinstance(value, str) else value
        return "bf16" if name == "bfloat16" else "fp32" if name == "float32" else name

    @field_validator("mistakes", mode="before")
    @classmethod
    def _one_or_several(cls, paths: Any) -> Any:
        return [paths] if isinstance(paths, str | Path) else paths

    @field_validator("report_to", mode="before")
    @classmethod
    def _trackers(cls, given: Any) -> Any:
        """One name, several with commas between, or a list. `none` is how transformers' own configs say none."""
        listed = given if isinstance(given, list | tuple) else [given]
        names = (name.strip().lower() for some in listed for name in str(some).split(","))
        return [name for name in dict.fromkeys(names) if name not in ("", "none")]

    @field_validator("validation_options", mode="before")
    @classmethod
    def _dotted(cls, options: Any) -> Any:
        return flat(options, "it") if isinstance(options, dict) else options or {}

    @field_validator("data", "out", "validation", "validation_dataset", "adapter")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @model_validator(mode="after")
    def _each_has_an_effect(self) -> Self:
        changed = {name for name, field in type(self).model_fields.items() if getattr(self, name) != field.default}
        if idle := changed.intersection(self._other_methods):
            raise ValueError(f"{min(idle)}: it has no effect with `method: {self.method}`. Leave it out.")
        if not self.validation_dataset and (idle := changed & {"validation_episodes", "validation_options"}):
            raise ValueError(f"{min(idle)}: it needs validation_dataset, the episodes to play")
        if self.full and self.optimiser == "muon":
            raise ValueError("optimiser: muon moves only matrices, so `method: full` needs adamw")
        return self

    @property
    def full(self) -> bool:
        return self.method == "full"

    @property
    def vision_part(self) -> VisionPart:
        """What is trained of the vision tower."""
        return self.full_vision if self.full else self.lora_vision

    @property
    def _other_methods(self) -> set[str]:
        return {name for method, names in _ONLY_FOR.items() if method != self.method for name in names}

    def identity(self) -> dict[str, Any]:
        """All of it that can move the weights. A LoRA run names no method, as in the first release."""
        left_out = _MOVES_NO_WEIGHT | self._other_methods | (set() if self.full else {"method"})
        return self.model_dump(mode="json", exclude=left_out)
