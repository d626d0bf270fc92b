"""What is known of each AI2-THOR object type: its noun, and for pickupable ones its size and colours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from scene_builder.geometry import Vector

CONTAINER = "Box"  # The one kind of item that holds another.
CONTAINER_FLOOR = 0.02  # Height of its inner floor, in metres.


@dataclass(frozen=True)
class Supply:
    """An object that the simulator has. It is `prominent` if it is large enough to serve as a clue."""

    size: Vector
    prominent: bool


Inventory = Mapping[str, Mapping[str, Supply]]  # By the name of the room where it can be, then by kind.


@dataclass(frozen=True)
class ItemKind:
    kind: str
    size: Vector
    colours: tuple[str, ...]  # Empty where the colour is nature's, and no part of the name.
    resembles: str  # Kinds that share this label can be mistaken for each other when of one colour.


@dataclass(frozen=True)
class Support:
    """The level part of a fixture's shape, in fractions of its box: x and z from -0.5 to 0.5, y from 0 to 1."""

    y: float
    x: tuple[float, float]
    z: tuple[float, float]


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = yaml.safe_load(files("scene_builder").joinpath("data/kinds.yaml").read_text("utf-8"))
    return table


@cache
def noun(kind: str) -> str:
    return str(_table()["nouns"].get(kind) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind).lower())


@cache
def palette() -> dict[str, tuple[int, int, int]]:
    return {name: (red, green, blue) for name, (red, green, blue) in _table()["colours"].items()}


@cache
def item_kinds() -> dict[str, ItemKind]:
    return {
        kind: ItemKind(kind, tuple(row["size"]), tuple(row.get("colours", palette())), row.get("resembles", kind))
        for kind, row in _table()["items"].items()
    }


@cache
def supports() -> dict[str, Support]:
    return {kind: Support(row["y"], tuple(row["x"]), tuple(row["z"])) for kind, row in _table()["supports"].items()}
