"""Reading a reply. Wrapping is forgiven; anything that would take a guess is unreadable."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from emem_agent.contracts import ReplyT
from emem_agent.models.messages import reply_schema

_OPEN = re.compile(r"<think(?:ing)?>|\[THINK\]", re.IGNORECASE)
_CLOSE = re.compile(r"</think(?:ing)?>|\[/THINK\]", re.IGNORECASE)
_MARK = re.compile(r'\\.|["{}]', re.DOTALL)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_LISTED_ERRORS = 3


class Unreadable(Exception):
    """The message says what is wrong, in words fit to show the model."""


def strip_reasoning(text: str) -> str:
    """Drops inline reasoning, whether its tags are paired, only closed, or never closed.

    >>> strip_reasoning("The mug is red.</think>goto sofa<think>Or perhaps")
    'goto sofa'
    """
    return _OPEN.split(_CLOSE.split(text)[-1])[0].strip()


def read_reply(text: str, reply: type[ReplyT]) -> ReplyT:
    """The one JSON value in `text` that is meant as `reply`, or `Unreadable`."""
    # Tags in the strings of a bare JSON reply are its content.
    answer = text.strip() if _is_json(text) else strip_reasoning(text)
    if not answer:
        raise Unreadable("it is empty")
    schema = reply_schema(reply)
    if "$ref" in schema:
        schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
    if "properties" in schema:
        answer = _only_object(answer, set(schema["properties"]))
    elif fenced := _FENCE.fullmatch(answer):
        answer = fenced[1]
    try:
        _load(answer)
        return reply.model_validate_json(answer)
    except ValidationError as error:
        faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:_LISTED_ERRORS]]
        raise Unreadable("; ".join(f"{where or 'the reply'}: {what}" for where, what in faults)) from None
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON: {error}") from None


def _only_object(text: str, keys: set[str]) -> str:
    """Of the outermost objects, the one that uses the schema's keys.

    Any other would pass for a reply whose fields all have defaults, and so would `{}` in the middle of prose.
    """
    meant: dict[str, str] = {}
    for span, closed in _outermost(text):
        if not closed:
            raise Unreadable("its JSON object is not closed")
        try:
            value = _load(span)
        except ValueError:
            if any(key in span for key in keys):
                meant[span] = span
            continue
        if keys & value.keys() or (not value and text.replace(span, "", 1).strip("` \r\n").lower() in ("", "json")):
            meant[json.dumps(value, sort_keys=True)] = span
    if len(meant) > 1:
        raise Unreadable("it holds several different JSON objects")
    if not meant:
        raise Unreadable(f"it holds no JSON object with the keys {', '.join(sorted(keys))}")
    return meant.popitem()[1]


def _outermost(text: str) -> Iterator[tuple[str, bool]]:
    """Each outermost span in braces, and whether it is closed. Part of a broken object is never offered as a whole."""
    depth, start, quoted = 0, 0, False
    for mark in _MARK.finditer(text):
        if mark[0] == '"':
            quoted = depth > 0 and not quoted
        elif mark[0] == "{" and not quoted:
            start = start if depth else mark.start()
            depth += 1
        elif mark[0] == "}" and not quoted and depth:
            depth -= 1
            if not depth:
                yield text[start : mark.end()], True
    if depth:
        yield text[start:], False


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _load(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_rivals, parse_constant=_refuse_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _without_rivals(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    for key, item in pairs:
        if item != value[key]:
            raise ValueError(f"{key!r} is given twice")
    return value


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
