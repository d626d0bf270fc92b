"""Boxes in a frame, as left, top, right and bottom."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

PixelBox = tuple[int, int, int, int]
_SAME = 0.45


def overlaps(box: ArrayLike, others: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union, with each of the others.

    >>> overlaps((0, 0, 2, 2), [(0, 0, 2, 1), (5, 5, 6, 6)]).tolist()
    [0.5, 0.0]
    """
    one, many = np.asarray(box, float), np.asarray(others, float).reshape(-1, 4)
    shared = (np.minimum(one[2:], many[:, 2:]) - np.maximum(one[:2], many[:, :2])).clip(0).prod(axis=1)
    union = (one[2:] - one[:2]).prod() + (many[:, 2:] - many[:, :2]).prod(axis=1) - shared
    return np.asarray(shared / union.clip(1e-9))


def middle(box: PixelBox) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def share_inside(inner: PixelBox, outer: PixelBox) -> float:
    width, height = (max(0, min(inner[n + 2], outer[n + 2]) - max(inner[n], outer[n])) for n in range(2))
    return width * height / max(1, (inner[2] - inner[0]) * (inner[3] - inner[1]))


def distinct(boxes: NDArray[Any], scores: NDArray[Any]) -> list[tuple[NDArray[Any], float]]:
    """One box for each cluster of boxes that overlap: their weighted mean, with their best score. The best is first."""
    left, kept = np.argsort(-scores, kind="stable"), []
    while len(left):
        same = overlaps(boxes[left[0]], boxes[left]) > _SAME
        same[0] = True
        weights = scores[left[same]] ** 2
        kept.append((weights @ boxes[left[same]] / weights.sum(), float(scores[left[0]])))
        left = left[~same]
    return kept
