"""The parts of a ProcTHOR house file that homes are made from. Schemas 0.0.1 and 1.0.0 both fit."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic.alias_generators import to_camel

DEEPEST_OBJECTS = 32

Figure = Annotated[float, Field(ge=-1000, le=1000)]  # This also refuses NaN.
Centimetres = Annotated[float, Field(ge=-100_000, le=100_000)]
Id = Annotated[str, Field(max_length=200)]


class _Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, coerce_numbers_to_str=True)


class Xyz(_Record):
    x: Figure
    y: Figure = 0.0
    z: Figure = 0.0


class RoomRecord(_Record):
    id: Id
    room_type: Id
    floor_polygon: list[Xyz] = Field(min_length=3, max_length=200)


class WallRecord(_Record):
    id: Id
    room_id: Id | None = None
    polygon: list[Xyz] = Field(min_length=4, max_length=200)
    empty: bool | None = None


class Bounds(_Record):
    min: Xyz
    max: Xyz


class HoleRecord(_Record):
    """A door or a window. Its x is measured along `wall0`."""

    id: Id
    room0: Id
    room1: Id | None = None
    wall0: Id
    hole_polygon: list[Xyz] | None = Field(None, min_length=2, max_length=200)  # Schema 1.0.0
    bounding_box: Bounds | None = None  # Schema 0.0.1


class ObjectRecord(_Record):
    id: Id
    asset_id: Id
    position: Xyz  # Of the centre of its box.
    rotation: Xyz
    children: list["ObjectRecord"] | None = Field(None, max_length=500)
    vertices: list[tuple[Centimetres, Centimetres]] | None = Field(None, max_length=200)  # Holodeck's footprint.

    @field_validator("vertices", mode="wrap")
    @classmethod
    def _if_usable(cls, value: object, read: ValidatorFunctionWrapHandler) -> object:
        """The field is no part of ProcTHOR's schema, so another meaning of it must not cost the house."""
        try:
            return read(value)
        except ValidationError:
            return None

    @property
    def levels(self) -> int:
        return 1 + max((child.levels for child in self.children or ()), default=0)


class Metadata(_Record):
    warnings: dict[str, str] | None = None


class HouseRecord(_Record):
    rooms: list[RoomRecord] = Field(min_length=1, max_length=100)
    walls: list[WallRecord] = Field(max_length=2000)
    doors: list[HoleRecord] | None = Field(None, max_length=500)
    windows: list[HoleRecord] | None = Field(None, max_length=500)
    objects: list[ObjectRecord] = Field(max_length=2000)
    metadata: Metadata | None = None

    @field_validator("objects")
    @classmethod
    def _shallow(cls, objects: list[ObjectRecord]) -> list[ObjectRecord]:
        if any(thing.levels > DEEPEST_OBJECTS for thing in objects):
            raise ValueError(f"objects may be nested {DEEPEST_OBJECTS} deep at most")
        return objects
