"""An episode's trace, which is handed over a task at a time."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from emem_agent.limits import nests_beyond
from emem_bench.storage.text import DEEPEST_JSON
from emem_eval.scoring.evidence import lists_steps

LARGEST_TRACE = 64 * 2**20
"""Bytes of JSON for one task. An event that does not fit is left out, though it still counts in the task's row."""

_SCORED = ("event", "steps", "frames", "perceived", "tokens")


class TraceLog:
    """Implements `Trace`. Each event is copied as it comes, since the agent may go on to change what it passed."""

    def __init__(self, limit: float = LARGEST_TRACE) -> None:
        self._limit = limit
        self.kept_bytes: int | None = None
        self._clear()

    def __call__(self, event: str, /, **fields: Any) -> None:
        note, text = _copy({**fields, "event": event})
        if lists_steps(note, "evidence"):
            self.scored.append({name: note.get(name) for name in _SCORED})
        elif event == "kept" and isinstance(size := note.get("bytes"), int | float) and 0 <= size < 2**63:
            self.kept_bytes = int(size)
        elif event == "call" and isinstance(note.get("images"), int):
            self.counts["frames_sent"] += note["images"]
        elif event == "lost_write":
            self.counts["lost_writes"] += 1
        if len(text) <= self._room:
            self._room -= len(text)
            self._events.append(note)
        else:
            self._left_out += 1

    def insist(self, event: str, **fields: Any) -> None:
        """For the loop's own events, which are few and short, and without which a trace cannot be read."""
        self._events.append({**fields, "event": event})
        self.scored.append({"event": event})

    def take(self) -> list[dict[str, Any]]:
        """The events since the last call."""
        if self._left_out:
            self.insist("left_out", events=self._left_out, limit=self._limit)
        events = self._events
        self._clear()
        return events

    def _clear(self) -> None:
        self._events: list[dict[str, Any]] = []
        self.scored: list[dict[str, Any]] = []  # The evidence, in order among the moves.
        self.counts: Counter[str] = Counter()
        self._room, self._left_out = self._limit, 0


def _copy(note: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The note as JSON can hold it, and that JSON. Whatever is in a note, it must not end an episode."""
    with suppress(Exception):
        if not nests_beyond(copy := json.loads(text := json.dumps(note, default=_plain)), DEEPEST_JSON):
            return copy, text
    copy = _mended(note, ())
    return copy, json.dumps(copy)


def _mended(value: Any, around: tuple[int, ...]) -> Any:
    """The slow way, for odd keys, circles, great depth, and objects that cannot be printed."""
    try:
        if not isinstance(value, dict | list | tuple | str | int | float | None):
            value = _plain(value)
        if not isinstance(value, dict | list | tuple):
            return json.loads(json.dumps(value, default=str))
        if id(value) in around or len(around) >= DEEPEST_JSON:
            return "..."
        around += (id(value),)
        if isinstance(value, dict):
            return {str(_mended(key, around)): _mended(inner, around) for key, inner in list(value.items())}
        return [_mended(inner, around) for inner in value]
    except Exception:
        return f"<{type(value).__name__}>"


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)
