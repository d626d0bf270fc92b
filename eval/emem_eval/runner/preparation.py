"""An evaluation settled against its dataset and its workers, before anything is paid for or written."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.jobs.contract import Executor
from emem_bench.storage.folder import inspect
from emem_eval.runner.job import EpisodeJob
from emem_eval.runner.registry import Entrant, resolve
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import Equipment, Terms, survey
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import Run


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    terms: Terms
    equipment: Equipment
    episodes: list[str]

    @property
    def entrant(self) -> Entrant:
        return self.terms.entrant

    @property
    def settings(self) -> dict[str, Any]:
        """All that can move a score. How far the run goes is not among it."""
        found = {name: value for name, value in asdict(self.equipment).items() if value is not None}
        given = {"dataset": self.dataset.digest, "backend": self.terms.backend, "task_steps": self.terms.task_steps}
        return self.entrant.identity() | found | given | {"version": version("emem-bench")}

    @property
    def drawn_by(self) -> dict[str, Any]:
        """The history's captions are always the dataset's, and the task's frames and captions always the run's."""
        stored = all(self._uses_stored(pair_of(episode)) for episode in self.episodes)
        return {
            "history_frames": self.equipment.renderer,
            "history_frames_stored": stored,
            "history_captions": self.dataset.settings.get("renderer"),
            "task_frames": self.equipment.renderer,
        }

    def job(self, episode: str, replies: list[dict[str, Any]]) -> EpisodeJob:
        pair = pair_of(episode)
        # Frames are megabytes, and an agent that cannot look at them should not wait for them.
        needed = self._uses_stored(pair) and (self.entrant.reads_frames or not self.entrant.is_built_in)
        frames = self.dataset.frames(pair) if needed else None
        return EpisodeJob(episode, self.terms, self.equipment, self.dataset.packed(pair), frames, replies)

    def settled(self, out: Path) -> dict[str, Result]:
        """The results in `out` that stand. Refuses a folder that holds another run, or more than is chosen now."""
        results = Run(out).results() if inspect(out, "run", self.settings) else {}
        if dropped := sorted(results.keys() - set(self.episodes)):
            raise InputError(
                f"--out: {out} holds {len(dropped)} episodes that this command leaves out, such as {dropped[0]}. A run "
                "can grow but not shrink: widen --limit, --episode or --family, or choose a new folder."
            )
        return {name: result for name, result in results.items() if result.ending != "infrastructure_error"}

    def _uses_stored(self, pair: str) -> bool:
        return self.dataset.shows_stored(pair, self.terms.backend, self.equipment.renderer)


def backend_of(dataset: Dataset, evaluation: Evaluation) -> str:
    made: str = dataset.settings["backend"]
    if (backend := evaluation.backend or made) not in (made, "embedded"):
        raise InputError(
            f"--backend {backend}: this dataset was made on {made}, with colours and moves between rooms that "
            f"{backend} cannot show. Generate one with --backend {backend}, which runs on both."
        )
    return backend


def terms_of(dataset: Dataset, evaluation: Evaluation) -> Terms:
    """Checks all that can be checked without a worker."""
    return Terms(resolve(evaluation), backend_of(dataset, evaluation), evaluation.renderer, evaluation.task_steps)


def prepare(dataset: Dataset, evaluation: Evaluation, executor: Executor) -> Prepared:
    terms, episodes = terms_of(dataset, evaluation), select(dataset, evaluation)
    return Prepared(dataset, terms, survey(terms, executor), episodes)
