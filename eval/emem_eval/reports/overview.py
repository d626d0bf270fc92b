"""The figures of one table for a paper: a row for each agent, with its seeds averaged, and columns for unlike runs.

A column holds the runs that may be compared: those on one dataset and track, for example. No figure mixes two columns.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import stdev
from typing import Any

from emem_agent import InputError
from emem_agent.models import Usage
from emem_agent.settings import flat
from emem_eval.reports.report import age_groups, by_age, caveats, clustered_by, guessing, on_equal_terms
from emem_eval.reports.runs import Conditions, OpenRun, find_runs, plain_term
from emem_eval.scoring.intervals import mean_of, rate_over_seeds
from emem_eval.scoring.results import ERRORS, Result
from emem_eval.scoring.scores import METRICS, average, by_family, by_sense, grouped, scores_of

BREAKDOWNS = ("mean", "family", "sense", "gap")
_NOT_THE_AGENT = {*Conditions.model_fields, "seed", "model.seed", "scoring_rules"}
_DIGEST = re.compile(r"[0-9a-f]{16,}")


def overview(
    folders: Sequence[Path],
    by: str = "mean",
    metric: str = "success",
    *,
    shared: bool = False,
    labels: Sequence[str] = (),
) -> dict[str, Any]:
    """Each of its `columns` is shaped like a report, whose `runs` are the rows that have a figure there."""
    if by not in BREAKDOWNS:
        raise InputError(f"`table`: give one of {', '.join(BREAKDOWNS)}, not {by!r}")
    if metric not in METRICS:
        raise InputError(f"`metric`: give one of {', '.join(METRICS)}, not {metric!r}")
    if by == "gap" and metric != "success":
        raise InputError("`table=gap` gives success alone. Leave out `metric`.")
    found, waiting = find_runs(folders, labels)
    runs = [replace(run, label=row) for run, row in zip(found, _rows_of(found), strict=True)]
    rows, short = list(dict.fromkeys(run.label for run in runs)), {run.label for run in runs if run.unsettled}
    titles = {row: f"{row} [INCOMPLETE]" if row in short else row for row in rows}
    groups = grouped(runs, lambda run: [run.terms]).values()
    columns, notes = [], list(waiting)
    for name, alike in zip(_column_names([group[0] for group in groups]), groups, strict=True):
        own, cut = on_equal_terms(alike, shared)
        columns.append(_column(name, own, metric, titles))
        said = dict.fromkeys([*caveats(own, pair_success=metric == "pair_success"), *cut, *_errors(own)])
        notes += [f"{name}: {note}" if len(groups) > 1 else note for note in said]
    return {
        "by": by,
        "metric": metric,
        "complete": not (waiting or short),
        "notes": notes,
        "note": " ".join(dict.fromkeys(run.manifest.note for run in runs if run.manifest.note)),
        "rows": list(titles.values()),
        "columns": columns,
    }


def _agent_of(run: OpenRun) -> dict[str, str]:
    """All that can move its score, but for the column's terms and the seed."""
    settings = flat(run.files.settings).items()
    return {key: str(value) for key, value in settings if key not in _NOT_THE_AGENT and value is not None}


def _rows_of(runs: Sequence[OpenRun]) -> list[str]:
    """Runs with one label share a row. But only seeds are averaged, so any other difference is added to the label."""
    telling: dict[str, set[str]] = defaultdict(set)
    for (entrant, _), group in grouped(runs, lambda run: [(run.entrant, run.terms)]).items():
        telling[entrant] |= _differing(group)
    for entrant, group in grouped((run for run in runs if not run.given_label), lambda run: [run.entrant]).items():
        telling[entrant] |= {key for key in _differing(group) if key.startswith("model.")}
    columns = grouped(runs, lambda run: [run.terms]).values()
    mixed = any(len({run.manifest.settings.scoring_rules for run in own}) > 1 for own in columns)

    def row(run: OpenRun) -> str:
        own = sorted(item for item in _agent_of(run).items() if item[0] in telling[run.entrant])
        words = [
            f"{key.removeprefix('options.')}={value[:8] if _DIGEST.fullmatch(value) else value}" for key, value in own
        ]
        words += [f"rules {run.manifest.settings.scoring_rules}"] * mixed
        return f"{run.entrant} [{', '.join(words)}]" if words else run.entrant

    return list(map(row, runs))


def _differing(runs: Sequence[OpenRun]) -> set[str]:
    agents = list(map(_agent_of, runs))
    return {key for agent in agents for key in agent if len({other.get(key) for other in agents}) > 1}


