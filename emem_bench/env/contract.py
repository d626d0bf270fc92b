"""What every kind of episode offers: its tasks, and an environment that plays them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from emem_agent import Seen, Step, Task
from scene_builder.backends.contract import Simulation
from scene_builder.world.home import Home
from scene_builder.world.state import State

TASK_STEPS = 8
LONGEST_PLAN = 6
RECORDED = "recorded"  # The suite of imported episodes, after which they are named.
SCORING_RULES = 3
"""Raise it whenever the same replies could earn another score. docs/benchmark.md says what each version changed."""

Sense = Literal["seen", "told"]
TaskEnding = Literal["goal", "gave_up", "step_limit", "memory_error"]


@dataclass(frozen=True)
class TaskKey:
    """What scoring knows of one task. No agent is given it. Steps are named by their indices."""

    id: str  # Unique in its dataset. An episode of one task lends the task its own id.
    number: int
    family: str
    variants: tuple[str, ...]
    instruction: str
    candidates: tuple[str, ...]
    right: str
    shortest: int  # The steps of the shortest plan.
    history: int  # How many history steps come before it.
    gap: int
    evidence: tuple[tuple[int, ...], ...]  # For each fact that decides the task, the steps that each give it.
    pictured: frozenset[int]  # Those of these steps that give their fact in the frame, and not in their text.
    sense: Sense | None = None  # Only a life's tasks have one.
    also_right: tuple[str, ...] = ()  # Only a recorded task may have several right candidates.
    marks: tuple[tuple[str, tuple[str, ...]], ...] = ()  # Kinds of choice that are counted besides, with their actions.

    @property
    def chance(self) -> float:
        """The success of a blind pick among the candidates."""
        return (1 + len(self.also_right)) / len(self.candidates)


@dataclass(frozen=True)
class Move:
    """One step of a task, as it is scored."""

    action: str  # As the menu spells it, if it could be read.
    ok: bool
    feedback: str
    valid: bool  # Readable, and aimed at something within reach.
    memory_error: bool
    said: str | None = None  # The agent's own string, where that differs from `action`.

    @property
    def respelled(self) -> bool:
        return self.valid and self.said is not None


class Environment(Protocol):
    """Plays one episode. For each task in turn, read `history()` to its end, then `act` until `ending` is set.

    Agents are given the steps and tasks that this makes, and never the environment itself.
    """

    def history(self) -> Iterator[Step]:
        """The steps up to the next task, which then begins. A task that is still open is abandoned."""

    def task(self) -> Task:
        """The task as it stands. Once it has ended, `now` is the step that its last move led to."""

    def act(self, text: str) -> Move:
        """Spends a step, even on a text that is no action."""

    def captions(self) -> tuple[Seen, ...]:
        """What the latest step's frame shows."""

    @property
    def moves(self) -> Sequence[Move]:
        """Those of the current task."""

    @property
    def ending(self) -> TaskEnding | None: ...

    @property
    def state(self) -> State:
        """The world at the latest step."""


class Episode(Protocol):
    """A history in one home, with one or more tasks along it. It holds the answers."""

    @property
    def id(self) -> str: ...

    @property
    def suite(self) -> str: ...

    @property
    def seed(self) -> int:
        """For the agent. Twins share it."""

    @property
    def home(self) -> Home:
        """A recorded episode's has only a name."""

    @property
    def tasks(self) -> Sequence[TaskKey]: ...

    @property
    def frames_pass(self) -> bool:
        """Whether a frame must be read during the call that gives it."""

    def begin(self, simulation: Simulation, task_steps: int = TASK_STEPS) -> Environment:
        """The bare environment, which has no captions. `open_environment` wraps it for an agent."""

    def solution(self, number: int) -> list[str]:
        """A shortest plan that wins that task."""


Twin = TypeVar("Twin", bound=Episode, covariant=True)


@dataclass(frozen=True)
class Pair(Generic[Twin]):
    """Twins: one home and the same instructions, with right answers that exclude each other.

    A recorded episode has no twin, and is alone in its pair.
    """

    id: str
    twins: tuple[Twin, ...]


def episode_ids(pair: str) -> tuple[str, ...]:
    return (f"{pair}-a",) if pair.startswith(f"{RECORDED}-") else (f"{pair}-a", f"{pair}-b")


def pair_of(episode: str) -> str:
    return episode.rpartition("-")[0]


def twin_of(episode: str) -> int:
    return episode_ids(pair_of(episode)).index(episode)
