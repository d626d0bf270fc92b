"""Which pairs a page shows, and what draws them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_eval.runner.preparation import backend_of
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation
from scene_builder.backends import RendererChoice


class Choice(BaseModel):
    """As for an evaluation."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    episodes: tuple[str, ...] = Field((), title="--episode")
    families: tuple[str, ...] = Field((), title="--family")
    backend: Literal["embedded", "ai2thor"] | None = None
    renderer: RendererChoice = "auto"

    def pairs(self, dataset: Dataset) -> list[str]:
        """Families take turns."""
        return list(dict.fromkeys(map(pair_of, select(dataset, self._evaluation()))))

    def backend_for(self, dataset: Dataset) -> str:
        return backend_of(dataset, self._evaluation())

    def _evaluation(self) -> Evaluation:
        return Evaluation.model_validate({"agent": ""} | self.model_dump(include={"episodes", "families", "backend"}))
