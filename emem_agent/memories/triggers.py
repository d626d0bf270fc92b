"""T-Mem's indexes: texts searched by words and vectors together, and phrases that merge when they are alike."""

from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from emem_agent.embedders import Embedder
from emem_agent.embedders.contract import Vectors
from emem_agent.memories.vectors import VectorIndex
from emem_agent.memories.words import FUNCTION_WORDS, Scores, WordIndex

TargetT = TypeVar("TargetT", bound=Hashable)


class HybridIndex:
    """Scores are on one scale in every index, so that a trigger's can stand in for a fact's or a scene's."""

    def __init__(self, embedder: Embedder) -> None:
        self._words = WordIndex(stop_words=FUNCTION_WORDS)
        self._vectors = VectorIndex(embedder)

    def add(self, text: str) -> None:
        self._words.add(text)
        self._vectors.add(text)

    def scores(self, query: str) -> Scores:
        words = self._words.scores(query)
        return self._vectors.scores(query) + 0.5 * words / (words + 2)


class Phrases(Generic[TargetT]):
    """Each phrase points to targets. A new one that is `alike` to an old one adds its target to that instead."""

    def __init__(self, embedder: Embedder, alike: float) -> None:
        self._embedder, self._alike = embedder, alike
        self._index = HybridIndex(embedder)
        self._vectors: list[Vectors] = []
        self.texts: list[str] = []
        self.targets: list[set[TargetT]] = []

    def add(self, phrases: Sequence[tuple[str, TargetT]]) -> None:
        phrases = [(text.strip(), target) for text, target in phrases if text.strip()]
        for (text, target), vector in zip(phrases, self._embedder.embed([text for text, _ in phrases]), strict=True):
            cosines = np.array(self._vectors) @ vector if self._vectors else np.zeros(0)
            if len(cosines) and cosines.max() >= self._alike - 1e-6:
                self.targets[int(cosines.argmax())].add(target)
            else:
                self._index.add(text)
                self._vectors.append(vector)
                self.texts.append(text)
                self.targets.append({target})

    def scores(self, query: str) -> Scores:
        return self._index.scores(query)
