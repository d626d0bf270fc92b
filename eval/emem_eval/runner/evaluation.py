"""Running an agent on a dataset, resumably."""

from pathlib import Path
from typing import Any

from emem_agent.models import Usage
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.jobs.contract import Executor, Failed, Job
from emem_bench.storage.folder import claim, write_manifest
from emem_eval.runner.driver import Driver
from emem_eval.runner.job import EndedTask
from emem_eval.runner.preparation import PreparedRun, prepare
from emem_eval.runner.resources import Resources
from emem_eval.runner.rollout import usage_since
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import check_model
from emem_eval.scoring.results import Ending, Result
from emem_eval.scoring.run import FORMAT, Run
from emem_eval.scoring.scores import summarise


def evaluate(
    dataset: Dataset, evaluation: Evaluation, out: Path | str, executor: Executor | None = None
) -> dict[str, Any]:
    """Runs what `out` still lacks, and gives the summary. It is not `complete` if it has to be resumed."""
    out = Path(out)
    with executor or Resources().executor(dataset, evaluation) as workers:
        prepared = prepare(dataset, evaluation, workers)
        entrant = prepared.setup.entrant
        if fresh := not (prepared.stored(out) or (out / "run.json").exists()):
            check_model(entrant, workers)  # Before the claim, so that a wrong name or key leaves nothing behind.
        with claim(out, "run", prepared.settings, format=FORMAT):
            driver = _EpisodeDriver(prepared, Run(out), evaluation.token_cap, evaluation.label)
            if not fresh and driver.pending() and not driver.capped():
                check_model(entrant, workers)
            driver.write_manifest()
            driver.run(workers, driver.label, pays=bool(entrant.model), kin=pair_of)
            return driver.write_summary(driver.summary())


class _EpisodeDriver(Driver):
    """Hands out episodes, and stores each task's row as it comes back."""

    def __init__(self, prepared: PreparedRun, run: Run, token_cap: int | None, label: str | None) -> None:
        super().__init__(run.folder, list(prepared.tasks), token_cap)
        self._prepared, self._run, self._results = prepared, run, prepared.stored(run.folder)
        if label is None and run.manifest.get("labelled"):
            label = str(run.manifest.get("label", ""))
        self._labelled, self.label = bool(label), label or prepared.setup.entrant.label

    def pending(self) -> list[str]:
        return self._prepared.pending(self._results)

    def write_manifest(self) -> None:
        prepared, entrant = self._prepared, self._prepared.setup.entrant
        details: dict[str, Any] = {"label": self.label, "labelled": self._labelled}
        details["dataset"] = str(prepared.dataset.folder.resolve())
        details |= {"model": entrant.model and entrant.model.to_json(), **self.served, "drawn_by": prepared.drawn_by}
        details |= {"episodes": list(prepared.tasks), "tasks": prepared.task_ids, **self._noted}
        write_manifest(self._run.folder, "run", prepared.settings, format=FORMAT, **details)

    def summary(self) -> dict[str, Any]:
        prepared, entrant = self._prepared, self._prepared.setup.entrant
        return {
            "agent": entrant.label,
            "label": self.label,
            "seed": entrant.seed,
            "track": entrant.track,
            "perceiver": prepared.settings["perceiver"],
            "senses": list(prepared.setup.sensors.senses),
            "noise": prepared.setup.sensors.noise,
            "backend": prepared.setup.backend,
            "renderer": prepared.equipment["renderer"],
            "scoring_rules": prepared.settings["scoring_rules"],
            "drawn_by": prepared.drawn_by,
            **summarise([self._results[task] for task in prepared.task_ids if task in self._results]),
            "complete": not self.pending(),
            "stopped": self.stopped(),
            "wanted": len(prepared.task_ids),
            "spent": {name: getattr(self.spent, name) for name in ("calls", "prompt_tokens", "completion_tokens")},
            "cost": entrant.model and entrant.model.cost(self.spent),
            **self.served,
            **self._noted,
        }

    @property
    def _noted(self) -> dict[str, str]:
        return {"note": note} if (note := self._prepared.dataset.note) else {}

    def note(self) -> list[str]:
        many = len(next(iter(self._prepared.tasks.values()))) > 1
        return [f"{len(self._results):,} of {len(self._prepared.task_ids):,} tasks"] * many + super().note()

    def _settled(self, episode: str) -> dict[str, Result]:
        rows = (self._results.get(task) for task in self._prepared.tasks[episode])
        return {result.task: result for result in rows if result and result.settled}

    def job(self, key: str, replies: list[dict[str, Any]]) -> Job:
        return self._prepared.job(key, replies, frozenset(self._settled(key)))

    def keep(self, key: str, payload: EndedTask | dict[str, Any]) -> None:
        if isinstance(payload, EndedTask):
            self._record(payload.result, payload.trace)
            # Tasks that an earlier fault took with it have no trace, and are no further sign of an outage.
            if payload.trace or payload.result.settled:
                self._watch(payload.result)
        else:
            before = self.served
            super().keep(key, payload)
            if self.served != before:
                self.write_manifest()

    def done(self, key: str, result: str | None) -> bool:
        """A job gives a reason if no episode can go on until the user acts."""
        if result:
            self.halt(result)
        return not result

    def failed(self, failure: Failed) -> bool:
        """Gives rows to the tasks of an episode that could not give its own. What it had paid for still counts."""
        episode, settled = self._prepared.dataset.episode(failure.key), self._settled(failure.key)
        ending: Ending = "agent_error" if failure.how == "hung" else "infrastructure_error"
        usage = usage_since(sum((result.usage for result in settled.values()), Usage()), self.paid[episode.id])
        lost = [key for key in episode.tasks if key.id in self._prepared.tasks[episode.id] and key.id not in settled]
        for key in lost:
            first = key is lost[0]
            self._record(
                Result.of(episode, key, ending, message=failure.cause, usage=usage if first else Usage()), None
            )
            if first:
                self._watch(self._results[key.id])
        return True

    def _record(self, result: Result, trace: bytes | None) -> None:
        self._run.record(result, trace)
        self._results[result.task] = result

    def _watch(self, result: Result) -> None:
        self.watch(None if result.settled else result.message)
