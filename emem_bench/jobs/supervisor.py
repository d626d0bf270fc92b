"""Handing jobs to workers, and dealing with those that hang or die. It is the same on this machine and on Ray."""

import logging
import pickle
import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Protocol, Self

from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Failed, Job, Report, Sent, Sign
from emem_bench.jobs.process import Hear
from emem_bench.jobs.worker import PULSE_SECONDS, Command, Message, Order, Pulse, Recall, Receipt, Returned

LONGEST_WAIT = 3600.0
_TICK = 0.25
_MOST_UNREAD = 1000
_FALSE_STARTS = 3


class Link(Protocol):
    """The way to one worker. Neither method blocks. After `kill`, what the worker had sent is still heard."""

    def send(self, order: Command) -> None: ...

    def kill(self) -> None: ...


class _Worker:
    def __init__(self, connect: Callable[[Hear], Link], inbox: "_Inbox") -> None:
        self.silence: dict[str, float] = {}  # For each running job, the seconds since it last showed life.
        self.waiting: set[str] = set()
        self.since_pulse = 0.0
        self.latest: str | None = None
        self.ready = self.recalled = self.killed = False
        self._inbox = inbox
        self._link = connect(self._hear)

    def start(self, job: Job) -> None:
        self._link.send(Order(job.key, pickle.dumps(job)))
        self.silence[job.key], self.latest = 0.0, job.key
        self.waiting.add(job.key)

    def confirm(self, key: str) -> None:
        self._link.send(Receipt(key))

    def recall(self) -> None:
        if not self.recalled:
            self.recalled = True
            self._link.send(Recall())

    def kill(self) -> None:
        if not self.killed:
            self.killed = True
            self._link.kill()

    def _hear(self, message: bytes | str) -> None:
        while self._inbox.qsize() > _MOST_UNREAD and not self.killed:  # Frames can come faster than a disk takes them.
            time.sleep(0.05)
        self._inbox.put((self, message))


_Inbox = SimpleQueue[tuple[_Worker, bytes | str]]


class Supervisor(ABC):
    """Implements `Executor`, with `threads` jobs at once in each worker.

    A job that is silent for `patience` seconds has hung. Its neighbours are recalled, its worker is killed, and they
    start again. When a worker dies its jobs start again: the third time with a worker each, so that a job is said to
    have crashed only if it loses a worker more than once, and the last time alone.
    """

    def __init__(self, threads: int = 1, patience: float = 900.0) -> None:
        self.threads, self.patience = threads, patience
        self._pool: list[_Worker] = []
        self._inbox: _Inbox = SimpleQueue()
        self._holds = 0

    @abstractmethod
    def most_workers(self) -> int: ...

    @abstractmethod
    def connect(self, hear: Hear) -> Link:
        """Starts a worker, which is given no job until it has been heard."""

    def __enter__(self) -> Self:
        self._holds += 1
        return self

    def __exit__(self, *exception: object) -> None:
        self._holds -= 1
        if not self._holds:
            self._dismiss()

    def run(
        self,
        keys: Iterable[str],
        make: Callable[[str], Job],
        until: Callable[[], object] = bool,
        kin: Callable[[str], str] = str,
        keep: Callable[[Sent], None] | None = None,
    ) -> Generator[Report, None, None]:
        dispatcher = _Dispatcher(self, self._pool, self._inbox, deque(keys), kin)
        with self:
            try:
                for report in dispatcher.run(make, until):
                    if keep and isinstance(report, Sent):
                        keep(report)
                    else:
                        yield report
            except BaseException:
                self._dismiss()
                raise

    def _dismiss(self) -> None:
        for worker in self._pool:
            worker.kill()
        self._pool, self._inbox = [], SimpleQueue()


