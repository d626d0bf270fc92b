"""Keeping the test split out of training data."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import RECORDED, Episode
from emem_bench.suites.life.family import built_in, find_family
from emem_bench.suites.life.wordings import dealt, shared
from emem_bench.suites.standard.wording import wordings
from emem_train.data.labels import Lived
from scene_builder.homes.ithor import FIRST_NUMBERS, SPLITS
from scene_builder.world.home import Split

_INSTEAD = "Make a dataset with `emem-bench generate --split train`."
_TEST_ROOMS = frozenset(f"FloorPlan{first + index}" for first in FIRST_NUMBERS.values() for index in SPLITS["test"])


def refuse_unfit(dataset: Dataset) -> None:
    if dataset.suite == RECORDED:
        raise InputError(f"{dataset.folder} holds recorded episodes, which have no home to label them from. {_INSTEAD}")
    if (split := dataset.settings.get("split")) not in ("train", "val"):
        raise InputError(f"{dataset.folder}: its split is {split}, which no model may be trained on. {_INSTEAD}")


def refuse_test_content(episode: Episode) -> None:
    """The manifest's word is not taken for it."""
    assert isinstance(episode, Lived)
    if rooms := _TEST_ROOMS.intersection(room.source for room in episode.home.rooms):
        raise InputError(f"{episode.id}: {min(rooms)} is a room of the test split. {_INSTEAD}")
    test, *others = (_pattern(episode.suite, split) for split in ("test", "train", "val"))
    for text in (*(key.instruction for key in episode.tasks), *(entry.speech for entry in episode.history.steps)):
        if text and test.fullmatch(text) and not any(other.fullmatch(text) for other in others):
            raise InputError(f"{episode.id}: {text!r} is a wording of the test split. {_INSTEAD}")


@cache
def _pattern(suite: str, split: Split) -> re.Pattern[str]:
    groups: Iterable[Sequence[str]] = wordings(split).values()
    if suite == "life":
        tables = [shared()["wordings"], *(find_family(name)[1].load().wordings for name in built_in())]
        groups = (dealt(templates, split) for table in tables for templates in table.values())
    templates = [template for group in groups for template in group]
    return re.compile("|".join(".+".join(map(re.escape, re.split(r"\{\w+\}", text))) for text in templates), re.I)
