"""Ambient occlusion from the depth buffer.

1 / depth is linear across a plane, so the slopes to two opposite neighbours cancel unless the pixel lies in a crease.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.jit import kernel
from scene_builder.render.lanes import LANES, any_between, stack_floats, stack_ints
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
    """How much ambient light reaches each pixel of `out`, which lies in the middle of `nearness`, with LANES spare."""
    margin, width, flat = (len(nearness) - len(out)) // 2, nearness.shape[1], nearness.reshape(-1)
    depths, sums, aparts, planes = stack_floats(_RUN), stack_floats(_RUN), stack_floats(PAIRS), stack_floats(PAIRS)
    strides, bent = stack_ints(PAIRS), stack_ints(PAIRS)
    for pair in range(PAIRS):
        dx, dy = steps[pair, 0], steps[pair, 1]
        strides[pair], aparts[pair] = dy * width + dx, np.sqrt(F(dx * dx + dy * dy)) / F(focal)
        planes[pair] = F(2) + F(0.9 * BIAS) * aparts[pair]
    for row in range(len(out)):
        for start in range(0, out.shape[1], _RUN):
            count, at = min(out.shape[1] - start, _RUN), (row + margin) * width + start + margin
            for i in range(-(-count // LANES) * LANES):
                depths[i], sums[i] = F(1) / (flat[np.uint64(at + i)] + F(1e-6)), F(0)
            for first in range(0, count, LANES):
                # Most pairs lie too nearly in a plane with the pixel to get past BIAS, and would add exactly nothing.
                found = 0
                for pair in range(PAIRS):
                    bent[found] = pair
                    found += any_between(flat, at + first, strides[pair], planes[pair], F(OUTSIDE))
                for k in range(found):
                    stride, apart = strides[bent[k]], aparts[bent[k]]
                    for lane in range(LANES):
                        i = first + lane
                        a = flat[np.uint64(at + i + stride)] * depths[i] - F(1)
                        b = flat[np.uint64(at + i - stride)] * depths[i] - F(1)
                        limit = apart * F(DEPTH) + F(GAP) * flat[np.uint64(at + i)]
                        spare = limit - (a if a > b else b)
                        spare = spare if spare > F(0) else F(0)
                        over_a, over_b = apart + abs(a), apart + abs(b)
                        # a / over_a + b / over_b - BIAS, times spare / limit, with a single division.
                        crease = a * over_b + b * over_a - F(BIAS) * over_a * over_b
                        sums[i] += spare * (crease if crease > F(0) else F(0)) / (over_a * over_b * limit)
            for i in range(count):
                closed = sums[i] * F(STRENGTH / PAIRS)
                closed *= closed / (closed + F(TOE))
                out[row, np.uint64(start + i)] = F(1) / (F(1) + closed * (F(1) + closed))
