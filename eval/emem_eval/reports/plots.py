"""Plots of a report: success by family, against the clue's age, and against tokens."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from emem_bench.storage.files import replacing
from emem_eval.reports.formats import one_line
from emem_eval.reports.runs import Conditions
from emem_eval.reports.tables import Figures

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555")
_MARKERS, _HATCHES = "osD^vPX", ("", "//", "..", "xx")
_INK, _FAINT = "#1d2330", "#5d6675"
_LEVEL_NAMES = 6  # More would overlap.
_SUFFIXES = ("png", "pdf")


def draw_plots(report: Figures, folder: Path) -> list[Path]:
    """The plot against tokens is left out, and an older one removed, where no run called a model."""
    plots = {"families": _families, "clue_age": _clue_age, "tokens": _tokens}
    if not any(point["ages"][1] for run in report["runs"] for point in run["by_age"]):  # No task names its clue.
        del plots["clue_age"]
    if not any(_tokens_of(run) for run in report["runs"]):
        del plots["tokens"]
        for suffix in _SUFFIXES:
            (folder / f"tokens.{suffix}").unlink(missing_ok=True)
    written = []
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
        rates, hatch = [group["success"] for group in shown], _HATCHES[n // len(_COLOURS) % len(_HATCHES)]
        axes.bar(places, rates, width * 0.92, color=_colour(n), hatch=hatch, label=_label(run))
        axes.bar(places, -0.02, width * 0.92, color=_colour(n))  # A foot, so that a bar at 0% still has a colour.
        whiskers = _whiskers(rates, [group["intervals"]["success"] for group in shown])
        axes.errorbar(places, rates, whiskers, fmt="none", ecolor=_INK, elinewidth=0.9, capsize=2)
    axes.axhline(0, color="white", lw=1)
    starts = [place - 0.45 for place in range(len(chances))]
    ends = [start + 0.9 for start in starts]
    axes.hlines(list(chances.values()), starts, ends, color=_INK, ls="--", lw=1, label="guessing")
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
        _points(axes, n, _label(run), ages, rates, [point["interval"] for point in points])
    ages, chances = ([point[name] for point in widest] for name in ("median_age", "guessing"))
    axes.plot(ages, chances, "--" if len(ages) > 1 else "_", color=_INK, lw=1, markersize=24, label="guessing")
    axes.set_xlabel("Steps since the deciding clue (medians of groups of tasks)")


def _tokens(axes: Axes, report: Figures) -> None:
    for n, run in enumerate(report["runs"]):
        rate, interval = run["mean"]["success"], run["mean"]["intervals"]["success"]
        if tokens := _tokens_of(run):
            _points(axes, n, _label(run), [tokens], [rate], [interval])
        else:
            axes.axhline(rate, color=_colour(n), lw=1.2, ls=":", label=f"{_label(run)}: no tokens")
    spent = [tokens for run in report["runs"] if (tokens := _tokens_of(run))]
    axes.axhline(report["guessing"]["mean"], color=_INK, lw=1, ls="--", label="guessing")
    axes.set(xscale="log", xlim=(min(spent) / 3.2, max(spent) * 3.2), xlabel="Tokens for each task, in and out")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if max(spent) < 100 * min(spent):
        low, high = axes.get_xlim()
        axes.set_xticks([tick for power in range(12) for m in (1, 2, 5) if low <= (tick := m * 10**power) <= high])


def _points(
    axes: Axes, n: int, label: str, xs: Sequence[float], rates: Sequence[float], intervals: Sequence[Sequence[float]]
) -> None:
    marker, whiskers = _MARKERS[n % len(_MARKERS)], _whiskers(rates, intervals)
    axes.errorbar(xs, rates, whiskers, marker=marker, color=_colour(n), elinewidth=0.8, capsize=2, label=label)


def _whiskers(rates: Sequence[float], intervals: Sequence[Sequence[float]]) -> list[list[float]]:
    return [[abs(rate - ends[side]) for rate, ends in zip(rates, intervals, strict=True)] for side in (0, 1)]


def _tokens_of(run: Figures) -> float:
    return float(run["usage"]["prompt_tokens"] + run["usage"]["completion_tokens"]) / int(run["episodes"])


def _label(run: Figures) -> str:
    """A legend leaves out a label that starts with an underscore, unless a space of no width goes first."""
    return "\u200b" + textwrap.fill(one_line(run["title"]), 48)


def _colour(n: int) -> str:
    return _COLOURS[n % len(_COLOURS)]
