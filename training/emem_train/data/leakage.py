"""Keeping the test split out of training data."""

import re
from functools import cache

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.suites.standard.episode import StandardEpisode
from emem_bench.suites.standard.wording import wordings
from scene_builder.homes.ithor import FIRST_NUMBERS, SPLITS
from scene_builder.world.home import Split

_INSTEAD = "Make a dataset with `emem-bench generate --split train`."
_TEST_ROOMS = frozenset(f"FloorPlan{first + index}" for first in FIRST_NUMBERS.values() for index in SPLITS["test"])


def refuse_test_split(dataset: Dataset) -> None:
    if (split := dataset.settings.get("split")) not in ("train", "val"):
        raise InputError(f"{dataset.folder}: its split is {split}, which no model may be trained on. {_INSTEAD}")


def refuse_test_content(episode: StandardEpisode) -> None:
    """The manifest's word is not taken for it."""
    if rooms := _TEST_ROOMS.intersection(room.source for room in episode.home.rooms):
        raise InputError(f"{episode.id}: {min(rooms)} is a room of the test split. {_INSTEAD}")
    for text in (episode.history.instruction, *(entry.speech for entry in episode.history.steps if entry.speech)):
        if _pattern("test").fullmatch(text) and not _pattern("train").fullmatch(text):
            raise InputError(f"{episode.id}: {text!r} is a wording of the test split. {_INSTEAD}")


@cache
def _pattern(split: Split) -> re.Pattern[str]:
    templates = [template for group in wordings(split).values() for template in group]
    return re.compile("|".join(".+".join(map(re.escape, re.split(r"\{\w+\}", text))) for text in templates), re.I)
