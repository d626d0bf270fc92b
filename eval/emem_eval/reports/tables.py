"""The figures of a report, an overview or a comparison, laid out as tables of text."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from emem_eval.reports.runs import Conditions
from emem_eval.scoring.scores import METRICS

Figures = Mapping[str, Any]
_NONE = "-"
_GUESSING = "guessing"
CHANCE = "chance"
_RUNS_ACROSS = 4
COMPARED_PARTS = ("families", "subsets", "senses", "gaps")
# Besides controls and line ends: the marks that reverse the direction of text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Table:
    """The first column is names, and the others figures. A column may stand under one of `groups`, with others."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    groups: Sequence[str] = ()
    last_apart: bool = False  # Whether the last row is no run, but what they are measured against.

    @property
    def headings(self) -> list[str]:
        """For forms that have one row of them."""
        return [f"{group}: {name}" if group else name for name, group in zip_longest(self.columns, self.groups)]


@dataclass(frozen=True)
class Document:
    heading: str
    notes: Sequence[str]
    tables: Sequence[Table]


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def report_document(report: Figures) -> Document:
    runs, guessing = report["runs"], report["guessing"]
    families, lives = list(guessing["families"]), "seen" in guessing
    recorded = Conditions(**report["terms"]).recorded
    unit, metrics = "task" if lives or recorded else "episode", METRICS[:1] if recorded else METRICS
    breakdowns = ["family", "variant"] if recorded else list(_BREAKDOWNS) if lives else ["variant"]
    score = "choice accuracy" if recorded else "success"

    def table(title: str, columns: Sequence[str], cells: Callable[[Figures], list[str]], *last: list[str]) -> Table:
        rows = [[run["title"], *cells(run)] for run in runs]
        return Table(title, ["run", *map(_words, columns)], [*rows, *last], last_apart=bool(last))

    def counts(title: str, key: str) -> Table:
        names = [name for name in runs[0][key] if any(run[key][name] for run in runs)]
        return table(title, names, lambda run: [str(run[key][name]) for name in names])

    def by_family(metric: str, *last: list[str]) -> Table:
        title = f"{_words(metric).capitalize()} by family, in % [95% interval]"
        return table(title, families, lambda run: [_rate(run["families"].get(one), metric) for one in families], *last)

    tables = [
        table(
            "Mean over families, in % [95% interval]",
            [f"{unit}s", score, *metrics[1:]],
            lambda run: [_episodes(run), *(_rate(run["mean"], metric) for metric in metrics)],
            [_GUESSING, "", _percent(guessing["mean"]), *[""] * len(metrics[1:])],
        )
    ]
    if not (lives or recorded):
        tables += [
            by_family("success", [_GUESSING, *map(_percent, guessing["families"].values())]),
            by_family("goal_reached"),
        ]
    for batch in (runs[n : n + _RUNS_ACROSS] for n in range(0, len(runs), _RUNS_ACROSS)):
        tables += [_across(score, what, unit, batch, _BREAKDOWNS[what]) for what in breakdowns]
    if marks := list(dict.fromkeys(name for run in runs for name in marks_of(run))):
        tables.append(
            table("Kinds of choice, in %", marks, lambda run: [_percent(marks_of(run).get(n)) for n in marks])
        )
    tables = [one for one in tables if one.rows] + [counts(f"Endings, in {unit}s", "endings")]
    if any(any((run["failures"] or {}).values()) for run in runs):
        tables.append(counts(f"Causes of failure, in {unit}s", "failures"))
    columns = ["recall, %", "precision, %", "evidence tokens", "redundant steps", "steps / shortest"]
    tables.append(table(f"Evidence and steps, for each {unit}", columns, _evidence))
    if any(run["respelled_actions"] or run["lost_writes"] for run in runs):
        mishaps = ["respelled_actions", "lost_writes"]
        tables.append(
            table("Actions respelled and writes lost, in all", mishaps, lambda run: [f"{run[n]:,}" for n in mishaps])
        )
    if lives:
        columns = ["mean bytes kept", "most bytes kept", "tokens", "frames sent"]
        tables.append(table("Memory at each task, and spending for each life", columns, _upkeep))
    if any(run["usage"]["calls"] for run in runs):
        columns = ["calls", "tokens in", "tokens out", "model seconds", "unreadable", "cost", "cost of all"]
        tables.append(table(f"Model use, for each {unit}", columns, _cost))
    return Document(str(Conditions(**report["terms"])), report["notes"], tables)


class OverviewPart(NamedTuple):
    """One column of figures in an overview. `cells` are by the number of their row."""

    group: str
    name: str
    chance: float
    cells: Mapping[int, Figures]


def overview_parts(overview: Figures) -> list[OverviewPart]:
    """For each of its columns, the families, senses or gaps if they were asked for, and then the mean."""
    parts, by = [], overview["by"]
    for column in overview["columns"]:
        chances = {
            "mean": {},
            "family": column["guessing"]["families"],
            "sense": {sense: column["guessing"].get(sense) for sense in ("seen", "told")},
            "gap": {_stretch(point): point["guessing"] for point in column["by_age"]},
        }[by]
        groups = {
            run["row"]: gaps_of(run) if by == "gap" else run["families"] if by == "family" else run
            for run in column["runs"]
        }
        for name, chance in chances.items():
            if cells := {row: own[name] for row, own in groups.items() if name in own}:
                parts.append(OverviewPart(column["name"], name, chance, cells))
        means = {run["row"]: run["mean"] for run in column["runs"]}
        parts.append(OverviewPart(column["name"], "mean", column["guessing"]["mean"], means))
    return parts


