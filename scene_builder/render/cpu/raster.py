"""The z-buffer kernel.

It finishes a band of 16 rows of samples before it begins the next, so that the band stays in the processor's cache. A
vector holds one column of the band, and eight columns make a block. While one triangle fills a block, only its index is
kept, so most samples are never written.

A sample's value depends on where it lies in the frame and never on the rectangle being drawn, which is what lets a
frame be patched without changing a pixel.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.lanes import (
    WORD,
    Lanes,
    bits_as_floats,
    bits_as_ints,
    ceil,
    highest,
    lanes_set,
    least,
    lowest,
    lowest_bit,
    most,
    pick,
    put_transposed,
    span,
    splat,
    square,
    to_ints,
    to_singles,
)
from scene_builder.render.jit import kernel, part

# Pixel centres are whole numbers. Four samples lie on four rows, a quarter apart, and the second is the centre.
SAMPLE_X = (0.5, 0.0, -0.25, 0.25)
SAMPLE_Y = (-0.25, 0.0, 0.25, 0.5)
CENTRE = 1
BAND = 16
BLOCK = 8
_SHARED = -1  # In place of the index, once a block's samples are written.

# For each lane, with one sample a pixel and then with four: its row of samples, and its offset right and down. With
# four, the lanes hold one sample of four pixels, then the next sample.
_ROWS = np.array([range(BAND), [4 * (lane % 4) + lane // 4 - CENTRE for lane in range(BAND)]], np.int32)
_RIGHT = np.array([[0.0] * BAND, np.repeat(SAMPLE_X, 4)])
_COLUMNS = np.arange(BLOCK, dtype=np.float64)
_DOWN = _ROWS / np.array([[1.0], [4.0]])

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


@part
def _spans(outline: np.void, y: Lanes, offset: Lanes, left: float, right: float) -> tuple[Lanes, Lanes]:
    """For each row, the first column that a triangle covers and the one after its last."""
    start, stop, edges = splat(outline["left"], BAND), splat(outline["right"], BAND), outline["edges"]
    for side in range(outline["sides"]):
        crossing = (edges[side, 0] * y + edges[side, 1]) * edges[side, 2]
        if edges[side, 2] < 0:
            start = most(crossing, start)
        else:
            stop = least(crossing, stop)
    begins, ends = least(most(ceil(start - offset), left), right), most(least(ceil(stop - offset), right), left)
    return to_ints(begins), to_ints(ends)


@part
def _covered(begins: Lanes, ends: Lanes) -> Lanes:
    """For each row, a bit for each of a block's columns that lies in its span, from the sign bit down."""
    first, last = 1 << BLOCK >> least(most(begins, 0), BLOCK), 1 << BLOCK >> least(most(ends, 0), BLOCK)
    return most(first - last, 0) << 32 - BLOCK


@part
def _line(outline: np.void, y: Lanes, offset: Lanes) -> Lanes:
    """A triangle's nearness at column 0. Each step right adds `outline["depth"][0]`."""
    return outline["depth"][1] * y + outline["depth"][2] + outline["depth"][0] * offset


@part
def _unmix(band: Ints, start: int, marks: Ints, row: int, column: int, mixed: Ints, used: int) -> int:
    """Finds the pixels of a block whose samples differ. Each gets a row of `mixed`, and `~row` as its mark."""
    bits = 0
    for i in range(BLOCK):
        at = (start + i) * BAND
        a, b, c, d = band[span(at, 4)], band[span(at + 4, 4)], band[span(at + 8, 4)], band[span(at + 12, 4)]
        bits |= lanes_set((a != b) | (c != b) | (d != b)) << 4 * i
    while bits:
        bit = lowest_bit(bits)
        bits &= bits - 1
        x, y = start + (bit >> 2), bit & 3
        for sample in range(4):
            mixed[np.uint64(used), sample] = band[np.uint64(x * BAND + 4 * sample + y)]
        marks[np.uint64(row + y), np.uint64(column + x)] = ~used
        used += 1
    return used


