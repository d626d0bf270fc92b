"""How much a frame shows that an earlier one of the same place did not, though the camera and the light have changed.

Each small patch of the frame looks for its like near the same spot of the earlier one. What was there before finds one,
however it has shifted, and a new object does not. No pose is used, since a cheap robot's is off by as much as it sways.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Thumbnail = NDArray[np.uint8]

_THUMBNAIL = 125  # Its pixels are half a cell wide. An object that is just recognisable covers five cells.
_SIDE = _THUMBNAIL // 2
_REACH = 5  # Cells by which a patch may have shifted, each way: 8% of the frame.
_PATCH = 3
_MIDDLE = np.s_[:, 20:104:3, 20:104:3]
_USUAL_LEVEL = 140


def thumbnail(frame: Image.Image) -> Thumbnail:
    """All that is kept of a frame for comparing it. The frame may have any size and mode."""
    small = frame.convert("RGB").resize((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX, reducing_gap=1)
    return np.ascontiguousarray(np.asarray(small).transpose(2, 0, 1))


def novelty(now: Thumbnail, *earlier: Thumbnail) -> float:
    """By how many levels of 255 the newest spot differs from its best match in any of the earlier frames.

    The middle counts most, since that is what the robot came to look at, and the hand's corner does not count.
    """
    cells = _box(np.min([_unmatched(now, before) for before in earlier], axis=0)) / _PATCH**4
    return float((cells * _weights()[: len(cells)]).max())


def _unmatched(now: Thumbnail, before: Thumbnail) -> NDArray[np.int16]:
    """The cost of each patch's best match. Rows lie end to end, so that numpy runs over one long axis."""
    ours, theirs = _alike_in_light(now, before)
    margin = _REACH * _SIDE + _REACH
    cells = ours[:, ::2, ::2].reshape(3, -1)[:, margin:-margin]
    # A cell matches anything between its neighbours of half a cell away, or every edge would seem new.
    halves = np.stack([theirs[:, row::2, column::2] for row in (0, 1) for column in (0, 1)]).reshape(4, 3, -1)
    lows, highs = (sliding_window_view(ends, cells.shape[1], axis=1) for ends in (halves.min(0), halves.max(0)))
    best = []
    for row in range(2 * _REACH + 1):
        shifts = np.s_[:, row * _SIDE : row * _SIDE + 2 * _REACH + 1]
        gaps = np.maximum(lows[shifts] - cells[:, None], cells[:, None] - highs[shifts]).max(axis=0, initial=0)
        best.append(_box(gaps).min(axis=0))
    return np.asarray(np.min(best, axis=0))


def _alike_in_light(*frames: Thumbnail) -> list[NDArray[np.int16]]:
    """Smoothed, with the second's exposure and tint made the first's, and both cut off where either was too bright."""
    rows = (frame[:, 1:].astype(np.float32) + frame[:, :-1] for frame in frames)
    ours, theirs = ((one[:, :, 1:] + one[:, :, :-1]) / 4 for one in rows)
    gain = np.median(((ours[_MIDDLE] + 4) / (theirs[_MIDDLE] + 4)).reshape(3, -1), axis=1)[:, None, None]
    top, lift = 255 * np.minimum(gain, 1), np.clip(_USUAL_LEVEL / (ours[_MIDDLE].mean() + 1), 0.7, 1.5) ** 0.5
    return [(np.minimum(one, top) * lift).astype(np.int16) for one in (ours, theirs * gain)]


def _box(cells: NDArray[np.int16]) -> NDArray[np.int16]:
    """The sum of each patch, at the index of its first cell."""
    for stride in 1, _SIDE:
        length = cells.shape[-1] - (_PATCH - 1) * stride
        cells = sum((cells[..., n * stride : n * stride + length] for n in range(1, _PATCH)), cells[..., :length])
    return cells


@cache
def _weights() -> NDArray[np.float64]:
    y, x = np.mgrid[:_SIDE, :_SIDE] / (_SIDE - 1)
    weights = np.exp(-((abs(x - 0.5) / 0.38) ** 4) - (abs(y - 0.5) / 0.27) ** 4)
    border = _REACH + _PATCH - 1  # There a shift would run into the next row.
    weights[:, :border] = weights[:, -border:] = weights[(x > 0.6) & (y > 0.7)] = 0
    return np.asarray(weights.ravel()[border * _SIDE + border :])
