"""The renderer that needs no display, GPU or system library, and whose ids define what is visible."""

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera
from scene_builder.render.cpu.painter import Painter
from scene_builder.render.cpu.visibility import Visibility
from scene_builder.render.extents import extents
from scene_builder.render.scene import FRAME_SIZE, Frame, Instance, Legibility, Mesh, Scene, Stage


class ReferenceRenderer:
    """Gives the same pixels for the same scene, whatever it drew before and on any processor. Threads may share one."""

    name = "reference-1"

    def __init__(self, size: int = FRAME_SIZE) -> None:
        self.size = size
        self._visibility = Visibility(size)
        self._painter = Painter(size)

    def draw(self, scene: Scene) -> Frame:
        return self._painter.draw(scene)

    def ids(self, scene: Scene) -> NDArray[np.uint16]:
        """The id at each pixel's centre, as in `draw(scene).ids`."""
        return self._visibility.ids(scene)

    def pixels(self, scene: Scene) -> dict[int, int]:
        """How many pixels each id covers. Ids that do not show are left out."""
        return self._visibility.pixels(scene)

    def legibility(self, scene: Scene, id: int) -> Legibility:
        return self._visibility.legibility(scene, id)


def warm_up(*, lit: bool = True) -> None:
    """Compiles the kernels, or loads them. Call it before starting workers, so that each does not compile its own.

    `lit=False` leaves out those that only `draw` needs.
    """
    corners = np.array([(-1, -1, 0), (0, 1, 0), (1, -1, 0)], np.float32)
    mesh = Mesh(corners, corners, np.array([(0, 1, 2)], np.int32), np.ones((1, 3), np.uint8), np.zeros(1, np.uint8))
    scene = Scene(Stage((Instance(mesh, (0, 0, 2), 0, 1),), ()), (), (), Camera(0, 0, 0, 0, 0))
    renderer = ReferenceRenderer(16)
    renderer.pixels(scene)
    renderer.legibility(scene, 1)
    extents(renderer.ids(scene))
    if lit:
        renderer.draw(scene)
