"""Where an evaluation runs, and how much of it at once. None of this moves a score."""

from dataclasses import dataclass

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.jobs.choice import RENDERING_SHARE, open_executor
from emem_bench.jobs.contract import Executor
from emem_eval.runner.registry import resolve
from emem_eval.runner.settings import Evaluation

TIMEOUT = 600.0
_THREADS_FOR_A_SERVER = 4


@dataclass(frozen=True)
class Resources:
    """What is left out is chosen to suit the evaluation. `ray` is as for `open_executor`."""

    workers: int | None = None
    threads: int | None = None
    ray: str | None = None
    gpu_share: float | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if (share := self.gpu_share) is not None:
            if self.ray is None:
                raise InputError("`gpu_share` needs `ray`")
            if not (0 <= share <= 1 or (share > 1 and float(share).is_integer())):
                raise InputError(f"`gpu_share`: give a fraction up to 1, or a whole number, not {share:g}")
        if self.timeout is not None and not self.timeout >= 1:
            raise InputError(f"`timeout`: give 1 second or more, not {self.timeout:g}")

    def workers_for(self, evaluation: Evaluation) -> int | None:
        """An agent or a perceiver that is given as an object stays in this process, with all that it has loaded.

        Each worker loads its own copy of an hf/ model. Only Ray knows how many GPUs there are to hold them.
        """
        if self.workers is not None or self.ray is not None:
            return self.workers
        if callable(evaluation.agent) or callable(evaluation.perceiver):
            return 0
        return 1 if _provider(evaluation) == "hf" or _perceives_by_hf(evaluation) else None

    def threads_for(self, evaluation: Evaluation) -> int:
        """In this process the default is the calling thread, where a debugger works."""
        waits = _provider(evaluation) == "openai" and self.workers_for(evaluation) != 0
        return (_THREADS_FOR_A_SERVER if waits else 1) if self.threads is None else self.threads

    def gpus_for(self, evaluation: Evaluation, backend: str) -> float:
        if self.gpu_share is not None:
            return self.gpu_share
        if _provider(evaluation) == "hf" and evaluation.options.get("model.device") != "cpu":
            return 1
        if _perceives_by_hf(evaluation) and evaluation.options.get("perceiver.device") != "cpu":
            return 1
        draws = evaluation.renderer != "cpu" and resolve(evaluation).needs_frames
        return RENDERING_SHARE if backend == "ai2thor" or (draws and backend == "embedded") else 0

    def executor(self, dataset: Dataset, evaluation: Evaluation) -> Executor:
        return open_executor(
            self.workers_for(evaluation),
            ray=self.ray,
            threads=self.threads_for(evaluation),
            patience=self.timeout or TIMEOUT,
            gpus=0 if self.ray is None else self.gpus_for(evaluation, evaluation.backend_for(dataset)),
        )


def _perceives_by_hf(evaluation: Evaluation) -> bool:
    return isinstance(evaluation.perceiver, str) and evaluation.perceiver.startswith("hf/")


def _provider(evaluation: Evaluation) -> str:
    return (evaluation.model or "").strip().partition("/")[0]
