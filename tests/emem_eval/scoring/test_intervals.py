import random
from itertools import pairwise
from statistics import fmean, pstdev

import numpy as np
import pytest
from scipy.stats import binomtest

from emem_eval.scoring.intervals import Score, difference, mcnemar, rate, rate_over_seeds


def in_homes(values, size):
    return [Score(float(value), str(n // size)) for n, value in enumerate(values)]


@pytest.mark.parametrize("wins", [0, 1, 17, 40])
def test_with_one_episode_a_home_the_interval_is_wilsons(wins):
    found = rate(in_homes([n < wins for n in range(40)], 1))
    wilson = binomtest(wins, 40).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((wilson.low, wilson.high))


@pytest.mark.parametrize("won", [False, True])
def test_at_the_ends_only_the_homes_count(won):
    found, wilson = rate(in_homes([won] * 200, 10)), binomtest(20 * won, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((wilson.low, wilson.high))


def test_more_wins_never_lower_the_interval():
    found = [rate(in_homes([n < wins for n in range(60)], 2)) for wins in range(61)]
    assert all(one.low <= other.low and one.high <= other.high for one, other in pairwise(found))


def test_homes_that_win_or_lose_as_a_whole_widen_the_interval():
    alike = rate(in_homes([n < 100 for n in range(200)], 10))
    mixed = rate(in_homes([n % 2 for n in range(200)], 10))
    assert alike.value == mixed.value == 0.5
    assert alike.high - alike.low > 2.5 * (mixed.high - mixed.low) > 0.3


def test_families_weigh_equally_whatever_their_size():
    scores = [*(Score(1, str(n), "large") for n in range(90)), *(Score(0, str(n), "small") for n in range(90, 100))]
    assert rate(scores).value == 0.5


@pytest.mark.parametrize(("homes", "size"), [(10, 20), (30, 2)])
@pytest.mark.parametrize("truth", [0.05, 0.5, 0.9])
def test_intervals_cover_the_truth_where_homes_differ(homes, size, truth):
    rng, trials = np.random.default_rng(0), 1000
    rates = gaps = 0
    for _ in range(trials):
        ease, other_ease = rng.beta(2 * truth, 2 * (1 - truth), (2, homes)).repeat(size, axis=1)
        wins, other_wins = rng.random(homes * size) < ease, rng.random(homes * size) < 0.8 * other_ease
        found, gap = rate(in_homes(wins, size)), difference(in_homes(1.0 * wins - other_wins, size))
        rates += found.low <= truth <= found.high
        gaps += gap.low <= 0.2 * truth <= gap.high
    assert rates / trials >= 0.92
    assert gaps / trials >= 0.92


def test_a_difference_has_width_without_disagreement_and_says_nothing_from_one_home():
    same, lone = difference(in_homes([0] * 60, 2)), difference(in_homes([1, 1], 2))
    assert -same.low == same.high == pytest.approx(0.048, abs=0.001)
    assert (lone.low, lone.high) == (-1, 1)


@pytest.mark.parametrize("counts", [(33, 7), (7, 33), (0, 1), (5, 5), (4, 5), (1100, 1000)])
def test_mcnemar_is_the_exact_binomial_test(counts):
    assert mcnemar(*counts) == pytest.approx(binomtest(counts[0], sum(counts)).pvalue)


@pytest.mark.parametrize(("lives", "truth", "spread"), [(4, 0.5, 4), (24, 0.5, 4), (8, 0.9, 20), (24, 0.55, 1000)])
def test_large_clusters_get_intervals_that_cover_and_are_no_wider_than_they_need_be(lives, truth, spread):
    rng, found = random.Random(0), []
    for _ in range(4800 // lives):
        rates = [rng.betavariate(truth * spread, (1 - truth) * spread) for _ in range(lives)]
        found.append(rate([Score(rng.random() < own, str(life)) for life, own in enumerate(rates) for _ in range(36)]))
    assert sum(one.low <= truth <= one.high for one in found) >= 0.93 * len(found)
    assert fmean(one.high - one.low for one in found) < 1.9 * 2 * 1.96 * pstdev(one.value for one in found)


def test_seeds_that_agree_give_the_interval_of_one():
    scores = in_homes([n % 3 == 0 for n in range(60)], 2)
    assert rate_over_seeds([scores] * 3) == rate(scores)


@pytest.mark.parametrize("swing", [0, 0.15])
def test_the_interval_over_seeds_covers_the_truth_where_seeds_differ(swing):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        ease = rng.uniform(0.25, 0.75, 30).repeat(2)
        found.append(rate_over_seeds([in_homes(rng.random(60) < ease + rng.normal(0, swing), 2) for _ in range(3)]))
    assert fmean(one.low <= 0.5 <= one.high for one in found) >= 0.92
    assert fmean(one.high - one.low for one in found) < 2.2 * 2 * 1.96 * pstdev(one.value for one in found)
