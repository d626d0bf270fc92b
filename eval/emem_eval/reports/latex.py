"""Tables as LaTeX that any engine compiles, with no package but booktabs and graphicx, whatever a label holds."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from emem_eval.reports.tables import Document, Table, one_line

_MOST_LEVEL_NAMES = 8  # A group with more columns has their names turned upright, or the table would shrink too far.
_INTERVAL = re.compile(r"([-+\d.,]*) ?(\[[-+\d., ]+\])?")
_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
_MATH = {
    **dict(zip("αβγδεζηθικλμνξπρστφχψω", _SMALL_GREEK.split(), strict=True)),
    **dict(zip("ΓΔΘΛΣΦΩ", ("Gamma", "Delta", "Theta", "Lambda", "Sigma", "Phi", "Omega"), strict=True)),
    **{"\N{MULTIPLICATION SIGN}": "times", "±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "→": "rightarrow"},
    **{"†": "dagger", "‡": "ddagger", "·": "cdot", "\N{MICRO SIGN}": "mu"},
}
_COMMANDS = {
    **{"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "`": "textasciigrave"},
    **{"<": "textless", ">": "textgreater", "|": "textbar", "…": "dots", "°": "textdegree"},
    **{"\N{EN DASH}": "textendash", "—": "textemdash", "“": "textquotedblleft", "”": "textquotedblright"},
    **{"\N{LEFT SINGLE QUOTATION MARK}": "textquoteleft", "\N{RIGHT SINGLE QUOTATION MARK}": "textquoteright"},
    **dict(zip("ßæÆøØłŁœŒ", ("ss", "ae", "AE", "o", "O", "l", "L", "oe", "OE"), strict=True)),
}
_SPELT = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"\\{command}{{}}" for character, command in _COMMANDS.items()},
    **{character: f"$\\{command}$" for character, command in _MATH.items()},
    **{'"': r"\texttt{\char34}", "\N{MINUS SIGN}": "$-$", "\N{NO-BREAK SPACE}": "~"},
}
# The command for each combining mark that LaTeX's default font encoding has.
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def latex(document: Document) -> str:
    """Each table carries the terms and the notes, since it is pasted into a paper on its own."""
    tables = (_table(table, document) for table in document.tables)
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *tables]) + "\n"


def _text(words: str) -> str:
    r"""
    >>> print(_text("Zoë--2 β 中"))
    Zo\"{e}-{}-2 $\beta$ \ifdefined\Umathchar 中\else [U+4E2D]\fi{}
    """
    spelt = "".join(map(_character, unicodedata.normalize("NFC", one_line(words))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", spelt)  # Two of a kind would be joined into a dash or a quotation mark.


def _character(character: str) -> str:
    if character in _SPELT or character.isascii():
        return _SPELT.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a character that it does not know. XeLaTeX and LuaLaTeX take it from the paper's own font.
    return rf"\ifdefined\Umathchar {character}\else [U+{ord(character):04X}]\fi{{}}"


def _table(table: Table, document: Document) -> str:
    spaced = [any(" [" in row[column] for row in table.rows) for column in range(1, len(table.columns))]
    rows = [_row([_text(row[0]), *map(_figure, row[1:], spaced)]) for row in table.rows]
    caption = "; ".join(filter(None, (table.title, document.heading)))
    notes = [r"\par\smallskip{\footnotesize\raggedright", *map(_text, document.notes), r"\par}"]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{_text(caption)}.}}\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{''.join('c' if one else 'r' for one in spaced)}}}",
            r"\toprule",
            *_headings(table),
            r"\midrule",
            *([*rows[:-1], r"\midrule", rows[-1]] if table.last_apart else rows),
            r"\bottomrule",
            r"\end{tabular}}",
            *(notes if document.notes else ()),
            r"\end{table}",
        ]
    )


def _headings(table: Table) -> list[str]:
    names, spans, rules, start = list(map(_text, table.columns)), [], "", 0
    for group, members in groupby(table.groups):
        stop = start + len(list(members))
        spans.append(rf"\multicolumn{{{stop - start}}}{{c}}{{{_text(group)}}}")
        rules += rf"\cmidrule(lr){{{start + 1}-{stop}}}" if group else ""
        if stop - start > _MOST_LEVEL_NAMES:
            names[start : stop - 1] = [rf"\rotatebox{{90}}{{{name}}}" for name in names[start : stop - 1]]
        start = stop
    return [" & ".join(spans) + r" \\", rules, _row(names)] if spans else [_row(names)]


def _figure(cell: str, spaced: bool) -> str:
    """In a column that has intervals, figures and intervals get boxes of fixed widths, so that both line up."""
    if not (spaced and (parts := _INTERVAL.fullmatch(cell))):
        return _text(cell)
    return rf"\makebox[2.4em][r]{{{parts[1]}}}\,\makebox[4.6em][l]{{\scriptsize{parts[2] or ''}}}"


def _row(cells: Sequence[str]) -> str:
    # Without the braces, a [ or * that starts a row would be read as an argument of the last row's end.
    return " & ".join([f"{{{cells[0]}}}", *cells[1:]]) + r" \\"
