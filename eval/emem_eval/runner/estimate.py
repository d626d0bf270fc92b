"""What a run would take, found with no call to its model: a few episodes are played against a stand-in."""

import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from emem_agent import InputError
from emem_agent.models import MeteredModel, ModelSpec, Usage
from emem_agent.packing import BUDGET
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Failed, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.local import default_workers, usable_cores
from emem_eval.runner.job import EpisodeJob
from emem_eval.runner.preparation import prepare
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.stand_in import RehearsedCall, StandIn
from emem_eval.runner.tracing import TraceLog
from emem_eval.scoring.results import Result

_SAMPLES_A_FAMILY = 2
# Assumed until a run's own episodes give better: the task steps that need a new plan, the share of its limit that a
# reply takes, and the speed of a hosted model.
_LIKELY_PLANS, _LIKELY_REPLY = 3, 0.2
_SECONDS_A_CALL, _READ_A_SECOND, _WRITTEN_A_SECOND = 0.5, 10_000, 50


@dataclass(frozen=True)
class _Rehearsal:
    """For each task, its row and the calls made up to each action. The first round has the history's calls."""

    tasks: list[tuple[Result, list[list[RehearsedCall]]]]
    cpu_seconds: float


@dataclass(frozen=True)
class _RehearsalJob:
    key: str
    episode: EpisodeJob

    def run(self, send: Send) -> _Rehearsal:
        self.episode.setup.equipment()
        trace, spec, start = TraceLog(math.inf), self.episode.setup.entrant.model, time.process_time()
        stand_in, tasks, met = StandIn(spec) if spec else None, [], 0
        model = MeteredModel(stand_in, trace=trace) if stand_in else None
        for result, events in self.episode.play(model, trace, send):
            rounds: list[list[RehearsedCall]] = [[]]
            for event in events:
                if event["event"] == "move":
                    rounds.append([])
                elif event["event"] == "call" and stand_in:
                    rounds[-1] += stand_in.calls[met : (met := met + 1)]
            tasks.append((result, rounds))
        return _Rehearsal(tasks, time.process_time() - start)


def estimate(dataset: Dataset, evaluation: Evaluation, out: Path | None, resources: Resources) -> dict[str, Any]:
    """The `least`, `likely` and `most` that the episodes which `out` still lacks would take. Nothing is written.

    If `out` holds finished episodes, as after a trial with a small limit, `likely` comes from what those took.
    """

    def family_of(episode: str) -> str:
        return dataset.listings[pair_of(episode)].family

    here = resources.workers_for(evaluation) == 0
    rehearsals: dict[str, list[_Rehearsal]] = defaultdict(list)
    with Resources(0 if here else 1, 1, timeout=resources.timeout).executor(dataset, evaluation) as executor:
        prepared = prepare(dataset, evaluation, executor)
        results = prepared.stored(out) if out else {}
        counts = Counter(map(family_of, pending := prepared.pending(results)))
        ones = {pair_of(episode): episode for episode in reversed(pending)}  # Twins take the same.
        groups = ([one for one in reversed(ones.values()) if family_of(one) == family] for family in counts)
        sample = [episode for group in groups for episode in group[:_SAMPLES_A_FAMILY]]
        drain(
            executor,
            sample,
            lambda key: _RehearsalJob(key, prepared.job(key, [])),
            lambda key, rehearsal: rehearsals[family_of(key)].append(rehearsal),
            failed=_stop,
            label="dry run",
        )
    finished, entrant = prepared.tasks.keys() - set(pending), prepared.setup.entrant
    took = [(family_of(name), sum((results[t].usage for t in prepared.tasks[name]), Usage())) for name in finished]
    workers = 1 if here else resources.workers_for(evaluation) or default_workers()
    at_once = workers * (1 if (evaluation.model or "").startswith("hf/") else resources.threads_for(evaluation))
    cores = workers if resources.ray is not None else min(workers, usable_cores())
    # The first episode of a worker also fills its caches.
    working = sum(counts[family] * min(one.cpu_seconds for one in group) for family, group in rehearsals.items())
    figures, budget = {}, int(text) if (text := entrant.options.get("budget", "")).isdecimal() else BUDGET
    for level in ("least", "likely", "most"):
        means = {family: [_usage(one, level, budget) for one in group] for family, group in rehearsals.items()}
        if level == "likely" and took:
            means = {family: [use for of, use in took if of == family] or [use for _, use in took] for family in counts}
        figures[level] = _total(means, counts, entrant.model)
        waiting = figures[level].pop("waiting") * math.ceil(len(pending) / at_once) / max(len(pending), 1)
        figures[level]["seconds"] = round(max(waiting + working / at_once, working / cores), 1)
    rows = (result for group in rehearsals.values() for one in group for result, _ in one.tasks)
    failed = Counter(result.message for result in rows if result.message and result.ending != "gave_up")
    return {
        "agent": entrant.label,
        "episodes": sum(len(prepared.tasks[episode]) for episode in pending),
        "histories": len(pending),
        "finished": sum(len(prepared.tasks[episode]) for episode in finished),
        "rehearsed": len(sample),
        "at_once": at_once,
        "basis": "measured" if finished else "assumed",
        **figures,
        "warnings": [f"{count} rehearsed tasks ended early: {message}" for message, count in failed.items()],
    }


def _stop(failure: Failed) -> None:
    raise (InputError if failure.how == "refused" else IncompleteError)(f"`dry_run`, on {failure.key}: {failure.cause}")


def _usage(rehearsal: _Rehearsal, level: str, budget: int) -> Usage:
    plans, share = {"least": (1, 0.0), "likely": (_LIKELY_PLANS, _LIKELY_REPLY), "most": (None, 1.0)}[level]
    total = Usage()
    for result, rounds in rehearsal.tasks:
        # The stand-in writes nothing into a memory, so the prompts lack the evidence that a model's would hold.
        unused = 0 if level == "least" or result.evidence_tokens is None else max(0, budget - result.evidence_tokens)
        for call in (call for calls in rounds[:plans] for call in calls):
            read = call.prompt_tokens + (unused if call.purpose == "act" else 0)
            written = max(call.shortest_reply, round(share * call.longest_reply))
            total += Usage(1, read, written, _SECONDS_A_CALL + read / _READ_A_SECOND + written / _WRITTEN_A_SECOND)
    return total


def _total(samples: dict[str, list[Usage]], counts: Counter[str], model: ModelSpec | None) -> dict[str, Any]:
    def scaled(name: str) -> float:
        return sum(counts[family] * fmean(getattr(one, name) for one in group) for family, group in samples.items())

    whole: dict[str, Any] = {name: round(scaled(name)) for name in ("calls", "prompt_tokens", "completion_tokens")}
    return whole | {"waiting": scaled("seconds"), "cost": model and model.cost(Usage(**whole))}
