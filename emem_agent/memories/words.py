"""Word search: a BM25 index that grows a text at a time."""

import math
import re
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

Scores = NDArray[np.float64]

# Lucene's English list, which the published BM25 baselines use.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their then there these they "
        "this to was will with",
    )
)
# Questions and chat are full of these, and they are rare enough in a small memory to outweigh the subject.
FUNCTION_WORDS = STOP_WORDS | frozenset(
    re.findall(
        r"\w+",
        "what when where which who whom whose why how do does did done has have had were been being am can could would "
        "should might he she him her his hers its them you your yours me my mine we us our about from so very "
        "just really also any some than too ve ll re",
    )
)

# Chinese and Japanese leave no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]{2,}")
_STEMMER = Stemmer("english", 0)
_STEMMING = threading.Lock()  # A stemmer has state.


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord(word))


def words(text: str, stop_words: Collection[str] = STOP_WORDS) -> list[str]:
    return [word for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()) if word not in stop_words]


def terms(text: str, stop_words: Collection[str] = STOP_WORDS) -> list[str]:
    """
    >>> terms("The mugs were washed.")
    ['mug', 'were', 'wash']
    """
    return [stem(word) for word in words(text, stop_words)]


def best(scores: Scores, k: int, above: float = -math.inf) -> list[int]:
    """The places of the `k` highest scores over `above`. Of equals, the later comes first: it is the fresher news."""
    order = np.argsort(scores, kind="stable")[::-1][: max(k, 0)]
    return [int(place) for place in order if scores[place] > above]


class WordIndex:
    def __init__(self, k1: float = 1.5, b: float = 0.75, stop_words: Collection[str] = STOP_WORDS) -> None:
        self._k1, self._b, self._stop_words = k1, b, stop_words
        self._postings: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        self._lengths: list[int] = []
        self._damping: Scores = np.zeros(0)

    def __len__(self) -> int:
        return len(self._lengths)

    def add(self, text: str) -> None:
        counts = Counter(terms(text, self._stop_words))
        for term, count in counts.items():
            places, frequencies = self._postings[term]
            places.append(len(self._lengths))
            frequencies.append(count)
        self._lengths.append(counts.total())

    def scores(self, query: str) -> Scores:
        """A score for each text, in order of adding: 0 where it shares no term with the query."""
        total = len(self._lengths)
        if len(self._damping) != total:
            lengths = np.array(self._lengths, np.float64)
            self._damping = self._k1 * (1 - self._b + self._b * lengths / (lengths.mean() or 1))
        scores = np.zeros(total)
        for term in terms(query, self._stop_words):
            if term in self._postings:
                places, frequencies = map(np.array, self._postings[term])
                rarity = math.log(1 + (total - len(places) + 0.5) / (len(places) + 0.5))
                scores[places] += rarity * frequencies / (frequencies + self._damping[places])
        return scores
