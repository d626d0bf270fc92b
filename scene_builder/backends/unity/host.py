"""The process that holds the `ai2thor` client, and whose child is Unity.

It leads a process group of its own. When its standard input closes, which happens however its parent ends, it kills
that group, and so itself and Unity.
"""

import importlib
import os
import pickle
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from scene_builder.backends.unity.replies import Shot, UnityReply


class _Host:
    def __init__(self, descriptor: int, folder: str) -> None:
        self._channel, self._folder = socket.socket(fileno=descriptor).makefile("rwb"), folder
        self._writing = threading.Lock()
        self._controller: Any = None
        self._depth = False

    def serve(self) -> None:
        threading.Thread(target=self._watch_parent, daemon=True).start()
        try:
            while True:
                command, arguments = pickle.load(self._channel)
                self._send(getattr(self, command)(*arguments))
        except BaseException as error:  # The client raises plain Exception, among others.
            self._end(f"{type(error).__name__}: {error}")

    def fetch(self, options: dict[str, Any]) -> None:
        """Downloads the build, unless it is here already."""
        importlib.import_module("ai2thor.controller").Controller(**_resolved(options), download_only=True)

    def start(self, options: dict[str, Any]) -> None:
        kind = importlib.import_module("ai2thor.controller").Controller
        self._controller = kind.__new__(kind)  # Unity must be watched while the constructor waits for it.
        threading.Thread(target=self._watch_unity, daemon=True).start()
        self._controller.__init__(**_resolved(options))

    def reset(self, scene: str | dict[str, Any], depth: bool) -> UnityReply:
        self._depth = depth
        return UnityReply.of(self._controller.reset(scene, renderDepthImage=depth).metadata)

    def step(self, action: dict[str, Any], look: bool) -> UnityReply:
        event = self._controller.step(action)
        if not look:
            return UnityReply.of(event.metadata)
        if event.frame is None or event.instance_segmentation_frame is None:
            raise RuntimeError("Unity sent no frame, or no instance segmentation")
        if self._depth and event.depth_frame is None:
            raise RuntimeError("Unity sent no depth")
        shot = Shot(event.frame, event.instance_segmentation_frame, event.object_id_to_color, event.depth_frame)
        return UnityReply.of(event.metadata, shot)

    def _send(self, message: object) -> None:
        with self._writing:
            pickle.dump(message, self._channel, pickle.HIGHEST_PROTOCOL)
            self._channel.flush()

    def _watch_parent(self) -> None:
        os.read(0, 1)
        self._end("its parent has ended")

    def _watch_unity(self) -> None:
        """The client would wait out its deadline on a dead Unity, or for ever if the pipe was never opened."""
        while (unity := getattr(getattr(self._controller, "server", None), "unity_proc", None)) is None:
            time.sleep(0.02)
        status = unity.wait()
        time.sleep(0.05)  # If the client itself killed it, the client's error says more.
        self._end(f"it exited with status {status}. See ~/.ai2thor/log/unity.log")

    def _end(self, reason: str) -> NoReturn:
        with suppress(OSError):
            self._send(reason)
        shutil.rmtree(self._folder, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def _resolved(options: dict[str, Any]) -> dict[str, Any]:
    platforms = importlib.import_module("ai2thor.platform").STR_PLATFORM_MAP
    return options | {"platform": platforms.get(options.get("platform"))}


if __name__ == "__main__":
    _Host(int(sys.argv[1]), sys.argv[2]).serve()
