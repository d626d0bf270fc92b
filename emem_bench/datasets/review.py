"""A reviewer's verdicts on episodes: the JSON that the viewer saves, or a list of rejected ids."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from emem_agent import InputError
from emem_agent.plugins import suggest
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import episode_ids
from emem_bench.storage.files import explain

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
    review = _parse(path, _read(path).strip())
    if review.dataset not in (None, dataset.digest):
        raise InputError(f"{path}: this is a review of another dataset, with the digest {review.dataset}")
    known = [episode for pair in dataset.listings for episode in episode_ids(pair)]
    if unknown := sorted(review.verdicts.keys() - known):
        raise InputError(f"{path}: the dataset has no episode {unknown[0][:80]!r}.{suggest(unknown[0][:80], known)}")
    return review


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_REVIEW + 1)
        if len(content) > LARGEST_REVIEW:
            raise InputError(f"{path}: a review may be {LARGEST_REVIEW >> 20} MB at most")
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error


def _parse(path: Path, text: str) -> Review:
    try:
        if text.startswith("{"):
            return Review.model_validate_json(text)
        listed = TypeAdapter(list[str]).validate_json(text) if text.startswith("[") else None
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error
    if listed is None:
        listed = re.findall(r"[^\s,;\"']+", re.sub(r"#.*", "", text))
    return Review(verdicts={episode.strip().lower(): ReviewVerdict(verdict="reject") for episode in listed})
