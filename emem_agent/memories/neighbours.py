"""Each vector's nearest earlier ones, at a cost a vector that barely grows with their number."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from emem_agent.embedders.contract import Vectors

Places = NDArray[np.intp]

EXACT = 2048
"""So many vectors are compared with every earlier one. Later ones are compared with those in their leaves."""

_TREES, _LEAF = 3, 512
_BLOCK = 256
_SAMPLE, _ROUNDS = 64, 3
_SKETCH = 64


def nearest_earlier(vectors: Vectors, earlier: Places, count: int) -> tuple[Places, Vectors]:
    """For each vector `n`, the `count` nearest among the first `earlier[n]`: their places and cosines, best first.

    Where there are fewer, the rest have the cosine -inf. Of equals, the earlier comes first.
    """
    count = min(count, len(vectors))
    places = np.zeros((len(vectors), count), np.intp)
    cosines = np.full((len(vectors), count), -np.inf, np.float32)
    for rows, columns in _blocks(vectors):
        found = vectors[rows] @ vectors[columns].T
        found[columns >= earlier[rows, None]] = -np.inf
        best = _best(found, count)
        both = np.hstack([places[rows], columns[best]]), np.hstack([cosines[rows], np.take_along_axis(found, best, 1)])
        places[rows], cosines[rows] = _merge(*both, count)
    return places, cosines


def _blocks(vectors: Vectors) -> Iterator[tuple[Places, Places]]:
    """The vectors to compare, and those to compare them with.

    The trees are grown anew each time the vectors double, so about half of any leaf is earlier than a new vector.
    """
    exact = min(EXACT, len(vectors))
    for start in range(0, exact, _BLOCK):
        end = min(start + _BLOCK, exact)
        yield np.arange(start, end), np.arange(end)
    start, generator = exact, np.random.default_rng(0)
    while start < len(vectors):
        end = min(2 * start, len(vectors))
        sketch = _sketch(vectors[:end], generator)
        for _ in range(_TREES):
            for leaf in _leaves(sketch, np.arange(end), generator):
                if leaf[-1] >= start:
                    yield leaf[leaf >= start], leaf
        start = end


def _sketch(vectors: Vectors, generator: np.random.Generator) -> Vectors:
    """The vectors along roughly their main directions. Trees grow much faster on these than on whole vectors."""
    sample = vectors[generator.choice(len(vectors), _LEAF)]
    sample -= sample.mean(axis=0)
    directions, _ = np.linalg.qr(sample.T @ (sample @ sample[:_SKETCH].T))
    return np.asarray(vectors @ directions, np.float32)


def _leaves(vectors: Vectors, places: Places, generator: np.random.Generator) -> Iterator[Places]:
    """Halves `places` until they fit a leaf, each time across the line between two means of a random sample."""
    if len(places) <= _LEAF:
        yield np.sort(places)
        return
    sample = vectors[generator.choice(places, _SAMPLE)]
    line = sample[0] - sample[1]
    for _ in range(_ROUNDS):
        low, high = np.split(sample[np.argsort(sample @ line)], 2)
        line = high.mean(axis=0) - low.mean(axis=0)
    for half in np.array_split(places[np.argsort(vectors[places] @ line, kind="stable")], 2):
        yield from _leaves(vectors, half, generator)


def _best(cosines: Vectors, count: int) -> Places:
    """The columns of each row's `count` highest, with no sorting. Of equals, the first are taken."""
    count = min(count, cosines.shape[1])
    least = np.partition(cosines, -count, axis=1)[:, -count, None]
    taken = cosines >= least
    tied = np.flatnonzero(taken.sum(axis=1) > count)
    above, equal = cosines[tied] > least[tied], cosines[tied] == least[tied]
    taken[tied] = above | (equal & (equal.cumsum(axis=1) <= count - above.sum(axis=1, keepdims=True)))
    columns: Places = np.flatnonzero(taken) % cosines.shape[1]
    return columns.reshape(-1, count)


def _merge(places: Places, cosines: Vectors, count: int) -> tuple[Places, Vectors]:
    """Each row's best `count`, with a place that several trees found taken once."""
    order = np.argsort(np.where(np.isfinite(cosines), places, -1), axis=1)
    places, cosines = np.take_along_axis(places, order, 1), np.take_along_axis(cosines, order, 1)
    cosines[:, 1:][(places[:, 1:] == places[:, :-1]) & np.isfinite(cosines[:, :-1])] = -np.inf
    order = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(places, order, 1), np.take_along_axis(cosines, order, 1)
