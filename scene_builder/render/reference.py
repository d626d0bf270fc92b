"""The renderer that needs no display, GPU or system library, and whose ids define what is visible."""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.painter import Painter
from scene_builder.render.scene import FRAME_SIZE, Frame, Legibility, Scene
from scene_builder.render.visibility import Visibility


class ReferenceRenderer:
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
