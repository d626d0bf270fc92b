"""What a run would take, found with no call to its model: a few episodes are played against a stand-in."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from emem_agent import InputError
from emem_agent.models import MeteredModel, Usage
from emem_agent.packing import BUDGET
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Done, Failed, Send
from emem_bench.jobs.local import default_workers, usable_cores
from emem_bench.jobs.progress import progress
from emem_eval.runner.job import EpisodeJob
from emem_eval.runner.preparation import Prepared, prepare
from emem_eval.runner.resources import Resources
from emem_eval.runner.rollout import Notes
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.stand_in import Call, StandIn
from emem_eval.scoring.results import Result

_SAMPLES_A_FAMILY = 2
# Assumed until a run's own episodes give better: the task steps that need a new plan, the share of its limit that a
# reply takes, and the speed of a hosted model.
_LIKELY_PLANS, _LIKELY_REPLY = 3, 0.2
_SECONDS_A_CALL, _READ_A_SECOND, _WRITTEN_A_SECOND = 0.5, 10_000, 50


@dataclass(frozen=True)
class _Rehearsal:
    """`rounds` holds the calls made up to each action, so the first has the history's."""

    result: Result
    rounds: list[list[Call]]
    cpu_seconds: float


@dataclass(frozen=True)
class _RehearsalJob:
    key: str
    episode: EpisodeJob

    def run(self, send: Send) -> _Rehearsal:
        self.episode.terms.equip()
        notes, spec, start = Notes(), self.episode.terms.entrant.model, time.process_time()
        stand_in = StandIn(spec) if spec else None
        result = self.episode.play(MeteredModel(stand_in, trace=notes) if stand_in else None, notes, send)
        rounds: list[list[Call]] = [[]]
        calls = iter(stand_in.calls if stand_in else ())
        for note in notes.events:
            if note["event"] == "move":
                rounds.append([])
            elif note["event"] == "call" and (call := next(calls, None)):
                rounds[-1].append(call)
        return _Rehearsal(result, rounds, time.process_time() - start)


def estimate(dataset: Dataset, evaluation: Evaluation, out: Path | None, resources: Resources) -> dict[str, Any]:
    """The `least`, `likely` and `most` that the episodes which `out` still lacks would take. Nothing is written.

    If `out` holds finished episodes, as after a trial with a small limit, `likely` comes from what those took.
    """
    with Resources(1, 1, timeout=resources.timeout).executor(dataset, evaluation) as executor:
        prepared = prepare(dataset, evaluation, executor)
        finished = prepared.settled(out) if out else {}
        pending = [episode for episode in prepared.episodes if episode not in finished]
        families: dict[str, list[str]] = defaultdict(list)
        for episode in pending:
            families[dataset.listings[pair_of(episode)].family].append(episode)
        # Twins take the same, so one of each will do.
        sample = [episode for group in families.values() for episode in group[::2][:_SAMPLES_A_FAMILY]]
        rehearsals: dict[str, list[_Rehearsal]] = defaultdict(list)
        reports = executor.run(sample, lambda key: _RehearsalJob(key, prepared.job(key, [])))
        with closing(reports), progress("dry run", len(sample)) as advance:
            for report in reports:
                if isinstance(report, Failed):
                    kind = InputError if report.how == "refused" else IncompleteError
                    raise kind(f"--dry-run, on {report.key}: {report.message.splitlines()[-1]}")
                if isinstance(report, Done):
                    rehearsals[report.result.result.family].append(report.result)
                    advance(1)
    workers = resources.workers_for(evaluation) or default_workers()
    at_once = workers * (1 if (evaluation.model or "").startswith("hf/") else resources.threads_for(evaluation))
    cores = workers if resources.ray is not None else min(workers, usable_cores())
    counts = {family: len(group) for family, group in families.items()}
    # The first episode of a worker also fills its caches.
    working = sum(counts[family] * min(one.cpu_seconds for one in group) for family, group in rehearsals.items())
    figures = {}
    for level in ("least", "likely", "most"):
        means = {family: [_usage(one, level, prepared) for one in group] for family, group in rehearsals.items()}
        if level == "likely" and finished:
            means = {family: _measured(list(finished.values()), family) for family in counts}
        figures[level] = _total(means, counts, prepared)
        waiting = figures[level].pop("waiting") * math.ceil(len(pending) / at_once) / max(len(pending), 1)
        figures[level]["seconds"] = round(max(waiting + working / at_once, working / cores), 1)
    failed = Counter(
        one.result.message
        for group in rehearsals.values()
        for one in group
        if one.result.ending not in ("goal", "gave_up", "step_limit")
    )
    return {
        "agent": prepared.entrant.label,
        "episodes": len(pending),
        "finished": len(finished),
        "rehearsed": len(sample),
        "at_once": at_once,
        "basis": "measured" if finished else "assumed",
        **figures,
        "warnings": [f"{count} rehearsed episodes ended early: {message}" for message, count in failed.items()],
    }


def _usage(rehearsal: _Rehearsal, level: str, prepared: Prepared) -> Usage:
    plans, share = {"least": (1, 0.0), "likely": (_LIKELY_PLANS, _LIKELY_REPLY), "most": (None, 1.0)}[level]
    # The stand-in writes nothing into EMem's memories, so its prompts lack the evidence that a model's would hold.
    budget = int(prepared.entrant.options.get("budget", BUDGET)) if prepared.entrant.is_emem else 0
    evidence = 0 if level == "least" else max(0, budget - (rehearsal.result.evidence_tokens or 0))
    total = Usage()
    for call in (call for calls in rehearsal.rounds[:plans] for call in calls):
        read = call.prompt_tokens + (evidence if call.purpose == "act" else 0)
        written = max(call.shortest_reply, round(share * call.longest_reply))
        total += Usage(1, read, written, _SECONDS_A_CALL + read / _READ_A_SECOND + written / _WRITTEN_A_SECOND)
    return total


def _measured(finished: Sequence[Result], family: str) -> list[Usage]:
    return [result.usage for result in finished if result.family == family] or [result.usage for result in finished]


def _total(samples: dict[str, list[Usage]], counts: dict[str, int], prepared: Prepared) -> dict[str, Any]:
    def scaled(name: str) -> float:
        return sum(counts[family] * fmean(getattr(one, name) for one in group) for family, group in samples.items())

    whole: dict[str, Any] = {name: round(scaled(name)) for name in ("calls", "prompt_tokens", "completion_tokens")}
    model = prepared.entrant.model
    return whole | {"waiting": scaled("seconds"), "cost": model and model.cost(Usage(**whole))}
