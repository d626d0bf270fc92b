import os
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import runs
from emem_agent import InputError
from emem_bench.jobs.ray_session import open_session

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

# Loaded by every Python process of a scenario. It notes each host that is looked up or contacted, and stops the others.
WATCH = """
import socket, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open({log!r}, "a") as file:
        print(host, file=file)
    if host not in {local!r}:
        raise OSError("not loopback")

sys.addaudithook(watch)
"""
LOCAL = {"127.0.0.1", "::1", "localhost"}


def play(scenario, dataset, folder):
    """Gives the hosts that the scenario's Python processes turned to."""
    log = folder / "hosts"
    (folder / "sitecustomize.py").write_text(WATCH.format(log=str(log), local=LOCAL))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "OPENAI_"))}
    script = Path(runs.__file__).with_name("ray_scenarios.py")
    done = subprocess.run(
        [*runs.namespace("--net", "ip link set lo up"), sys.executable, script, scenario, dataset, folder],
        env=environment | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])},
        capture_output=True,
        text=True,
        timeout=1500,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return set(log.read_text().split())


def test_our_own_ray_gives_local_results_and_stays_on_loopback(dataset, tmp_path):
    hosts = play("ours", dataset, tmp_path)
    assert hosts and hosts <= LOCAL


def test_a_run_survives_a_killed_node_and_equals_a_local_one(dataset, tmp_path):
    assert play("two_nodes", dataset, tmp_path) <= LOCAL


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no cluster answers"):
            open_session(f"127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(InputError, match="HOST:PORT"):
        open_session("head")
