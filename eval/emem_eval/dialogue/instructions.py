"""A file of task instructions, such as LMEB's, and finding each subset's in it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.storage.text import read_items
from emem_eval.dialogue.tasks import Subset

_LARGEST = 16 << 20
_Names = tuple[str, ...]


def read_instructions(path: Path, subsets: Mapping[str, Subset]) -> dict[str, str]:
    """A JSON object of instructions by subset, or by task and then subset."""
    values = (value for _, value in read_items(path, _LARGEST, strict=True))
    given = {names: text for value in values for names, text in _flatten(value, (), path)}
    instructions = {}
    for name, subset in subsets.items():
        matches = _matches(list(given), _plain(subset.path))
        if not matches:
            raise InputError(f"{path}: there is no instruction for the subset {name!r}")
        if len({given[names] for names in matches}) > 1:
            raise InputError(
                f"{path}: the subset {name!r} could be any of {', '.join(map('/'.join, matches))}. "
                "Keep one of them, or put the data in a folder named for its task."
            )
        instructions[name] = given[matches[0]]
    return instructions


def _matches(entries: list[_Names], path: _Names) -> list[_Names]:
    """The same key has other texts in other tasks, so a task that is named in the subset's path decides."""
    plain = {names: _plain(names) for names in entries}
    if ends := [names for names in entries if path[-len(names) :] == plain[names]]:
        longest = max(ends, key=len)
        if len(longest) > 1:
            return [longest]
    for task in reversed(path):
        if own := [names for names in entries if len(names) > 1 and plain[names][0] == task]:
            # A key is the last part of a subset's path, or the task's own name where all its subsets share one text.
            found = ([names for names in own if plain[names][-1] == key] for key in (path[-1], task))
            return next((matches for matches in found if matches), ends)
    return ends or [names for names in entries if plain[names][-1] == path[-1]]


def _plain(names: Iterable[str]) -> _Names:
    """LMEB spells a name differently in its file and in its folders.

    >>> _plain(["CovidQA", "Covid-QA", "LMEB_SciFact", "knowledge_update"])
    ('covidqa', 'covidqa', 'scifact', 'knowledgeupdate')
    """
    return tuple(re.sub(r"^lmeb_|[-_ ]", "", name.lower()) for name in names)


def _flatten(value: Any, names: _Names, path: Path) -> Iterator[tuple[_Names, str]]:
    if isinstance(value, str) and names:
        yield names, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, (*names, *key.split("/")), path)
    else:
        raise InputError(f'{path}: expected a JSON object such as {{"single_hop": "Find the turn that answers"}}')
