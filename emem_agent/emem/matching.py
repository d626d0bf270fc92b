"""Matching text by words and by meaning, at a cost that does not grow with the history."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem.english import words
from emem_agent.emem.store import Store
from emem_agent.memories.words import FUNCTION_WORDS, terms

_POSTINGS = 64
_RECENT = 512
_ALIKE = 0.4
_OF_A_SORT, _PHRASE_WEIGHT = "{}, and other household things of the same category", 0.6  # Chosen on val lives.
_NOUN_WEIGHT, _RIDGE = 0.3, 0.5  # Chosen on TidyBot's even-numbered scenarios.


@lru_cache(maxsize=4096)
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


def akin(kind: str, other: str) -> float:
    """How far two kinds of object are of one sort. Unrelated ones score about 0.1."""
    if default_embedder() is None:
        return similarities(kind, [other])[0]
    return float(_sort_vector(kind) @ _sort_vector(other))


@lru_cache(maxsize=4096)
def _sort_vector(kind: str) -> NDArray[np.float32]:
    """The phrase draws out a thing's sort rather than its spelling. What the phrase itself adds is taken off again."""
    vector = _vector(_OF_A_SORT.format(kind)) - _PHRASE_WEIGHT * _vector(_OF_A_SORT.format("something"))
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


def preferences(kind: str, groups: Sequence[Sequence[str]]) -> list[float]:
    """How well a kind of object fits each of several rival groups, by ridge regression on their members.

    Unlike `kinship` it discounts what the groups have in common, such as that all are food. A name's last word says
    most about what the thing is, so it counts extra.
    """
    if default_embedder() is None or not groups:
        return [kinship(kind, group) for group in groups]
    names = [kind, *(name for group in groups for name in group)]
    vectors = np.array([_vector(f"a {name}") + _NOUN_WEIGHT * _vector(f"a {_last_noun(name)}") for name in names])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors[1:].mean(axis=0)
    asked, members, labels = vectors[0], vectors[1:], np.repeat(np.eye(len(groups)), list(map(len, groups)), axis=0)
    scores = members @ asked @ np.linalg.solve(members @ members.T + _RIDGE * np.eye(len(members)), labels)
    return list(map(float, scores))


def _last_noun(name: str) -> str:
    return next((word for word in reversed(name.split()) if not word.isdigit()), name)


def content_terms(text: str) -> list[str]:
    """Numbers tell one shelf from the next, however short they are."""
    return list(dict.fromkeys([*terms(text, FUNCTION_WORDS), *filter(str.isdigit, words(text))]))


class TextIndex:
    """Keeps the latest step of each distinct text on one `shelf`. A search reads each word's latest texts only."""

    def __init__(self, store: Store, shelf: str) -> None:
        self._store, self._shelf = store, shelf

    def add(self, text: str, step: int = 0) -> None:
        self.remove(text)
        number = self._store.run("INSERT INTO texts VALUES (NULL, ?, ?, ?)", self._shelf, text, step)
        self._store.run_each("INSERT INTO terms VALUES (?, ?, ?)", self._postings(text, number))

    def remove(self, text: str) -> None:
        if number := self._store.one("SELECT id FROM texts WHERE shelf = ? AND text = ?", self._shelf, text):
            self._store.run("DELETE FROM texts WHERE id = ?", number)
            self._store.run_each(
                "DELETE FROM terms WHERE (shelf, term, text) = (?, ?, ?)", self._postings(text, number)
            )

    def by_words(self, query: str, k: int) -> list[tuple[str, int]]:
        """Texts with their steps. Rare words count for more, and the later of two equal matches comes first."""
        scores: Counter[int] = Counter()
        latest = "SELECT text FROM terms WHERE shelf = ? AND term = ? ORDER BY text DESC LIMIT ?"
        for term in content_terms(query):
            if texts := self._store.column(latest, self._shelf, term, _POSTINGS):
                scores.update(dict.fromkeys(texts, round(1000 * math.log(1 + _RECENT / len(texts)))))
        best = sorted(scores, key=lambda number: (-scores[number], -number))[:k]
        return [self._store.rows("SELECT text, step FROM texts WHERE id = ?", number)[0] for number in best]

    def by_meaning(self, query: str, k: int) -> list[tuple[str, int]]:
        latest = "SELECT text, step FROM texts WHERE shelf = ? ORDER BY id DESC LIMIT ?"
        rows = self._store.rows(latest, self._shelf, _RECENT)
        if not rows or not query.strip():
            return []
        scored = zip(similarities(query, [text for text, _ in rows]), rows, strict=True)
        return [row for score, row in sorted(scored, key=lambda pair: -pair[0])[:k] if score >= _ALIKE]

    def _postings(self, text: str, number: int) -> list[tuple[str, str, int]]:
        return [(self._shelf, term, number) for term in content_terms(text)]
