"""What an agent is given, and what an agent, a memory and a model must do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, runtime_checkable

from emem_agent.camera import PinholeCamera

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image
    from pydantic import BaseModel

Track = Literal["vision", "captioned"]
ReplyT = TypeVar("ReplyT", bound="BaseModel")


@dataclass(frozen=True)
class Seen:
    """One object that is large enough to recognise in a frame.

    `kind` is a plain noun. `support` names what the object rests on or in, or, for a compartment, the furniture that it
    is part of. `state` is `open` or `closed` for a compartment, and `on` or `off` for a device. `box` is its left, top,
    right and bottom in the frame, in pixels, where that is known. Two objects may have one name.

    >>> str(Seen("red mug", "mug", "red", "on", "kitchen counter"))
    'red mug on kitchen counter'
    >>> str(Seen("lamp", "lamp", state="on", box=(10, 20, 90, 200)))
    'lamp (on) [10, 20, 90, 200]'
    """

    name: str
    kind: str
    colour: str | None = None
    relation: Literal["on", "in", "held", "part of"] | None = None
    support: str | None = None
    state: Literal["open", "closed", "on", "off"] | None = None
    box: tuple[int, int, int, int] | None = None

    def __str__(self) -> str:
        state = f"({self.state})" if self.state else None
        where = (None, None) if self.relation == "part of" else (self.relation, self.support)
        return " ".join(word for word in (self.name, state, *where, self.box and str(list(self.box))) if word)


@dataclass(frozen=True)
class Step:
    """One action and what followed. Indices rise from 0 and are never reused, though a life skips some.

    `action` is `goto P`, `open C`, `close C`, `pick O`, `put R`, `turn on D` or `turn off D`. `speech` is what a
    resident said just after it, or empty, and `speaker` is that resident's name where residents have names. `seen` is
    empty on the vision track, unless a perceiver fills it. `place` is where the robot then stands. `time` is None where
    there is no clock. `camera` is where the frame was taken from.
    """

    index: int
    room: str
    action: str
    ok: bool = True
    feedback: str = ""
    speech: str = ""
    seen: tuple[Seen, ...] = ()
    draw: Callable[[], Image] | None = field(default=None, repr=False, compare=False)
    place: str = ""
    time: datetime | None = None
    speaker: str = ""
    camera: PinholeCamera | None = None
    draw_depth: Callable[[], NDArray[np.float32]] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def image(self) -> Image | None:
        """The frame just after the action, drawn when first read. Every step of the benchmark has one.

        In a life a frame passes: unless it is read during the call that gave its step, reading it raises an error.
        """
        return self.draw() if self.draw else None

    @cached_property
    def depth(self) -> NDArray[np.float32] | None:
        """For each row and column of the frame, metres along the optical axis, or 0 where nothing is there.

        It is None unless the run has the sense `depth`. It is drawn when first read, and passes as a frame does.
        """
        return self.draw_depth() if self.draw_depth else None


@dataclass(frozen=True)
class Task:
    """The task as it stands. `now` is the latest step, and `actions` is the menu of what can be tried now.

    A standard task starts on the history's last step, and a life's on a fresh step. `number` counts the tasks of an
    episode from 0. `speaker` is the resident who asks.
    """

    instruction: str
    now: Step
    holding: str | None
    actions: tuple[str, ...]
    steps_left: int
    number: int = 0
    speaker: str = ""


@dataclass(frozen=True)
class Record:
    """One thing to remember: a turn of dialogue, or a step. In a home, a session is a stay in a room."""

    id: str
    text: str
    time: datetime | None = None
    session: str = ""
    speaker: str = ""
    step: Step | None = None


@dataclass(frozen=True)
class Evidence:
    """One result of a search, with the few records that it came from. A higher score is better."""

    text: str
    score: float
    records: tuple[Record, ...] = ()
    frame: Image | None = None


@dataclass(frozen=True)
class Prompt:
    """One request to a model. `purpose` labels it in traces: `write`, `query`, `act`, or a name of your own."""

    purpose: str
    system: str
    parts: tuple[str | Image, ...]
    max_tokens: int = 512


class Model(Protocol):
    """Both methods may raise `FormatError`, `ContextOverflow` or `InfrastructureError`: let those out."""

    def complete(self, prompt: Prompt) -> str:
        """Free text, less any reasoning."""

    def ask(self, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        """A reply that is valid against a pydantic model. An unreadable one gets one repair."""


class Trace(Protocol):
    """Takes notes on an episode, as JSON values. `trace("evidence", steps=[3, 17])` counts towards evidence recall."""

    def __call__(self, event: str, /, **fields: Any) -> None: ...


def _discard(event: str, /, **fields: Any) -> None:
    """The trace sink of those who keep none."""


@dataclass(frozen=True)
class Context:
    """What an agent or a memory is made with. Calls to `model` are metered; twins share `seed`.

    `folder` is the episode's own scratch folder. It starts empty, and is removed when the episode ends.
    """

    model: Model | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    track: Track = "captioned"
    seed: int = 0
    trace: Trace = _discard
    folder: Path | None = None


@runtime_checkable
class Agent(Protocol):
    """Made anew for each episode, with a `Context` if its constructor takes an argument.

    An episode has one or more tasks. If the agent has an `end_task()` method, it is called after each. A life's task is
    a rehearsal that is then undone, so the agent should drop what it learnt in it.
    """

    def observe(self, step: Step) -> None:
        """Called with each history step, in order. The next task is still hidden."""

    def act(self, task: Task) -> str:
        """Called for each step of a task, until the task ends. `done` gives up."""


@runtime_checkable
class Memory(Protocol):
    """Made anew for each episode or conversation, with a `Context` if its constructor takes an argument.

    If the memory has a `set_time(now)` method, it is called before each search whose date is known.
    """

    def write(self, record: Record) -> None: ...

    def search(self, query: str, k: int) -> Sequence[Evidence]:
        """At most `k` results, best first."""


@runtime_checkable
class Perceiver(Protocol):
    """Made anew for each episode, with a `Context` if its constructor takes an argument."""

    def see(self, step: Step) -> Sequence[Seen]:
        """What the step's frame shows. Steps come in order, so what earlier ones taught may be used."""
