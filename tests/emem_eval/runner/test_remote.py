"""Agents behind an address, served by the guide's example."""

import base64
import io
import json
import re
import socket
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from emem_agent import Context, InputError, Task
from emem_bench.env.senses import Sensors
from emem_eval import evaluate, open_dataset, run_episode
from emem_eval.runner.remote import RemoteAgent
from pairs import at_the_task
from small_life import SmallLives

GUIDE = (Path(__file__).parents[3] / "docs" / "agents.md").read_text()
EXAMPLE = next(block for block in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL) if "HTTPServer" in block)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("emem_eval.runner.remote._PAUSES", (0, 0))


@pytest.fixture
def served():
    """The example's names, with its server running on a free port."""
    exec(EXAMPLE, names := {"__name__": "example"})
    with names["ThreadingHTTPServer"](("127.0.0.1", 0), names["Handler"]) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield names | {"address": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


@pytest.fixture(scope="module")
def life(dataset):
    return SmallLives(dataset).episode("life-00000-a")


def test_the_example_is_short_and_plays_several_episodes_at_once(served, cli, dataset, tmp_path):
    asked = "--family", "passive", "--track", "captioned", "--workers", 1, "--threads", 4, "--json"
    done = cli("eval", dataset, "--agent", served["address"], "--out", tmp_path, *asked)
    summary = json.loads(done.stdout)
    assert summary["complete"] and not summary["endings"]["agent_error"] and summary["mean"]["success"] > 0.5
    assert len(EXAMPLE.splitlines()) < 50 and not served["sessions"]


def test_a_life_is_sent_whole_and_a_lost_reply_repeats_no_step(served, life):
    calls, lost = [], set()

    def noting(method, reply):
        return lambda self, body: calls.append((method, body)) or reply

    for method, reply in {"observe": {}, "end_task": {}, "act": {"action": "goto sofa", "trace": KEPT}}.items():
        setattr(served["LastSeen"], method, noting(method, reply))
    send = served["Handler"].send

    def lose_each_first_reply(self, status, reply):
        if (self.path, len(calls)) in lost:
            return send(self, status, reply)
        return lost.add((self.path, len(calls)))

    served["Handler"].send = lose_each_first_reply
    rows = run_episode(served["address"], life, renderer="cpu")
    assert [row.ending for row in rows] == ["goal", *["memory_error"] * 3] and rows[0].kept_bytes == 7
    assert [method for method, _ in calls] == [*["observe"] * 4, "act", "end_task"] * 4
    task = calls[4][1]["task"]
    assert (task["speaker"], task["now"]["time"]) == ("Ada", "2030-01-01T08:00:00") and life.id not in str(calls)
    assert Image.open(io.BytesIO(base64.b64decode(task["now"]["image"]))).getpixel((0, 0)) == (4, 0, 0)


def test_a_server_gets_the_camera_and_depth_in_millimetres(served, dataset):
    episode, tasks = next(open_dataset(dataset).episodes()), []
    served["LastSeen"].observe = lambda self, body: {}
    served["LastSeen"].act = lambda self, body: tasks.append(body["task"]) or {"action": "done"}
    step = at_the_task(episode, "vision", sensors=Sensors(("depth",))).task().now
    RemoteAgent(served["address"], Context(track="vision")).act(Task("Wait.", step, None, ("done",), 8))
    depth = np.asarray(Image.open(io.BytesIO(base64.b64decode(tasks[0]["now"]["depth"]))))
    assert abs(depth / 1000 - step.depth).max() < 0.001 and tasks[0]["now"]["camera"]["yaw"] == step.camera.yaw


KEPT = [{"event": "kept", "bytes": 7}]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda self, body: {"actoin": "done"}, 'has no "action"'),
        (lambda self, body: {"action": 3}, "malformed: action: "),
        (lambda self, body: "done", "malformed"),
        (lambda self, body: body["mug"], "HTTP 500: \"KeyError('mug')"),
    ],
)
def test_a_malformed_reply_or_an_exception_is_an_agent_error(served, life, act, message):
    served["LastSeen"].act = act
    rows = run_episode(served["address"], life, "captioned", renderer="cpu")
    assert all(row.ending == "agent_error" and message in row.message for row in rows)


def test_a_server_that_restarts_is_an_infrastructure_error(served, life):
    served["LastSeen"].observe = lambda self, body: served["sessions"].clear()
    assert {row.ending for row in run_episode(served["address"], life, "captioned")} == {"infrastructure_error"}


def test_an_unreachable_server_leaves_the_run_to_be_resumed(dataset, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        summary = evaluate(dataset, address, tmp_path, track="captioned", workers=0)
    assert not summary["complete"] and "cannot be reached" in summary["stopped"]
    assert summary["endings"]["infrastructure_error"] == summary["episodes"] == 8


@pytest.mark.parametrize("address", ["ftp://127.0.0.1:1", "http://", "http://127.0.0.1:port", "http://a:b@127.0.0.1:1"])
def test_a_wrong_address_is_named(dataset, address):
    with pytest.raises(InputError, match="`agent`: "):
        run_episode(address, next(open_dataset(dataset).episodes()))
