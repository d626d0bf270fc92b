"""What the built-in detector's outputs mean. The table is made in training, and ships with the weights."""

import hashlib
import re
from enum import IntEnum
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

ShownState = Literal["open", "closed", "on", "off"]
STATES: tuple[ShownState, ...] = ("open", "closed", "on", "off")


class Layer(IntEnum):
    """Things of different layers are found apart, since an item, its box and its table can have one centre."""

    ITEM = 0
    CONTAINER = 1
    COMPARTMENT = 2
    FIXTURE = 3


class Facing(IntEnum):
    """What the robot last turned to."""

    PLACE = 0
    COMPARTMENT = 1
    DEVICE = 2


class KindLabel(BaseModel, frozen=True):
    noun: str
    layer: Layer
    colours: tuple[str, ...] = ()
    states: tuple[ShownState, ...] = ()


class SupportLabel(BaseModel, frozen=True):
    noun: str
    relation: Literal["on", "in", "held"]
    sort: Literal["hand", "container", "compartment", "furniture"]


HAND = SupportLabel(noun="hand", relation="held", sort="hand")


class DetectorLabels(BaseModel, frozen=True):
    """`places` gives the kind of furniture for each word that names a place, such as `floor` for `rug`."""

    kinds: tuple[KindLabel, ...]
    colours: tuple[str, ...]
    supports: tuple[SupportLabel, ...]
    places: dict[str, str]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @cached_property
    def _place_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.places, 1)}

    def view(self, word: str, facing: Facing) -> int:
        """The number by which the finder is told where the robot stands and what it faces."""
        return self._place_numbers.get(word, 0) * len(Facing) + facing

    @property
    def views(self) -> int:
        return (len(self.places) + 1) * len(Facing)


def word_for(name: str, room: str) -> str:
    """What a fixture is called, less its room and its number.

    >>> word_for("living room side table 2", "living room")
    'side table'
    """
    return re.sub(r" \d+$", "", name.removeprefix(f"{room} "))
