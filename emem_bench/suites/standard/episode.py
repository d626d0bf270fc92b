"""Episodes as they are stored: a history that the agent lives through, and a key that it never sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from emem_agent import Seen
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home
from scene_builder.world.planner import Goal
from scene_builder.world.rules import Event
from scene_builder.world.state import State

TASK_STEPS = 8
LONGEST_PLAN = 6

Role = Literal["clue", "decoy"]


@dataclass(frozen=True)
class Entry:
    """One history step, without its frame."""

    room: str
    action: str
    feedback: str
    ok: bool = True
    speech: str = ""
    seen: tuple[Seen, ...] = ()


@dataclass(frozen=True)
class History:
    steps: tuple[Entry, ...]
    instruction: str


@dataclass(frozen=True)
class Answer:
    """What the task asks, and which actions are memory errors.

    An action commits if its verb is in `committing`; with `only_candidates`, its target must be a candidate too.
    Nothing commits once the item `until_held` has been in the agent's hand.
    """

    goal: Goal
    target: str  # The item or device that the task is about.
    candidates: tuple[str, ...]
    right: str
    committing: tuple[Verb, ...]
    only_candidates: bool = False
    until_held: str | None = None

    def place_of(self, home: Home, candidate: str) -> str:
        return (home.receptacle.get(candidate) or home.device[candidate]).place

    def is_error(self, home: Home, action: Action) -> bool:
        """Whether attempting `action` is a memory error, while actions still commit."""
        if action.verb not in self.committing or (self.only_candidates and action.target not in self.candidates):
            return False
        return action.target != (self.place_of(home, self.right) if action.verb == "goto" else self.right)


@dataclass(frozen=True)
class Span:
    """The history steps from `start` up to `stop` of one clue or decoy. Steps in no span are distractors."""

    start: int
    stop: int
    role: Role


@dataclass(frozen=True)
class Key:
    """All that only the environment and the oracle may know."""

    start: State
    answer: Answer
    shortest: int
    spans: tuple[Span, ...]
    evidence: tuple[tuple[int, ...], ...]  # For each fact that decides the task, the steps that each give it.
    events: Mapping[int, tuple[Event, ...]] = field(default_factory=dict)  # Just after that step's action.
    sightings: tuple[tuple[int, str], ...] = ()  # Steps whose frame must show that item clearly.


@dataclass(frozen=True)
class Episode:
    id: str
    family: str
    variants: tuple[str, ...]
    seed: int  # For the agent. Twins share it.
    home: Home
    history: History
    key: Key

    @property
    def gap(self) -> int:
        """How many steps follow the one that first gives the last deciding fact."""
        return len(self.history.steps) - 1 - max(steps[0] for steps in self.key.evidence)


@dataclass(frozen=True)
class Pair:
    """Twins: one home and instruction, and right answers that exclude each other."""

    id: str
    twins: tuple[Episode, Episode]


def episode_ids(pair: str) -> tuple[str, str]:
    return f"{pair}-a", f"{pair}-b"
