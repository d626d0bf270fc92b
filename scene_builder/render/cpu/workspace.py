"""Memory that is lent for one scan after another. Fresh memory would cost page faults and cache misses each time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64


class Workspace:
    def __init__(self) -> None:
        self._blocks: dict[str, NDArray[np.uint8]] = {}

    def array(self, name: str, kind: DTypeLike, *shape: int) -> NDArray[Any]:
        """Uninitialised, and on a line of the processor's cache. It replaces the last array of that name."""
        size, block = math.prod(shape) * np.dtype(kind).itemsize, self._blocks.get(name)
        if block is None or len(block) < size:
            block = np.empty(size + size // 4 + CACHE_LINE, np.uint8)
            block = self._blocks[name] = block[-block.ctypes.data % CACHE_LINE :]
        return np.ndarray(shape, kind, block)


_idle: list[Workspace] = []  # There are as many as were ever in use at once.


@contextmanager
def workspace() -> Iterator[Workspace]:
    try:
        lent = _idle.pop()
    except IndexError:
        lent = Workspace()
    yield lent
    _idle.append(lent)
