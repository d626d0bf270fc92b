"""Jobs on this machine, in threads inside supervised processes."""

import os
import sys

from emem_bench.jobs.process import ONE_THREAD, Hear, Process
from emem_bench.jobs.supervisor import Supervisor

_MOST_DEFAULT_WORKERS = 8  # Each may take a gigabyte.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(usable_cores(), _MOST_DEFAULT_WORKERS)


class LocalExecutor(Supervisor):
    def __init__(self, workers: int = 1, threads: int = 1, patience: float = 900.0) -> None:
        super().__init__(threads, patience)
        self.workers = workers

    def most_workers(self) -> int:
        return self.workers

    def connect(self, hear: Hear) -> Process:
        return Process(hear, (ONE_THREAD if self.workers > 1 else {}) | dict(os.environ), sys.path)
