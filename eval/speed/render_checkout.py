"""Times the CPU renderer of any checkout, in a process of its own. That process uses only names that stay stable."""

import hashlib
import os
import pickle
import subprocess
import sys
import time
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, cast

from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Scene


class Checkout:
    def __init__(self, root: Path) -> None:
        self._root, variables = root, {**os.environ, "PYTHONPATH": str(root)}
        self._process = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables
        )

    def load(self, scenes: list[Scene]) -> None:
        """Gives it scenes to draw, and a renderer that has drawn nothing."""
        if not Path(found := self._ask(scenes)).is_relative_to(self._root.resolve()):
            sys.exit(f"Python took the renderer from {found}, and not from {self._root}.")

    def time(self, work: str, indices: list[int]) -> tuple[float, list[str]]:
        """CPU seconds, and each result's digest. The work is `draw`, `pixels`, or `cold`: a new renderer's `draw`."""
        return cast(tuple[float, list[str]], self._ask((work, indices)))

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, message: object) -> Any:
        try:
            _send(message, cast(IO[bytes], self._process.stdin))
            return pickle.load(cast(IO[bytes], self._process.stdout))
        except (BrokenPipeError, EOFError):
            sys.exit(f"The renderer of {self._root} stopped. Its error is above.")


def _send(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _serve() -> None:
    while cast(BufferedReader, sys.stdin.buffer).peek(1):
        message = pickle.load(sys.stdin.buffer)
        if isinstance(message, list):
            scenes, renderer, small = message, ReferenceRenderer(), ReferenceRenderer(16)
            for scene in scenes:  # Loading kernels and checking meshes is not drawing.
                small.draw(scene), small.pixels(scene)
            _send(Path(str(sys.modules[Scene.__module__].__file__)).resolve(), sys.stdout.buffer)
            continue
        work, seconds, digests = message[0], 0.0, []
        for scene in map(scenes.__getitem__, message[1]):
            started = time.process_time()
            made = ReferenceRenderer().draw(scene) if work == "cold" else getattr(renderer, work)(scene)
            seconds += time.process_time() - started
            content = repr(made).encode() if work == "pixels" else made.rgb.tobytes() + made.ids.tobytes()
            digests.append(hashlib.sha256(content).hexdigest())
        _send((seconds, digests), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
