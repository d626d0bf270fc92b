"""Tables and figures as Markdown, LaTeX, CSV and JSON. In each, a name from a file or a model stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from emem_eval.reports.latex import latex
from emem_eval.reports.runs import plain_term
from emem_eval.reports.tables import (
    CHANCE,
    COMPARED_PARTS,
    Document,
    Figures,
    OverviewPart,
    comparison_document,
    gaps_of,
    marks_of,
    one_line,
    overview_document,
    overview_parts,
    report_document,
)
from emem_eval.scoring.scores import METRICS

SUFFIXES = {"markdown": "md", "latex": "tex", "csv": "csv", "json": "json"}

# Brackets and colons are markup only as part of a link.
_MARKDOWN = re.compile(r"[\\`*_<>|&~$#@]|(?<=\])[(\[:]|:(?=//)|(?<=www)\.|^[-+]")


def document_of(figures: Figures) -> Document:
    if "columns" in figures:
        return overview_document(figures)
    return report_document(figures) if "runs" in figures else comparison_document(figures)


def render(figures: Figures, form: str) -> str:
    """A report, an overview or a comparison, in one of the forms of `SUFFIXES`."""
    if form == "json":
        return json.dumps(figures, indent=1) + "\n"
    if form == "csv":
        rows_of = _overview_rows if "columns" in figures else _report_rows if "runs" in figures else _comparison_rows
        header, *rows = rows_of(figures)
        note = [figures["note"]] if figures.get("note") else []  # The dataset's own, which no figure may go without.
        return _csv([[*header, *["note"] * len(note)], *([*row, *note] for row in rows)])
    return (_markdown if form == "markdown" else latex)(document_of(figures))


def _markdown(document: Document) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", one_line(words)) if not _is_figure(words) else words

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    notes = [f"> **Note:** {text(note)}" for note in document.notes]
    blocks = [f"# {text(document.heading)}", *notes] if document.heading else []
    for table in document.tables:
        rule = [":--", *["--:"] * (len(table.columns) - 1)]
        lines = [row(map(text, table.headings)), row(rule), *(row(map(text, cells)) for cells in table.rows)]
        blocks += [f"## {text(table.title)}", "\n".join(lines)]
    return "\n\n".join(blocks if document.heading else [*blocks, *map(text, document.notes)]) + "\n"


def _is_figure(words: str) -> bool:
    return re.fullmatch(r"[-+\d.,\[\] ]*", words) is not None


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    def cell(value: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        return re.sub(r"^(?=\s*[=+\-@])", "'", one_line(value)) if isinstance(value, str) else value

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return file.getvalue()


def _report_rows(report: Figures) -> Iterator[Sequence[Any]]:
    """One figure a row. The terms are on each, so that the files of unlike reports are not joined unawares."""
    yield "run", "complete", "family", "variant", "episodes", "metric", "value", "low", "high", *report["terms"]
    for run in report["runs"]:
        who, terms = (run["label"], run["complete"]), list(map(plain_term, report["terms"].values()))
        groups = [("mean", "", run["mean"]), *((name, "", group) for name, group in run["families"].items())]
        groups += [(sense, "", run[sense]) for sense in ("seen", "told") if sense in run]
        groups += [(family, *variant) for family, variants in run["variants"].items() for variant in variants.items()]
        for family, variant, group in groups:
            for metric in (*METRICS, "guessing", "evidence_recall"):
                interval = group["intervals"].get(metric) or (None, None)
                yield *who, family, variant, group["episodes"], metric, group[metric], *interval, *terms
        for steps, group in gaps_of(run).items() if "seen" in run else ():
            yield *who, "gap", steps, group["episodes"], "success", group["success"], *group["interval"], *terms
        named = "cost", "redundant_steps", "steps_over_shortest", "respelled_actions", "lost_writes", "frames_sent"
        totals = {name: run[name] for name in (*named, "scoring_rules")}
        for part in "endings", "failures", "evidence", "usage", "kept_bytes":
            totals |= {f"{part}.{name}": value for name, value in (run[part] or {}).items()}
        totals |= {f"marks.{name}": share for name, share in marks_of(run).items()}
        for metric, value in totals.items():
            yield *who, "all", "", run["episodes"], metric, value, None, None, *terms


def _overview_rows(overview: Figures) -> Iterator[Sequence[Any]]:
    """The table as it is shown, with each figure's interval, its number of seeds and their deviation beside it."""
    parts, metric = overview_parts(overview), overview["metric"]
    seeds = {
        (column["name"], run["row"]): len(run["seeds"]) for column in overview["columns"] for run in column["runs"]
    }
    more = "", " low", " high", " seeds", " deviation"

    def cells(part: OverviewPart, row: int) -> list[Any]:
        if not (found := part.cells.get(row)) or found[metric] is None:
            return [None] * len(more)
        return [found[metric], *found["intervals"][metric], seeds[part.group, row], found.get("deviation")]

    yield "agent", "metric", *(f"{part.group}: {part.name}{word}" for part in parts for word in more)
    for row, title in enumerate(overview["rows"]):
        yield title, metric, *(cell for part in parts for cell in cells(part, row))
    if metric == "success":
        yield CHANCE, metric, *(cell for part in parts for cell in (part.chance, *[None] * len(more[1:])))


def _comparison_rows(comparison: Figures) -> Iterator[Sequence[Any]]:
    figures = "n", "first", "second", "difference", "first_higher", "second_higher", "p", "p_clustered"
    yield "first_run", "second_run", "group", "metric", *figures, "low", "high"
    parts = [group for part in COMPARED_PARTS for group in comparison.get(part, {}).items()]
    rows = [("mean", metric, found) for metric, found in comparison["mean"].items()]
    for group, metric, found in [*rows, *((name, comparison["metric"], found) for name, found in parts)]:
        if found:
            yield comparison["first"], comparison["second"], group, metric, *map(found.get, figures), *found["interval"]
