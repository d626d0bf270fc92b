"""What a family writes: one telling of a thread, for one draw of its answer."""

from dataclasses import dataclass, field
from typing import Literal

from emem_bench.env.contract import Sense
from emem_bench.suites.life.itinerary import Handover
from scene_builder.world.planner import Goal
from scene_builder.world.state import Fault


class Unfit(Exception):
    """The thread cannot be told here and now. The message is a reason with no particulars, to be counted."""


@dataclass(frozen=True)
class Question:
    """A thread's task. It is won by meeting the `goal`, or by going to each place of `tour` and saying `done`.

    With neither, the right answer is `ask`. `named` are the receptacles and devices that the instruction names, which
    the agent may go to freely. `about` is the item or kind that it asks about.
    """

    instruction: str
    goal: Goal | None = None
    tour: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    holding: str | None = None
    about: str = ""


@dataclass
class Stay:
    """An item rests in a receptacle from step `start` until step `stop`. With a `column`, it is one of a row."""

    item: str
    receptacle: str
    start: int
    stop: int
    column: int | None = None


@dataclass(frozen=True)
class Fact:
    """Something that decides the task, and the steps that may each give it. Several `things` stand left to right."""

    how: Literal["shown", "missing", "tried", "said"]
    steps: tuple[int, ...]
    things: tuple[str, ...] = ()


@dataclass
class Telling:
    sense: Sense
    asker: str
    variant: str = ""
    candidates: tuple[str, ...] = ()
    right: str = ""
    start: str = ""  # The place where the task starts.
    question: Question = field(default_factory=lambda: Question(""))
    stays: list[Stay] = field(default_factory=list)
    speech: dict[int, tuple[str, str]] = field(default_factory=dict)  # The speaker and the words, by step.
    handed: dict[Handover, str] = field(default_factory=dict)
    faults: list[tuple[int, str, Fault | None]] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    steps: set[int] = field(default_factory=set)  # All that belong to the story.
    claims: dict[str, str | None] = field(
        default_factory=dict
    )  # What it has to itself, with the words that reset that.