@kernel
def scan(
    outlines: NDArray[np.void],
    rows: Ints,
    rect: tuple[int, int, int, int],
    samples: int,
    depths: Floats,
    band: Ints,
    farthest: Floats,
    fillers: Ints,
    inset: tuple[int, int],
    nearness: Floats,
    marks: Ints,
    mixed: Ints,
) -> None:
    """Draws `rect` into `nearness` (1 / depth) and, if there is room for them, `marks`, from column and row `inset`.

    Of two triangles at one depth, the earlier shows. The first outline is blank, and stands for nothing. Whole bands
    and blocks are written, and `rows` is read up to a multiple of WORD.

    With no room for marks, `nearness` must start as zeros. The rest is scratch: `depths` and `band` for each sample,
    `farthest` for each row of a block, and `fillers` for each block.
    """
    left, top, right, bottom = rect
    blocks, stride, used = (right - left + BLOCK - 1) // BLOCK, nearness.shape[1], 0
    table = span(BAND * (samples == 4), BAND)
    for y in range(top, bottom, BAND // samples):
        own_rows, ys, offset = _ROWS[table] + y * samples, _DOWN[table] + y, _RIGHT[table]
        first, last = lowest(own_rows), highest(own_rows)
        for block in range(blocks):
            fillers[block], farthest[span(block * BAND, BAND)] = 0, 0
        for start in range(1, len(outlines), WORD):
            firsts, lasts = rows[span(start, WORD)], rows[span(rows.shape[1] + start, WORD)]
            bits = lanes_set((firsts < last + 1) & (lasts > first - 1))
            if len(outlines) - start < WORD:
                bits &= (1 << len(outlines) - start) - 1
            while bits:
                t = np.uint64(start + lowest_bit(bits))
                bits &= bits - 1
                outline = outlines[t]
                begins, ends = _spans(outline, ys, offset, float(left), float(right))
                crossed = (begins < ends) & (own_rows > rows[0, t] - 1) & (own_rows < rows[1, t] + 1)
                begins, ends = pick(crossed, begins, right), pick(crossed, ends, left)
                begin, end, inner_begin, inner_end = lowest(begins), highest(ends), highest(begins), lowest(ends)
                if begin >= end:
                    continue
                line, slope, mark = _line(outline, ys, offset), outline["depth"][0], outline["mark"]
                # Rounding keeps order, so a triangle is nearest at one end of a block, and farthest at the other.
                near_end, crossed_rows = (BLOCK - 1) * (slope > 0), lanes_set(crossed)
                for block in range(np.uint32(begin - left) // BLOCK, np.uint32(end - left + BLOCK - 1) // BLOCK):
                    x, bound = left + block * BLOCK, span(block * BAND, BAND)
                    if not lanes_set(to_singles(line + slope * (x + near_end)) > farthest[bound]) & crossed_rows:
                        continue
                    if fillers[block] != _SHARED:
                        under = outlines[np.uint32(fillers[block])]
                        old_line, old_slope = _line(under, ys, offset), under["depth"][0]
                        if inner_begin <= x and x + BLOCK <= inner_end:
                            worst = to_singles(line + slope * (x + BLOCK - 1 - near_end))
                            best = to_singles(old_line + old_slope * (x + (BLOCK - 1) * (old_slope > 0)))
                            if lanes_set(worst > best) == (1 << BAND) - 1:
                                fillers[block], farthest[bound] = t, worst
                                continue
                        fillers[block] = _SHARED
                        for at in range(x, x + BLOCK):
                            i = span((at - left) * BAND, BAND)
                            depths[i], band[i] = to_singles(old_line + old_slope * at), under["mark"]
                    since, worst = max(x, begin), splat(np.float32(np.inf), BAND)
                    covered = _covered(begins - since, ends - since)
                    for at in range(since, min(x + BLOCK, end)):
                        i = span((at - left) * BAND, BAND)
                        new, covered = pick(covered < 0, to_singles(line + slope * at), 0), covered + covered
                        # Masked stores are slow. The compiler makes none of a maximum of ints, or across another store.
                        old, old_marks = depths[i], band[i]
                        depths[i] = nearest = bits_as_floats(most(bits_as_ints(new), bits_as_ints(old)))
                        worst = least(nearest, worst)
                        if len(marks):
                            band[i] = pick(new > old, mark, old_marks)
                    if begin <= x and x + BLOCK <= end:
                        farthest[bound] = worst

        row = inset[1] + y - top
        for block in range(blocks):
            x, corner = block * BLOCK, row * stride + inset[0] + block * BLOCK
            if fillers[block] == 0 and not len(marks):
                continue
            if fillers[block] != _SHARED:
                outline = outlines[np.uint32(fillers[block])]
                ramp = outline["depth"][0] * (_COLUMNS[span(0, BLOCK)] + (left + x))
                for down in range(BAND // samples):
                    centres = span(corner + down * stride, BLOCK)
                    nearness[centres] = to_singles(_line(outline, float(y + down), 0.0) + ramp)
                    if len(marks):
                        marks[centres] = outline["mark"]
                continue
            for group in range(4 // samples):
                for half in range(0, BLOCK, 4):
                    at = corner + 4 * group * stride + half
                    source = (x + half) * BAND + 4 * (CENTRE if samples == 4 else group)
                    put_transposed(nearness, at, stride, square(depths, source, BAND))
                    if len(marks):
                        put_transposed(marks, at, stride, square(band, source, BAND))
            if samples == 4:
                used = _unmix(band, x, marks, row, inset[0], mixed, used)


@kernel
def tally(ids: NDArray[np.uint16], counts: NDArray[np.int32]) -> None:
    """Adds each id's pixels to `counts`, a run at a time."""
    current, since = ids[0], 0
    for i in range(len(ids)):
        if ids[i] != current:
            counts[current] += i - since
            current, since = ids[i], i
    counts[current] += len(ids) - since
