"""Reading the YAML files that users write. Every one of them goes through `read_yaml`.

The reader guesses no types. A value stays the text that was typed, as it does on the command line, and the setting that
receives it makes a number or a switch of it. So `seed: 010` is 10, `out: 2024` is a folder, and `off` stays "off".
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from emem_agent import InputError
from emem_agent.limits import MB, as_text, read_within
from emem_agent.settings import read_settings

LARGEST_CONFIG = MB
DEEPEST_CONFIG = 20
MOST_VALUES = 100_000  # With aliases expanded.

_Settings = TypeVar("_Settings", bound=BaseModel)
_NOTHING = ("", "~", "null", "Null", "NULL")
_LITERAL = re.compile(r"true|false|-?(0|[1-9][0-9]{0,39})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")
_TAGGED: dict[str, Any] = {"int": int, "float": float, "bool": bool}
_LAYOUT = re.compile(r"^[ \xa0-]*([\w.-]+:[ \xa0]+)?", re.MULTILINE)  # A line's indent, and its key.


class _Unquoted(str):
    """Text that stood without quotes, and so may mean a number."""


def read_config(path: Path) -> dict[str, Any]:
    """A YAML or JSON mapping, with its top keys spelt as `by_setting` spells them."""
    if (config := read_yaml(path)) is None:
        raise InputError(f"{path}: the file is empty")
    if not isinstance(config, dict):
        raise InputError(f"{path}: a config is a mapping, with lines such as `seed: 0`")
    return by_setting(config, f"{path}:")


def by_setting(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    """The table with its keys in lower case and `-` read as `_`. Two spellings of one key are refused."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.strip().lower().replace("-", "_")) in found:
            raise InputError(f"{where} {name} is given twice")
        found[name] = value
    return found


def read_yaml(path: Path) -> Any:
    """A YAML 1.2 file as dicts, lists, texts and None. A key that is given twice is refused, at any depth."""
    # Text that was copied from a web page has no-break spaces, which YAML would take for letters.
    text = _LAYOUT.sub(lambda start: start[0].replace("\xa0", " "), as_text(read_within(path, LARGEST_CONFIG), path))
    try:
        return _Builder(path, YAML(typ="base", pure=True).parse(text)).document()
    except InputError:
        raise
    except MarkedYAMLError as error:
        where = f"{path}, line {error.problem_mark.line + 1}" if error.problem_mark else path
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{where}: not readable YAML: {cause}") from error
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # From a bad escape or `%YAML` version.
        raise InputError(f"{path}: not readable YAML: {' '.join(str(error).split())[:200]}") from error


class _Builder:
    """Builds values as the parser's events stream past, so that a limit stops the parser too."""

    def __init__(self, path: Path, parsed: Iterator[Any]) -> None:
        self._path, self._events, self._values = path, parsed, 0
        self._anchored: dict[str, tuple[Any, int, int]] = {}  # Each with its number of values, and its depth.
        self._deepest = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, events.NodeEvent) and (value := self._value(event, 0)) is not None:
                if found is not None:
                    raise self._refusal(event, "a second document begins here. Remove the `---` above it.")
                found = value
        return found

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchored:
                raise self._refusal(event, f"*{event.anchor} names no value that ends above it")
            value, size, levels = self._anchored[event.anchor]
            self._count(event, size, depth + levels)
            return value
        values, deepest, self._deepest = self._values, self._deepest, depth
        scalar, listed = isinstance(event, events.ScalarEvent), isinstance(event, events.SequenceStartEvent)
        self._count(event, 1, depth if scalar else depth + 1)
        tag = (event.tag or "").removeprefix("tag:yaml.org,2002:")
        if tag not in ("", "!", *(("str", "null", *_TAGGED) if scalar else ["seq" if listed else "map"])):
            raise self._refusal(event, f"not readable YAML: the tag {tag} is not supported")
        if scalar:
            value = self._scalar(event, tag)
        else:
            value = [self._value(one, depth + 1) for one in self._inside()] if listed else self._mapping(depth + 1)
        if event.anchor:
            self._anchored[event.anchor] = value, self._values - values, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _scalar(self, event: Any, tag: str) -> str | None:
        if tag in ("str", "!") or (event.style and not tag):
            try:  # JSON writes a character beyond the first 65,536 as two escapes.
                return str(event.value.encode("utf-16", "surrogatepass").decode("utf-16"))
            except UnicodeError:
                raise self._refusal(event, "an escape here is half of a character") from None
        if tag not in _TAGGED and event.value in _NOTHING:
            return None
        try:
            if tag:
                TypeAdapter(_TAGGED.get(tag, NoneType)).validate_python(event.value)
        except ValidationError:
            raise self._refusal(event, f"not readable YAML: {event.value[:40]!r} is no {tag}") from None
        return _Unquoted(event.value)

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._inside():
            if not isinstance(key := self._value(event, depth) or getattr(event, "value", None), str) or not key:
                raise self._refusal(event, "a key must be a word. Put quotes around a text that begins with { or [.")
            if key in own:
                raise self._refusal(event, f"{key} is given twice")
            own[str(key)] = value = self._value(next(self._events), depth)
            if key == "<<" and not all(isinstance(table, dict) for table in _listed(value)):
                raise self._refusal(event, "<< merges a mapping, or a list of mappings")
        merged = _listed(own.pop("<<", []))
        return {key: value for table in (*reversed(merged), own) for key, value in table.items()}

    def _inside(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values, self._deepest = self._values + values, max(self._deepest, depth)
        if self._values > MOST_VALUES or depth > DEEPEST_CONFIG:
            raise self._refusal(event, f"YAML may hold {MOST_VALUES:,} values, nested {DEEPEST_CONFIG} deep, at most")

    def _refusal(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self._path}, line {event.start_mark.line + 1}: {cause}")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_json(value: Any) -> str:
    """A value as JSON, in which a config's unquoted numbers and switches stand bare."""

    def typed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: typed(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return list(map(typed, value))
        return (
            json.loads(value.lower()) if isinstance(value, _Unquoted) and _LITERAL.fullmatch(value.lower()) else value
        )

    return json.dumps(typed(value), default=str)


def settle(cls: type[_Settings], config: Path | None, options: Mapping[str, Any]) -> _Settings:
    """Settings from a config file, overridden by the `options` that were given. An error names the option or file."""
    given = {name: value for name, value in options.items() if value is not None and value != []}
    return read_settings(cls, [(f"{config}:", read_config(config) if config else {}), (None, given)])
