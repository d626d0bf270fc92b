"""Jobs on this machine, in threads inside supervised processes."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Queue

from emem_bench.executor.jobs import Failed, Job, Report, Sent

_Inbox = Queue[tuple["_Worker", Report | None]]
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, inbox: _Inbox, alone: bool) -> None:
        self.heard: dict[str, float] = {}  # For each running job, when it last showed life.
        self.killed = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "emem_bench.executor.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=({} if alone else _ONE_THREAD) | dict(os.environ),
            start_new_session=True,  # Ctrl-C reaches the driver alone, and a kill takes the worker's children too.
        )
        # A worker that has stopped reading must not block the driver, which is to notice that.
        self._outbox: Queue[object] = Queue()
        self._outbox.put(sys.path)
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(inbox,), daemon=True).start()

    def start(self, job: Job) -> None:
        self.heard[job.key] = time.monotonic()
        self._outbox.put(pickle.dumps(job))

    def kill(self) -> int:
        if not self.killed:
            self.killed = True
            self._outbox.put(None)
            with suppress(ProcessLookupError, PermissionError):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
        return self._process.wait()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            for message in iter(self._outbox.get, None):
                pipe.write(message if isinstance(message, bytes) else pickle.dumps(message))
                pipe.flush()

    def _read(self, inbox: _Inbox) -> None:
        assert self._process.stdout
        with suppress(Exception), self._process.stdout as pipe:  # A kill can cut a message anywhere.
            while True:
                inbox.put((self, pickle.load(pipe)))
        inbox.put((self, None))


@dataclass(frozen=True)
class LocalExecutor:
    """A job that is silent for `patience` seconds has hung: its worker is killed, and its neighbours start again.

    When a worker dies, each of its jobs runs once more with a worker to itself, and has crashed if that dies too.
    """

    workers: int = 1
    threads: int = 1
    patience: float = 900.0

    def run(self, keys: Iterable[str], make: Callable[[str], Job]) -> Generator[Report, None, None]:
        waiting, suspects = deque(keys), set[str]()
        inbox: _Inbox = Queue()
        pool: list[_Worker] = []
        try:
            while waiting or any(worker.heard for worker in pool):
                while waiting and (free := self._free(pool, inbox, suspects, waiting[0] in suspects)):
                    free.start(make(waiting.popleft()))
                try:
                    worker, report = inbox.get(timeout=min(1.0, self.patience / 4))
                except Empty:
                    pass
                else:
                    if report is None:
                        pool.remove(worker)
                        yield from _bury(worker, waiting, suspects)
                    elif report.key in worker.heard:
                        worker.heard[report.key] = time.monotonic()
                        if not isinstance(report, Sent):
                            del worker.heard[report.key]
                        if not isinstance(report, Sent) or report.payload is not None:
                            yield report
                if inbox.empty():  # Else a job may have spoken, and not yet been heard.
                    yield from self._end_hung(pool)
        finally:
            for worker in pool:
                worker.kill()

    def _free(self, pool: list[_Worker], inbox: _Inbox, suspects: set[str], alone: bool) -> _Worker | None:
        able = [worker for worker in pool if not worker.killed and suspects.isdisjoint(worker.heard)]
        idlest = min(able, key=lambda worker: len(worker.heard), default=None)
        if (idlest is None or idlest.heard) and len(pool) < self.workers:
            pool.append(_Worker(inbox, alone=self.workers == 1))
            return pool[-1]
        return idlest if idlest and len(idlest.heard) < (1 if alone else self.threads) else None

    def _end_hung(self, pool: list[_Worker]) -> Generator[Report, None, None]:
        for worker in pool:
            for key, heard in list(worker.heard.items()):
                if not worker.killed and time.monotonic() - heard > self.patience:
                    del worker.heard[key]
                    worker.kill()
                    yield Failed(key, "hung", f"no sign of life for {self.patience:g} seconds")


def _bury(worker: _Worker, waiting: deque[str], suspects: set[str]) -> Generator[Report, None, None]:
    """Deals with the jobs of a worker whose last report has been heard."""
    blameless, status = worker.killed, worker.kill()
    for key in worker.heard:
        if key in suspects and not blameless:
            yield Failed(key, "crashed", f"its worker died twice, the second time with status {status}")
        else:
            waiting.appendleft(key)
            if not blameless:
                suspects.add(key)
