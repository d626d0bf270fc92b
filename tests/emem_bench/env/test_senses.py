import pickle
import sys
from dataclasses import replace
from itertools import islice
from unittest.mock import Mock

import numpy as np
import pytest

from emem_agent import InputError, Seen
from emem_agent.holding import hold, size_of
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.noise import NOISE
from emem_bench.env.opening import open_environment
from emem_bench.env.sealing import FramePassed
from emem_bench.env.senses import Sensors
from pairs import at_the_task, pair_of, reachable
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Simulation

DEPTH = Sensors(("depth",))


@pytest.fixture(scope="module")
def life(lives):
    return next(open_dataset(lives).episodes())


@pytest.fixture
def episode():
    return pair_of("passive", "surface").twins[0]


def opened(episode, sensors=DEPTH, renderer="cpu", **options):
    return open_environment(episode, open_backend("embedded", renderer), "vision", sensors=sensors, **options)


def strays(home, state, name, points):
    """How far the points lie outside the upright cylinder that holds the item where the world has it."""
    spot, (width, height, depth) = state.spots[name], home.item[name].size
    receptacle = home.receptacle[spot.support]
    travel = receptacle.door.travel if receptacle.door and receptacle.door.motion == "slide" else 0
    x, z = receptacle.area.to_world(spot.right, spot.forward + travel)
    across = np.hypot(points[:, 0] - x, points[:, 2] - z) - np.hypot(width, depth) / 2
    return max(across.max(), abs(points[:, 1] - receptacle.area.y - height / 2).max() - height / 2)


@pytest.mark.parametrize("suite", ["episode", "life"])
def test_depth_and_pose_put_an_items_pixels_where_the_item_is(suite, request):
    episode = request.getfixturevalue(suite)
    environment, simulation, checked = opened(episode), open_backend().load(episode.home), 0
    for step in islice(environment.history(), 40):
        state = environment.state
        for name, mask in simulation.masks(state).items():
            points = step.camera.point(*np.nonzero(mask)[::-1], step.depth[mask])
            if name == state.held:
                assert np.linalg.norm(points - step.camera.position, axis=1).max() < 0.6
            elif name in state.spots and state.spots[name].support in episode.home.receptacle:
                assert strays(episode.home, state, name, points) < 0.005, (step.index, name)
                checked += 1
    assert checked > 40


@pytest.mark.skipif(sys.platform != "linux", reason="EGL is Linux's")
def test_the_gpu_renderer_has_the_same_depth_and_pose(episode):
    pytest.importorskip("moderngl")
    cpu, gpu = (next(opened(episode, renderer=name).history()) for name in ("cpu", "gpu"))
    assert cpu.camera == gpu.camera and np.array_equal(cpu.depth, gpu.depth)
    assert (gpu.depth.shape, gpu.depth.dtype) == ((500, 500), np.float32)


def test_without_the_sense_a_step_has_a_camera_and_no_depth(episode):
    step = at_the_task(episode).task().now
    assert step.camera and step.depth is None


def test_a_lifes_camera_sways_and_its_depth_passes_unless_it_was_read(life):
    history = opened(life).history()
    first, second = next(history), next(history)
    depth, rest = second.depth, list(islice(history, 40))
    assert len({step.camera for step in rest}) == len(rest)
    assert np.array_equal(replace(second).depth, depth)
    for step, field in (first, "depth"), (second, "image"), (pickle.loads(pickle.dumps(first)), "depth"):
        with pytest.raises(FramePassed, match=f"read `step.{field}`"):
            getattr(step, field)


def test_a_step_with_every_sense_leads_nowhere_pickles_whole_and_is_light_to_hold(episode):
    step = at_the_task(episode, "vision", sensors=Sensors(("depth",), "mild"), perceiver=Looker).task().now
    assert not [thing for thing in reachable(step) if type(thing).__module__.startswith("scene_builder")]
    copy = pickle.loads(pickle.dumps(step))
    assert copy == step and np.array_equal(copy.depth, step.depth) and copy.image.tobytes() == step.image.tobytes()
    assert size_of(hold(step, frame=False)) < 2000


def test_a_back_end_without_senses_runs_and_refuses_depth_by_name(episode):
    backend = Mock(**{"load.return_value": Mock(Simulation)})
    backend.name = "habitat"
    assert next(open_environment(episode, backend, "vision").history()).camera is None
    with pytest.raises(InputError, match="the back end habitat gives no depth"):
        open_environment(episode, backend, "vision", sensors=DEPTH)


def test_noise_is_alike_for_twins_and_on_each_reading_and_differs_between_steps():
    twins = pair_of("passive", "surface").twins
    one, other = (list(islice(opened(twin, Sensors(noise="moderate")).history(), 2)) for twin in twins)
    clean = list(islice(opened(twins[0]).history(), 2))
    assert one[0].image.tobytes() == other[0].image.tobytes() == replace(one[0]).image.tobytes()
    assert one[0].camera == other[0].camera != clean[0].camera
    errors = {round(noisy.camera.pitch - true.camera.pitch, 2) for noisy, true in zip(one, clean, strict=True)}
    assert len(errors) == 2


def test_each_level_is_worse_than_the_last_and_leaves_depth_alone(episode):
    clean, gaps = list(opened(episode).history()), [0]
    for level, noise in NOISE.items():
        noisy = list(opened(episode, Sensors(("depth",), level)).history())
        offsets = [np.subtract(a.camera.position, b.camera.position) for a, b in zip(noisy, clean, strict=True)]
        assert np.std(offsets) == pytest.approx(noise.position, rel=0.2)
        assert np.array_equal(noisy[0].depth, clean[0].depth)
        gaps.append(abs(np.asarray(noisy[0].image, int) - clean[0].image).mean())
    assert (np.diff(gaps) > 2).all()


class Looker:
    def see(self, step):
        assert not step.seen and step.image
        return [Seen(f"thing {step.index}", "thing")]


def test_a_perceiver_captions_the_vision_track_and_its_reading_keeps_no_frame_for_the_agent(life):
    environment = opened(life, perceiver=Looker)
    first, *_ = environment.history()
    assert first.seen == (Seen(f"thing {first.index}", "thing"),) and environment.task().now.seen
    with pytest.raises(FramePassed):
        assert first.image


@pytest.mark.parametrize("answer", [None, "a mug", ["a mug"], Seen("mug", "mug")])
def test_a_perceivers_wrong_answer_is_named(episode, answer):
    with pytest.raises(TypeError, match=r"see\(\) must return a sequence of Seen"):
        next(opened(episode, perceiver=lambda: Mock(**{"see.return_value": answer})).history())
