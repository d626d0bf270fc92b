"""One supervised Unity: every request has a deadline, and after any fault the next request gets a fresh one."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from scene_builder.backends.unity.replies import UnityReply
from scene_builder.backends.unity.settings import UnitySettings
from scene_builder.errors import BackendError

_DOWNLOAD_SECONDS = 7200.0


class UnityFault(BackendError):
    """Unity hung, crashed or refused a request's form, and has been stopped."""


class _Child:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="emem-unity-")  # For the client's named pipes.
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.host", str(theirs.fileno()), self._folder],
                stdin=subprocess.PIPE,
                stdout=2,  # The client prints, and standard output may be for JSON.
                pass_fds=[theirs.fileno()],
                env={**os.environ, "TMPDIR": self._folder, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,
            )
        self._inbox = self._socket.makefile("rb")

    def call(self, command: str, arguments: tuple[object, ...], seconds: float, variable: str) -> Any:
        """A string in reply is the host's last word on what went wrong."""
        self._socket.settimeout(seconds)
        try:
            with suppress(BrokenPipeError):  # What the host said before it ended can still be read.
                self._socket.sendall(pickle.dumps((command, arguments)))
            return pickle.load(self._inbox)
        except TimeoutError:
            return f"no answer in {seconds:g} seconds{variable and f' ({variable})'}"
        except (OSError, EOFError, pickle.UnpicklingError):
            return "the client's process ended"

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._inbox.close()
        self._socket.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class Unity:
    """It starts at the first `reset`. One thread may use it at a time."""

    def __init__(self, settings: UnitySettings) -> None:
        self._settings = settings
        self._child: _Child | None = None

    def fetch(self) -> None:
        if self._settings.build is None:
            self._call("be downloaded", "fetch", (self._settings.controller_options(),), _DOWNLOAD_SECONDS)
            self.stop()

    def reset(self, scene: str | dict[str, Any], *, depth: bool = False) -> UnityReply:
        """Loads an iTHOR room by its name, or builds a ProcTHOR house."""
        deadline = self._settings.start_seconds, "EMEM_UNITY_START_SECONDS"
        if self._child is None:
            self.fetch()
            self._call("start", "start", (self._settings.controller_options(),), *deadline)
        reply: UnityReply = self._call("load a scene", "reset", (scene, depth), *deadline)
        return reply

    def step(self, action: dict[str, Any], *, look: bool = False) -> UnityReply:
        deadline = self._settings.step_seconds, "EMEM_UNITY_STEP_SECONDS"
        reply: UnityReply = self._call(f"carry out {action['action']}", "step", (action, look), *deadline)
        return reply

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()

    def _call(self, doing: str, command: str, arguments: tuple[object, ...], seconds: float, variable: str = "") -> Any:
        self._child = self._child or _Child()
        try:
            reply = self._child.call(command, arguments, seconds, variable)
            if isinstance(reply, str):
                raise UnityFault(f"Unity failed to {doing}: {reply}")
        except BaseException:  # After an interruption too, since a late reply would be taken for the next one.
            self.stop()
            raise
        return reply
