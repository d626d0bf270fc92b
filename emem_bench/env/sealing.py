"""Frames that lead nowhere: the function that draws one knows the world, so an agent is given only a handle to it."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, Generic, Literal, Self, TypeVar
from weakref import WeakKeyDictionary

_Pixels = TypeVar("_Pixels")
_Field = Literal["image", "depth"]
_DRAWINGS: WeakKeyDictionary["SealedFrame[Any]", Callable[[], Any]] = WeakKeyDictionary()


class FramePassed(RuntimeError):
    """An agent tried to read a frame of a life after its moment."""


class SealedFrame(Generic[_Pixels]):
    """Call it for a step's image or depth. It has no attribute that leads to the scene, and pickles as the pixels."""

    __slots__ = ("__weakref__", "_field", "_index", "_read")

    def __init__(self, index: int, draw: Callable[[], _Pixels] | None, field: _Field = "image") -> None:
        self._index, self._field, self._read = index, field, False
        if draw:
            _DRAWINGS[self] = draw

    def __call__(self) -> _Pixels:
        draw: Callable[[], _Pixels] | None = _DRAWINGS.get(self)
        if draw is None:
            raise FramePassed(
                f"the frame of step {self._index} has passed. In a life, read `step.{self._field}` during the call "
                "that gives the step: a frame that was read then stays readable."
            )
        self._read = True
        return draw()

    def let_pass(self) -> None:
        if not self._read:
            _DRAWINGS.pop(self, None)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return SealedFrame, (self._index, partial(copy, self()) if self in _DRAWINGS else None, self._field)
