"""The figures of a report, as one JSON object. Tables and plots are drawn from nothing else."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, median
from typing import Any

from emem_agent import InputError
from emem_agent.models import Usage
from emem_eval.reports.failures import CAUSES, causes_in
from emem_eval.reports.runs import OpenRun, dataset_of, on_shared_episodes, open_runs
from emem_eval.scoring.intervals import Score, mean_of, rate
from emem_eval.scoring.results import METRICS, Result, summarise

_FEW_HOMES = 10
_AGE_GROUPS = 5
_LEAST_IN_AGE_GROUP = 16


def report(folders: Sequence[Path], *, dataset: str | None = None, shared: bool = False) -> dict[str, Any]:
    """With `shared`, every run is scored on the episodes that all of them have."""
    runs = open_runs(list({folder.resolve(): folder for folder in folders}.values()))
    notes = []
    if any(run.results.keys() != runs[0].results.keys() for run in runs):
        if shared:
            runs = on_shared_episodes(runs)
            notes.append(f"Only the {len(runs[0].results)} episodes that all runs have are scored.")
        else:
            notes.append("The runs cover DIFFERENT EPISODES. To score all on those that they share, give --shared.")
    causes: Sequence[Mapping[str, str] | None]
    try:
        causes = causes_in(runs, dataset_of(runs[0], dataset))
    except InputError as error:
        if dataset is not None:
            raise
        causes = [None] * len(runs)
        notes.append(f"Failures are not classed: {error}.")
    everything = list({name: result for run in runs for name, result in run.results.items()}.values())
    ages = _age_groups(everything)
    return {
        "terms": runs[0].terms.model_dump(),
        "complete": not any(run.unsettled for run in runs),
        "same_episodes": all(len(run.results) == len(everything) for run in runs),
        "notes": [*caveats(runs), *notes],
        "guessing": _guessing(everything),
        "runs": [_figures(run, found, ages) for run, found in zip(runs, causes, strict=True)],
    }


def caveats(runs: Sequence[OpenRun]) -> list[str]:
    notes = [run.shortfall for run in runs if run.shortfall]
    for run in runs:
        if lone := sum(count == 1 for count in Counter(result.pair for result in run.results.values()).values()):
            notes.append(f"Pair success leaves out the episodes of {run.label} that are scored without a twin: {lone}.")
    if (homes := min(len({result.home for result in run.results.values()}) for run in runs)) < _FEW_HOMES:
        notes.append(f"The intervals are rough, since the homes number only {homes}.")
    if len(versions := sorted({run.version for run in runs})) > 1:
        notes.append(f"The runs were made by different versions of emem-bench: {', '.join(versions)}.")
    return notes


def scores_of(results: Sequence[Result], metric: str) -> list[Score]:
    """One for each episode, or for `pair_success` one for each pair of which both twins are there."""
    if metric != "pair_success":
        return [Score(getattr(result, metric), result.home, result.family) for result in results]
    pairs = grouped(results, lambda result: [result.pair]).values()
    return [Score(all(r.success for r in twins), twins[0].home, twins[0].family) for twins in pairs if len(twins) == 2]


def grouped(results: Iterable[Result], names: Callable[[Result], Iterable[str]]) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        for name in names(result):
            groups[name].append(result)
    return dict(groups)


def by_family(results: Iterable[Result]) -> dict[str, list[Result]]:
    return grouped(results, lambda result: [result.family])


def _by_variant(results: Iterable[Result]) -> dict[str, list[Result]]:
    return dict(sorted(grouped(results, lambda result: result.variants).items()))


def _chance(results: Iterable[Result]) -> float:
    return mean_of(Score(1 / result.candidates, result.home, result.family) for result in results)


def _guessing(results: Sequence[Result]) -> dict[str, Any]:
    families = by_family(results)
    return {
        "mean": _chance(results),
        "families": {family: _chance(group) for family, group in families.items()},
        "variants": {
            family: {name: _chance(part) for name, part in _by_variant(group).items()}
            for family, group in families.items()
        },
    }


def _group(results: Sequence[Result]) -> dict[str, Any]:
    """Rates lie where `eval --json` has them, and their intervals beside them."""
    rates = {metric: rate(scores) if (scores := scores_of(results, metric)) else None for metric in METRICS}
    recalls = [result.evidence_recall for result in results if result.evidence_recall is not None]
    return {
        **{metric: found and found.value for metric, found in rates.items()},
        "intervals": {metric: found and [found.low, found.high] for metric, found in rates.items()},
        "episodes": len(results),
        "homes": len({result.home for result in results}),
        "guessing": _chance(results),
        "evidence_recall": fmean(recalls) if recalls else None,
    }


def _age_groups(results: Sequence[Result]) -> list[range]:
    """Stretches of the clue's age that hold about as many episodes each."""
    gaps = sorted(result.gap for result in results)
    count = max(1, min(_AGE_GROUPS, len(gaps) // _LEAST_IN_AGE_GROUP))
    starts = sorted({gaps[len(gaps) * n // count] for n in range(count)})
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], gaps[-1] + 1], strict=True)]


def _by_age(results: Sequence[Result], ages: Sequence[range]) -> list[dict[str, Any]]:
    """Episodes weigh equally here: a stretch may hold only one or two of a family."""
    points = []
    for age in ages:
        if group := [result for result in results if result.gap in age]:
            found = rate([Score(result.success, result.home) for result in group])
            points.append(
                {
                    "ages": [age.start, age.stop - 1],
                    "median_age": median(result.gap for result in group),
                    "episodes": len(group),
                    "success": found.value,
                    "interval": [found.low, found.high],
                    "guessing": fmean(1 / result.candidates for result in group),
                }
            )
    return points


def _figures(run: OpenRun, causes: Mapping[str, str] | None, ages: Sequence[range]) -> dict[str, Any]:
    results = list(run.results.values())
    families, summary = by_family(results), summarise(results)
    usage = sum((result.usage for result in results), Usage())
    counts = Counter((causes or {}).values())
    return {
        "label": run.label,
        "title": run.title,
        "folder": str(run.files.folder),
        "complete": not run.unsettled,
        "episodes": len(results),
        "wanted": run.wanted,
        "mean": _group(results),
        "families": {family: _group(group) for family, group in families.items()},
        "variants": {
            family: {name: _group(part) for name, part in _by_variant(group).items()}
            for family, group in families.items()
        },
        "by_age": _by_age(results, ages),
        "failures": None if causes is None else {cause: counts[cause] for cause in CAUSES},
        "failed_episodes": causes,
        **{name: summary[name] for name in ("endings", "redundant_steps", "steps_over_shortest", "evidence")},
        "usage": asdict(usage),
        "cost": run.model and run.model.cost(usage),
    }
