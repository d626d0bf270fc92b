"""Which episodes of a dataset a run takes, and which of their tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain, zip_longest

from emem_agent import InputError
from emem_agent.plugins import suggest
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import episode_ids, pair_of
from emem_eval.runner.settings import Scope


def select(dataset: Dataset, scope: Scope) -> dict[str, list[str]]:
    """The ids of the tasks to play, by episode.

    Families take turns and twins stay together, so any start of the list is balanced. An odd limit rounds down.
    """

    @cache
    def tasks(pair: str) -> dict[str, dict[str, str]]:
        """The family of each task of each twin. Unpacking is slow, and a standard pair's listing says it."""
        if dataset.suite == "standard":
            return {episode: {episode: dataset.listings[pair].family} for episode in episode_ids(pair)}
        return {twin.id: {key.id: key.family for key in twin.tasks} for twin in dataset.packed(pair).unpack().twins}

    def families(pair: str) -> list[str]:
        return [family for twin in tasks(pair).values() for family in twin.values()]

    named = {_pair_named(dataset, name) for name in scope.episodes}
    for name in scope.families:
        if not any(name in families(pair) for pair in dataset.listings):
            _refuse_family(name, chain.from_iterable(map(families, dataset.listings)))
    turns = defaultdict(list)
    for pair, listing in dataset.listings.items():
        if pair in (named or (pair,)) and (not scope.families or set(scope.families) & set(families(pair))):
            turns[listing.family].append(pair)
    if not (pairs := [pair for pair in chain.from_iterable(zip_longest(*turns.values())) if pair]):
        raise InputError(
            "`episodes` and `families` together leave no episode" if named else "the dataset has no episode"
        )
    return {
        episode: [task for task, family in tasks(pair)[episode].items() if family in (scope.families or (family,))]
        for pair in pairs[: scope.limit and scope.limit // (1 if scope.one_twin else len(episode_ids(pairs[0])))]
        for episode in ([_one_twin(dataset, pair, scope.episodes)] if scope.one_twin else episode_ids(pair))
    }


def lot(*words: str) -> bytes:
    """Random bytes that are the same for the same words."""
    return hashlib.sha256(" ".join(words).encode()).digest()


def _one_twin(dataset: Dataset, pair: str, named: Collection[str]) -> str:
    """By lot, so that the choice has nothing to do with the answer, and every agent gets the same."""
    twins = [episode for episode in episode_ids(pair) if episode in named] or episode_ids(pair)
    return twins[lot(dataset.digest, pair)[-1] % len(twins)]


def _refuse_family(name: str, families: Iterable[str]) -> None:
    known = list(dict.fromkeys(families))
    raise InputError(f"`families`: the dataset has no {name!r}.{suggest(name, known)} It has {', '.join(known)}.")


def _pair_named(dataset: Dataset, name: str) -> str:
    """A twin's id stands for its pair, since half a pair has no pair success."""
    if name in dataset.listings:
        return name
    if pair_of(name) in dataset.listings and name in episode_ids(pair_of(name)):
        return pair_of(name)
    raise InputError(f"`episodes`: the dataset has no {name!r}.{suggest(name, list(dataset.listings))}")
