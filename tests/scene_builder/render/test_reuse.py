import tracemalloc
from dataclasses import replace

import numpy as np

from render_scenes import CAMERA, room
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.reuse import MEGABYTE, ByteBoundedCache
from scene_builder.render.scene import Scene


def test_a_full_cache_drops_what_was_used_longest_ago():
    cache = ByteBoundedCache(30)
    for key in "abcb":
        cache.put(key, np.zeros(10, np.uint8))
    cache.get("a")
    cache.put("d", np.zeros(10, np.uint8))
    assert [key for key in "abcd" if cache.get(key) is not None] == ["a", "b", "d"]


def test_what_is_taken_is_gone_and_leaves_room():
    cache = ByteBoundedCache(20)
    first, _ = (cache.put(key, np.zeros(10, np.uint8)) for key in "ab")
    assert cache.take("a") is first and cache.take("a") is None
    cache.put("c", first)
    assert cache.get("b") is not None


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
