"""Wrappers change what an agent is shown of an environment, and never how it is scored."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PIL import Image

from emem_agent import InputError, Seen, Step, Task
from emem_agent.limits import LARGEST_PICTURE, open_picture, picture_too_large
from emem_bench.env.contract import Environment, Move, TaskEnding
from emem_bench.env.sealing import SealedFrame
from scene_builder.world.state import State


class Wrapper:
    """Implements `Environment`. A subclass overrides `show`, which gets each step once, while it is the latest."""

    def __init__(self, inner: Environment) -> None:
        self._inner = inner
        self._latest: Step | None = None

    def show(self, step: Step) -> Step:
        return step

    def history(self) -> Iterator[Step]:
        return map(self._shown, self._inner.history())

    def task(self) -> Task:
        task = self._inner.task()
        return replace(task, now=self._shown(task.now))

    def act(self, text: str) -> Move:
        return self._inner.act(text)

    def captions(self) -> tuple[Seen, ...]:
        return self._inner.captions()

    @property
    def moves(self) -> Sequence[Move]:
        return self._inner.moves

    @property
    def ending(self) -> TaskEnding | None:
        return self._inner.ending

    @property
    def state(self) -> State:
        return self._inner.state

    def _shown(self, step: Step) -> Step:
        if self._latest is None or self._latest.index != step.index:
            self._latest = self.show(step)
        return self._latest


class Captioned(Wrapper):
    """The captioned track."""

    def show(self, step: Step) -> Step:
        return replace(step, seen=self.captions())


class Followed(Wrapper):
    """Has the back end carry out each action even when nobody looks, so that one that disagrees is found out."""

    def act(self, text: str) -> Move:
        move = super().act(text)
        self.captions()
        return move


def frame_name(twin: int, index: int, suffix: str = ".png") -> str:
    return f"{'ab'[twin]}/{index:05d}{suffix}"


class StoredFrames(Wrapper):
    """Takes the history's frames from a pair's archive, which holds a frame once if both twins have it."""

    def __init__(self, inner: Environment, archive: bytes, twin: int) -> None:
        super().__init__(inner)
        self._archive, self._twin = open_frames(archive), twin
        self._names = {name.rpartition(".")[0]: name for name in self._archive.namelist()}

    def show(self, step: Step) -> Step:
        names = [name for twin in (self._twin, 0) if (name := self._names.get(frame_name(twin, step.index, "")))]
        return replace(step, draw=partial(_decode, read_frame(self._archive, names[0]), names[0])) if names else step


def open_frames(archive: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(archive))
    except zipfile.BadZipFile as error:
        raise InputError(f"its frames cannot be read ({error})") from error


def read_frame(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is unpacked than a picture may have, whatever size the archive claims for it."""
    try:
        with archive.open(name) as file:
            content = file.read(LARGEST_PICTURE + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"its frames cannot be read ({error})") from error
    if len(content) > LARGEST_PICTURE:
        raise picture_too_large(f"the stored frame {name}")
    return content


def _decode(picture: bytes, name: str) -> Image.Image:
    return open_picture(picture, f"the stored frame {name}").convert("RGB")


class Sealed(Wrapper):
    """Leaves no way from a step to the world. If frames are `passing`, one that is not read goes with the next step."""

    def __init__(self, inner: Environment, *, passing: bool) -> None:
        super().__init__(inner)
        self._passing = passing
        self._frames: list[SealedFrame[Any]] = []

    def show(self, step: Step) -> Step:
        self._let_pass()
        image = SealedFrame(step.index, step.draw) if step.draw else None
        depth = SealedFrame(step.index, step.draw_depth, "depth") if step.draw_depth else None
        self._frames = [frame for frame in (image, depth) if frame]
        return replace(step, draw=image, draw_depth=depth)

    def act(self, text: str) -> Move:
        self._let_pass()
        return super().act(text)

    def _let_pass(self) -> None:
        for frame in self._frames if self._passing else ():
            frame.let_pass()
