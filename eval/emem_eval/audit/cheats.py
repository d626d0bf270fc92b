"""The cheats. Each scores every option of every episode of one family, and picks the highest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from emem_eval.audit.surfaces import Choice, Surface

Scores = list[Sequence[float]]
_FOLDS = 5


@dataclass(frozen=True)
class Cheat:
    score: Callable[[list[Surface]], Scores]
    picks_clue: bool = False
    families: tuple[str, ...] | None = None

    def choice(self, surface: Surface) -> Choice:
        return surface.clue if self.picks_clue else surface.answer


def _by(feature: str, sign: int) -> Cheat:
    return Cheat(lambda surfaces: [[sign * option[feature] for option in each.answer.options] for each in surfaces])


def _likeliest(surfaces: list[Surface]) -> Scores:
    """How often such a target was at such a candidate, in the other pairs."""
    by_pair: dict[str, Counter[str]] = defaultdict(Counter)
    for each in surfaces:
        pairing = each.pairings[each.answer.right.index(True)]
        by_pair[each.answer.pair].update([pairing, _whatever_the_target(pairing)])
    total = sum(by_pair.values(), Counter[str]())

    def elsewhere(each: Surface, pairing: str) -> int:
        return total[pairing] - by_pair[each.answer.pair][pairing]

    return [
        [elsewhere(each, pairing) + elsewhere(each, _whatever_the_target(pairing)) / 1000 for pairing in each.pairings]
        for each in surfaces
    ]


def _whatever_the_target(pairing: str) -> str:
    return pairing.partition(" ")[2]


def _classify(choices: list[Choice]) -> Scores:
    """Logistic regression on how each option differs from its episode's mean, tested on pairs that it did not see."""
    names = sorted({name for choice in choices for option in choice.options for name in option})
    tables = [
        np.array([[option.get(name, 0) for name in names] for option in choice.options], float) for choice in choices
    ]
    features = np.concatenate([table - table.mean(axis=0) for table in tables])
    features /= features.std(axis=0) + 1e-9
    features = np.column_stack([features, np.ones(len(features))])
    labels = np.concatenate([choice.right for choice in choices])
    fold_of = {pair: n % _FOLDS for n, pair in enumerate(sorted({choice.pair for choice in choices}))}
    folds = np.concatenate([[fold_of[choice.pair]] * len(choice.options) for choice in choices])
    scores = np.zeros(len(features))
    for fold in range(_FOLDS):
        scores[folds == fold] = features[folds == fold] @ _fit(features[folds != fold], labels[folds != fold])
    return [part.round(9).tolist() for part in np.split(scores, np.cumsum([len(table) for table in tables])[:-1])]


def _fit(features: NDArray[np.float64], labels: NDArray[np.bool_]) -> NDArray[np.float64]:
    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = features @ weights
        value = np.logaddexp(0, logits).sum() - logits[labels].sum() + weights @ weights / 2
        return value, features.T @ (expit(logits) - labels) + weights

    return np.asarray(minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x)


CHEATS = {
    "likeliest place": Cheat(_likeliest),
    "first visited": _by("first visit", -1),
    "last visited": _by("last visit", 1),
    "most visited": _by("visits", 1),
    "least visited": _by("visits", -1),
    "last correction": _by("last mention", 1),
    "first in the menu": _by("menu position", -1),
    "last in the menu": _by("menu position", 1),
    "text alone": Cheat(lambda surfaces: [each.told for each in surfaces], families=("passive",)),
    "classifier of answers": Cheat(lambda surfaces: _classify([each.answer for each in surfaces])),
    "classifier of clues": Cheat(lambda surfaces: _classify([each.clue for each in surfaces]), picks_clue=True),
}
