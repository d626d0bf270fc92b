"""Reading a reply. An answer that is plainly there is read; anything that would take a guess is unreadable."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from emem_agent.contracts import ReplyT
from emem_agent.models.fitting import Schema, fit, resolve
from emem_agent.models.loose_json import load, outermost

_OPEN = re.compile(r"<think(?:ing)?>|\[THINK\]", re.IGNORECASE)
_CLOSE = re.compile(r"</think(?:ing)?>|\[/THINK\]", re.IGNORECASE)
_WRAPPING = re.compile(r"`++(?:json5?|python)?|</?(?:answer|tool_call)>|[\ufeff*]", re.IGNORECASE)
_FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
_FINAL = re.compile(r"\bfinal(?: \w+)?(?: is)?:\s*\Z", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\b(?:or|alternatively|otherwise)\W*\Z", re.IGNORECASE)
_ENVELOPES = ("arguments", "parameters", "properties", "reply", "answer", "response")
_NEARBY = 80  # Characters on each side that show how a piece of JSON stands in the text.
_ENDLESS = 32  # More white space than any layout leaves at the end.
_LISTED_ERRORS = 3


class Unreadable(Exception):
    """The message says what is wrong, in words fit to show the model."""


class _Candidate(NamedTuple):
    """JSON that may be the answer, or the `ValueError` of loading it, with the text on each side."""

    value: Any
    before: str
    after: str

    @property
    def starts_line(self) -> bool:
        return not self.before.rpartition("\n")[2].strip()

    @property
    def stands_alone(self) -> bool:
        return self.starts_line and not self.after.partition("\n")[0].strip()

    @property
    def ends_reply(self) -> bool:
        return not self.after.strip(" \t\r\n.")


def strip_reasoning(text: str) -> str:
    """Drops inline reasoning, whether its tags are paired, only closed, or never closed.

    >>> strip_reasoning("The mug is red.</think>goto sofa<think>Or perhaps")
    'goto sofa'
    """
    return _OPEN.split(_CLOSE.split(text)[-1])[0].strip()


def stalled(text: str) -> bool:
    """Whether the text ends in endless white space, which a server that enforces a schema may allow."""
    return len(text) - len(text.rstrip()) >= _ENDLESS


def read_reply(text: str, reply: type[ReplyT], *, capped: bool = False) -> ReplyT:
    """The one JSON value in `text` that is meant as `reply`, or `Unreadable`. `capped` says that it was cut off."""
    # Tags in the strings of a bare JSON reply are its content.
    answer = strip_reasoning(text) if isinstance(_load(text), ValueError) else text.strip()
    if not answer:
        raise Unreadable("it is empty")
    root = _schema(reply)
    if "properties" in resolve(root, root):
        value = _choose(list(_candidates(answer, root, stalled(text))), root, capped)
    else:
        value = _load(_FENCE.sub("", answer))
    if isinstance(value, ValueError):
        raise Unreadable(f"it is not valid JSON: {value}")
    with suppress(ValidationError):  # The class's own validators and aliases come first.
        return reply.model_validate_json(json.dumps(value))
    try:
        return reply.model_validate_json(json.dumps(fit(value, root, root)))
    except ValidationError as error:
        faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:_LISTED_ERRORS]]
        raise Unreadable("; ".join(f"{where[:_NEARBY] or 'the reply'}: {what}" for where, what in faults)) from None
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None


def _candidates(text: str, root: Schema, stalled: bool) -> Iterator[_Candidate]:
    """The outermost objects that use the schema's keys, and a closing list that only one field could take.

    Any other object would pass for a reply whose fields all have defaults, and so would `{}` in the middle of prose.
    """
    fields = resolve(root, root)["properties"]
    lists = [key for key, field in fields.items() if resolve(field, root).get("type") == "array"]
    envelopes = (*_ENVELOPES, root.get("title", "").lower())
    bare = len(lists) == 1 and _WRAPPING.sub("", text[-_NEARBY:]).rstrip(" \t\r\n.").endswith("]")
    listed: list[_Candidate] = []
    for start, end, unclosed in outermost(text):
        span = text[start:end]
        # A model that stalls earlier than its last brace, or in mid-number, had more to say.
        if unclosed and not (stalled and unclosed == 1 and span[0] == "{" and span[-1] not in ",0123456789"):
            raise Unreadable("its JSON object is not closed")
        named = any(key in span for key in fields)
        if not named and len(text) - end > _NEARBY and not (bare and span[0] == "["):
            continue
        before = _WRAPPING.sub("", text[max(0, start - _NEARBY) : start])
        after = _WRAPPING.sub("", text[end : end + _NEARBY]) + "…" * (end + _NEARBY < len(text))
        found = _Candidate(_load(span + "}" * unclosed), before, after)
        items = found.value if isinstance(found.value, list) else [found.value]
        if meant := [inner for item in items if (inner := _unwrap(item, fields, envelopes))]:
            yield from (found._replace(value=inner) for inner in meant)
        elif isinstance(found.value, ValueError):
            if named:
                yield found
        elif not found.value and (before.strip() or not found.ends_reply):
            continue
        elif found.value == {}:
            yield found
        elif bare and isinstance(found.value, list):
            label = before.rpartition("\n")[2].strip(" \"':").lower()
            if label in ("", lists[0], *envelopes) or _FINAL.search(before):
                listed.append(found._replace(value={lists[0]: found.value}))
                yield from listed if found.ends_reply else ()


def _unwrap(value: Any, fields: Schema, envelopes: tuple[str, ...]) -> dict[str, Any] | None:
    """`value` if it uses the schema's keys, or else what does so in its envelope, such as a tool call's arguments."""
    if not isinstance(value, dict):
        return None
    if value.keys() & fields.keys():
        return value
    inner = (_load(item) if isinstance(item, str) else item for key, item in value.items() if key.lower() in envelopes)
    meant = [item for item in inner if isinstance(item, dict) and item.keys() & fields.keys()]
    return meant[0] if len(meant) == 1 else None


def _choose(found: list[_Candidate], root: Schema, capped: bool) -> Any:
    """The only answer, or the last one where the others are plainly drafts in the thinking before it."""
    if not found:
        raise Unreadable(
            f"it holds no JSON object with the keys {', '.join(sorted(resolve(root, root)['properties']))}"
        )
    last = found[-1]
    if capped and not (last.starts_line or last.ends_reply):
        raise Unreadable("it was cut off before its answer")
    if rivals := [other for other in found if other.value != last.value]:
        set_apart = last.starts_line and not any(rival.stands_alone for rival in rivals)
        final = set_apart or (_FINAL.search(last.before) and last.before != rivals[-1].before)
        if capped or not (final and last.ends_reply) or _ALTERNATIVE.search(last.before):
            raise Unreadable("it holds several different JSON objects")
    return last.value


def _load(text: str) -> Any:
    try:
        return load(text)
    except ValueError as error:
        return error


@lru_cache(maxsize=256)
def _schema(reply: type[BaseModel]) -> Schema:
    return reply.model_json_schema()
