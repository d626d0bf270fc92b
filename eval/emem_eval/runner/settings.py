"""What a user asks of an evaluation."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from emem_agent import InputError, Perceiver, Track
from emem_agent.models import ModelSpec
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import LONGEST_PLAN, RECORDED, TASK_STEPS
from emem_bench.env.noise import NoiseLevel
from emem_bench.env.senses import ExtraSense, Sensors
from emem_bench.storage.config import as_json
from scene_builder.backends import RendererChoice

TaskSteps = Annotated[int, Field(ge=LONGEST_PLAN, le=100)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
_JSON = (int, float, list, tuple, type(None))


class Scope(BaseModel):
    """Which episodes are taken, and what draws them. `eval`, `view`, `play` and Gymnasium all choose in this way."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    one_twin: bool = False
    limit: int | None = None
    episodes: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    backend: Literal["embedded", "ai2thor"] | None = None
    renderer: RendererChoice = "auto"

    def backend_for(self, dataset: Dataset) -> str:
        made: str = dataset.settings["backend"]
        if self.backend and dataset.suite == RECORDED:
            raise InputError("`backend`: recorded episodes bring their own frames, and run on no back end")
        if (backend := self.backend or made) not in (made, "embedded"):
            raise InputError(
                f"`backend={backend}`: this dataset was made on {made}, with colours and moves between rooms that "
                f"{backend} cannot show. Generate one with `backend={backend}`, which runs on both."
            )
        return backend

    @field_validator("track", "backend", "renderer", "noise", mode="before", check_fields=False)
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("limit")
    @classmethod
    def _holds_a_pair(cls, limit: int | None, info: ValidationInfo) -> int | None:
        if limit is not None and limit < (least := cls._least_limit(bool(info.data.get("one_twin")))):
            raise ValueError(f"Input should be greater than or equal to {least}")
        return limit

    @classmethod
    def _least_limit(cls, one_twin: bool) -> int:
        return 1 if one_twin else 2

    @field_validator("episodes", "families", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        """One name, several with commas between, or a list of either."""
        if isinstance(value, int) or (isinstance(value, str) and value.isdecimal()):
            raise ValueError("give names, such as passive-00003. For a number of episodes, use limit")
        given = [value] if isinstance(value, str) else value
        if not isinstance(given, list | tuple) or not all(isinstance(names, str) for names in given):
            return value
        return [name.strip().lower() for names in given for name in names.split(",")]


class Evaluation(Scope):
    """`options` whose keys start with `model.` go to the model, those with `perceiver.` to the perceiver, and
    the rest to the agent.

    With no `track`, the agent's `default_track` decides, or else it is vision. `limit`, `episodes`, `one_twin` and
    `token_cap` say how far a run goes, and may be widened when it is resumed. So may `families`, except on lives.
    `label` moves no score. Without one a resumed run keeps the label that it has, and an empty one takes that away.
    """

    agent: str | Callable[..., Any] = Field(description="name one, such as emem, or give a `config` that does")
    track: Track | None = None
    model: str | None = None
    base_url: str | None = None
    memory: str | None = None
    options: dict[str, str] = {}
    token_cap: int | None = Field(default=None, ge=1)
    task_steps: TaskSteps = TASK_STEPS
    perceiver: str | Callable[..., Any] | None = None
    senses: tuple[ExtraSense, ...] = ()
    noise: NoiseLevel = "none"
    seed: Seed = 0
    label: str | None = None

    @property
    def sensors(self) -> Sensors:
        return Sensors(tuple(sorted(set(self.senses))), self.noise)

    @field_validator("senses", mode="before")
    @classmethod
    def _senses(cls, value: Any) -> Any:
        return cls._names(value) if isinstance(value, str | list | tuple) else value

    @field_validator("label", mode="before")
    @classmethod
    def _number_as_text(cls, label: Any) -> Any:
        return str(label).strip() if type(label) in (str, int, float) else label

    @field_validator("perceiver", mode="before")
    @classmethod
    def _makes_one(cls, value: Any) -> Any:
        if isinstance(value, Perceiver) and not isinstance(value, type):
            raise ValueError(f"each episode needs a new one, so give the class {type(value).__name__} or a function")
        return value

    @field_validator("options", mode="before")
    @classmethod
    def _as_text(cls, options: Any) -> Any:
        """Options are text wherever they come from. A list in a config, or a number from Python, is written as JSON."""
        if not isinstance(options, dict):
            return options
        return {key: as_json(v) if isinstance(v, _JSON) else v for key, v in options.items()}


def split_model(
    options: Mapping[str, str], model: str | None, base_url: str | None, token_cap: int | None
) -> tuple[dict[str, str], ModelSpec | None]:
    """The options that are not the model's, and the model with its own."""
    own = {key: value for key, value in options.items() if key.startswith("model.")}
    if not model and (base_url or own or token_cap):
        given = "`base_url`" if base_url else f"`options` {min(own)}" if own else "`token_cap`"
        raise InputError(f"{given} needs `model`")
    others = {key: value for key, value in options.items() if key not in own}
    return others, ModelSpec.parse(model, base_url, own) if model else None
