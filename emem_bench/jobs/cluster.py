"""Jobs on Ray. Ray places each worker and says when one is lost; the driver then starts its jobs again.

Ray's own retries would run a job again as it first was, and so pay a second time for the replies that it had sent.
"""

import atexit
import logging
import math
import os
import sys
import threading
import time
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_bench.jobs.local import default_workers
from emem_bench.jobs.process import Hear
from emem_bench.jobs.ray_session import gist, open_session
from emem_bench.jobs.relay import Relay
from emem_bench.jobs.supervisor import Supervisor
from emem_bench.jobs.worker import Command

_LOG = logging.getLogger(__name__)
_SECONDS_BETWEEN_COUNTS = 10
_SECONDS_BEFORE_WARNING = 60
_SECONDS_TO_END = 5


class _Actor:
    def __init__(self, actor: Any, hear: Hear) -> None:
        self._actor = actor
        self.heard = False
        self._listener = threading.Thread(target=self._listen, args=(hear,), daemon=True)
        self._listener.start()

    def send(self, order: Command) -> None:
        self._actor.send.remote(order)

    def kill(self) -> None:
        import ray

        # A live relay first hands over what it holds. One that is still waiting for a place could not be asked to.
        with suppress(Exception):  # The cluster may be gone.
            self._actor.kill.remote() if self.heard else ray.kill(self._actor)
        atexit.register(self._listener.join, _SECONDS_TO_END)  # Before Ray shuts down under it.

    def _listen(self, hear: Hear) -> None:
        import ray

        ending = None
        try:
            while ending is None:
                for message in ray.get(self._actor.listen.remote()):
                    self.heard = True
                    if isinstance(message, str):
                        ending = message
                    else:
                        hear(message)
        except Exception as error:
            ending = f"Ray saying: {gist(error)}"
        with suppress(Exception):
            ray.kill(self._actor)
        hear(ending)


class RayExecutor(Supervisor):
    """Each worker takes one CPU, and `gpus` if the cluster has any. Without `workers`, there are as many as fit."""

    def __init__(
        self, address: str = "", workers: int | None = None, threads: int = 1, patience: float = 900.0, gpus: float = 0
    ) -> None:
        super().__init__(threads, patience)
        self.address, self.workers, self.gpus = address, workers, gpus
        self._resources: dict[str, float] = {}
        self._counted = -math.inf
        self._unheard: list[_Actor] = []
        self._asked = math.inf

    def most_workers(self) -> int:
        ours = open_session(self.address).ours
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:  # Nodes come and go.
            import ray

            self._resources, self._counted = ray.cluster_resources(), time.monotonic()
            self._warn_of_waiting()
        fit = min(self._resources.get("CPU", 0), self._resources["GPU"] / self._share if self._share else math.inf)
        if self.gpus >= 1 and not self._share:  # What would fill a GPU is too large to hold once for each core.
            fit = min(fit, sum(name.startswith("node:") and "__" not in name for name in self._resources))
        return self.workers or max(1, min(int(fit), default_workers()) if ours else int(fit))

    def connect(self, hear: Hear) -> _Actor:
        arguments = version("emem-bench"), open_session(self.address).environment, sys.path, os.fspath(Path.cwd())
        # One thread listens while another takes orders.
        relay = self._relay.options(num_cpus=1, num_gpus=self._share, max_concurrency=2, max_restarts=0)
        actor = _Actor(relay.remote(*arguments), hear)
        self._unheard.append(actor)
        self._asked = min(self._asked, time.monotonic())
        return actor

    @property
    def _share(self) -> float:
        return self.gpus if self._resources.get("GPU") else 0

    @cached_property
    def _relay(self) -> Any:
        import ray

        return ray.remote(Relay)

    def _warn_of_waiting(self) -> None:
        if any(actor.heard for actor in self._unheard):
            self._unheard, self._asked = [], math.inf
        elif time.monotonic() - self._asked > _SECONDS_BEFORE_WARNING:
            self._asked = math.inf
            _LOG.warning("Waiting for Ray to find a worker 1 CPU and %g GPUs. See `ray status`.", self._share)
