"""Which episodes of a dataset a run takes."""

from collections import defaultdict
from itertools import chain, zip_longest

from emem_agent import InputError
from emem_agent.plugins import suggest
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import episode_ids, pair_of
from emem_eval.runner.settings import Evaluation


def select(dataset: Dataset, evaluation: Evaluation) -> list[str]:
    """Families take turns and twins stay together, so any start of the list is balanced. An odd limit rounds down."""
    named = {_pair_named(dataset, name) for name in evaluation.episodes}
    known = list(dict.fromkeys(listing.family for listing in dataset.listings.values()))
    for name in evaluation.families:
        if name not in known:
            raise InputError(f"--family: the dataset has no {name!r}.{suggest(name, known)} It has {', '.join(known)}.")
    families = defaultdict(list)
    for listing in dataset.listings.values():
        if listing.id in (named or (listing.id,)) and listing.family in (evaluation.families or known):
            families[listing.family].append(listing.id)
    if not (pairs := [pair for pair in chain.from_iterable(zip_longest(*families.values())) if pair]):
        raise InputError("--episode and --family together leave no episode" if named else "the dataset has no episode")
    return [episode for pair in pairs[: evaluation.limit and evaluation.limit // 2] for episode in episode_ids(pair)]


def _pair_named(dataset: Dataset, name: str) -> str:
    """A twin's id stands for its pair, since half a pair has no pair success."""
    if name in dataset.listings:
        return name
    if pair_of(name) in dataset.listings and name in episode_ids(pair_of(name)):
        return pair_of(name)
    raise InputError(f"--episode: the dataset has no {name!r}.{suggest(name, list(dataset.listings))}")
