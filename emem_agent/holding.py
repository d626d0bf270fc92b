"""Holding on to steps and their frames, and saying how much is held."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any, Generic, TypeVar

from emem_agent.contracts import Step

_Pixels = TypeVar("_Pixels")


@dataclass(frozen=True)
class _HeldFrame(Generic[_Pixels]):
    """Draws a frame again. `size` is that of its pixels, which a robot would have had to store."""

    draw: Callable[[], _Pixels]
    size: int

    def __call__(self) -> _Pixels:
        return self.draw()


def uncached(step: Step) -> Step:
    """A copy that draws its own frame, so that reading it leaves no image on a step that someone else keeps."""
    return replace(step)


def hold(step: Step, *, frame: bool) -> Step:
    """A step that is fit to keep, as it holds no image. In a life a `frame` that is wanted later is read now."""
    image = step.image if frame and step.time else None
    draw = step.draw and _HeldFrame(step.draw, image.width * image.height * 3 if image else 0)
    return replace(step, draw=draw, draw_depth=step.draw_depth and _HeldFrame(step.draw_depth, 0))


class _Weigher(pickle.Pickler):
    frame_bytes = 0

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, _HeldFrame):
            return NotImplemented
        self.frame_bytes += value.size
        return tuple, ()


def size_of(held: object) -> int:
    """The bytes that `held` would take if it were saved. Its steps must have come through `hold`."""
    weigher = _Weigher(file := BytesIO())
    weigher.dump(held)
    return file.tell() + weigher.frame_bytes
