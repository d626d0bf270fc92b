"""Jobs in the caller's own process. Nothing is pickled and a debugger works, but no job is ended for hanging."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, redirect_stdout
from queue import SimpleQueue
from typing import Any, Self

from emem_bench.jobs.contract import Done, Failed, Job, Recalled, Report, Sent, Sign
from emem_bench.jobs.worker import attempt

_Keep = Callable[[Sent], None]


class InProcessExecutor:
    """Implements `Executor`. With one thread, jobs run on the calling thread."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def run(
        self,
        keys: Iterable[str],
        make: Callable[[str], Job],
        until: Callable[[], object] = bool,
        kin: Callable[[str], str] = str,
        keep: _Keep | None = None,
    ) -> Generator[Report, None, None]:
        queued, unkept = deque(keys), deque[Sent]()
        endings = (self._in_turn if self.threads == 1 else self._at_once)(queued, make, until, keep or unkept.append)
        # As in a worker, what an agent prints stays out of the results.
        with closing(endings), redirect_stdout(sys.stderr):
            for ending in endings:
                while unkept:
                    yield unkept.popleft()
                if ending:
                    yield ending

    def _in_turn(
        self, queued: deque[str], make: Callable[[str], Job], until: Callable[[], object], keep: _Keep
    ) -> Generator[Done | Failed | None, None, None]:
        faults: list[Exception] = []

        def send(payload: Any) -> None:
            if _is_to_keep(payload):
                try:
                    keep(Sent(job.key, payload))
                except Exception as fault:  # The caller's, such as a full disk. A job would blame it on its agent.
                    faults.append(fault)
            if faults or until():
                raise Recalled

        while queued and not until():
            job = make(queued.popleft())
            ending = attempt(job, send, passing=KeyboardInterrupt)
            if faults:
                raise faults[0]
            yield ending

    def _at_once(
        self, queued: deque[str], make: Callable[[str], Job], until: Callable[[], object], keep: _Keep
    ) -> Generator[Done | Failed | None, None, None]:
        inbox: SimpleQueue[tuple[Report | None, threading.Event]] = SimpleQueue()
        recalled, running = threading.Event(), 0

        def work(job: Job) -> None:
            def send(payload: Any) -> None:
                inbox.put((Sent(job.key, payload), heard := threading.Event()))
                while not (heard.wait(0.25) or closed):
                    pass
                if recalled.is_set():
                    raise Recalled

            inbox.put((attempt(job, send), threading.Event()))

        closed = False
        try:
            while True:
                while queued and running < self.threads and not until():
                    threading.Thread(target=work, args=(make(queued.popleft()),), daemon=True).start()
                    running += 1
                if not running:
                    return
                report, heard = inbox.get()
                if not isinstance(report, Sent):
                    running -= 1
                    yield report
                elif _is_to_keep(report.payload):
                    keep(report)
                    yield None
                if until():
                    recalled.set()
                heard.set()
        finally:
            recalled.set()
            closed = True


def _is_to_keep(payload: Any) -> bool:
    return payload is not None and payload is not Sign.WAITING
