"""A worker process as its parent sees it. The parent is the driver, or a relay on a Ray node."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import SimpleQueue

from emem_bench.jobs.worker import Command

Hear = Callable[[bytes | str], None]
"""Takes each pickled message of a worker, and at last, as text, how the worker ended."""

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_MAIN = "from emem_bench.jobs.worker import main; main()"
# A job that never gives up the interpreter would keep its worker from seeing that the parent has been killed, and a
# simulator would never see it. So a shell waits for the end of a pipe from the parent, then kills the worker's group.
_WARDEN = 'read line; kill -s KILL -- "-$0" 2>/dev/null'


class Process:
    def __init__(self, hear: Hear, environment: Mapping[str, str], path: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Ctrl-C reaches the driver alone, and a kill takes the worker's children too.
        )
        self._warden = None
        if os.name == "posix":
            command = ["/bin/sh", "-c", _WARDEN, str(self._process.pid)]
            self._warden = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        self._killed, self._killing = False, threading.Lock()
        # A worker that has stopped reading must not block the driver, which is to notice that.
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._outbox.put(list(path))
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(hear,), daemon=True).start()
        threading.Thread(target=self._reap, daemon=True).start()

    def send(self, order: Command) -> None:
        self._outbox.put(order)

    def kill(self) -> None:
        with self._killing:
            if self._killed:
                return
            self._killed = True
            self._outbox.put(None)
            with suppress(ProcessLookupError, PermissionError):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
            if self._warden:
                self._warden.kill()
                self._warden.communicate()

    def _reap(self) -> None:
        """A child that the worker forked holds its pipe open, and would hide its death."""
        self._process.wait()
        self.kill()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            for message in iter(self._outbox.get, None):
                pickle.dump(message, pipe)
                pipe.flush()

    def _read(self, hear: Hear) -> None:
        assert self._process.stdout
        with suppress(Exception), self._process.stdout as pipe:  # A kill can cut a message anywhere.
            while True:
                hear(pickle.load(pipe))
        with suppress(subprocess.TimeoutExpired):  # Its own status says more than that of a kill.
            self._process.wait(timeout=5)
        self.kill()
        status = self._process.wait()
        hear(f"signal {-status}" if status < 0 else f"exit status {status}")