class _Dispatcher:
    """Hands out the jobs of one call of `run`, and hears how they end."""

    def __init__(
        self, supervisor: Supervisor, pool: list[_Worker], inbox: _Inbox, queued: deque[str], kin: Callable[[str], str]
    ) -> None:
        self._supervisor, self._pool, self._inbox, self._queued = supervisor, pool, inbox, queued
        self._kin = kin
        self._losses: Counter[str] = Counter()
        self._loners: set[str] = set()
        self._false_starts = 0
        self._told: set[str] = set()

    def run(self, make: Callable[[str], Job], until: Callable[[], object]) -> Iterator[Report]:
        stopping, then = False, time.monotonic()
        while self._queued or any(worker.silence for worker in self._pool):
            if stopping := stopping or bool(until()):
                self._queued.clear()
                for worker in self._pool:
                    worker.recall()
            else:
                self._hand_out(make)
            try:
                worker, message = self._inbox.get(timeout=_TICK)
            except Empty:
                pass
            else:
                if isinstance(message, str):
                    yield from self._bury(worker, message)
                else:
                    yield from self._heed(worker, pickle.loads(message))
            if (passed := time.monotonic() - then) >= _TICK:
                then += passed
                # Time in which the driver itself stood still, as after Ctrl-Z, is held against nobody.
                yield from self._age(min(passed, 4 * _TICK))

    def _hand_out(self, make: Callable[[str], Job]) -> None:
        if not self._queued:
            return
        jobs = len(self._queued) + sum(len(worker.silence) for worker in self._pool)
        for _ in range(min(self._supervisor.most_workers(), jobs) - len(self._pool)):
            self._pool.append(_Worker(self._supervisor.connect, self._inbox))
        while self._queued:
            able = [
                w for w in self._pool if w.ready and not (w.recalled or w.killed or self._loners & w.silence.keys())
            ]
            idlest = min(able, key=lambda worker: len(worker.silence), default=None)
            # Workers that are still starting are left their share of a short queue.
            share = min(self._supervisor.threads, -(-jobs // len(self._pool)))
            if idlest is None or len(idlest.silence) >= share:
                return
            key = self._next_for(idlest)
            if key in self._loners and idlest.silence:
                return
            self._queued.remove(key)
            idlest.start(make(key))

    def _next_for(self, worker: _Worker) -> str:
        """Kin of its own latest job; else a job that is kin to no other worker's; else the first."""
        if self._queued[0] in self._loners:
            return self._queued[0]
        holders = {self._kin(one.latest): one for one in (*self._pool, worker) if one.latest}
        ranks = {worker: 0, None: 1}
        return min(islice(self._queued, len(self._pool) + 1), key=lambda key: ranks.get(holders.get(self._kin(key)), 2))

    def _heed(self, worker: _Worker, message: Message) -> Iterator[Report]:
        worker.ready, worker.since_pulse, self._false_starts = True, 0.0, 0
        if isinstance(message, Pulse) or message.key not in worker.silence:
            return
        worker.waiting.discard(message.key)
        if isinstance(message, Sent):
            worker.silence[message.key] = 0.0
            if message.payload is Sign.WAITING:
                worker.waiting.add(message.key)
            elif message.payload is not None:
                yield message
                worker.confirm(message.key)
            return
        del worker.silence[message.key]
        if worker.recalled and not worker.silence:
            worker.kill()
        if isinstance(message, Returned):
            self._queued.appendleft(message.key)
        else:
            yield message

    def _age(self, seconds: float) -> Iterator[Report]:
        patience = self._supervisor.patience
        for worker in self._pool:
            worker.since_pulse += seconds
            for key in list(worker.silence):
                worker.silence[key] += seconds
                waiting = key in worker.waiting
                limit = max(patience, LONGEST_WAIT) if waiting else patience
                if worker.killed or worker.silence[key] <= limit or self._inbox.qsize() > _MOST_UNREAD:
                    continue
                if len(worker.silence) > 1 and worker.since_pulse > max(patience / 2, 1.5 * PULSE_SECONDS):
                    # One job holds the interpreter and so silences them all. Each has to show alone that it is not it.
                    self._loners.update(worker.silence)
                    worker.kill()
                    continue
                del worker.silence[key]
                worker.recall()
                if waiting:
                    yield Failed(key, "crashed", f"no answer from its model or simulator in {limit:g} seconds")
                else:
                    yield Failed(key, "hung", f"no sign of life for {limit:g} seconds")
            if worker.recalled and not worker.silence:
                worker.kill()

    def _bury(self, worker: _Worker, how: str) -> Iterator[Report]:
        """Deals with the jobs of a worker whose last message has been heard."""
        self._pool.remove(worker)
        blameless = worker.killed
        worker.kill()
        if not (worker.ready or blameless):
            self._false_starts += 1
            if how not in self._told:
                self._told.add(how)
                logging.getLogger(__name__).warning("A worker did not start: it ended with %s", how)
        if self._false_starts >= _FALSE_STARTS + len(self._pool):
            raise IncompleteError(f"workers cannot be started: the last ended with {how}")
        for key in reversed(worker.silence):
            self._losses[key] += not blameless
            if self._losses[key] > 1 and not blameless:
                if len(worker.silence) == 1:
                    yield Failed(key, "crashed", f"its worker died {self._losses[key]} times, the last with {how}")
                    continue
                self._loners.add(key)
            self._queued.appendleft(key)
