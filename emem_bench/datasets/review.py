"""A reviewer's verdicts on episodes: the JSON that the viewer saves, or a list of rejected ids."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from emem_agent import InputError
from emem_agent.plugins import suggest
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import episode_ids
from emem_bench.storage.text import check, json_values, read_text

LARGEST_REVIEW = 32 * 2**20


class ReviewVerdict(BaseModel, frozen=True):
    verdict: Annotated[Literal["accept", "reject"], BeforeValidator(lambda given: str(given).strip().lower())]
    reason: str = ""


class Review(BaseModel, frozen=True):
    dataset: str | None = None  # Its digest.
    verdicts: dict[str, ReviewVerdict]

    @property
    def rejected_pairs(self) -> set[str]:
        return {episode.rpartition("-")[0] for episode, given in self.verdicts.items() if given.verdict == "reject"}


def read_review(path: Path, dataset: Dataset) -> Review:
    """A pair's id stands for both of its twins."""
    review = _parse(path, read_text(path, LARGEST_REVIEW))
    if review.dataset not in (None, dataset.digest):
        raise InputError(f"{path}: this is a review of another dataset, with the digest {review.dataset}")
    known = dict.fromkeys(episode for pair in dataset.listings for episode in episode_ids(pair))
    verdicts: dict[str, ReviewVerdict] = {}
    for written, given in review.verdicts.items():
        name = written.strip().lower()
        for episode in episode_ids(name) if name in dataset.listings else [name]:
            if episode not in known:
                raise InputError(f"{path}: the dataset has no episode {name[:80]!r}.{suggest(name[:80], list(known))}")
            if verdicts.setdefault(episode, given).verdict != given.verdict:
                raise InputError(f"{path}: {episode} is both accepted and rejected")
    return Review(dataset=review.dataset, verdicts=verdicts)


def _parse(path: Path, text: str) -> Review:
    if text.lstrip().startswith(("{", "[")):
        first, *more = (value for _, value in json_values(text, path, strict=True))
        if more:
            raise InputError(f"{path}: a review is one JSON value, and this file has {len(more) + 1}")
        if isinstance(first, dict):
            return check(Review, first, str(path))
        if not all(isinstance(name, str) for name in first):
            raise InputError(f'{path}: a list must hold ids alone, as in ["passive-00003-a"]')
        listed = first
    # A review that was saved empty by accident must not publish what it was meant to hold back.
    elif not (listed := re.findall(r"[^\s,;\"'\ufeff]+", re.sub(r"#.*", "", text))):
        raise InputError(f"{path}: this review is empty. To reject nothing, write [] in it.")
    return Review(verdicts={name: ReviewVerdict(verdict="reject") for name in listed})
