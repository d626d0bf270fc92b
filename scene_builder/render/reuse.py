"""Keeping earlier work within a budget, and finding what has changed since."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, Protocol, TypeVar

from scene_builder.render.projection import Rect
from scene_builder.render.scene import Instance

MEGABYTE = 1 << 20


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Sized)


class ByteBoundedCache(Generic[Value]):
    """Drops what was used longest ago when it is full. Threads share what they `get`, and must not change it."""

    def __init__(self, budget: int) -> None:
        self._free = budget
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if (value := self._values.get(key)) is not None:
                self._values.move_to_end(key)
            return value

    def take(self, key: Hashable) -> Value | None:
        """Removes a value, so that one thread may change it before it is put back."""
        with self._lock:
            if (value := self._values.pop(key, None)) is not None:
                self._free += value.nbytes
            return value

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            if (old := self._values.pop(key, None)) is not None:
                self._free += old.nbytes
            self._values[key] = value
            self._free -= value.nbytes
            while self._free < 0:
                self._free += self._values.popitem(last=False)[1].nbytes
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self.get(key)
        return self.put(key, make()) if value is None else value


def in_order(movers: Iterable[Instance]) -> tuple[Instance, ...]:
    return tuple(sorted(movers, key=lambda mover: mover.id))


def changes(before: tuple[Instance, ...], after: tuple[Instance, ...]) -> list[Instance]:
    """The instances that came or went. Order settles ties in depth, so if it differs then all have changed."""
    alike = _common_start(before, after)  # Comparing is cheaper than hashing, and most movers stay as they are.
    before, after = before[alike:], after[alike:]
    alike = _common_start(before[::-1], after[::-1])
    before, after = before[: len(before) - alike], after[: len(after) - alike]
    old, new = set(before), set(after)
    if [mover for mover in before if mover in new] != [mover for mover in after if mover in old]:
        return [*before, *after]
    return [*(mover for mover in before if mover not in new), *(mover for mover in after if mover not in old)]


def _common_start(before: tuple[Instance, ...], after: tuple[Instance, ...]) -> int:
    differing = (n for n, (old, new) in enumerate(zip(before, after, strict=False)) if old is not new and old != new)
    return next(differing, min(len(before), len(after)))


def patches(rects: Iterable[Rect], frame: Rect) -> list[Rect]:
    """A few rectangles in the frame that cover the given ones, joined wherever one is cheaper to draw than two."""
    overhead = frame.area // 16
    kept: list[Rect] = []
    for rect in rects:
        rect = rect.cut_to(frame)
        if not rect.area:
            continue
        while near := next((k for k in kept if k.joined(rect).area <= k.area + rect.area + overhead), None):
            kept.remove(near)
            rect = rect.joined(near)
        kept.append(rect)
    return kept if sum(rect.area for rect in kept) < frame.area else [frame]
