"""Frames that lead nowhere: the function that draws one knows the world, so an agent is given only a handle to it."""

from collections.abc import Callable
from typing import Any, Self
from weakref import WeakKeyDictionary

from PIL.Image import Image

_DRAWINGS: WeakKeyDictionary["SealedFrame", Callable[[], Image]] = WeakKeyDictionary()


class FramePassed(RuntimeError):
    """An agent tried to read a frame of a life after its moment."""


class SealedFrame:
    """Call it for the frame. It has no attribute that leads to the scene, and pickles as the frame's pixels."""

    __slots__ = ("__weakref__", "_index", "_read")

    def __init__(self, index: int, draw: Callable[[], Image]) -> None:
        self._index, self._read = index, False
        _DRAWINGS[self] = draw

    def __call__(self) -> Image:
        if (draw := _DRAWINGS.get(self)) is None:
            raise FramePassed(
                f"the frame of step {self._index} has passed. In a life, read `step.image` during the call that gives "
                "the step: a frame that was read then stays readable."
            )
        self._read = True
        return draw()

    def let_pass(self) -> None:
        if not self._read:
            _DRAWINGS.pop(self, None)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return (SealedFrame, (self._index, self().copy)) if self in _DRAWINGS else (_passed, (self._index,))


def _passed(index: int) -> SealedFrame:
    frame = SealedFrame(index, Image)
    frame.let_pass()
    return frame
