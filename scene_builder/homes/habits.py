"""How each type of fixture stands in a room, and the tables of figures that homes are made from."""

import csv
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from scene_builder.geometry import Vector


@dataclass(frozen=True)
class Habit:
    """One row of `data/fixtures.yaml`, which explains the fields."""

    rank: int
    mount: Literal["floor", "top", "wall"]
    least: Vector = (0.0, 0.0, 0.0)
    most: Vector = (99.0, 99.0, 99.0)
    backed: bool = False
    wide: bool = False
    bears: bool = False
    places: int = 99
    device: bool = False


@cache
def habits() -> dict[str, Habit]:
    rows = yaml.safe_load(_text("fixtures.yaml"))
    return {kind: Habit(rank, **row) for rank, (kind, row) in enumerate(rows.items())}


def table(name: str) -> list[list[str]]:
    """The rows of a table in `data/`, after its credit and its header."""
    return list(csv.reader(_text(name).splitlines()[2:]))


def variant_of(*words: str) -> int:
    return zlib.crc32("|".join(words).encode()) % 10_000


def _text(name: str) -> str:
    return files("scene_builder").joinpath("data").joinpath(name).read_text("utf-8")
