"""The Ray actor. It holds a worker's resources, runs the same process as a local executor, and passes messages on."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from queue import Empty, Queue

from emem_bench.jobs.process import ONE_THREAD, Process
from emem_bench.jobs.worker import Command

_MOST_UNREAD = 64


class Relay:
    """`path` and `folder` are the driver's. They serve a node that shares its disk, and harm none that does not."""

    def __init__(self, release: str, environment: Mapping[str, str], path: Sequence[str], folder: str) -> None:
        if (ours := version("emem-bench")) != release:
            raise RuntimeError(f"a node has emem-bench {ours}, and the driver {release}")
        with suppress(OSError):
            os.chdir(folder)
        self._unread: Queue[bytes | str] = Queue(_MOST_UNREAD)
        path = [*sys.path, *(entry for entry in path if entry not in sys.path)]
        self._process = Process(self._unread.put, ONE_THREAD | dict(os.environ) | dict(environment), path)

    def send(self, order: Command) -> None:
        self._process.send(order)

    def kill(self) -> None:
        self._process.kill()

    def listen(self) -> list[bytes | str]:
        """Waits for a message, and gives all that there are."""
        messages = [self._unread.get()]
        with suppress(Empty):
            while len(messages) < _MOST_UNREAD:
                messages.append(self._unread.get_nowait())
        return messages
