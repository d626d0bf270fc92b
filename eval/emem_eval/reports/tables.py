"""A report's or a comparison's figures, laid out as tables of text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from emem_eval.reports.runs import Terms
from emem_eval.scoring.results import METRICS

Figures = Mapping[str, Any]
_NONE = "-"
_GUESSING = "guessing"
_RUNS_ACROSS = 4


@dataclass(frozen=True)
class Table:
    """The first column is names, and the others figures."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Document:
    heading: str
    notes: Sequence[str]
    tables: Sequence[Table]


def report_document(report: Figures) -> Document:
    runs, guessing = report["runs"], report["guessing"]
    families = list(guessing["families"])

    def table(title: str, columns: Sequence[str], cells: Callable[[Figures], list[str]], *last: list[str]) -> Table:
        rows = [[run["title"], *cells(run)] for run in runs]
        return Table(title, ["run", *map(_words, columns)], [*rows, *last])

    def counts(title: str, key: str) -> Table:
        names = [name for name in runs[0][key] if any(run[key][name] for run in runs)]
        return table(title, names, lambda run: [str(run[key][name]) for name in names])

    tables = [
        table(
            "Mean over families, in % [95% interval]",
            ["episodes", *METRICS],
            lambda run: [_episodes(run), *(_rate(run["mean"], metric) for metric in METRICS)],
            [_GUESSING, "", _percent(guessing["mean"]), "", "", ""],
        ),
        table(
            "Success by family, in % [95% interval]",
            families,
            lambda run: [_rate(run["families"].get(family), "success") for family in families],
            [_GUESSING, *map(_percent, guessing["families"].values())],
        ),
        table(
            "Goal reached by family, in % [95% interval]",
            families,
            lambda run: [_rate(run["families"].get(family), "goal_reached") for family in families],
        ),
        *(_variants(guessing, runs[n : n + _RUNS_ACROSS]) for n in range(0, len(runs), _RUNS_ACROSS)),
        counts("Endings, in episodes", "endings"),
    ]
    if any(any((run["failures"] or {}).values()) for run in runs):
        tables.append(counts("Causes of failure, in episodes", "failures"))
    columns = ["recall, %", "precision, %", "evidence tokens", "redundant steps", "steps / shortest"]
    tables.append(table("Evidence and steps, for each episode", columns, _evidence))
    if any(run["usage"]["calls"] for run in runs):
        columns = ["calls", "tokens in", "tokens out", "model seconds", "unreadable", "cost", "cost of all"]
        tables.append(table("Model use, for each episode", columns, _cost))
    return Document(str(Terms(**report["terms"])), report["notes"], tables)


def comparison_document(comparison: Figures) -> Document:
    unit, part = ("episodes", "families") if "episodes" in comparison else ("queries", "subsets")
    cluster, metric = comparison["clustered_by"], _words(comparison["metric"])
    columns = ["A", "B", "A - B [95% interval]", "A higher", "B higher", "p (McNemar)", f"p (by {cluster})"]

    def rows(group: Figures, name: Callable[[str], str]) -> list[list[str]]:
        return [[name(key), *_contrast(found)] for key, found in group.items() if found]

    sides = f"A is {comparison['first']}, and B is {comparison['second']}"
    terms = Terms(**comparison["terms"]) if unit == "episodes" else f"{comparison['terms']['level']} level"
    return Document(
        f"{comparison[unit]:,} {unit}: {terms}",
        comparison["notes"],
        [
            Table(f"Mean over {part}, in %. {sides}", ["metric", *columns], rows(comparison["mean"], _words)),
            Table(f"Each of the {part}: {metric}, in %. {sides}", [part, *columns], rows(comparison[part], str)),
        ],
    )


def _variants(guessing: Figures, runs: Sequence[Figures]) -> Table:
    """Variants are many, so here the runs go across."""
    rows = []
    for family, variants in guessing["variants"].items():
        for variant, chance in variants.items():
            groups = [run["variants"].get(family, {}).get(variant) for run in runs]
            if not (sizes := sorted({group["episodes"] for group in groups if group})):
                continue
            size = str(sizes[0]) if len(sizes) == 1 else f"{sizes[0]}-{sizes[-1]}"
            rows.append([f"{family}: {variant}", size, _percent(chance), *(_rate(g, "success") for g in groups)])
    columns = ["variant", "episodes", _GUESSING, *(run["title"] for run in runs)]
    return Table("Success by variant, in % [95% interval]", columns, rows)


def _episodes(run: Figures) -> str:
    return str(run["episodes"]) if run["episodes"] == run["wanted"] else f"{run['episodes']} of {run['wanted']}"


def _evidence(run: Figures) -> list[str]:
    evidence = run["evidence"]
    steps = [_number(run[name], 2) for name in ("redundant_steps", "steps_over_shortest")]
    return [_percent(evidence["recall"]), _percent(evidence["precision"]), _number(evidence["tokens"], 0), *steps]


def _cost(run: Figures) -> list[str]:
    places = {"calls": 1, "prompt_tokens": 0, "completion_tokens": 0, "seconds": 1, "unreadable": 2}
    each = [_number(run["usage"][name] / run["episodes"], digits) for name, digits in places.items()]
    return [*each, _number(run["cost"] and run["cost"] / run["episodes"], 4), _number(run["cost"], 2)]


def _contrast(found: Figures) -> list[str]:
    value, low, high = (f"{100 * number:+.1f}" for number in (found["difference"], *found["interval"]))
    sides = [_percent(found["first"]), _percent(found["second"]), f"{value} [{low}, {high}]"]
    return [*sides, str(found["first_higher"]), str(found["second_higher"]), _p(found["p"]), _p(found["p_clustered"])]


def _p(p: float) -> str:
    """
    >>> _p(0.0000423), _p(0.0312), _p(1e-30)
    ('0.00004', '0.031', '<0.00001')
    """
    return f"{p:.3f}" if p >= 0.001 else f"{p:.5f}" if p >= 0.00001 else "<0.00001"


def _rate(group: Figures | None, metric: str) -> str:
    if group is None or group[metric] is None:
        return _NONE
    low, high = group["intervals"][metric]
    return f"{_percent(group[metric])} [{_percent(low)}, {_percent(high)}]"


def _percent(rate: float | None) -> str:
    return _number(rate and 100 * rate, 1)


def _number(value: float | None, digits: int) -> str:
    return _NONE if value is None else f"{value:,.{digits}f}"


def _words(name: str) -> str:
    return name.replace("_", " ")
