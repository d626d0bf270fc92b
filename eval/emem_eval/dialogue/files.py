"""Text, JSON and JSON Lines as people save them."""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from emem_agent import InputError

RowT = TypeVar("RowT", bound=BaseModel)


def _as_text(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return ""
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Id = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text ({error}). Save it as UTF-8.") from error
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


_GAP = re.compile(r"[\s\ufeff]*")  # Files that were joined keep their marks.


def read_items(path: Path) -> Iterator[tuple[str, Any]]:
    """The values of a JSON Lines file, or the items of a JSON list, each with its place for messages."""
    text, decoder = read_text(path), json.JSONDecoder()
    end, counted, line = 0, 0, 1
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: this is not valid JSON: {error.msg}") from error
        if isinstance(value, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def check(row: type[RowT], value: Any, where: str) -> RowT:
    if not isinstance(value, dict):
        raise InputError(f"{where}: expected a JSON object, found {json.dumps(value)[:40]}")
    try:
        return row.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = "is missing" if first["type"] == "missing" else f"is wrong: {first['msg']}"
        raise InputError(f"{where}: the field {field!r} {cause}") from error
