"""Ambient occlusion from the depth buffer.

1 / depth is linear across a plane, so the slopes to two opposite neighbours cancel unless the pixel lies in a crease.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.jit import kernel
from scene_builder.render.lanes import stack_floats
from scene_builder.render.projection import sin_cos

F = np.float32
PAIRS = 20
RADIUS = 30 / 500  # Of the frame's width.
DEPTH = 2.5  # A neighbour stops counting when it stands this many times its distance in front, plus GAP.
GAP = 0.05  # Metres.
BIAS = 0.06  # Spares the shallow creases between the faces of a curved mesh.
STRENGTH = 2.6
TOE = 0.3  # Occlusion well below this fades out, or each lone neighbour would leave a ghost of a thin thing.
OUTSIDE = 1e4  # The nearness beyond the frame's edge: too near to count.
_RUN = 512


def offsets(size: int) -> NDArray[np.int64]:
    """Steps right and down to the neighbours, on a spiral that is dense at the middle."""
    steps = []
    for pair in range(PAIRS):
        along = pair / (PAIRS - 1)
        radius = 1.2 + max(RADIUS * size - 1.2, 0) * along * (0.5 + 0.5 * along)
        steps.append([round(radius * part) for part in sin_cos(pair * 68.754)])
    return np.array(steps, np.int64)


@kernel
def openness(nearness: NDArray[np.float32], steps: NDArray[np.int64], focal: float, out: NDArray[np.float32]) -> None:
    """How much ambient light reaches each pixel of `out`, which lies in the middle of `nearness`."""
    margin = (len(nearness) - len(out)) // 2
    depths, sums = stack_floats(_RUN), stack_floats(_RUN)
    for row in range(len(out)):
        for start in range(0, out.shape[1], _RUN):
            count, y, x = min(out.shape[1] - start, _RUN), row + margin, start + margin
            for i in range(count):
                depths[i], sums[i] = F(1) / (nearness[y, np.uint64(x + i)] + F(1e-6)), F(0)
            for pair in range(len(steps)):
                dx, dy = steps[pair, 0], steps[pair, 1]
                apart = np.sqrt(F(dx * dx + dy * dy)) / F(focal)
                reach = apart * F(DEPTH)
                for i in range(count):
                    a = nearness[y + dy, np.uint64(x + dx + i)] * depths[i] - F(1)
                    b = nearness[y - dy, np.uint64(x - dx + i)] * depths[i] - F(1)
                    limit = reach + F(GAP) * nearness[y, np.uint64(x + i)]
                    spare = limit - (a if a > b else b)
                    spare = F(0) if spare < F(0) else limit if spare > limit else spare
                    over_a, over_b = apart + abs(a), apart + abs(b)
                    # a / over_a + b / over_b - BIAS, times spare / limit, with a single division.
                    crease = a * over_b + b * over_a - F(BIAS) * over_a * over_b
                    sums[i] += spare * (crease if crease > F(0) else F(0)) / (over_a * over_b * limit)
            for i in range(count):
                closed = sums[i] * F(STRENGTH / PAIRS)
                closed *= closed / (closed + F(TOE))
                out[row, np.uint64(start + i)] = F(1) / (F(1) + closed * (F(1) + closed))