def overview_document(overview: Figures) -> Document:
    """Families are too many to show their intervals, which the CSV and JSON have."""
    parts, metric, by, columns = overview_parts(overview), overview["metric"], overview["by"], overview["columns"]
    seeds = [
        sorted({len(run["seeds"]) for column in columns for run in column["runs"] if run["row"] == row})
        for row in range(len(overview["rows"]))
    ]
    averaged = any(counts[-1] > 1 for counts in seeds)

    def cell(part: OverviewPart, row: int) -> str:
        found, bare = part.cells.get(row), by == "family" and part.name != "mean"
        return _percent(found[metric]) if found and bare else _rate(found, metric)

    rows = [
        [title, *["-".join(map(str, seeds[row]))] * averaged, *(cell(part, row) for part in parts)]
        for row, title in enumerate(overview["rows"])
    ]
    if has_chance := metric == "success":
        rows.append([CHANCE, *[""] * averaged, *(_percent(part.chance) for part in parts)])
    names = ["agent", *["seeds"] * averaged, *(part.group if by == "mean" else part.name for part in parts)]
    groups = [] if by == "mean" else [*[""] * (1 + averaged), *(part.group for part in parts)]
    title = f"{_words(metric).capitalize()}{'' if by == 'mean' else f' by {by}'}, in % [95% interval]"
    said = ["A mean weighs the families equally."]
    said += ["Seeds are averaged, and intervals allow for other episodes and for other seeds."] * averaged
    said += ["Chance is a blind pick among a task's candidates, which the agents are not told."] * has_chance
    terms = [
        f"{column['name']}: {column['episodes']:,} tasks, {Conditions(**column['terms'])}, "
        f"scoring rules {' and '.join(map(str, column['scoring_rules']))}."
        for column in columns
    ]
    return Document("", [" ".join(said), *terms, *overview["notes"]], [Table(title, names, rows, groups, has_chance)])


def comparison_document(comparison: Figures) -> Document:
    unit, part = ("episodes", "families") if "episodes" in comparison else ("queries", "subsets")
    cluster, metric = comparison["clustered_by"], _words(comparison["metric"])
    columns = ["A", "B", "A - B [95% interval]", "A higher", "B higher", "p (McNemar)", f"p (by {cluster})"]

    def rows(group: Figures, name: Callable[[str], str]) -> list[list[str]]:
        return [[name(key), *_contrast(found)] for key, found in group.items() if found]

    sides = f"A is {comparison['first']}, and B is {comparison['second']}"
    level = comparison["terms"].get("level")
    terms = Conditions(**comparison["terms"]) if unit == "episodes" else f"{level} level" if level else "answers"
    part = comparison.get("mean_over", part)
    return Document(
        f"{comparison[unit]:,} {'tasks' if 'senses' in comparison else unit}: {terms}",
        comparison["notes"],
        [
            Table(f"Mean over {part}, in %. {sides}", ["metric", *columns], rows(comparison["mean"], _words)),
            *(
                Table(f"Each of the {name}: {metric}, in %. {sides}", [name, *columns], rows(comparison[name], str))
                for name in COMPARED_PARTS
                if name in comparison
            ),
        ],
    )


def marks_of(run: Figures) -> dict[str, float]:
    return {f"{family}: {name}": share for family, own in run.get("marks", {}).items() for name, share in own.items()}


def gaps_of(run: Figures) -> dict[str, Figures]:
    points = ((point, {"intervals": {"success": point["interval"]}}) for point in run["by_age"])
    return {_stretch(point): point | more for point, more in points}


def _stretch(point: Figures) -> str:
    return "{:,} to {:,} steps".format(*point["ages"])


_BREAKDOWNS: dict[str, Callable[[Figures], Mapping[str, Figures]]] = {
    "family": lambda run: run["families"],
    "sense": lambda run: {sense: run[sense] for sense in ("seen", "told") if run[sense]["episodes"]},
    "gap": gaps_of,
    "variant": lambda run: {
        f"{family}: {name}": group for family, groups in run["variants"].items() for name, group in groups.items()
    },
}


def _across(
    score: str, what: str, unit: str, runs: Sequence[Figures], groups_of: Callable[[Figures], Mapping[str, Figures]]
) -> Table:
    """The groups are many, so here the runs go across. Guessing is that of the run with most tasks in the group."""
    each, rows = [groups_of(run) for run in runs], []
    for name in dict.fromkeys(name for groups in sorted(each, key=len, reverse=True) for name in groups):
        found = sorted((groups[name] for groups in each if name in groups), key=lambda group: group["episodes"])
        size = "-".join(dict.fromkeys(str(found[end]["episodes"]) for end in (0, -1)))
        rows.append([name, size, _percent(found[-1][_GUESSING]), *(_rate(one.get(name), "success") for one in each)])
    columns = [what, f"{unit}s", _GUESSING, *(run["title"] for run in runs)]
    return Table(f"{score.capitalize()} by {what}, in % [95% interval]", columns, rows)


def _upkeep(run: Figures) -> list[str]:
    spent = run["usage"]["prompt_tokens"] + run["usage"]["completion_tokens"], run["frames_sent"]
    return [_number(value, 0) for value in (*run["kept_bytes"].values(), *(sum_ / run["histories"] for sum_ in spent))]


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
