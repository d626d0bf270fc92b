"""Means with 95% intervals that allow for clusters of tasks, and the exact test of a paired difference."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, variance
from typing import NamedTuple

from emem_bench.clustering import Z, cluster_sums, equal_weights, squares, student, variance_from


class Score(NamedTuple):
    """Strata weigh equally in a mean. Scores of one cluster may depend on each other."""

    value: float
    cluster: str
    stratum: str = ""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class _Spread:
    mean: float
    clustered: float  # The variance of the mean.
    independent: float  # The same, were there no clusters.
    weights: list[float]
    cluster_weights: list[float]


def mean_of(scores: Iterable[Score]) -> float:
    return fmean(_stratum_means(scores).values())


def rate(scores: Sequence[Score]) -> Estimate:
    """Wilson's interval on the effective number of scores, which clustering can only lower.

    Where all scores agree, they cannot show how alike a cluster's are. So the design effect is estimated with two more
    clusters, one won and one lost throughout; at 0% and 100% the effective number is then that of the clusters.
    Once both outcomes far outnumber the clusters, as in lives, the scores do show it. The two then shrink,
    and Student's t allows for the clusters being few.

    >>> found = rate([Score(1, f"home {n // 2}") for n in range(60)])
    >>> found.value, round(found.low, 3), found.high
    (1.0, 0.886, 1.0)
    """
    spread = _spread(scores)
    p, plain = spread.mean, squares(spread.weights)
    clusters, rarer = len(spread.cluster_weights), len(scores) * min(p, 1 - p)
    added, doubt = (p**2 + (1 - p) ** 2) / clusters, (clusters / rarer) ** 2 if rarer > clusters > 1 else 1.0
    clustered = spread.clustered
    if doubt < 1:
        clustered *= doubt + (1 - doubt) * (student(clusters - 1) / Z) ** 2
    clustered += added * max(max(doubt, 1 / clusters) * squares(spread.cluster_weights), plain)
    effect = clustered / (spread.independent + added * plain)
    share = Z**2 * plain * max(effect, 1)  # The square of z over the effective number.
    centre, half = (p + share / 2) / (1 + share), math.sqrt(share * p * (1 - p) + share**2 / 4) / (1 + share)
    return Estimate(p, max(centre - half, 0.0) if p else 0.0, min(centre + half, 1.0) if p < 1 else 1.0, len(scores))


def rate_over_seeds(seeds: Sequence[Sequence[Score]]) -> Estimate:
    """The rate of several runs on the same tasks. Its interval allows for other tasks, and for other seeds.

    A cluster holds its scores from every run, so playing a task again does not pass for having more tasks. The variance
    of the runs' own means is then added, and Student's t, with Satterthwaite's degrees of freedom, allows for the
    runs being few. Runs that agree on every task give the interval of one.
    """
    if all(list(scores) == list(seeds[0]) for scores in seeds):
        return rate(seeds[0])
    pooled, between = rate([score for scores in seeds for score in scores]), variance(map(mean_of, seeds)) / len(seeds)

    def widened(margin: float) -> float:
        total = (margin / Z) ** 2 + between
        return student((len(seeds) - 1) * (total / between) ** 2) * math.sqrt(total) if between else margin

    value = pooled.value
    low, high = value - widened(value - pooled.low), value + widened(pooled.high - value)
    return Estimate(value, max(low, 0.0), min(high, 1.0), max(map(len, seeds)))


def difference(scores: Sequence[Score]) -> Estimate:
    """Student's interval for the mean of paired differences, each from -1 to 1, with a cluster-robust variance.

    One win and one loss are added to the variance, so that runs that never disagree do not get an interval of no width.
    """
    spread = _spread(scores)
    mean, freedom = spread.mean, len(spread.cluster_weights) - 1
    added = ((1 - mean) ** 2 + (1 + mean) ** 2) * squares(spread.weights) / len(scores)
    half = student(freedom) * math.sqrt(spread.clustered + added) if freedom else math.inf
    return Estimate(mean, max(mean - half, -1.0), min(mean + half, 1.0), len(scores))


def mcnemar(first_only: int, second_only: int) -> float:
    """The exact two-sided p, from the cases that only the first won and those that only the second won.

    >>> f"{mcnemar(33, 7):.5f}", mcnemar(0, 0)
    ('0.00004', 1.0)
    """
    from scipy.special import bdtr

    if first_only == second_only:
        return 1.0
    return min(2 * float(bdtr(min(first_only, second_only), first_only + second_only, 0.5)), 1.0)


def _stratum_means(scores: Iterable[Score]) -> dict[str, float]:
    strata = defaultdict(list)
    for score in scores:
        strata[score.stratum].append(score.value)
    return {name: fmean(values) for name, values in strata.items()}


def _spread(scores: Sequence[Score]) -> _Spread:
    means, clusters = _stratum_means(scores), [score.cluster for score in scores]
    weights = equal_weights([score.stratum for score in scores])
    residuals = [weight * (score.value - means[score.stratum]) for score, weight in zip(scores, weights, strict=True)]
    totals, independent = cluster_sums(clusters, residuals), variance_from(residuals)
    # A lone cluster's residuals cancel, whatever they are. Take its scores to be wholly alike.
    clustered = variance_from(totals) if len(totals) > 1 else independent / squares(weights)
    return _Spread(fmean(means.values()), clustered, independent, weights, cluster_sums(clusters, weights))
