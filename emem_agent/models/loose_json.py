"""Finding JSON in text and loading it as models write it, in time that is linear in the text's length."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyjson5

# A string that is never closed runs to the end of the text, so that no character is scanned twice.
_QUOTED = r'"(?:[^"\\]|\\.)*+"?|' + r"(?<!\w)'(?:[^'\\]|\\.)*+'?|“[^”]*+”?|(?<!:)//[^\n]*+"
# Brackets in prose, as in "{as asked}" or "[see above]", open nothing.
_OPENING = re.compile(r"""\{(?!\s*+\w++(?!\s*+:))|\[(?=\s*+["'“{\[\]]|[-\d.,\s]*+\])""")
_BRACKET = re.compile(_QUOTED + r"|[\[\]{}]", re.DOTALL)
_TOKEN = re.compile(_QUOTED + r"|:|\b(?:None|True|False)\b", re.DOTALL)
_PYTHON = {"None": "null", "True": "true", "False": "false"}


def outermost(text: str) -> Iterator[tuple[int, int, int]]:
    """The start and end of each outermost object or list, and how many of its brackets are never closed.

    >>> list(outermost('So {"a": "}"} or {"a": [1'))
    [(3, 13, 0), (17, 25, 2)]
    """
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for mark in _BRACKET.finditer(text, opening.start()):
            depth += (mark[0] in "{[") - (mark[0] in "]}")
            if not depth:
                end = mark.end()
                break
        yield opening.start(), end, depth


def load(text: str) -> Any:
    """JSON or JSON5, with Python's constants and curly quotes too. Nothing is guessed: the rest is a `ValueError`.

    >>> load("{room: None, 'entities': [“red mug”,]}")
    {'room': None, 'entities': ['red mug']}
    """
    try:
        try:
            value = json.loads(text, object_pairs_hook=_without_rivals, strict=False)
        except json.JSONDecodeError as error:
            value = _load_loose(text, error)
        json.dumps(value, allow_nan=False)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def _load_loose(text: str, fault: ValueError) -> Any:
    try:
        value = pyjson5.decode(_TOKEN.sub(_as_json5, text))
    except (pyjson5.Json5Exception, ValueError, OverflowError):  # The last two come from a `\U` beyond Unicode.
        raise fault from None
    if _TOKEN.findall(text).count(":") != _TOKEN.findall(json.dumps(value)).count(":"):
        raise ValueError("a key is given twice")
    return value


def _as_json5(token: re.Match[str]) -> str:
    text = token[0]
    return json.dumps(text[1:-1]) if text[0] == "“" else _PYTHON.get(text, text).replace("\n", r"\n")


def _without_rivals(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    for key, item in pairs:
        if item is not value[key] and item != value[key]:
            raise ValueError(f"{key!r} is given twice")
    return value
