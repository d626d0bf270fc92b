"""Ambient occlusion from the depth buffer.

1 / depth is linear across a plane, so the slopes to two opposite neighbours cancel unless the pixel lies in a crease.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.lanes import (
    LANES,
    Lanes,
    Scratch,
    joined,
    lowest_bit,
    magnitude,
    most,
    pick,
    span,
    splat,
    stack_floats,
    stack_ints,
)
from scene_builder.render.jit import kernel, part
from scene_builder.render.projection import sin_cos

F = np.float32
PAIRS = 20
RADIUS = 30 / 500  # Of the frame's width.
DEPTH = 2.5  # A neighbour stops counting when it stands this many times its distance in front, plus GAP.
GAP = 0.05  # Metres.
BIAS = 0.06  # Spares the shallow creases between the faces of a curved mesh.
STRENGTH = 2.6
TOE = 0.3  # Occlusion well below this fades out, or each lone neighbour would leave a ghost of a thin thing.
OUTSIDE = -1e4  # The nearness beyond the frame's edge. No pair that holds it makes a crease.
STEP = 16  # Pixels that are tested together.


@cache
def offsets(size: int) -> NDArray[np.int64]:
    """Steps right and down to the neighbours, on a spiral that is dense at the middle."""
    steps = []
    for pair in range(PAIRS):
        along = pair / (PAIRS - 1)
        radius = 1.2 + max(RADIUS * size - 1.2, 0) * along * (0.5 + 0.5 * along)
        steps.append([round(radius * part) for part in sin_cos(pair * 68.754)])
    return np.array(steps, np.int64)


@part
def _bent(nearness: NDArray[np.float32], at: int, strides: Scratch, planes: Scratch) -> Lanes:
    """A bit for each pair that may count. Most lie too nearly in a plane with the pixel to get past BIAS."""
    own, bits = nearness[span(at, STEP)], splat(np.int32(0), STEP)
    for pair in range(PAIRS - 1, -1, -1):
        both = nearness[span(at + strides[pair], STEP)] + nearness[span(at - strides[pair], STEP)]
        bits = bits + bits - pick(both > own * planes[pair], -1, splat(np.int32(0), STEP))
    return bits


@kernel
def openness(
    nearness: NDArray[np.float32],
    inset: tuple[int, int],
    steps: NDArray[np.int64],
    focal: float,
    out: NDArray[np.float32],
) -> None:
    """How much ambient light reaches each pixel of `out`, which lies at column and row `inset` in `nearness`.

    Both are touched up to a multiple of STEP beyond the end of a row, and `out` is that wide.
    """
    width, aparts, planes, strides = nearness.shape[1], stack_floats(PAIRS), stack_floats(PAIRS), stack_ints(PAIRS)
    for pair in range(PAIRS):
        dx, dy = steps[pair, 0], steps[pair, 1]
        strides[pair], aparts[pair] = dy * width + dx, np.sqrt(F(dx * dx + dy * dy)) / F(focal)
        planes[pair] = F(2) + F(0.9 * BIAS) * aparts[pair]
    found = stack_ints(STEP)
    for row in range(len(out)):
        for x in range(0, out.shape[1], LANES):
            at = (row + inset[1]) * width + x + inset[0]
            if x % STEP == 0:
                found[span(0, STEP)] = _bent(nearness, at, strides, planes)
            own, i, bent = nearness[span(at)], span(row * out.shape[1] + x), joined(found[span(x % STEP)])
            if not bent:
                out[i] = 1
                continue
            depth, closed = 1 / (own + 1e-6), splat(F(0), LANES)
            while bent:
                stride, apart = strides[lowest_bit(bent)], aparts[lowest_bit(bent)]
                bent &= bent - 1
                a, b = nearness[span(at + stride)] * depth - 1, nearness[span(at - stride)] * depth - 1
                limit, over_a, over_b = apart * F(DEPTH) + GAP * own, apart + magnitude(a), apart + magnitude(b)
                # a / over_a + b / over_b - BIAS, times spare / limit, with a single division.
                spare, crease = most(limit - most(a, b), 0), a * over_b + b * over_a - BIAS * over_a * over_b
                closed += spare * most(crease, 0) / (over_a * over_b * limit)
            closed = closed * (STRENGTH / PAIRS)
            closed = closed * (closed / (closed + TOE))
            out[i] = 1 / (1 + closed * (1 + closed))
