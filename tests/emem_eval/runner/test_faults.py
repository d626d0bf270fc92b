"""Real faults, done to the real command. A run that is resumed must equal one that was left alone."""

import os
import random
import signal
import subprocess
import threading

import pytest

import emem_eval
from executor_jobs import wait_for
from model_server import ModelServer
from runs import calls, command, namespace, outcome, wander

THREADS, CALLS = 2, 8 * 8
SETTINGS = {"track": "captioned", "model": "openai/test", "limit": 8, "workers": 1, "threads": THREADS}


@pytest.fixture(scope="module")
def undisturbed(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    with ModelServer(wander) as server:
        emem_eval.evaluate(dataset, "no-memory", folder, base_url=server.url, **SETTINGS)
        assert len(calls(server)) == CALLS
    return outcome(folder)


@pytest.fixture
def server():
    with ModelServer(wander, latency=0.03) as server:
        yield server


@pytest.fixture
def launch(dataset, server, tmp_path):
    started = []

    def launch(prefix=(), out=tmp_path / "run"):
        options = [word for name, value in SETTINGS.items() for word in (f"--{name}", value)]
        arguments = command("eval", dataset, "--agent", "no-memory", "--base-url", server.url, "--out", out, *options)
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([*prefix, *arguments], start_new_session=True, **pipes))
        return started[-1]

    yield launch
    for process in started:
        process.kill()


def finish(process, status=0):
    said = process.communicate(timeout=900)[1]
    assert process.returncode == status and "Traceback" not in said, said
    return said


def disturb(launch, server, signals):
    """Sends each signal to a new start of the command, as a terminal would, after a random number of calls."""
    moments = random.Random(0)
    for number in signals:
        due, process = len(calls(server)) + moments.randrange(3, 14), launch()
        wait_for(lambda due=due, process=process: len(calls(server)) >= due or process.poll() is not None)
        os.killpg(process.pid, number)
        said = finish(process, -number if number == signal.SIGKILL else 130)
        assert number == signal.SIGKILL or "run the same command again" in said
    finish(launch())


def test_sigkill_loses_only_the_calls_in_flight(launch, server, undisturbed, tmp_path):
    disturb(launch, server, [signal.SIGKILL] * 2)
    assert outcome(tmp_path / "run") == undisturbed
    # A reply that is on its way to the journal counts as in flight.
    assert len(calls(server)) <= CALLS + 2 * 2 * THREADS


def test_ctrl_c_and_sigterm_lose_nothing(launch, server, undisturbed, tmp_path):
    disturb(launch, server, [signal.SIGINT, signal.SIGTERM])
    assert outcome(tmp_path / "run") == undisturbed and len(calls(server)) == CALLS


def test_a_second_run_on_the_folder_is_refused_and_a_killed_worker_is_replaced(launch, server, undisturbed, tmp_path):
    released = threading.Event()
    server.answer = lambda request: (len(calls(server)) < 12 or released.wait()) and wander(request)
    first = launch()
    try:
        wait_for(lambda: len(calls(server)) >= 12)
        assert "another process is writing" in finish(launch(), 2)
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True).splitlines()
        (worker,) = (row.split()[0] for row in listing if row.split()[1] == str(first.pid) and "jobs.worker" in row)
        os.kill(int(worker), signal.SIGKILL)
    finally:
        released.set()
    finish(first)
    assert outcome(tmp_path / "run") == undisturbed and len(calls(server)) <= CALLS + THREADS


def test_a_full_disk_stops_the_run_and_room_resumes_it(launch, server, undisturbed, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if not (small := namespace("--mount", f"mount -t tmpfs -o size=48k tmpfs '{disk}'")):
        pytest.skip("needs a mount namespace, to make a small disk in")
    rescue = ("sh", "-c", f"\"$@\"; status=$?; cp -r '{disk}/run' '{tmp_path}'; exit $status", "sh")
    said = finish(launch((*small, *rescue), disk / "run"), 1)
    assert "No space left on device" in said and 8 < len(calls(server)) < CALLS
    finish(launch())
    assert outcome(tmp_path / "run") == undisturbed and len(calls(server)) <= CALLS + 2 * THREADS