def _column_names(runs: Sequence[OpenRun]) -> list[str]:
    """The suite and the track, and whatever else it takes to tell the columns apart. `runs` has one of each column."""

    def suite(run: OpenRun) -> str:
        return "" if run.terms.recorded else "life" if next(iter(run.results.values())).sense else "standard"

    firsts = {digest: own[0] for digest, own in grouped(runs, lambda run: [run.terms.dataset]).items()}
    suites = Counter(map(suite, firsts.values()))
    names = {
        digest: suite(run) if suite(run) and suites[suite(run)] == 1 else Path(run.manifest.dataset).name
        for digest, run in firsts.items()
    }
    uses = Counter(names.values())

    def named(run: OpenRun) -> str:
        terms, name = run.terms, names[run.terms.dataset]
        rivals = [one.terms for one in runs if (one.terms.dataset, one.terms.track) == (terms.dataset, terms.track)]
        more = [
            f"{key.replace('_', ' ')} {plain_term(getattr(terms, key))}"
            for key in ("backend", "renderer", "task_steps")
            if len({getattr(rival, key) for rival in rivals}) > 1
        ]
        name = f"{name} {terms.dataset[:6]}" if uses[name] > 1 else name
        return ", ".join([name, terms.track, *terms.sensors.phrases(), *more])

    return list(map(named, runs))


def _errors(runs: Sequence[OpenRun]) -> list[str]:
    """A table has no place for endings, and a low score that comes of errors says nothing about memory."""
    notes = []
    for label, seeds in grouped(runs, lambda run: [run.label]).items():
        endings = [result.ending for run in seeds for result in run.results.values()]
        if counts := Counter(ending for ending in endings if ending in ERRORS):
            listed = " and ".join(f"{count:,} in {ending.replace('_', ' ')}" for ending, count in counts.items())
            notes.append(f"Of the {len(endings):,} tasks of {label}, these ended and count as failures: {listed}.")
    return notes


def _column(name: str, runs: Sequence[OpenRun], metric: str, titles: Mapping[str, str]) -> dict[str, Any]:
    everything = list({task: result for run in runs for task, result in run.results.items()}.values())
    ages, rows = age_groups(everything), grouped(runs, lambda run: [run.label])
    return {
        "name": name,
        "terms": runs[0].terms.model_dump(),
        "scoring_rules": sorted({run.manifest.settings.scoring_rules for run in runs}),
        "episodes": len(everything),
        "same_episodes": all(len(run.results) == len(everything) for run in runs),
        "clustered_by": clustered_by(everything),
        "guessing": guessing(everything),
        "by_age": [{key: point[key] for key in ("ages", "guessing")} for point in by_age([everything], ages)],
        "runs": [
            {"label": row, "title": title, "row": number, **_averaged(rows[row], metric, ages)}
            for number, (row, title) in enumerate(titles.items())
            if row in rows
        ],
    }


def _averaged(runs: Sequence[OpenRun], metric: str, ages: Sequence[range]) -> dict[str, Any]:
    seeds = [list(run.results.values()) for run in runs]

    def each(groups_of: Callable[[list[Result]], Mapping[str, list[Result]]]) -> dict[str, Any]:
        groups = list(map(groups_of, seeds))
        names = dict.fromkeys(name for own in groups for name in own if own[name])
        return {name: _figure([own[name] for own in groups if own.get(name)], metric) for name in names}

    pooled = [result for results in seeds for result in results]
    return {
        "folders": [str(run.files.folder) for run in runs],
        "seeds": [run.manifest.settings.seed for run in runs],
        "complete": not any(run.unsettled for run in runs),
        "mean": _figure(seeds, metric),
        **each(by_sense),
        "families": each(by_family),
        "by_age": by_age(seeds, ages),
        "episodes": len(pooled),  # These two are sums over the seeds.
        "usage": asdict(sum((result.usage for result in pooled), Usage())),
        "kept_bytes": {"mean": average(result.kept_bytes for result in pooled)},
    }


def _figure(seeds: Sequence[Sequence[Result]], metric: str) -> dict[str, Any]:
    """Success is always there, for the plots. `each` has the metric of each seed, and `deviation` their spread."""
    scores = {name: [own for results in seeds if (own := scores_of(results, name))] for name in ("success", metric)}
    found = {name: rate_over_seeds(own) if own else None for name, own in scores.items()}
    each = list(map(mean_of, scores[metric]))
    return {
        **{name: one and one.value for name, one in found.items()},
        "intervals": {name: one and [one.low, one.high] for name, one in found.items()},
        "each": each,
        "deviation": stdev(each) if len(each) > 1 else None,
        "episodes": max(map(len, seeds)),
    }
