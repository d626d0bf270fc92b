"""Text, JSON, JSON Lines and CSV as people save them."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from emem_agent import InputError
from emem_agent.limits import GB, MB, as_text, nests_beyond, read_within, too_large

RowT = TypeVar("RowT", bound=BaseModel)
DEEPEST_JSON = 32
LONGEST_LINE, LARGEST_BY_LINE = 64 * MB, 32 * GB


def _as_text(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return ""
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Id = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]


def read_text(path: Path, largest: int) -> str:
    """`largest` is in bytes."""
    return _decoded(read_within(path, largest), path)


def _decoded(data: bytes, path: Path) -> str:
    return unicodedata.normalize("NFC", as_text(data, path))


_GAP = re.compile(r"[\s\ufeff]*")  # Files that were joined keep their marks.


def read_items(path: Path, largest: int, *, strict: bool = False) -> Iterator[tuple[str, Any]]:
    """The values of a JSON Lines file, or the items of a JSON list, each with its place for messages.

    With `strict`, a key that is given twice is refused.
    """
    yield from _items(read_text(path, largest), path, 1, strict)


def read_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """As `read_items`, but a file of over `LONGEST_LINE` bytes is read a line at a time, and must be in UTF-8."""
    try:
        if (size := path.stat().st_size) > LARGEST_BY_LINE:
            raise too_large(path, LARGEST_BY_LINE)
        if size <= LONGEST_LINE:
            yield from read_items(path, LONGEST_LINE)
            return
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), 1):
                if len(line) > LONGEST_LINE:
                    raise too_large(f"{path}, line {number}", LONGEST_LINE, "a line")
                yield from _items(_decoded(line, path).rstrip("\n"), path, number, strict=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _items(text: str, path: Path, first: int, strict: bool) -> Iterator[tuple[str, Any]]:
    for line, value in json_values(text, path, first, strict=strict):
        if isinstance(value, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def json_values(text: str, path: Path, first: int = 1, *, strict: bool = False) -> Iterator[tuple[int, Any]]:
    """The JSON values that follow each other in a text, each with its line. The text begins on the line `first`."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique if strict else None)
    end, counted, line = 0, 0, first
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
            if nests_beyond(value, DEEPEST_JSON):
                raise RecursionError
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {first + error.lineno - 1}: this is not valid JSON: {error.msg}") from error
        except RecursionError:
            raise InputError(f"{path}, line {line}: JSON may be nested {DEEPEST_JSON} deep at most") from None
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {str(error).partition(';')[0]}") from error
        yield line, value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return found


def read_table(path: Path, column: str, largest: int) -> Iterator[tuple[str, list[str]]]:
    """The header of a CSV file and then each row that is not blank, each with its place for messages.

    The header is the first line that names `column`, and it shows the delimiter. Only a title may stand above it.
    """
    text = read_text(path, largest)
    cell = rf'[ "\ufeff]*{re.escape(column)}[ "]*'
    if not (header := re.search(rf"([,;\t]){cell}(?=\1|$)|^{cell}([,;\t])", text, re.IGNORECASE | re.MULTILINE)):
        raise InputError(f"{path}: no line is a header with the column {column!r}, between commas, semicolons or tabs")
    rows = csv.reader(io.StringIO(text), delimiter=header[1] or header[2], skipinitialspace=True, strict=True)
    heading, line = text.count("\n", 0, header.start()) + 1, 1
    try:
        for row in rows:
            cells = [cell.strip().lstrip("\ufeff") for cell in row]
            if line < heading and sum(map(bool, cells)) > 2:
                raise InputError(f"{path}, line {line}: this row stands above the header, which is line {heading}")
            if line >= heading and any(cells):
                yield f"{path}, line {line}", cells
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: this is not valid CSV: {error}") from error


def check(row: type[RowT], value: Any, where: str) -> RowT:
    if not isinstance(value, dict):
        raise InputError(f"{where}: expected a JSON object, found {json.dumps(value)[:40]}")
    try:
        return row.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = (
            "is missing" if first["type"] == "missing" else f"is wrong: {first['msg'].removeprefix('Value error, ')}"
        )
        raise InputError(f"{where}: the field {field!r} {cause}") from error
