import tracemalloc
from dataclasses import replace

import numpy as np

from render_scenes import CAMERA, room
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.reuse import MEGABYTE, Shelf
from scene_builder.render.scene import Scene


def test_a_full_shelf_drops_what_was_used_longest_ago():
    shelf = Shelf(30)
    for key in "abcb":
        shelf.put(key, np.zeros(10, np.uint8))
    shelf.get("a")
    shelf.put("d", np.zeros(10, np.uint8))
    assert [key for key in "abcd" if shelf.get(key) is not None] == ["a", "b", "d"]


def test_what_is_taken_is_gone_and_leaves_room():
    shelf = Shelf(20)
    first, _ = (shelf.put(key, np.zeros(10, np.uint8)) for key in "ab")
    assert shelf.take("a") is first and shelf.take("a") is None
    shelf.put("c", first)
    assert shelf.get("b") is not None


def test_memory_stops_growing_however_many_rooms_are_drawn():
    renderer, held = ReferenceRenderer(), []
    renderer.draw(Scene(room(), (), (), CAMERA))
    tracemalloc.start()
    try:
        for _ in range(2):
            for yaw in range(140):
                scene = Scene(room(), (), (), replace(CAMERA, yaw=yaw))
                renderer.draw(scene)
                renderer.pixels(scene)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] < held[0] + 5 * MEGABYTE < 250 * MEGABYTE
