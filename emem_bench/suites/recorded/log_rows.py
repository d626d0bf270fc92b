"""The rows of a robot's log, from CSV or JSON Lines. docs/recorded.md describes the columns."""

import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Annotated, Any

import pyjson5
from dateutil import parser
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat

from emem_agent import InputError, Seen
from emem_agent.plugins import suggest
from emem_bench.storage.text import Text, check, read_items, read_table
from scene_builder.world.kinds import palette

LARGEST_LOG, MOST_ROWS, LONGEST_TEXT = 64 * 2**20, 200_000, 10_000

_SEEN = re.compile(
    r"(?P<name>.+?)(?: \((?P<state>open|closed|on|off)\))?(?: (?P<held>held)| (?P<how>on|in) (?P<support>.+))?"
)
_SEEN_FIELDS = [field.name for field in fields(Seen) if field.name != "box"]


def _one_line(value: Any) -> Any:
    if isinstance(value, bool):  # A spreadsheet, or YAML, may have made an answer of `true` into this.
        return str(value).lower()
    if isinstance(value, str):
        value.encode()  # Half a surrogate pair could not be stored.
        return " ".join(value.split())
    return value


def _listed(value: Any) -> Any:
    """A list, the text of one, or entries between bars."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        try:
            return pyjson5.decode(value, maxdepth=2)
        except (pyjson5.Json5Exception, ValueError, OverflowError):  # The last two come from a bad `\U` escape.
            raise ValueError("it starts like a list, but is not one") from None
    if isinstance(value, str):
        return [entry for entry in value.split("|") if entry.strip()]
    return value if isinstance(value, list) else [value]


def _seen(value: Any) -> Any:
    """
    >>> _seen("red mug in top drawer")
    {'name': 'red mug', 'relation': 'in', 'support': 'top drawer', 'kind': 'mug', 'colour': 'red'}
    """
    if isinstance(value, str) and len(value) <= LONGEST_TEXT and (match := _SEEN.fullmatch(_one_line(value))):
        relation = match["held"] or match["how"]
        value = {"name": match["name"], "relation": relation, "support": match["support"], "state": match["state"]}
    if not isinstance(value, dict):
        raise ValueError("give a text such as 'red mug on counter', or an object with a name")
    given = {_column(key): _one_line(one) for key, one in value.items() if one not in (None, "")}
    if unknown := given.keys() - _SEEN_FIELDS:
        raise ValueError(f"a thing has no {min(unknown)!r}. It has {', '.join(_SEEN_FIELDS)}")
    first, _, rest = str(given.get("name", "")).lower().partition(" ")
    looks = {"kind": rest, "colour": first} if rest and first in palette() else {"kind": f"{first} {rest}".strip()}
    return given | {name: one for name, one in looks.items() if name not in given}


def _time(value: Any) -> datetime:
    """Taken only if it has one reading: 01/02/2025 may be either of two days, and a time alone may be any."""
    text = str(value).strip()
    orders = (False,) if re.match(r"\d{4}\D", text) else (False, True)
    try:
        readings = {
            parser.parse(text, default=default, dayfirst=order, yearfirst=order, tzinfos=_zone)
            for order in orders
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        }
        (reading,) = readings
    except (ValueError, OverflowError):
        raise ValueError(f"write {text[:40]!r} as a local date and time, such as 2025-03-04 18:30") from None
    return reading


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        raise ValueError("a zone's name may stand for several offsets")
    return None if offset is None else timezone(timedelta(seconds=offset))


def _number(value: Any) -> Any:
    """No pose runs to thousands, so a comma is a decimal one."""
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value.replace(",", ".").replace("\u2212", "-") if isinstance(value, str) else value


_Line = Annotated[Text, Field(max_length=LONGEST_TEXT), BeforeValidator(_one_line)]
_Lines = Annotated[list[Annotated[_Line, Field(min_length=1)]], BeforeValidator(_listed)]
_Number = Annotated[FiniteFloat | None, BeforeValidator(_number)]


class LogRow(BaseModel):
    """An empty cell counts as not given."""

    episode: _Line = ""
    id: _Line = ""
    time: Annotated[datetime | None, BeforeValidator(_time)] = None
    room: _Line = ""
    place: _Line = ""
    action: _Line = ""
    ok: bool = True
    feedback: _Line = ""
    speaker: _Line = ""
    speech: _Line = ""
    seen: Annotated[list[Annotated[Seen, BeforeValidator(_seen)]], BeforeValidator(_listed)] = []
    holding: _Line = ""
    picture: Text = ""
    x: _Number = None
    y: _Number = None
    z: _Number = None
    yaw: _Number = None
    pitch: _Number = None
    fov: Annotated[_Number, Field(ge=1, le=179)] = None
    question: _Line = ""
    choices: _Lines = []
    answer: _Lines = []
    family: _Line = ""
    evidence: _Lines = []


def read_rows(path: Path) -> Iterator[tuple[str, LogRow]]:
    """Each row that is not blank, with its place for messages."""
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    if not is_json and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise InputError(f"{path}: a log is one file, whose name ends in .csv, .tsv or .jsonl")
    for number, (where, cells) in enumerate(_objects(path) if is_json else _table(path)):
        if number == MOST_ROWS:
            raise InputError(f"{where}: a log may have {MOST_ROWS:,} rows at most")
        stripped = {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells.items()}
        if given := {name: cell for name, cell in stripped.items() if cell not in (None, "", [])}:
            yield where, check(LogRow, given, where)


def _objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for where, item in read_items(path, LARGEST_LOG, strict=True):
        if not isinstance(item, dict):
            raise InputError(f"{where}: a row of a log is a JSON object")
        yield where, dict(zip(_columns(list(item), where), item.values(), strict=True))


def _table(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    rows = read_table(path, "question", LARGEST_LOG)
    where, header = next(rows)
    columns = _columns([name for name in header if name], where)
    numbered = not header[0]  # pandas writes its index under no name.
    for where, cells in rows:
        if cells == header:  # Files that were joined.
            continue
        if any(cell for n, cell in enumerate(cells) if n >= numbered and (n >= len(header) or not header[n])):
            raise InputError(
                f"{where}: a cell stands under no column. Put quotes round a text that holds the delimiter."
            )
        yield where, dict(zip(columns, (cell for cell, name in zip(cells, header, strict=False) if name), strict=False))


def _column(name: str) -> str:
    return name.strip().lower()


def _columns(names: list[str], where: str) -> list[str]:
    columns, known = list(map(_column, names)), list(LogRow.model_fields)
    for n, (name, column) in enumerate(zip(names, columns, strict=True)):
        if column not in known:
            there = f"{suggest(column[:80], known)} The columns are {', '.join(known)}."
            raise InputError(f"{where}: there is no column {name[:80]!r}.{there}")
        if column in columns[:n]:
            raise InputError(f"{where}: the column {column!r} is given twice")
    return columns
