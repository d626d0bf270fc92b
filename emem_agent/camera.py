"""Where a frame was taken from, and turning its pixels into points."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class PinholeCamera:
    """A camera's pose and intrinsics, in AI2-THOR's axes: metres, y up from the floor, left-handed.

    Angles are in degrees. At `yaw` 0 the camera faces +z with +x on its right, and at 90 it faces +x. A positive
    `pitch` looks down, and there is no roll. `focal` is in pixels, and `centre` is the column and row on the optical
    axis, where the middle of the top left pixel is (0, 0). Each iTHOR room has coordinates of its own.

    >>> camera = PinholeCamera((1.0, 1.5, 0.0), yaw=90, pitch=0, focal=500, centre=(249.5, 249.5))
    >>> camera.point(249.5, 499.5, depth=2).round(3).tolist()
    [3.0, 0.5, 0.0]
    """

    position: tuple[float, float, float]
    yaw: float
    pitch: float
    focal: float
    centre: tuple[float, float]

    @property
    def axes(self) -> NDArray[np.float64]:
        """The rows are the frame's right, its down, and the optical axis, as directions in the world."""
        import numpy as np

        angles = np.radians([self.yaw, self.pitch])
        (sin, dip), (cos, level) = np.sin(angles), np.cos(angles)
        return np.array([(cos, 0, -sin), (-sin * dip, -level, -cos * dip), (sin * level, -dip, cos * level)])

    def point(self, column: ArrayLike, row: ArrayLike, depth: ArrayLike) -> NDArray[np.float64]:
        """The x, y and z that a pixel shows, given its depth along the optical axis. Arrays give many points."""
        import numpy as np

        right, down = np.subtract(column, self.centre[0]), np.subtract(row, self.centre[1])
        rays = np.stack(np.broadcast_arrays(right / self.focal, down / self.focal, 1.0), axis=-1)
        return np.asarray(rays * np.asarray(depth)[..., None] @ self.axes + self.position)
