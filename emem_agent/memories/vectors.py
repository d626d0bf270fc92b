"""Vector search: an index that embeds what is new, in one batch, when it is next asked."""

import numpy as np

from emem_agent.contracts import Record
from emem_agent.embedders import Embedder
from emem_agent.embedders.contract import Vectors
from emem_agent.memories.words import Scores


def said(record: Record) -> str:
    """The text from the speaker's name on. A heading before it repeats `time` and `session`, and blurs a vector.

    >>> from datetime import datetime
    >>> said(Record("1", "8 May, turn 3. Ana: I moved.", datetime(2023, 5, 8), speaker="Ana"))
    'Ana: I moved.'
    """
    start = record.text.find(f"{record.speaker}: ", 0, 120) if record.speaker and record.time else -1
    return record.text[max(start, 0) :]


class VectorIndex:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: Vectors | None = None
        self._waiting: list[str] = []

    def add(self, text: str) -> None:
        self._waiting.append(text)

    def scores(self, query: str) -> Scores:
        """The cosine of each text with the query, in order of adding."""
        if self._waiting:
            fresh = self._embedder.embed(self._waiting)
            self._vectors = fresh if self._vectors is None else np.concatenate([self._vectors, fresh])
            self._waiting = []
        if self._vectors is None:
            return np.zeros(0)
        return np.asarray(self._vectors @ self._embedder.embed([query], query=True)[0], np.float64)
