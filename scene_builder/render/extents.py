"""Where each id lies in a frame."""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.jit import kernel
from scene_builder.render.scene import Extent


def extents(ids: NDArray[np.uint16]) -> dict[int, Extent]:
    table = np.zeros((int(ids.max()) + 1, 5), np.int32)
    _measure(ids, table)
    present = np.flatnonzero(table[:, 0])
    rows = zip(present.tolist(), table[present].tolist(), strict=True)
    return {number: Extent(pixels, (left, top, right, bottom)) for number, (pixels, left, top, right, bottom) in rows}


@kernel
def _measure(ids: NDArray[np.uint16], table: NDArray[np.int32]) -> None:
    """Takes a run of equal ids at a time."""
    height, width = ids.shape
    for y in range(height):
        since = 0
        for x in range(1, width + 1):
            if x == width or ids[y, x] != ids[y, since]:
                n = ids[y, since]
                if table[n, 0] == 0:
                    table[n, 1], table[n, 2] = since, y
                table[n, 0] += x - since
                table[n, 1], table[n, 3], table[n, 4] = min(table[n, 1], since), max(table[n, 3], x), y + 1
                since = x
