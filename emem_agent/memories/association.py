"""The arithmetic of MemGAS: linking by a Gaussian mixture, routing by entropy, and personalised PageRank."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from emem_agent.embedders.contract import Vectors
from emem_agent.memories.neighbours import nearest_earlier
from emem_agent.memories.words import Scores

_ROUNDS = 30
_BLOCK = 256  # Rows whose mixtures are fitted at once.
_LEAST_VARIANCE = 1e-6


def upper_component(scores: Scores) -> NDArray[np.bool_]:
    """For each row, the scores that a mixture of two Gaussians gives to the higher one.

    >>> upper_component(np.array([[0.9, 0.85, 0.3, 0.25, 0.2]])).tolist()
    [[True, True, False, False, False]]
    """
    high = scores > (scores.min(axis=1, keepdims=True) + scores.max(axis=1, keepdims=True)) / 2
    shares = np.stack([~high, high]).astype(np.float64)
    for _ in range(_ROUNDS):
        sizes = shares.sum(axis=2, keepdims=True) + 1e-12
        means = (shares * scores).sum(axis=2, keepdims=True) / sizes
        variances = (shares * (scores - means) ** 2).sum(axis=2, keepdims=True) / sizes + _LEAST_VARIANCE
        fits = np.log(sizes) - np.log(variances) / 2 - (scores - means) ** 2 / (2 * variances)
        shares = np.exp(fits - np.logaddexp(fits[0], fits[1]))
    # A wide upper component also claims the lowest scores, and those are no association.
    upper: NDArray[np.bool_] = (shares[1] > 0.5) & (scores > means[0])
    return upper


def associate(vectors: Vectors, owners: NDArray[np.intp], candidates: int) -> csr_array:
    """Links each node, both ways, to the like nodes of earlier sessions. `owners` gives their sessions, in order."""
    nearest, cosines = nearest_earlier(vectors, np.searchsorted(owners, owners), candidates)
    linked, widths = np.zeros(nearest.shape, bool), np.isfinite(cosines).sum(axis=1)
    for width in np.unique(widths[widths > 0]):
        alike = np.flatnonzero(widths == width)
        for rows in np.split(alike, range(_BLOCK, len(alike), _BLOCK)):
            linked[rows, :width] = upper_component(cosines[rows, :width].astype(np.float64))
    sources, targets = np.nonzero(linked)[0], nearest[linked]
    ends = np.concatenate([sources, targets]), np.concatenate([targets, sources])
    return csr_array((np.ones(len(ends[0])), ends), shape=(len(owners), len(owners)))


def route(similarities: Scores, temperature: float) -> Scores:
    """A weight for each row: the inverse entropy of its softmax, so that a granularity that is surer counts more."""
    logits = similarities / temperature
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    certainty = 1 / np.maximum(-(np.exp(logits) * logits).sum(axis=1), 1e-9)
    return np.asarray(certainty / certainty.sum())


def pagerank(edges: csr_array, seeds: Scores, damping: float) -> Scores:
    """A walk that follows an edge with probability `damping`, and otherwise, or at a dead end, returns to a seed."""
    seeds = seeds / seeds.sum()
    degrees, ranks = edges.sum(axis=1), seeds
    for _ in range(500):
        moved = damping * (edges @ (ranks / np.maximum(degrees, 1)))
        ranks, before = moved + (1 - moved.sum()) * seeds, ranks
        if np.abs(ranks - before).sum() < 1e-9:
            break
    return np.asarray(ranks)
