"""An episode's trace, which is handed over a task at a time."""

import json
from collections import Counter
from typing import Any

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
        note = json.loads(text := json.dumps({**fields, "event": event}, default=_plain))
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


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)
