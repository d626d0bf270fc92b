"""The verbatim memory's ranking: words, vectors and time, each turn helped by those around it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from pydantic import Field

from emem_agent.contracts import Record
from emem_agent.memories.times import asks_for_latest, nearness
from emem_agent.memories.words import Scores
from emem_agent.options import MemoryOptions


class Weights(MemoryOptions):
    """In standard deviations of the query's cosines. They were chosen on LoCoMo's first three conversations."""

    words: float = Field(6, ge=0)
    vectors: float = Field(1, ge=0)
    time: float = Field(6, ge=0)
    speaker: float = Field(2, ge=0)
    neighbours: float = Field(0.3, ge=0)
    session: float = Field(0.5, ge=0)


# A reply often leaves its subject in the turn before, and one speaker's turns lie two apart.
_NEIGHBOURS = {1: 1.0, -1: 2 / 3, 2: 2 / 3, -2: 2 / 3}
_LATEST = 1 / 3


class Fusion:
    def __init__(self, records: Sequence[Record], weights: Weights) -> None:
        self._weights = weights
        labels = [f"session {record.session}" if record.session else str(place) for place, record in enumerate(records)]
        self._sessions = np.unique(labels, return_inverse=True)[1]
        self._names, self._speakers = np.unique([record.speaker for record in records], return_inverse=True)
        self._times = np.array([_naive(record.time) for record in records], "datetime64[s]")
        self._age = np.argsort(np.argsort(self._times.astype(np.int64), kind="stable")) / len(records)

    def __len__(self) -> int:
        return len(self._sessions)

    def scores(self, query: str, words: Scores, cosines: Scores, now: datetime | None = None) -> Scores:
        weights = self._weights
        own: Scores = weights.words * words / (words.max() or 1)
        own += weights.vectors * (cosines - cosines.mean()) / max(cosines.std(), 1e-6)
        scores = own + weights.neighbours * self._around(own) + weights.session * self._best_of_session(own)
        named = np.array([bool(name and re.search(rf"\b{re.escape(name)}\b", query, re.I)) for name in self._names])
        scores += weights.speaker * named[self._speakers] + weights.time * nearness(query, self._times, _naive(now))
        if asks_for_latest(query):
            scores += weights.time * _LATEST * self._age
        return scores

    def _around(self, own: Scores) -> Scores:
        total, places = np.zeros_like(own), np.arange(len(own))
        for distance, share in _NEIGHBOURS.items():
            others = np.clip(places - distance, 0, len(own) - 1)
            total += share * own[others] * ((places - others == distance) & (self._sessions[others] == self._sessions))
        return total

    def _best_of_session(self, own: Scores) -> Scores:
        best = np.full(self._sessions.max() + 1, -np.inf)
        np.maximum.at(best, self._sessions, own)
        return best[self._sessions]


def _naive(time: datetime | None) -> datetime | None:
    return time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time
