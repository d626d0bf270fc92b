"""The renderer that needs no display, GPU or system library, and whose ids define what is visible."""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.canvas import scan_surfaces
from scene_builder.render.projection import Group, Rect, axes, hand_camera, view_of
from scene_builder.render.scene import FRAME_SIZE, Frame, Legibility, Scene
from scene_builder.render.visibility import Visibility, fixed_part


class ReferenceRenderer:
    name = "reference-0"

    def __init__(self, size: int = FRAME_SIZE) -> None:
        self.size = size
        self._visibility = Visibility(size)

    def draw(self, scene: Scene) -> Frame:
        rgb = np.zeros((self.size, self.size, 3), np.uint8)
        room = fixed_part(scene.stage), Group(scene.movers)
        for groups, camera in (room, scene.camera), ([Group(scene.held)], hand_camera(scene.camera)):
            canvas = scan_surfaces(groups, view_of(camera, self.size), Rect(0, 0, self.size, self.size), 1)
            y, x = np.nonzero(canvas.marks[:, 0])
            facets = canvas.facets[canvas.marks[y, 0, x]]
            planes = facets["planes"][:, :3]
            normals = planes[..., 0] + planes[..., 1] * (x - facets["x"])[:, None]
            normals += planes[..., 2] * (y - facets["y"])[:, None]
            normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
            light = 0.6 + 0.22 * (normals @ (0.3, 0.9, 0.2)) - 0.25 * (normals @ axes(camera)[2])
            rgb[y, x] = np.clip(facets["colour"] * light[:, None], 0, 255)
        return Frame(rgb, self.ids(scene))

    def ids(self, scene: Scene) -> NDArray[np.uint16]:
        """The id at each pixel's centre, as in `draw(scene).ids`."""
        return self._visibility.ids(scene)

    def pixels(self, scene: Scene) -> dict[int, int]:
        """How many pixels each id covers. Ids that do not show are left out."""
        return self._visibility.pixels(scene)

    def legibility(self, scene: Scene, id: int) -> Legibility:
        return self._visibility.legibility(scene, id)
