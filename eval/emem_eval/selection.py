"""Which episodes of a dataset a run takes."""

from collections import defaultdict
from itertools import chain, zip_longest

from emem_bench.dataset import Dataset
from emem_bench.episode import episode_ids
from emem_eval.settings import Evaluation


def select(dataset: Dataset, evaluation: Evaluation) -> list[str]:
    """Families take turns and twins stay together, so any start of the list is balanced. An odd limit rounds down."""
    families = defaultdict(list)
    for listing in dataset.listings.values():
        families[listing.family].append(listing.id)
    pairs = [pair for pair in chain.from_iterable(zip_longest(*families.values())) if pair]
    return [episode for pair in pairs[: evaluation.limit and evaluation.limit // 2] for episode in episode_ids(pair)]


def pair_of(episode: str) -> str:
    return episode.rpartition("-")[0]
