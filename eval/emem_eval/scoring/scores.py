"""The one place that turns result rows into scores. Every task counts, however it ended."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any, TypeVar, get_args

from emem_agent.models import Usage
from emem_bench.env.contract import Sense
from emem_eval.scoring.intervals import Score, mean_of
from emem_eval.scoring.results import Ending, Result

METRICS = ("success", "goal_reached", "pair_success", "memory_error")
_Member = TypeVar("_Member")
_Name = TypeVar("_Name")


def grouped(members: Iterable[_Member], names: Callable[[_Member], Iterable[_Name]]) -> dict[_Name, list[_Member]]:
    groups = defaultdict(list)
    for member in members:
        for name in names(member):
            groups[name].append(member)
    return dict(groups)


def by_family(results: Iterable[Result]) -> dict[str, list[Result]]:
    """In the order in which they were played. A life mixes its families at random, so there they go by name."""
    groups = grouped(results, lambda result: [result.family])
    return dict(sorted(groups.items(), key=lambda group: group[0] if group[1][0].sense else ""))


def by_sense(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Empty, except for lives."""
    senses = get_args(Sense) if any(result.sense for result in results) else ()
    return {sense: [result for result in results if result.sense == sense] for sense in senses}


def by_twins(results: Iterable[Result]) -> list[list[Result]]:
    """Each task with its twin, or alone if that was not played."""
    return list(grouped(results, lambda result: [(result.pair, result.number)]).values())


def scores_of(results: Sequence[Result], metric: str) -> list[Score]:
    """One for each task, or for `pair_success` one for each pair of tasks of which both were played."""
    if metric != "pair_success":
        return [Score(getattr(result, metric), result.cluster, result.family) for result in results]
    pairs = (twins for twins in by_twins(results) if len(twins) == 2)
    return [Score(one.success and other.success, one.cluster, one.family) for one, other in pairs]


def rates(results: Sequence[Result]) -> dict[str, Any]:
    """Families weigh equally. A rate of nothing is None."""
    return {name: mean_of(found) if (found := scores_of(results, name)) else None for name in (*METRICS, "chance")}


def summarise(
    results: Sequence[Result], figures: Callable[[Sequence[Result]], dict[str, Any]] = rates
) -> dict[str, Any]:
    """`figures` describes each group of tasks: all of them, a sense, a family or a variant."""
    if any(result.evidence_recall is not None for result in results):  # An agent that retrieves, but not always.
        results = [result.model_copy(update={"evidence_recall": result.evidence_recall or 0.0}) for result in results]

    def each(groups: dict[str, list[Result]]) -> dict[str, Any]:
        return {name: figures(group) | {"episodes": len(group)} for name, group in groups.items()}

    families = by_family(results)
    usage, endings = sum((result.usage for result in results), Usage()), Counter(result.ending for result in results)
    kept = [result.kept_bytes for result in results if result.kept_bytes is not None]
    return {
        "episodes": len(results),
        "histories": len({result.episode for result in results}),
        "mean": figures(results),
        **{sense: figures(group) for sense, group in by_sense(results).items()},
        "families": each(families),
        "variants": {
            family: each(dict(sorted(grouped(group, lambda result: result.variants).items())))
            for family, group in families.items()
        },
        **({"marks": marks} if (marks := _marks(families)) else {}),
        "endings": {ending: endings[ending] for ending in get_args(Ending)},
        "model_calls": usage.calls,
        "usage": asdict(usage),
        "frames_sent": sum(result.frames_sent for result in results),
        "lost_writes": sum(result.lost_writes for result in results),
        "kept_bytes": {"mean": average(kept), "most": max(kept, default=None)},
        "respelled_actions": sum(move.respelled for result in results for move in result.moves),
        "redundant_steps": average(result.redundant_steps for result in results),
        "steps_over_shortest": average(len(r.moves) / r.shortest for r in results if r.goal_reached),
        "evidence": {
            name: average(getattr(result, f"evidence_{name}") for result in results)
            for name in ("recall", "precision", "tokens")
        },
    }


def _marks(families: dict[str, list[Result]]) -> dict[str, dict[str, float]]:
    """For each family that counts kinds of choice, the share of its tasks in which each was made."""
    return {
        family: {name: fmean((name, True) in result.marks for result in group) for name, _ in group[0].marks}
        for family, group in families.items()
        if group[0].marks
    }


def average(values: Iterable[float | None]) -> float | None:
    """Of those that are known."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
