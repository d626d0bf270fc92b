import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from render_scenes import CAMERA, wandering
from scene_builder.render.choice import open_renderer
from scene_builder.render.scene import Scene, Stage

pytest.importorskip("moderngl", reason="the gpu extra is not installed")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="EGL is Linux's")


@pytest.fixture(scope="module")
def gpu():
    return open_renderer("gpu")


def assert_agrees(frame, scene):
    reference = open_renderer("cpu").draw(scene)
    assert (frame.ids == reference.ids).mean() >= 0.99
    assert abs(frame.rgb.astype(int) - reference.rgb).mean() < 1


def test_it_draws_the_reference_ids_with_the_reference_lighting(gpu, kitchen_scenes):
    for scene in *wandering(0, 10), *kitchen_scenes[2::3]:
        assert_agrees(gpu.draw(scene), scene)


def test_threads_and_other_contexts_do_not_disturb_it(gpu):
    scenes = [*wandering(1, 3), *wandering(2, 3), Scene(Stage((), ()), (), (), CAMERA)]
    scenes.append(replace(scenes[0], stage=replace(scenes[0].stage, lights=((1, 2.5, 1), (-1, 2.5, -1), (0, 2, 1)))))
    other = open_renderer("gpu", 64)
    with ThreadPoolExecutor(3) as pool:
        frames = list(pool.map(lambda scene: (other.draw(scene), gpu.draw(scene))[1], scenes))
    for frame, scene in zip(frames, scenes, strict=True):
        assert_agrees(frame, scene)
