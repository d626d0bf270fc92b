"""Running an agent on a dataset, resumably."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from emem_agent import InputError
from emem_agent.models import Reply, Usage
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.jobs.contract import Executor, Failed, Job, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.interrupts import deferred_interrupts
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim, write_manifest
from emem_eval.runner.job import EndedTask
from emem_eval.runner.preparation import PreparedRun, prepare
from emem_eval.runner.resources import Resources
from emem_eval.runner.rollout import usage_since
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import check_model
from emem_eval.scoring.results import Ending, Result
from emem_eval.scoring.run import FORMAT, Run
from emem_eval.scoring.scores import summarise

_PASSES = 2
_OUTAGE = 8  # So many infrastructure errors in a row mean that something is down.
_REPLY = TypeAdapter(Reply)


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
            driver = _Driver(prepared, Run(out), evaluation.token_cap)
            if not fresh and driver.pending() and not driver.capped():
                check_model(entrant, workers)
            driver.write_manifest()
            (out / "summary.json").unlink(missing_ok=True)  # It would call a run complete that has since grown.
            with deferred_interrupts() if entrant.model else nullcontext(bool) as interrupted:
                for _ in range(_PASSES):
                    driver.run(workers, interrupted)
            summary = driver.summary()
            write_atomically(out / "summary.json", json.dumps(summary, indent=1).encode() + b"\n")
    return summary


@dataclass(frozen=True)
class _DamagedJob:
    """Stands for an episode whose files are damaged, so that the others can stop in good order."""

    key: str
    message: str

    def run(self, send: Send) -> None:
        raise InputError(self.message)


class _Driver:
    """Hands out episodes, and stores each reply and each task's row as it comes back."""

    def __init__(self, prepared: PreparedRun, run: Run, token_cap: int | None) -> None:
        self._prepared, self._run, self._cap = prepared, run, token_cap
        self._results = prepared.stored(run.folder)
        self._paid = dict.fromkeys(prepared.tasks, Usage())
        self._spent = Usage()
        self._served: dict[str, list[str]] = {"served_by": [], "dropped": []}
        self._failures = 0
        self._stopped: str | None = None
        self._refusal: str | None = None
        for episode in prepared.tasks:
            for line, entry in enumerate((journal := run.replies(episode)).read(), 1):
                try:
                    self._count(episode, entry)
                except ValidationError as error:
                    message = f"{journal.path}: entry {line} is not a reply. Delete it to redo that one call."
                    raise InputError(message) from error

    def pending(self) -> list[str]:
        return self._prepared.pending(self._results)

    def capped(self) -> bool:
        return self._cap is not None and self._spent.tokens >= self._cap

    def write_manifest(self) -> None:
        prepared, entrant = self._prepared, self._prepared.setup.entrant
        details: dict[str, Any] = {"label": entrant.label, "dataset": str(prepared.dataset.folder.resolve())}
        details |= {"model": entrant.model and entrant.model.to_json(), **self._served, "drawn_by": prepared.drawn_by}
        details |= {"episodes": list(prepared.tasks), "tasks": prepared.task_ids}
        write_manifest(self._run.folder, "run", prepared.settings, format=FORMAT, **details)

    def run(self, executor: Executor, interrupted: Callable[[], bool]) -> None:
        """One pass over what is pending. Whatever stops it, replies that are on their way are still kept."""

        def until() -> bool:
            return bool(self._stopped or self._refusal) or self.capped() or interrupted()

        if (pending := self.pending()) and not until():
            self._failures, label, total = 0, self._prepared.setup.entrant.label, len(self._prepared.tasks)
            shown: dict[str, Any] = {"label": label, "total": total, "note": self._note}
            handlers: dict[str, Any] = {"done": self._done, "sent": self._keep, "failed": self._failed}
            drain(executor, pending, self._job, until=until, kin=pair_of, **handlers, **shown)
        if self._refusal:
            raise InputError(self._refusal)

    def summary(self) -> dict[str, Any]:
        prepared, entrant = self._prepared, self._prepared.setup.entrant
        complete, stopped, spent = not self.pending(), self._stopped, self._spent
        if self.capped() and not (complete or stopped):
            stopped = f"{spent.tokens:,} tokens are spent, and `token_cap` is {self._cap:,}. Raise it to go on"
        return {
            "agent": entrant.label,
            "track": entrant.track,
            "backend": prepared.setup.backend,
            "renderer": prepared.equipment["renderer"],
            "scoring_rules": prepared.settings["scoring_rules"],
            "drawn_by": prepared.drawn_by,
            **summarise([self._results[task] for task in prepared.task_ids if task in self._results]),
            "complete": complete,
            "stopped": stopped,
            "wanted": len(prepared.task_ids),
            "spent": {name: getattr(spent, name) for name in ("calls", "prompt_tokens", "completion_tokens")},
            "cost": entrant.model and entrant.model.cost(spent),
            **self._served,
        }

    def _note(self) -> str:
        parts = [f"{self._spent.calls:,} calls, {self._spent.tokens:,} tokens"] if self._spent.calls else []
        if len(next(iter(self._prepared.tasks.values()))) > 1:
            parts.insert(0, f"{len(self._results):,} of {len(self._prepared.task_ids):,} tasks")
        return f"({', '.join(parts)})" if parts else ""

    def _settled(self, episode: str) -> dict[str, Result]:
        rows = (self._results.get(task) for task in self._prepared.tasks[episode])
        return {result.task: result for result in rows if result and result.settled}

    def _job(self, episode: str) -> Job:
        try:
            return self._prepared.job(episode, self._run.replies(episode).read(), frozenset(self._settled(episode)))
        except InputError as error:
            return _DamagedJob(episode, str(error))

    def _keep(self, episode: str, payload: EndedTask | dict[str, Any]) -> None:
        if isinstance(payload, EndedTask):
            self._record(payload.result, payload.trace)
            # Tasks that an earlier fault took with it have no trace, and are no further sign of an outage.
            if payload.trace or payload.result.settled:
                self._watch(payload.result)
        else:
            self._run.replies(episode).append(payload)
            if self._count(episode, payload):
                self.write_manifest()

    def _count(self, episode: str, entry: dict[str, Any]) -> bool:
        """True if the reply says something new about what was served."""
        reply, before = _REPLY.validate_python(entry), self._served
        usage = Usage(0 if entry.get("refused") else 1, reply.prompt_tokens, reply.completion_tokens, reply.seconds)
        self._spent, self._paid[episode] = self._spent + usage, self._paid[episode] + usage
        told = {"served_by": [reply.served_by], "dropped": list(reply.dropped)}
        self._served = {name: sorted({*before[name], *told[name]} - {""}) for name in before}
        return self._served != before

    def _done(self, episode: str, halt: str | None) -> bool:
        self._stopped = self._stopped or halt
        return not halt

    def _failed(self, failure: Failed) -> bool:
        """Gives rows to the tasks of an episode that could not give its own. What it had paid for still counts."""
        if failure.how == "refused":
            self._refusal = self._refusal or failure.message
            return False
        episode, settled = self._prepared.dataset.episode(failure.key), self._settled(failure.key)
        ending: Ending = "agent_error" if failure.how == "hung" else "infrastructure_error"
        usage = usage_since(sum((result.usage for result in settled.values()), Usage()), self._paid[episode.id])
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
        self._failures = 0 if result.settled else self._failures + 1
        if self._failures == _OUTAGE:
            self._stopped = f"{_OUTAGE} infrastructure errors in a row, the last being: {result.message}"
