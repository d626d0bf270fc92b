"""The language of `data/shapes/*.yaml`, which docs/homes.md describes.

Lengths are centimetres, seen from the front: x to the viewer's right, y up, z towards the viewer.
"""

from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

from scene_builder.geometry import Point, Vector
from scene_builder.render.scene import Material

Axis = Literal["x", "y", "z"]
NamedMaterial = Annotated[Material, BeforeValidator(lambda name: Material[name.upper()])]
Triple = Annotated[Vector, BeforeValidator(lambda value: value if isinstance(value, list) else [value] * 3)]


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Part(_Row):
    """One solid or a group of `parts`; then its details, its changes in the order applied, and its looks."""

    box: Vector | None = None
    ball: Triple | None = None
    drum: Point | None = None
    ring: Point | None = None
    dot: float | None = None
    lathe: tuple[Point, ...] = ()
    tube: tuple[Vector, ...] = ()
    slab: tuple[Point, ...] = ()
    panel: tuple[Point, ...] = ()
    sheet: tuple[tuple[Vector, ...], ...] = ()
    text: str = ""
    parts: tuple["Part", ...] = ()

    round: float = 0.0
    radius: float | tuple[float, ...] = 0.5
    thick: float = 1.0
    sides: int | None = None
    smooth: int = 0

    ripple: Vector | None = None
    spread: Vector | None = None
    scale: Triple = (1.0, 1.0, 1.0)
    axis: Axis = "y"
    turn: Vector = (0.0, 0.0, 0.0)
    at: Vector | tuple[Vector, ...] = (0.0, 0.0, 0.0)
    repeat: tuple[tuple[int, Vector], ...] = ()
    around: int = 1
    mirror: Literal["", "x", "y", "z", "xz"] = ""

    paint: str | None = None
    checks: str | None = None
    glow: str | None = None
    lit: bool | None = None
    style: int | None = None


class Drawing(_Row):
    parts: tuple[Part, ...]
    material: NamedMaterial = Material.GLOSS
    colours: tuple[str, ...] = ()
    size: Vector | None = None
    rigid: dict[Axis, tuple[Point, ...]] = {}
    vary: dict[Axis, Point] = {}


class Paint(_Row):
    colour: tuple[int, int, int]
    material: NamedMaterial = Material.MATTE


@cache
def drawn_kinds() -> dict[str, Any]:
    """Each type's entry as it stands in its file."""
    names = sorted(path.name for path in files("scene_builder").joinpath("data/shapes").iterdir())
    tables = [_read(name) for name in names if name.startswith(("items_", "fixtures_"))]
    return {kind: row for table in tables for kind, row in table.items()}


@cache
def drawing(kind: str) -> Drawing:
    return Drawing.model_validate(drawn_kinds()[kind])


@cache
def paints() -> dict[str, Paint]:
    return {name: Paint.model_validate(row) for name, row in _read("paints.yaml").items()}


@cache
def letters() -> dict[str, list[Point]]:
    return _read("letters.yaml")


def _read(name: str) -> dict[str, Any]:
    text = files("scene_builder").joinpath(f"data/shapes/{name}").read_text("utf-8")
    table: dict[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return table
