"""The variance of a mean over tasks that come in clusters, such as homes. Every interval and test builds on it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import NormalDist

UPPER = 0.975  # Intervals are two-sided, at 95%.
Z = NormalDist().inv_cdf(UPPER)


def equal_weights(strata: Sequence[str]) -> list[float]:
    """For each task, given its stratum, so that the strata weigh equally and the weights add up to 1.

    >>> equal_weights(["rare", "common", "common"])
    [0.5, 0.25, 0.25]
    """
    sizes = Counter(strata)
    return [1 / (len(sizes) * sizes[stratum]) for stratum in strata]


def cluster_sums(clusters: Iterable[str], values: Iterable[float]) -> list[float]:
    sums = defaultdict[str, float](float)
    for cluster, value in zip(clusters, values, strict=True):
        sums[cluster] += value
    return list(sums.values())


def variance_from(residuals: Sequence[float]) -> float:
    """That of a mean, from the weighted residuals of its independent parts: of tasks, or their sums by cluster."""
    return squares(residuals) * len(residuals) / max(len(residuals) - 1, 1)


def student(freedom: float) -> float:
    """What takes the place of `Z` where a variance comes from few clusters."""
    from scipy.special import stdtrit  # It is slow to load, and `eval` has no need of it.

    return float(stdtrit(freedom, UPPER))


def squares(values: Iterable[float]) -> float:
    return math.fsum(value**2 for value in values)
