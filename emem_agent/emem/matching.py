"""Matching text by words and by meaning, at a cost that does not grow with the history."""

import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem.english import words
from emem_agent.memories.words import FUNCTION_WORDS, terms

T = TypeVar("T")

_POSTINGS = 64
_RECENT = 512
_ALIKE = 0.4


@lru_cache(maxsize=16384)
def _vector(text: str) -> NDArray[np.float32]:
    # One text a call, so that a vector never depends on what else was in its batch.
    embedder = default_embedder()
    assert embedder is not None
    vector: NDArray[np.float32] = embedder.embed([text])[0]
    return vector


def similarities(text: str, others: Sequence[str]) -> list[float]:
    """Cosines of sentence embeddings or, without the embedder, the share of words in common."""
    if default_embedder() is None:
        own = set(words(text))
        return [len(own & set(words(other))) / max(1, len(own | set(words(other)))) for other in others]
    vector = _vector(text)
    return [float(vector @ _vector(other)) for other in others]


def kinship(kind: str, kinds: Sequence[str]) -> float:
    """How well a kind of object fits among others: its cosine with their centre."""
    if default_embedder() is None:
        return max(similarities(kind, kinds))
    # The article makes `watch` and `plate` nouns. A colour would pull unlike things together, and is left out.
    centre = np.mean([_vector(f"a {other}") for other in kinds], axis=0)
    return float(_vector(f"a {kind}") @ centre / np.linalg.norm(centre))


def _terms(text: str) -> list[str]:
    """Numbers tell one shelf from the next, however short they are."""
    return list(dict.fromkeys([*terms(text, FUNCTION_WORDS), *filter(str.isdigit, words(text))]))


class TextIndex(Generic[T]):
    """Keeps the latest value for each distinct text. A search reads each word's latest texts only."""

    def __init__(self) -> None:
        self._values: OrderedDict[str, T] = OrderedDict()
        self._postings: defaultdict[str, OrderedDict[str, None]] = defaultdict(OrderedDict)

    def add(self, text: str, value: T) -> None:
        self._values[text] = value
        self._values.move_to_end(text)
        for term in _terms(text):
            self._postings[term][text] = None
            self._postings[term].move_to_end(text)

    def by_words(self, query: str, k: int) -> list[T]:
        """Rare words count for more, and the later of two equal matches comes first."""
        scores: Counter[str] = Counter()
        for term in _terms(query):
            if texts := self._postings.get(term):
                weight = round(1000 * math.log(1 + len(self._values) / len(texts)))
                scores.update(dict.fromkeys(islice(reversed(texts), _POSTINGS), weight))
        return [self._values[text] for text, _ in scores.most_common(k)]

    def by_meaning(self, query: str, k: int) -> list[T]:
        texts = list(islice(reversed(self._values), _RECENT))
        if not texts or not query.strip():
            return []
        ranked = sorted(zip(similarities(query, texts), texts, strict=True), key=lambda pair: -pair[0])
        return [self._values[text] for score, text in ranked[:k] if score >= _ALIKE]
