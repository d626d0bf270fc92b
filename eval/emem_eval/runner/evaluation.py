"""Running an agent on a dataset, resumably."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from emem_agent import InputError
from emem_agent.models import Reply, Usage
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.jobs.contract import Done, Executor, Failed, Job, Send, Sent
from emem_bench.jobs.interrupts import deferred_interrupts
from emem_bench.jobs.progress import progress
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim, write_manifest
from emem_bench.storage.journal import Journal
from emem_eval.runner.job import Halted
from emem_eval.runner.preparation import Prepared, prepare
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import check_model
from emem_eval.scoring.results import Result, summarise
from emem_eval.scoring.run import Run

_PASSES = 2
_OUTAGE = 8  # So many infrastructure errors in a row mean that something is down.
_REPLIES = TypeAdapter(list[Reply])


def evaluate(
    dataset: Dataset, evaluation: Evaluation, out: Path | str, executor: Executor | None = None
) -> dict[str, Any]:
    """Runs what `out` still lacks, and gives the summary. It is not `complete` if it has to be resumed."""
    out = Path(out)
    with executor or Resources().executor(dataset, evaluation) as workers:
        prepared = prepare(dataset, evaluation, workers)
        entrant, settings = prepared.entrant, prepared.settings
        if fresh := not (prepared.settled(out) or (out / "run.json").exists()):
            check_model(entrant, workers)  # Before the claim, so that a wrong name or key leaves nothing behind.
        with claim(out, "run", settings):
            rollouts = _Rollouts(prepared, Run(out), evaluation.token_cap)
            if not fresh and rollouts.pending() and not rollouts.capped():
                check_model(entrant, workers)
            model = entrant.model and entrant.model.to_json()
            details = {"label": entrant.label, "dataset": str(dataset.folder.resolve()), "model": model}
            write_manifest(out, "run", settings, **details, drawn_by=prepared.drawn_by, episodes=prepared.episodes)
            (out / "summary.json").unlink(missing_ok=True)  # It would call a run complete that has since grown.
            with deferred_interrupts() if entrant.model else nullcontext(bool) as interrupted:
                for _ in range(_PASSES):
                    rollouts.run(workers, interrupted)
            summary = rollouts.summary()
            write_atomically(out / "summary.json", json.dumps(summary, indent=1).encode() + b"\n")
    return summary


def _usage(replies: Iterable[Reply]) -> Usage:
    return sum((Usage(1, reply.prompt_tokens, reply.completion_tokens, reply.seconds) for reply in replies), Usage())


def _paid(journal: Journal) -> Usage:
    try:
        return _usage(_REPLIES.validate_python(journal.read()))
    except ValidationError as error:
        line = int(error.errors()[0]["loc"][0]) + 1
        raise InputError(f"{journal.path}: entry {line} is not a reply. Delete it to redo that one call.") from error


@dataclass(frozen=True)
class _Unreadable:
    """Stands for an episode whose files are damaged, so that the others can stop in good order."""

    key: str
    message: str

    def run(self, send: Send) -> None:
        raise InputError(self.message)


class _Rollouts:
    def __init__(self, prepared: Prepared, run: Run, token_cap: int | None) -> None:
        self._prepared, self._run, self._cap = prepared, run, token_cap
        self._settled = prepared.settled(run.folder)
        self._spent = sum((_paid(run.replies(episode)) for episode in prepared.episodes), Usage())
        self._stopped: str | None = None
        self._refusal: str | None = None

    def pending(self) -> list[str]:
        return [episode for episode in self._prepared.episodes if episode not in self._settled]

    def capped(self) -> bool:
        return self._cap is not None and self._spent.tokens >= self._cap

    def run(self, executor: Executor, interrupted: Callable[[], bool]) -> None:
        """One pass over what is pending. Whatever stops it, replies that are on their way are still kept."""

        def until() -> bool:
            return bool(self._stopped or self._refusal) or self.capped() or interrupted()

        if not (pending := self.pending()) or until():
            return
        failures, total = 0, len(self._prepared.episodes)
        bar = progress(self._prepared.entrant.label, total, total - len(pending), self._spending)
        with closing(executor.run(pending, self._job, until, kin=pair_of)) as reports, bar as advance:
            for report in reports:
                if isinstance(report, Sent):
                    self._run.replies(report.key).append(report.payload)
                    self._spent += _usage(_REPLIES.validate_python([report.payload]))
                    advance(0)
                elif isinstance(report, Failed) and report.how == "refused":
                    self._refusal = self._refusal or report.message
                elif isinstance(report, Done) and isinstance(report.result, Halted):
                    self._stopped = self._stopped or report.result.reason
                else:
                    result = self._record(report)
                    advance(1)
                    failures = 0 if result.episode in self._settled else failures + 1
                    if failures == _OUTAGE:
                        self._stopped = f"{_OUTAGE} infrastructure errors in a row, the last being: {result.message}"
        if self._refusal:
            raise InputError(self._refusal)

    def summary(self) -> dict[str, Any]:
        prepared, entrant, results = self._prepared, self._prepared.entrant, self._run.results()
        complete, stopped, spent = not self.pending(), self._stopped, self._spent
        if self.capped() and not (complete or stopped):
            stopped = f"{spent.tokens:,} tokens are spent, and --token-cap is {self._cap:,}. Raise it to go on"
        scores = summarise([results[episode] for episode in prepared.episodes if episode in results])
        return {
            "agent": entrant.label,
            "track": entrant.track,
            "backend": prepared.terms.backend,
            "renderer": prepared.equipment.renderer,
            "drawn_by": prepared.drawn_by,
            **scores,
            "complete": complete,
            "stopped": stopped,
            "wanted": len(prepared.episodes),
            "spent": {name: getattr(spent, name) for name in ("calls", "prompt_tokens", "completion_tokens")},
            "cost": entrant.model and entrant.model.cost(spent),
        }

    def _spending(self) -> str:
        return f"({self._spent.calls:,} calls, {self._spent.tokens:,} tokens)" if self._spent.calls else ""

    def _job(self, episode: str) -> Job:
        try:
            return self._prepared.job(episode, self._run.replies(episode).read())
        except InputError as error:
            return _Unreadable(episode, str(error))

    def _record(self, report: Done | Failed) -> Result:
        result: Result = report.result.result if isinstance(report, Done) else self._lost(report)
        self._run.record(result, report.result.trace if isinstance(report, Done) else None)
        if result.ending != "infrastructure_error":
            self._settled[result.episode] = result
        return result

    def _lost(self, failure: Failed) -> Result:
        """The result of an episode that could not give its own. What it had paid for still counts."""
        twins = self._prepared.dataset.packed(pair_of(failure.key)).unpack().twins
        return Result.of(
            next(twin for twin in twins if twin.id == failure.key),
            "agent_error" if failure.how == "hung" else "infrastructure_error",
            message=failure.message.splitlines()[-1],
            usage=_paid(self._run.replies(failure.key)),
        )
