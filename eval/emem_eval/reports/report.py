"""The figures of a report, as one JSON object. Tables and plots are drawn from nothing else."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

from emem_agent import InputError
from emem_agent.models import Usage
from emem_eval.reports.failures import CAUSES, causes_in
from emem_eval.reports.runs import OpenRun, comparable, dataset_of, find_runs, on_shared_episodes
from emem_eval.scoring.intervals import Score, rate, rate_over_seeds
from emem_eval.scoring.results import Result
from emem_eval.scoring.scores import METRICS, average, by_twins, rates, scores_of, summarise

_FEW_CLUSTERS = 10
_AGE_GROUPS = 5
_LEAST_IN_AGE_GROUP = 16


def report(
    folders: Sequence[Path], *, dataset: str | None = None, shared: bool = False, labels: Sequence[str] = ()
) -> dict[str, Any]:
    """With `shared`, every run is scored on the episodes that all of them have. `labels` has one for each folder."""
    found, waiting = find_runs(folders, labels)
    runs, notes = on_equal_terms(comparable(found), shared)
    causes: Sequence[Mapping[str, str] | None]
    try:
        causes = causes_in(runs, dataset_of(runs[0], dataset))
    except InputError as error:
        if dataset is not None:
            raise
        causes = [None] * len(runs)
        notes.append(f"Failures are not classed: {error}.")
    everything = list({name: result for run in runs for name, result in run.results.items()}.values())
    ages = age_groups(everything)
    return {
        "terms": runs[0].terms.model_dump(),
        "complete": not (waiting or any(run.unsettled for run in runs)),
        "same_episodes": all(len(run.results) == len(everything) for run in runs),
        "notes": [*waiting, *caveats(runs), *notes],
        "note": runs[0].manifest.note,
        "clustered_by": clustered_by(everything),
        "guessing": guessing(everything),
        "runs": [_figures(run, found, ages) for run, found in zip(runs, causes, strict=True)],
    }


def on_equal_terms(runs: list[OpenRun], shared: bool) -> tuple[list[OpenRun], list[str]]:
    """Where the runs cover different episodes, a note says so, or with `shared` they are cut to those in common."""
    if all(run.results.keys() == runs[0].results.keys() for run in runs):
        return runs, []
    if not shared:
        return runs, ["The runs cover DIFFERENT EPISODES. To score all on those that they share, give `shared`."]
    runs = on_shared_episodes(runs)
    return runs, [f"Only the {len(runs[0].results)} episodes that all runs have are scored."]


def caveats(runs: Sequence[OpenRun], *, pair_success: bool = True) -> list[str]:
    notes = [note for note in (runs[0].manifest.note, *(run.shortfall for run in runs)) if note]
    for run in runs:
        lone = sum(len(twins) == 1 for twins in by_twins(run.results.values()))
        if lone and pair_success and not run.terms.recorded:
            notes.append(f"Pair success leaves out the episodes of {run.label} that are scored without a twin: {lone}.")
        if run.manifest.served_by:
            notes.append(f"The server of {run.label} gave its model's name as {' and '.join(run.manifest.served_by)}.")
        if run.manifest.dropped:
            dropped = ", ".join(run.manifest.dropped)
            notes.append(f"The server of {run.label} refused these fields, so they were dropped: {dropped}.")
    if (count := min(len({result.cluster for result in run.results.values()}) for run in runs)) < _FEW_CLUSTERS:
        clusters = "homes" if clustered_by(list(runs[0].results.values())) == "home" else "pairs of twin lives"
        notes.append(f"The intervals are rough, since they rest on few {clusters}: only {count}.")
    if len(versions := sorted({run.manifest.settings.version for run in runs})) > 1:
        notes.append(f"The runs were made by different versions of emem-bench: {', '.join(versions)}.")
    if len({run.manifest.settings.scoring_rules for run in runs}) > 1:
        notes.append(
            "The runs were scored by DIFFERENT RULES, so the same replies may have earned different scores. Each is "
            "marked with its rules. To compare like with like, run the older again into a new folder."
        )
    return notes


def clustered_by(results: Sequence[Result]) -> str:
    return "twin lives" if results[0].sense else "home"


def guessing(results: Sequence[Result]) -> dict[str, Any]:
    summary = summarise(results)

    def chances(groups: Mapping[str, Any]) -> dict[str, float]:
        return {name: group["chance"] for name, group in groups.items()}

    return {
        **{name: summary[name]["chance"] for name in ("mean", "seen", "told") if name in summary},
        "families": chances(summary["families"]),
        "variants": {family: chances(groups) for family, groups in summary["variants"].items()},
    }


def _group(results: Sequence[Result]) -> dict[str, Any]:
    """The rates of `eval`, with their intervals beside them."""
    found, intervals = rates(results), {name: rate(s) if (s := scores_of(results, name)) else None for name in METRICS}
    return found | {
        "intervals": {metric: one and [one.low, one.high] for metric, one in intervals.items()},
        "episodes": len(results),
        "homes": len({result.home for result in results}),
        "guessing": found["chance"],
        "evidence_recall": average(result.evidence_recall for result in results),
    }


def age_groups(results: Sequence[Result]) -> list[range]:
    """Stretches of the clue's age that hold about as many episodes each."""
    gaps = sorted(result.gap for result in results)
    count = max(1, min(_AGE_GROUPS, len(gaps) // _LEAST_IN_AGE_GROUP))
    starts = sorted({gaps[len(gaps) * n // count] for n in range(count)})
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], gaps[-1] + 1], strict=True)]


def by_age(seeds: Sequence[Sequence[Result]], ages: Sequence[range]) -> list[dict[str, Any]]:
    """Of one run, or of several seeds. Episodes weigh equally here: a stretch may hold only one or two of a family."""
    points = []
    for age in ages:
        if groups := [group for results in seeds if (group := [result for result in results if result.gap in age])]:
            found = rate_over_seeds([[Score(result.success, result.cluster) for result in one] for one in groups])
            group = max(groups, key=len)
            points.append(
                {
                    "ages": [age.start, age.stop - 1],
                    "median_age": median(result.gap for result in group),
                    "episodes": len(group),
                    "success": found.value,
                    "interval": [found.low, found.high],
                    "guessing": fmean(result.chance for result in group),
                }
            )
    return points


def _figures(run: OpenRun, causes: Mapping[str, str] | None, ages: Sequence[range]) -> dict[str, Any]:
    results = list(run.results.values())
    summary, counts, manifest = summarise(results, _group), Counter((causes or {}).values()), run.manifest
    return {
        "label": run.label,
        "title": run.title,
        "folder": str(run.files.folder),
        "complete": not run.unsettled,
        "wanted": run.wanted,
        "scoring_rules": manifest.settings.scoring_rules,
        **summary,
        "by_age": by_age([results], ages),
        "failures": None if causes is None else {cause: counts[cause] for cause in CAUSES},
        "failed_episodes": causes,
        "cost": manifest.model and manifest.model.cost(Usage(**summary["usage"])),
        "served_by": manifest.served_by,
        "dropped": manifest.dropped,
    }
