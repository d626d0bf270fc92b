"""Whether a cheat works.

A cheat's chance level is its own score against the twin's answer. But a cheat that picks alike in both twins always
equals that, even if it rules out half the candidates, so it must also do no better than a blind pick.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.stats import binomtest, t

from emem_bench.env.contract import Pair
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.audit.cheats import CHEATS
from emem_eval.audit.surfaces import Choice, Surface, surface

MARGIN = 0.05
_FALSE_ALARMS = 0.01  # For a whole audit of a sound dataset, shared among its tests.
_TESTS = 2 * 4 * len(CHEATS)
# With fewer, even a cheat that is always right could be luck.
LEAST_PAIRS = math.ceil(math.log2(2 * _TESTS / _FALSE_ALARMS))


def audit(pairs: Iterable[Pair[StandardEpisode]]) -> dict[str, Any]:
    families: dict[str, list[Surface]] = defaultdict(list)
    for pair in pairs:
        a, b = pair.twins
        families[a.family] += [surface(pair.id, a, b), surface(pair.id, b, a)]
    rows = [
        {"cheat": name, "family": family, **_verdict([cheat.choice(each) for each in surfaces], cheat.score(surfaces))}
        for family, surfaces in families.items()
        for name, cheat in CHEATS.items()
        if cheat.families is None or family in cheat.families
    ]
    return {
        "passed": not any(row["works"] for row in rows),
        "episodes": sum(map(len, families.values())),
        "too_small": [family for family, surfaces in families.items() if len(surfaces) < 2 * LEAST_PAIRS],
        "cheats": rows,
    }


def _credit(scores: Sequence[float], right: Sequence[bool]) -> float:
    """A tie shares the credit."""
    return fmean(is_right for score, is_right in zip(scores, right, strict=True) if score == max(scores))


def _verdict(choices: list[Choice], scores: list[Sequence[float]]) -> dict[str, Any]:
    """Twins are not independent, so the pair is the unit."""
    by_pair = defaultdict(list)
    for choice, scored in zip(choices, scores, strict=True):
        credits = _credit(scored, choice.right), _credit(scored, choice.right_in_twin), fmean(choice.right)
        by_pair[choice.pair].append(credits)
    own, twin, blind = zip(*(map(fmean, zip(*twins, strict=True)) for twins in by_pair.values()), strict=True)
    over_twin = [a - b for a, b in zip(own, twin, strict=True)]
    over_blind = [a - b for a, b in zip(own, blind, strict=True)]
    leaks = abs(fmean(over_twin)) > MARGIN and _one_sign(over_twin) < _FALSE_ALARMS / _TESTS
    narrows = fmean(over_blind) > MARGIN and _above_zero(over_blind) < _FALSE_ALARMS / _TESTS
    return {"score": fmean(own), "chance": fmean(twin), "blind": fmean(blind), "works": leaks or narrows}


def _one_sign(differences: list[float]) -> float:
    """The exact two-sided sign test. Exchanging a pair's twins flips its sign, so either is as likely."""
    signs = [difference > 0 for difference in differences if abs(difference) > 1e-9]
    return float(binomtest(sum(signs), len(signs)).pvalue)


def _above_zero(differences: list[float]) -> float:
    """A one-sided t test. These differences are skewed, which misleads it on a few pairs."""
    if len(differences) < LEAST_PAIRS:
        return 1.0
    error = stdev(differences) / math.sqrt(len(differences))
    return float(t.sf(fmean(differences) / error, len(differences) - 1)) if error else 0.0
