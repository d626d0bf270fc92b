"""How far away each pixel of a frame is."""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.canvas import scan_ids
from scene_builder.render.cpu.visibility import fixed_part
from scene_builder.render.projection import Group, Rect, hand_camera, view_of
from scene_builder.render.reuse import in_order
from scene_builder.render.scene import FRAME_SIZE, Scene

HELD_DEPTH = 0.25  # Metres. A held item is drawn at whatever distance suits the lens, which may be beyond a wall.


def depth_of(scene: Scene, size: int = FRAME_SIZE) -> NDArray[np.float32]:
    """Metres along the optical axis at each pixel's centre, and 0 where there is nothing."""
    frame, room = Rect(0, 0, size, size), (fixed_part(scene.stage), Group(in_order(scene.movers)))
    nearness = scan_ids(room, view_of(scene.camera, size), frame)[1]
    if scene.held:
        hand = scan_ids([Group(scene.held)], view_of(hand_camera(scene.camera), size), frame)[1]
        nearness = np.where(hand > 0, hand * np.float32(scene.held[0].position[2] / HELD_DEPTH), nearness)
    return np.divide(1, nearness, out=np.zeros(frame.shape, np.float32), where=nearness > 0)
