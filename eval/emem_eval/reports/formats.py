"""Tables and figures as Markdown, LaTeX, CSV and JSON. In each, a name from a file or a model stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from emem_eval.reports.runs import plain_term
from emem_eval.reports.tables import (
    COMPARED_PARTS,
    Document,
    Figures,
    Table,
    comparison_document,
    gaps_of,
    marks_of,
    report_document,
)
from emem_eval.scoring.scores import METRICS

SUFFIXES = {"markdown": "md", "latex": "tex", "csv": "csv", "json": "json"}

# Besides controls and line ends: the marks that reverse the direction of text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Brackets and colons are markup only as part of a link.
_MARKDOWN = re.compile(r"[\\`*_<>|&~$#@]|(?<=\])[(\[:]|:(?=//)|(?<=www)\.|^[-+]")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def document_of(figures: Figures) -> Document:
    return report_document(figures) if "runs" in figures else comparison_document(figures)


def render(figures: Figures, form: str) -> str:
    """A report or a comparison, in one of the forms of `SUFFIXES`."""
    if form == "json":
        return json.dumps(figures, indent=1) + "\n"
    if form == "csv":
        header, *rows = _report_rows(figures) if "runs" in figures else _comparison_rows(figures)
        note = [figures["note"]] if figures.get("note") else []  # The dataset's own, which no figure may go without.
        return _csv([[*header, *["note"] * len(note)], *([*row, *note] for row in rows)])
    return (_markdown if form == "markdown" else _latex)(document_of(figures))


def _markdown(document: Document) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", one_line(words)) if not _is_figure(words) else words

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    blocks = [f"# {text(document.heading)}", *(f"> **Note:** {text(note)}" for note in document.notes)]
    for table in document.tables:
        rule = [":--", *["--:"] * (len(table.columns) - 1)]
        lines = [row(map(text, table.columns)), row(rule), *(row(map(text, cells)) for cells in table.rows)]
        blocks += [f"## {text(table.title)}", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def _latex(document: Document) -> str:
    """Each caption carries the terms and the notes, since a table is pasted into a paper on its own."""
    small_print = f"{document.heading}. {' '.join(document.notes)}".strip()
    tables = (_latex_table(table, small_print) for table in document.tables)
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *tables]) + "\n"


def _latex_table(table: Table, small_print: str) -> str:
    def text(words: str) -> str:
        return "".join(_LATEX.get(character, character) for character in one_line(words))

    def row(cells: Sequence[str]) -> str:
        # Without the braces, a [ or * that starts a row would be read as an argument of the last row's end.
        return " & ".join([f"{{{text(cells[0])}}}", *map(text, cells[1:])]) + r" \\"

    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{text(table.title)}; {text(small_print)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}",
            r"\toprule",
            row(table.columns),
            r"\midrule",
            *map(row, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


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


def _comparison_rows(comparison: Figures) -> Iterator[Sequence[Any]]:
    figures = "n", "first", "second", "difference", "first_higher", "second_higher", "p", "p_clustered"
    yield "first_run", "second_run", "group", "metric", *figures, "low", "high"
    parts = [group for part in COMPARED_PARTS for group in comparison.get(part, {}).items()]
    rows = [("mean", metric, found) for metric, found in comparison["mean"].items()]
    for group, metric, found in [*rows, *((name, comparison["metric"], found) for name, found in parts)]:
        if found:
            yield comparison["first"], comparison["second"], group, metric, *map(found.get, figures), *found["interval"]
