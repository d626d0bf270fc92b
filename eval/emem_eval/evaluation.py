"""Running an agent on a dataset, resumably."""

import json
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.models import Usage
from emem_bench.dataset import Dataset
from emem_bench.errors import IncompleteError
from emem_bench.executor.jobs import Done, Executor, Failed, Sent
from emem_bench.executor.local import LocalExecutor, usable_cores
from emem_bench.progress import progress
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim, write_manifest
from emem_eval.job import EpisodeJob, Halted, PreflightJob, Terms
from emem_eval.registry import Entrant, resolve
from emem_eval.results import Result, summarise
from emem_eval.run import Run
from emem_eval.selection import pair_of, select
from emem_eval.settings import Evaluation
from scene_builder.backends import open_backend

_PASSES = 2
_OUTAGE = 8  # So many infrastructure errors in a row mean that something is down.


def evaluate(
    dataset: Dataset, evaluation: Evaluation, out: Path | str, executor: Executor | None = None
) -> dict[str, Any]:
    """Runs what `out` still lacks, and gives the summary. It is not `complete` if it has to be resumed."""
    out, entrant, episodes = Path(out), resolve(evaluation), select(dataset, evaluation)
    executor = executor or LocalExecutor(usable_cores())
    backend = open_backend(dataset.settings["backend"], evaluation.renderer)
    settings = entrant.identity() | {
        "dataset": dataset.digest,
        "limit": evaluation.limit,
        "backend": backend.name,
        "renderer": backend.renderer,
        "task_steps": evaluation.task_steps,
        "version": version("emem-bench"),
    }
    fresh = not (out / "run.json").exists()
    if fresh:  # A wrong model name must not claim the folder, or the corrected command would be refused.
        _check_model(entrant, executor)
    with claim(out, "run", settings):
        model = entrant.model and entrant.model.to_json()
        details = {"label": entrant.label, "dataset": str(dataset.folder.resolve()), "model": model}
        write_manifest(out, "run", settings, **details, episodes=episodes)
        rollouts = _Rollouts(
            dataset, Run(out), Terms(entrant, backend.name, evaluation.renderer, evaluation.task_steps)
        )
        stopped = None
        if rollouts.pending(episodes):
            if not fresh:
                _check_model(entrant, executor)
            backend.prepare(frames=entrant.track == "vision" and bool(entrant.model or not entrant.is_built_in))
            for _ in range(_PASSES):
                stopped = stopped or rollouts.run(episodes, executor)
        results = rollouts.run_folder.results()
        summary = summarise([results[episode] for episode in episodes if episode in results])
        summary = {"agent": entrant.label, "track": entrant.track, "renderer": backend.renderer} | summary
        summary |= {"backend": backend.name, "complete": not rollouts.pending(episodes), "stopped": stopped}
        summary |= {"wanted": len(episodes), "cost": entrant.model and entrant.model.cost(Usage(**summary["usage"]))}
        write_atomically(out / "summary.json", json.dumps(summary, indent=1).encode() + b"\n")
    return summary


def _check_model(entrant: Entrant, executor: Executor) -> None:
    if model := entrant.model:
        for report in executor.run(["preflight"], lambda key: PreflightJob(key, model, entrant.track == "vision")):
            if isinstance(report, Failed):
                if report.how == "refused":
                    raise InputError(report.message)
                raise IncompleteError(f"--model {model.name} could not be started: {report.message}")


@dataclass(frozen=True)
class _Rollouts:
    dataset: Dataset
    run_folder: Run
    terms: Terms

    def pending(self, episodes: list[str]) -> list[str]:
        settled = {
            name for name, result in self.run_folder.results().items() if result.ending != "infrastructure_error"
        }
        return [episode for episode in episodes if episode not in settled]

    def run(self, episodes: list[str], executor: Executor) -> str | None:
        """One pass over what is pending. Gives the reason if it had to stop."""
        if not (pending := self.pending(episodes)):
            return None
        failures, bar = 0, progress(self.terms.entrant.label, len(episodes), len(episodes) - len(pending))
        with closing(executor.run(pending, self._job)) as reports, bar as advance:
            for report in reports:
                if isinstance(report, Sent):
                    self.run_folder.replies(report.key).append(report.payload)
                    continue
                if isinstance(report, Done) and isinstance(report.result, Halted):
                    return report.result.reason
                result = report.result.result if isinstance(report, Done) else self._lost(report)
                self.run_folder.record(result, report.result.trace if isinstance(report, Done) else None)
                advance(1)
                failures = failures + 1 if result.ending == "infrastructure_error" else 0
                if failures == _OUTAGE:
                    return f"{_OUTAGE} infrastructure errors in a row, the last being: {result.message}"
        return None

    def _job(self, episode: str) -> EpisodeJob:
        pair = pair_of(episode)
        replies = self.run_folder.replies(episode).read()
        return EpisodeJob(episode, self.terms, self.dataset.packed(pair), self.dataset.frames(pair), replies)

    def _lost(self, failure: Failed) -> Result:
        if failure.how == "refused":
            raise InputError(failure.message)
        twins = self.dataset.packed(pair_of(failure.key)).unpack().twins
        episode = next(twin for twin in twins if twin.id == failure.key)
        message = failure.message.splitlines()[-1]
        return Result.of(episode, "agent_error" if failure.how == "hung" else "infrastructure_error", message=message)
