"""Choosing the frames that are worth a model's time, by what is new in them."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from PIL import Image

from emem_agent.actions import normalise, parse
from emem_agent.camera import PinholeCamera
from emem_agent.contracts import Step
from emem_agent.perception.novelty import Thumbnail, novelty, thumbnail

FrameVerdict = Literal["new", "same", "unread"]
"""`same` shows what the last step with that action did. Of one that is `unread`, nothing is to be assumed."""

NOVELTY = 19.0
_SURELY_SAME = 0.6  # Of the threshold.
_ABSENCE = 0.25  # What has gone counts for less than what has come, since it seldom decides a task.
_ARRIVALS = "goto", "open", ""  # The last is any action that is not one of ours.
_HANDED, _HANDOVERS_KEPT = "handed", 128


@dataclass(frozen=True)
class _Look:
    thumbnail: Thumbnail
    camera: PinholeCamera | None
    digest: bytes = b""
    read: bool = True  # Whether what it showed has been written down.


class FrameChooser:
    """Give it each step in order. A frame is new if it differs from the last one of its view by `threshold` or more.

    Where there is a clock, a robot comes back to each place for days, and only the frames of arriving and of opening
    are compared. What its other actions do, it knows. Two things that only a frame can tell are put aside until a task
    asks: whether a device came on, and what was handed over. With no clock every frame is compared, and more warily.
    """

    def __init__(self, threshold: float = NOVELTY) -> None:
        self._threshold = threshold
        self._looks: dict[tuple[str, str], _Look] = {}
        self._left: dict[str, Thumbnail] = {}  # How the robot itself left each place, by a `put`.
        self._tries: dict[str, tuple[Step, bytes]] = {}
        self._handovers: dict[int, bytes] = {}

    def reads(self, step: Step) -> bool:
        """Whether `judge` will look at the step's frame."""
        looks = step.ok and parse(step.action)[0] in (*_ARRIVALS, "put", "turn on")
        return bool(self._threshold and step.draw) and (looks or step.time is None or _HANDED in step.feedback)

    def judge(self, step: Step) -> FrameVerdict:
        verb, target = parse(step.action)
        if not self._threshold or not step.draw:
            return "new"
        if step.time is None:
            return self._judge_warily(step)
        verdict: FrameVerdict = "unread"
        if step.ok and verb in _ARRIVALS:
            verdict = self._judge_arrival(step)
        elif step.ok and verb == "put":
            self._left[step.place] = thumbnail(_frame(step))
        elif step.ok and verb == "turn on":
            self._tries[target] = replace(step, draw=None, draw_depth=None), _jpeg(step)
        if verdict != "new" and _HANDED in step.feedback:
            self._handovers = dict([*self._handovers.items(), (step.index, _jpeg(step))][-_HANDOVERS_KEPT:])
        return verdict

    def forget(self, step: Step) -> None:
        """For a step whose reading was lost: the next frame of its view will be new."""
        self._looks.pop(view_of(step), None)

    def tries(self, instruction: str) -> list[Step]:
        """The last try of each device that is named, with its frame."""
        text = normalise(instruction)
        named = (kept for name, kept in self._tries.items() if re.search(rf"\b{re.escape(name)}\b(?! \d)", text))
        return [replace(step, draw=partial(_decoded, jpeg)) for step, jpeg in named]

    def handover(self, steps: Iterable[int]) -> Callable[[], Image.Image] | None:
        """What draws the frame of a handover among these steps, if one was put aside."""
        return next((partial(_decoded, self._handovers[step]) for step in steps if step in self._handovers), None)

    @property
    def size(self) -> int:
        """The bytes of all the pictures that it holds."""
        small = [look.thumbnail for look in self._looks.values()] + list(self._left.values())
        whole = [jpeg for _, jpeg in self._tries.values()] + list(self._handovers.values())
        return sum(one.nbytes for one in small) + sum(map(len, whole))

    def copy(self) -> Self:
        other = copy(self)
        other._looks, other._left, other._tries = dict(self._looks), dict(self._left), dict(self._tries)
        return other

    def _judge_arrival(self, step: Step) -> FrameVerdict:
        now, last = thumbnail(_frame(step)), self._looks.get(view_of(step))
        left = [] if step.action.startswith("open ") or step.place not in self._left else [self._left.pop(step.place)]
        verdict: FrameVerdict = "new"
        if (
            last
            and (come := novelty(now, last.thumbnail, *left)) < self._threshold
            and (gone := novelty(last.thumbnail, now)) * _ABSENCE < self._threshold
        ):
            sure = last.read and not left and max(come, gone) < _SURELY_SAME * self._threshold
            verdict = "same" if sure else "unread"
        self._looks[view_of(step)] = _Look(now, step.camera, read=verdict != "unread")
        return verdict

    def _judge_warily(self, step: Step) -> FrameVerdict:
        """From the very same pose, frames must match to the pixel, so that no object can be missed."""
        frame, last = _frame(step), self._looks.get(view_of(step))
        now = _Look(thumbnail(frame), step.camera, hashlib.blake2b(frame.tobytes()).digest())
        if last and (last.digest == now.digest or (last.camera != now.camera and self._alike(last, now))):
            return "same"
        self._looks[view_of(step)] = now
        return "new"

    def _alike(self, one: _Look, other: _Look) -> bool:
        pairs = (one.thumbnail, other.thumbnail), (other.thumbnail, one.thumbnail)
        return all(novelty(*pair) < _SURELY_SAME * self._threshold for pair in pairs)


def view_of(step: Step) -> tuple[str, str]:
    """Steps with the same view are compared. An action of ours names what is looked at, and any other does not."""
    return "" if parse(step.action)[0] else step.place, step.action


def _frame(step: Step) -> Image.Image:
    assert step.image
    return step.image


def _jpeg(step: Step) -> bytes:
    _frame(step).convert("RGB").save(file := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return file.getvalue()


def _decoded(jpeg: bytes) -> Image.Image:
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
