"""Plots of a report: success by family, by the gap since the clue, and against tokens and bytes kept."""

import re
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter, StrMethodFormatter

from emem_bench.storage.files import replacing
from emem_eval.reports.runs import Conditions
from emem_eval.reports.tables import Figures, one_line

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555")
_MARKERS, _HATCHES = "osD^vPX", ("", "//", "..", "xx")
_INK, _FAINT = "#1d2330", "#5d6675"
_LEVEL_NAMES = 6  # More would overlap.
_SUFFIXES = ("png", "pdf")


def draw_plots(figures: Figures, folder: Path) -> list[Path]:
    """Of a report, or of each column of an overview, whose name then ends the file's."""
    if "columns" not in figures:
        return _draw(figures, folder, "")
    endings = ["--" + re.sub(r"[^\w.]+", "-", column["name"])[:150] for column in figures["columns"]]
    endings = [ending if endings.index(ending) == n else f"{ending}-{n}" for n, ending in enumerate(endings)]
    return [path for one in zip(figures["columns"], endings, strict=True) for path in _draw(one[0], folder, one[1])]


def _draw(report: Figures, folder: Path, ending: str) -> list[Path]:
    """A plot that would be empty, as that of tokens is where no run called a model, is left out. An older one goes."""
    runs, written = report["runs"], []
    plots: dict[str, Callable[[Axes, Figures], None]] = {}
    for name, has_points, plot in (
        ("families", True, _families),
        ("clue_age", any(point["ages"][1] for run in runs for point in run["by_age"]), _clue_age),
        ("tokens", any(map(_tokens_of, runs)), partial(_against, _tokens_of, "tokens", "for each task, in and out")),
        ("bytes", any(map(_bytes_of, runs)), partial(_against, _bytes_of, "bytes", "kept, at the average task")),
    ):
        if has_points:
            plots[name + ending] = plot
        for suffix in () if has_points else _SUFFIXES:
            (folder / f"{name}{ending}.{suffix}").unlink(missing_ok=True)
    # A label is never a formula, whatever the user's matplotlibrc says.
    with rc_context({"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 10}):
        for name, draw in plots.items():
            figure = _figure(report, draw)
            for suffix in _SUFFIXES:
                written.append(path := folder / f"{name}.{suffix}")
                with replacing(path) as file:
                    figure.savefig(file, format=suffix, dpi=160)
    return written


def _figure(report: Figures, draw: Callable[[Axes, Figures], None]) -> Figure:
    figure = Figure((8, 4.4 + 0.12 * len(report["runs"])), layout="constrained")
    axes = figure.subplots()
    draw(axes, report)
    score = "Choice accuracy" if Conditions(**report["terms"]).recorded else "Success"
    axes.set(ylim=(-0.02, 1.02), ylabel=f"{score}, with its 95% interval", axisbelow=True)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y", color="#e4e6ea")
    axes.spines[["top", "right"]].set_visible(False)
    caveat = "" if report["same_episodes"] else "\nThe runs cover DIFFERENT EPISODES"
    axes.set_title(one_line(str(Conditions(**report["terms"]))) + caveat, loc="left", color=_FAINT, size=8.5)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _families(axes: Axes, report: Figures) -> None:
    runs, chances = report["runs"], {**report["guessing"]["families"], "mean": report["guessing"]["mean"]}
    width = 0.8 / len(runs)
    for n, run in enumerate(runs):
        groups = {**run["families"], "mean": run["mean"]}
        places = [place - 0.4 + (n + 0.5) * width for place, name in enumerate(chances) if name in groups]
        shown = [groups[name] for name in chances if name in groups]
        row = run.get("row", n)  # In an overview, an agent has one colour in all the plots.
        rates, hatch = [group["success"] for group in shown], _HATCHES[row // len(_COLOURS) % len(_HATCHES)]
        axes.bar(places, rates, width * 0.92, color=_colour(row), hatch=hatch, label=_label(run))
        axes.bar(places, -0.02, width * 0.92, color=_colour(row))  # A foot, so that a bar at 0% still has a colour.
        whiskers = _whiskers(rates, [group["intervals"]["success"] for group in shown])
        axes.errorbar(places, rates, whiskers, fmt="none", ecolor=_INK, elinewidth=0.9, capsize=2)
    axes.axhline(0, color="white", lw=1)
    starts = [place - 0.45 for place in range(len(chances))]
    ends = [start + 0.9 for start in starts]
    axes.hlines(list(chances.values()), starts, ends, color=_INK, ls="--", lw=1, label=_chance_label(report))
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(chances) > _LEVEL_NAMES else {}
    axes.set_xticks(range(len(chances)), [one_line(name) for name in chances], **slant)


def _clue_age(axes: Axes, report: Figures) -> None:
    runs = report["runs"]
    widest = max((run["by_age"] for run in runs), key=len)
    nudge = (widest[-1]["ages"][1] - widest[0]["ages"][0]) / 150  # So that intervals do not hide each other.
    for n, run in enumerate(runs):
        points = run["by_age"]
        ages = [point["median_age"] + (n - (len(runs) - 1) / 2) * nudge for point in points]
        rates = [point["success"] for point in points]
        _points(axes, run.get("row", n), _label(run), ages, rates, [point["interval"] for point in points])
    ages, chances = ([point[name] for point in widest] for name in ("median_age", "guessing"))
    axes.plot(
        ages, chances, "--" if len(ages) > 1 else "_", color=_INK, lw=1, markersize=24, label=_chance_label(report)
    )
    if len(widest) == 1 and nudge:  # Else the nudges would fill the axis, and look like different gaps.
        axes.set_xlim(*widest[0]["ages"])
    axes.set_xlabel("Gap: steps since the deciding clue (medians of groups of tasks)")


def _against(amount_of: Callable[[Figures], float | None], unit: str, when: str, axes: Axes, report: Figures) -> None:
    """A run that has none, or does not say, has no place on the axis, and is a line across."""
    for n, run in enumerate(report["runs"]):
        rate, interval, row = run["mean"]["success"], run["mean"]["intervals"]["success"], run.get("row", n)
        if amount := amount_of(run):
            _points(axes, row, _label(run), [amount], [rate], [interval])
        else:
            why = f"{unit} not reported" if amount is None else f"no {unit}"
            axes.axhline(rate, color=_colour(row), lw=1.2, ls=":", label=f"{_label(run)}: {why}")
    amounts = [amount for run in report["runs"] if (amount := amount_of(run))]
    axes.axhline(report["guessing"]["mean"], color=_INK, lw=1, ls="--", label=_chance_label(report))
    axes.set(xscale="log", xlim=(min(amounts) / 3.2, max(amounts) * 3.2), xlabel=f"{unit.capitalize()} {when}")
    axes.xaxis.set_major_formatter(EngFormatter(unit="B") if unit == "bytes" else StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if max(amounts) < 100 * min(amounts):
        low, high = axes.get_xlim()
        axes.set_xticks([tick for power in range(19) for m in (1, 2, 5) if low <= (tick := m * 10**power) <= high])


def _points(
    axes: Axes, n: int, label: str, xs: Sequence[float], rates: Sequence[float], intervals: Sequence[Sequence[float]]
) -> None:
    marker, whiskers = _MARKERS[n % len(_MARKERS)], _whiskers(rates, intervals)
    axes.errorbar(xs, rates, whiskers, marker=marker, color=_colour(n), elinewidth=0.8, capsize=2, label=label)


def _whiskers(rates: Sequence[float], intervals: Sequence[Sequence[float]]) -> list[list[float]]:
    return [[abs(rate - ends[side]) for rate, ends in zip(rates, intervals, strict=True)] for side in (0, 1)]


def _tokens_of(run: Figures) -> float:
    return float(run["usage"]["prompt_tokens"] + run["usage"]["completion_tokens"]) / int(run["episodes"])


def _bytes_of(run: Figures) -> float | None:
    kept: float | None = run["kept_bytes"]["mean"]
    return kept


def _chance_label(report: Figures) -> str:
    """As in the table that the plot goes with."""
    return "chance" if "name" in report else "guessing"


def _label(run: Figures) -> str:
    """A legend leaves out a label that starts with an underscore, unless a space of no width goes first."""
    seeds = f", {count} seeds" if (count := len(run.get("seeds", ()))) > 1 else ""
    return "\u200b" + textwrap.fill(one_line(run["title"]) + seeds, 48)


def _colour(n: int) -> str:
    return _COLOURS[n % len(_COLOURS)]
