import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from scene_builder.backends.unity.process import Unity, UnityFault
from scene_builder.backends.unity.settings import UnitySettings
from stand_in.launcher import StandIn

LOOK_AROUND = {"action": "GetReachablePositions"}


@contextmanager
def supervised(stand_in, **variables):
    with stand_in.backend(**variables):
        unity = Unity(UnitySettings.from_environment())
        try:
            yield unity
        finally:
            unity.stop()


def test_a_hang_at_start_ends_at_the_deadline(tmp_path):
    stand_in = StandIn(tmp_path, start=["hang"])
    with supervised(stand_in, EMEM_UNITY_START_SECONDS="4") as unity:
        with pytest.raises(UnityFault, match=r"start: no answer in 4 seconds \(EMEM_UNITY_START_SECONDS"):
            unity.reset("FloorPlan1")
        assert not stand_in.survivors()


def test_each_fault_is_named_and_followed_by_a_fresh_unity(tmp_path):
    stand_in = StandIn(tmp_path, start=["die"])
    with supervised(stand_in, EMEM_UNITY_STEP_SECONDS="3") as unity:
        with pytest.raises(UnityFault, match="start: it exited with status 3"):
            unity.reset("FloorPlan1")
        for mischief, action, said in [
            ("crash", LOOK_AROUND, "exited with status -9"),
            ("hang", LOOK_AROUND, "EMEM_UNITY_STEP_SECONDS"),
            ("", {"action": "Fly"}, "carry out Fly: ValueError"),
        ]:
            stand_in.plan(**{mischief: action["action"]})
            assert unity.reset("FloorPlan1").things
            with pytest.raises(UnityFault, match=said):
                unity.step(action)
            assert not stand_in.survivors()
    assert len(set(stand_in.read("pids"))) == 4


def test_unity_runs_on_the_gpu_that_the_worker_was_given(tmp_path):
    stand_in = StandIn(tmp_path)
    (tmp_path / ".ai2thor").mkdir()
    (tmp_path / ".ai2thor/cuda-vulkan-mapping.json").write_text(json.dumps({"0": 1, "3": 5}))
    with supervised(stand_in, CUDA_VISIBLE_DEVICES="3") as unity:
        unity.reset("FloorPlan1")
    assert stand_in.read("arguments")[0][-2:] == ["-force-device-index", "5"]


WORKER = """
import os, sys
from scene_builder.backends.unity.process import Unity
from scene_builder.backends.unity.settings import UnitySettings
unity = Unity(UnitySettings.from_environment())
unity.reset("FloorPlan1")
print("loaded", flush=True)
unity.step({"action": "GetReachablePositions"})
os._exit(0)
"""


@pytest.mark.parametrize("killed", [False, True], ids=["it exits abruptly", "its group is killed while Unity hangs"])
def test_nothing_outlives_a_worker(killed, tmp_path):
    stand_in = StandIn(tmp_path, hang="GetReachablePositions" if killed else None)
    (scratch := tmp_path / "scratch").mkdir()
    environment = stand_in.environment | {"TMPDIR": str(scratch)}
    command = [sys.executable, "-c", WORKER]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as worker:
        assert worker.stdout.readline() == b"loaded\n"
        if killed:
            os.killpg(worker.pid, signal.SIGKILL)
        worker.communicate(timeout=60)  # The client's process holds standard error open for as long as it lives.
    assert stand_in.read("pids")
    assert not stand_in.survivors()
    assert not list(scratch.iterdir())
