"""Relevance judgements: LMEB's and BEIR's three columns, or TREC's four, with or without a header."""

import csv
import re
from pathlib import Path

from emem_agent import InputError
from emem_agent.limits import MB
from emem_bench.storage.text import read_text

_LARGEST = 256 * MB
_HEADINGS = (r"q(uery)?(id)?", r"(corpus|doc|document|passage)(id|no)?|[dp]id", r"score|rel(evance)?|label|grade")
_NO_VALUE = re.compile(r"[-+]?(nan|inf|infinity|n/?a|null|none|true|false)?", re.IGNORECASE)


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """For each query, each judged document's grade."""
    lines = [
        (number, line)
        for number, line in enumerate(read_text(path, _LARGEST).split("\n"), 1)
        if line.strip(' \t,;"') and not line.startswith(("# ", "sep="))
    ]
    delimiter = next((mark for mark in "\t;," if lines and mark in lines[0][1]), None)
    judged: dict[str, dict[str, int]] = {}
    columns: list[int] | None = None
    for number, line in lines:
        try:
            cells = line.split() if delimiter is None else next(csv.reader([line], delimiter=delimiter))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        cells = [cell.strip().strip('"') for cell in cells]
        if heading := _columns(cells):
            columns = heading
            continue
        while not cells[-1]:
            cells.pop()
        if columns and max(columns) < len(cells):
            query, document, score = (cells[column] for column in columns)
        elif not columns and len(cells) in (3, 4):
            query, document, score = cells[0], cells[-2], cells[-1]
        else:
            raise InputError(f"{path}, line {number}: expected a query id, a document id and a score: {line[:60]!r}")
        if (grade := _grade(score)) is None:
            if number == lines[0][0] and not re.search(r"\d", line) and not _NO_VALUE.fullmatch(score):
                continue  # A header in words that we do not know.
            raise InputError(f"{path}, line {number}: the score {score!r} is not a whole number")
        if not query or not document:
            raise InputError(f"{path}, line {number}: an id is empty")
        if judged.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(f"{path}, line {number}: {query} and {document} already have another score")
    if not judged:
        raise InputError(f"{path}: there are no judgements in it")
    return judged


def _columns(cells: list[str]) -> list[int] | None:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    found = [[place for place, name in enumerate(names) if re.fullmatch(heading, name)] for heading in _HEADINGS]
    return [places[0] for places in found] if all(found) else None


def _grade(score: str) -> int | None:
    try:
        value = float(re.sub(r",0$", "", score))
    except ValueError:
        return None
    return int(value) if value.is_integer() else None
