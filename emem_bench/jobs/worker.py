"""A worker process: orders come in on standard input, reports go out on standard output. Each job has a thread."""

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from queue import Queue
from typing import Any
from weakref import WeakValueDictionary

from emem_agent import InputError
from emem_bench.jobs.contract import Done, Failed, Job, Recalled, Report, Send, Sent, Sign
from scene_builder.errors import BackendError, SceneInputError

PULSE_SECONDS = 1.0


@dataclass(frozen=True)
class Order:
    """A job to start. It is pickled apart from its key, so that one that cannot be loaded fails alone."""

    key: str
    job: bytes


@dataclass(frozen=True)
class Recall:
    """An order to end every job at its next message."""


@dataclass(frozen=True)
class Receipt:
    """The driver has kept one more thing that this job sent."""

    key: str


@dataclass(frozen=True)
class Returned:
    """A recalled job has ended."""

    key: str


@dataclass(frozen=True)
class Pulse:
    """The worker's threads are still given turns."""


Message = Report | Returned | Pulse
Command = Order | Recall | Receipt


def attempt(job: Job, send: Send, passing: type[BaseException] | tuple[()] = ()) -> Done | Failed | None:
    """How the job ends, or None if it is recalled. Only an exception of the kind `passing` gets out."""
    try:
        return Done(job.key, job.run(send))
    except passing:
        raise
    except Recalled:
        return None
    except (InputError, SceneInputError) as error:
        return Failed(job.key, "refused", str(error))
    except BackendError as error:
        return Failed(job.key, "raised", " ".join(str(error).split()))
    except BaseException:
        return Failed(job.key, "raised", traceback.format_exc())


def _work(job: Job, report: Callable[[Message], None], recalled: threading.Event, unkept: Queue[None]) -> None:
    def send(payload: Any) -> None:
        if payload is not None and payload is not Sign.WAITING:
            unkept.put(None)
        report(Sent(job.key, payload))
        if payload is Sign.WAITING:
            unkept.join()  # A worker that is cut off from the driver must not go on paying for replies.
        if recalled.is_set():
            raise Recalled

    ending = attempt(job, send)
    try:
        report(ending or Returned(job.key))
    except Exception:  # The result cannot be pickled.
        report(Failed(job.key, "raised", traceback.format_exc()))


def _beat(report: Callable[[Message], None]) -> None:
    while True:
        report(Pulse())
        time.sleep(PULSE_SECONDS)


def main() -> None:
    # Agents print and may read. Neither may touch the pipes.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    writing, recalled = threading.Lock(), threading.Event()
    unkept: WeakValueDictionary[str, Queue[None]] = WeakValueDictionary()  # Of the jobs that are running.

    def report(message: Message) -> None:
        content = pickle.dumps(pickle.dumps(message))  # A relay passes it on unread.
        with writing:
            try:
                outbox.write(content)
                outbox.flush()
            except OSError:
                os._exit(0)

    threading.Thread(target=_beat, args=(report,), daemon=True).start()
    try:
        sys.path[:] = pickle.load(inbox)
        while True:
            order = pickle.load(inbox)
            if isinstance(order, Recall):
                recalled.set()
                continue
            if isinstance(order, Receipt):
                if (own := unkept.get(order.key)) and not own.empty():
                    own.get()
                    own.task_done()
                continue
            try:
                job = pickle.loads(order.job)
            except Exception:
                report(Failed(order.key, "raised", traceback.format_exc()))
            else:
                own = unkept[order.key] = Queue()
                threading.Thread(target=_work, args=(job, report, recalled, own), daemon=True).start()
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)  # The driver has finished or died. Nobody is left to keep a result.
