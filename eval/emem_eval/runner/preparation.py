"""An evaluation settled against its dataset and its workers, before anything is paid for or written."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import SCORING_RULES, pair_of
from emem_bench.jobs.contract import Executor
from emem_bench.storage.folder import inspect
from emem_eval.runner.job import EpisodeJob
from emem_eval.runner.registry import resolve
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import RunSetup, survey
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import FORMAT, Run


@dataclass(frozen=True)
class PreparedRun:
    """`tasks` has the ids of those to play, by episode. `families` are given where they choose within episodes."""

    dataset: Dataset
    setup: RunSetup
    equipment: Mapping[str, Any]
    tasks: dict[str, list[str]]
    families: list[str]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that can move a score. How far the run goes is not among it, but the tasks that a life skips are."""
        setup, chosen = self.setup, {"families": self.families} if self.families else {}
        given = {"dataset": self.dataset.digest, "backend": setup.backend, "task_steps": setup.task_steps, **chosen}
        ours = {"version": version("emem-bench"), "scoring_rules": SCORING_RULES}
        return {**self.equipment, **setup.entrant.identity(), **given, **asdict(setup.sensors), **ours}

    @property
    def task_ids(self) -> list[str]:
        return [task for tasks in self.tasks.values() for task in tasks]

    @property
    def drawn_by(self) -> dict[str, Any]:
        """The history's captions are always the dataset's, and the task's frames and captions always the run's."""
        backend, renderer = self.setup.backend, self.equipment["renderer"]
        stored = all(self.dataset.shows_stored(pair_of(episode), backend, renderer) for episode in self.tasks)
        return {
            "history_frames": renderer,
            "history_frames_stored": stored,
            "history_captions": self.dataset.settings.get("renderer"),
            "task_frames": renderer,
        }

    def pending(self, results: Mapping[str, Result]) -> list[str]:
        """The episodes that have a task with no result that stands."""
        return [
            name for name, tasks in self.tasks.items() if not all(t in results and results[t].settled for t in tasks)
        ]

    def job(self, episode: str, replies: list[dict[str, Any]], finished: frozenset[str] = frozenset()) -> EpisodeJob:
        pair, setup = pair_of(episode), self.setup
        # Frames are megabytes, and an agent that will not look at them should not wait for them.
        wanted = setup.entrant.may_read_frames
        frames = self.dataset.frames_for(pair, setup.backend, self.equipment["renderer"]) if wanted else None
        packed, tasks = self.dataset.packed(pair), self.tasks[episode]
        return EpisodeJob(episode, setup, self.equipment, packed, frames, tasks, finished, replies)

    def stored(self, out: Path) -> dict[str, Result]:
        """The results in `out`. Refuses a folder that holds another run, or more than is chosen now."""
        results = Run(out).results() if inspect(out, "run", self.settings, format=FORMAT) else {}
        if dropped := sorted({result.episode for result in results.values()} - self.tasks.keys()):
            raise InputError(
                f"`out`: {out} holds {len(dropped)} episodes that this command leaves out, such as {dropped[0]}. A run "
                "can grow but not shrink: widen `limit`, `episodes` or `families`, leave out `one_twin`, or choose a "
                "new folder."
            )
        return results


def setup_of(dataset: Dataset, evaluation: Evaluation) -> RunSetup:
    """Checks all that can be checked without a worker."""
    entrant, backend = resolve(evaluation), evaluation.backend_for(dataset)
    return RunSetup(entrant, backend, evaluation.renderer, evaluation.task_steps, evaluation.sensors)


def prepare(dataset: Dataset, evaluation: Evaluation, executor: Executor) -> PreparedRun:
    setup, tasks = setup_of(dataset, evaluation), select(dataset, evaluation)
    families = sorted(set(evaluation.families)) if dataset.suite != "standard" else []
    return PreparedRun(dataset, setup, survey(setup, executor), tasks, families)
