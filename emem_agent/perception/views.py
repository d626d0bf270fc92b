"""What the built-in detector's networks are shown of a frame, alike in training and in use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

FRAME = 500  # Any other frame is first brought to this size.
OVERVIEW = 256  # The finder sees the frame at half size, with a black margin on the right and below.
STRIDES = 16, 32  # Pixels of the frame to a cell of the finder's output: for items, and for all else.
CROP = 48
_MARGIN = 1.2
_MOST_STRETCH = 2.0


class Views:
    def __init__(self, frame: Image.Image) -> None:
        self._frame, self._half = frame, frame.reduce(2)

    def overview(self) -> NDArray[np.uint8]:
        return np.asarray(self._half.crop((0, 0, OVERVIEW, OVERVIEW)))

    def crops(self, boxes: Sequence[Sequence[float]], border: int = 0) -> NDArray[np.uint8]:
        """Each box with a margin, stretched towards a square so that a thin thing keeps its detail.

        Training asks for a `border` of further pixels, within which it shifts the crop.
        """
        side = CROP + 2 * border
        crops = np.empty((len(boxes), side, side, 3), np.uint8)
        for crop, (left, top, right, bottom) in zip(crops, boxes, strict=True):
            least = max(right - left, bottom - top, 8) / _MOST_STRETCH
            across, down = (max(length, least) * (_MARGIN * side / CROP / 2) for length in (right - left, bottom - top))
            source, scale = (self._half, 0.5) if min(across, down) > side else (self._frame, 1.0)
            x, y = (left + right) / 2, (top + bottom) / 2
            x0, y0, x1, y1 = (round(edge * scale) for edge in (x - across, y - down, x + across, y + down))
            crop[:] = np.asarray(source.crop((x0, y0, x1, y1)).resize((side, side), Image.Resampling.BILINEAR))
        return crops
