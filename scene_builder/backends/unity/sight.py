"""What a frame from Unity shows, by its instance segmentation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import binary_dilation

from scene_builder.backends.unity.replies import Shot

_SURROUND = 4  # Pixels.


@dataclass(frozen=True)
class Sight:
    rgb: NDArray[np.uint8]
    owners: NDArray[np.uint16]  # For each pixel, 0 or one more than an index into `names`.
    names: tuple[str, ...]
    pixels: Mapping[str, int]
    depth: NDArray[np.float32] | None

    @classmethod
    def of(cls, shot: Shot, labels: Mapping[str, str]) -> Self:
        names = tuple(sorted(set(labels.values())))
        owner_of = {shot.code(id): names.index(name) + 1 for id, name in labels.items() if id in shot.colours}
        codes, lengths = shot.runs
        runs = np.array([owner_of.get(code, 0) for code in codes], np.uint16)
        counts = np.bincount(runs, lengths, len(names) + 1)[1:]
        pixels = {name: int(count) for name, count in zip(names, counts, strict=True) if count}
        return cls(shot.rgb, np.repeat(runs, lengths).reshape(shot.instances.shape[:2]), names, pixels, shot.depth)

    def neighbours(self, name: str) -> set[str]:
        """Whatever borders on it in the frame, and so might hide part of it."""
        return {self.names[owner - 1] for owner in np.unique(self.owners[self._around(name)]).tolist() if owner}

    def is_cut(self, name: str) -> bool:
        own = self._mask(name)
        return bool(own[[0, -1]].any() or own[:, [0, -1]].any())

    def contrast(self, name: str) -> float:
        """The mean CIELAB distance from its pixels to the mean colour around it."""
        around = self.rgb[self._around(name)]
        if not len(around):
            return 0.0
        gaps = _lab(self.rgb[self._mask(name)]) - _lab(around.mean(axis=0, keepdims=True).astype(np.uint8))
        return round(float(np.linalg.norm(gaps, axis=-1).mean()), 3)

    def _mask(self, name: str) -> NDArray[np.bool_]:
        return np.equal(self.owners, self.names.index(name) + 1)

    def _around(self, name: str) -> NDArray[np.bool_]:
        own = self._mask(name)
        return np.asarray(binary_dilation(own, iterations=_SURROUND) & ~own)


def _lab(colours: NDArray[np.uint8]) -> NDArray[np.float64]:
    packed = np.asarray(Image.fromarray(colours[None]).convert("LAB"))[0]  # L from 0 to 255, then signed bytes.
    return np.column_stack([packed[:, 0] / 2.55, packed[:, 1:].astype(np.int8)])
