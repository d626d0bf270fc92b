"""Light that follows the clock: a tint over the whole frame, so that every renderer shows the same."""

import numpy as np
from PIL.Image import Image

_HOURS = (6, 9, 13, 17, 19.5, 22)
_RED = (0.72, 0.94, 1.0, 1.0, 0.92, 0.76)
_GREEN = (0.76, 0.96, 1.0, 0.96, 0.84, 0.7)
_BLUE = (0.86, 1.0, 0.98, 0.88, 0.74, 0.64)


def tint(hour: float) -> list[float]:
    """What is left of each of red, green and blue: dim and cool at dawn, full at noon, dim and warm at night."""
    return [float(np.interp(hour, _HOURS, channel)) for channel in (_RED, _GREEN, _BLUE)]


def in_daylight(frame: Image, hour: float) -> Image:
    return frame.point([round(level * share) for share in tint(hour) for level in range(256)])
