"""Runs on a real Ray. Each scenario has a process, and where possible a network, of its own."""

import json
import os
import subprocess
import sys
import threading
from ipaddress import ip_address
from pathlib import Path

import emem_eval
from emem_bench.datasets.importing import import_episodes
from emem_bench.jobs.choice import open_executor
from emem_bench.jobs.ray_session import PATIENT, quiet_environment
from emem_bench.suites.recorded.log import read_log
from executor_jobs import Trial, wait_for
from model_server import ModelServer
from runs import calls, command, outcome, wander

SETTINGS = {"track": "captioned", "model": "openai/test", "limit": 8}


def ours(dataset, folder):
    import psutil

    home = os.environ["HOME"]
    recipe = {"episodes": 2, "families": ["passive"], "history_steps": 32}
    made = [emem_eval.generate(folder / f"data-{ray}", **recipe, ray=ray) for ray in (False, True)]
    assert made[0].digest == made[1].digest
    recipe = {"suite": "life", "lives": 2, "days": 2, "families": ["passive", "hearsay"]}
    made = [emem_eval.generate(folder / f"lives-{ray}", **recipe, ray=ray) for ray in (False, True)]
    assert made[0].digest == made[1].digest
    for ray in False, True:
        emem_eval.evaluate(made[0], "random", folder / f"lived-{ray}", track="captioned", workers=1, ray=ray)
    assert outcome(folder / "lived-True") == outcome(folder / "lived-False")
    logged = import_episodes(read_log(Path(__file__).parents[2] / "examples/log/day.csv"), folder / "logged")
    scored = [emem_eval.evaluate(logged, "random", folder / f"run-{ray}", ray=ray) for ray in (False, True)]
    assert scored[0] == scored[1] and scored[0]["episodes"] == 4
    assert os.environ["HOME"] == home

    ended = open_executor(1, ray="", patience=5).run(["hang", "stumble"], lambda key: Trial(key, folder))
    assert [getattr(report, "how", None) or getattr(report, "result", None) for report in ended] == [
        *("hung", None, None, "up again")
    ]

    family = psutil.Process().children(recursive=True)
    listening = [
        connection.laddr.ip
        for connection in psutil.net_connections()
        if connection.status == "LISTEN" and connection.pid in {os.getpid(), *(child.pid for child in family)}
    ]
    addresses = [getattr(address, "ipv4_mapped", None) or address for address in map(ip_address, listening)]
    assert len(addresses) > 2 and all(address.is_loopback for address in addresses), listening


def two_nodes(dataset, folder):
    os.environ.update(PATIENT | quiet_environment(folder))
    from ray.cluster_utils import Cluster

    with ModelServer(wander) as server:
        emem_eval.evaluate(dataset, "no-memory", folder / "local", base_url=server.url, workers=1, **SETTINGS)
        needed = len(calls(server))

    cluster = Cluster()
    _patiently(lambda: cluster.add_node(num_cpus=1, include_dashboard=False))
    doomed = _patiently(lambda: cluster.add_node(num_cpus=1, num_gpus=1))
    (report,) = open_executor(ray=cluster.address, gpus=0.25).run(["gpu"], lambda key: Trial(key, folder))
    assert report.result == "0"

    # From the fifth on, calls are held until each node has one in flight, and one node is dead.
    held, released = [], threading.Event()

    def answer(request):
        if len(calls(server)) > 4 and not released.is_set():
            held.append(request)
            released.wait()
        return wander(request)

    with ModelServer(answer) as server:
        arguments = [word for name, value in SETTINGS.items() for word in (f"--{name}", value)]
        arguments += ["--agent", "no-memory", "--base-url", server.url, "--option", "model.timeout=900"]
        arguments += ["--out", folder / "ray", "--threads", 1, "--ray", cluster.address, "--json"]
        with subprocess.Popen(command("eval", dataset, *arguments), stdout=subprocess.PIPE) as driver:
            try:
                wait_for(lambda: len(held) == 2 or driver.poll() is not None)
                cluster.remove_node(doomed, allow_graceful=False)
            finally:
                released.set()
            assert json.loads(driver.communicate()[0])["complete"]
        assert needed <= len(calls(server)) <= needed + 1  # Only the call in flight on the lost node is made again.
    assert len(held) == 2
    assert outcome(folder / "ray") == outcome(folder / "local")


def _patiently(start):
    """Ray gives a node 30 seconds to start, which a busy machine can miss."""
    for _ in range(2):
        try:
            return start()
        except Exception as error:
            print(error, file=sys.stderr)
    return start()


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
