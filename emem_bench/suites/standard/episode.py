"""A standard episode: a history that the agent lives through, a key that it never sees, and how it is played."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

from emem_agent import InputError, Seen, Step
from emem_bench.env.captions import caption
from emem_bench.env.contract import LONGEST_PLAN, TASK_STEPS, TaskEnding, TaskKey
from emem_bench.env.household import Household
from emem_bench.env.replay import Entry, action_of, advance
from scene_builder.backends.contract import Simulation
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home
from scene_builder.world.planner import Goal, plan
from scene_builder.world.rules import Event, Outcome
from scene_builder.world.state import State

Role = Literal["clue", "decoy"]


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
class StandardEpisode:
    """Implements `Episode`, with one task."""

    id: str
    family: str
    variants: tuple[str, ...]
    seed: int
    home: Home
    history: History
    key: Key

    suite: ClassVar[str] = "standard"
    frames_pass: ClassVar[bool] = False

    @property
    def gap(self) -> int:
        """How many steps follow the one that first gives the last deciding fact."""
        return len(self.history.steps) - 1 - max(steps[0] for steps in self.key.evidence)

    @cached_property
    def tasks(self) -> tuple[TaskKey]:
        key, answer, steps = self.key, self.key.answer, self.history.steps
        # An item is given again by each later sight of it. An attempt is given twice, both times by its feedback.
        again = () if answer.only_candidates else (n for fact in key.evidence for n in fact[1:] if not steps[n].speech)
        pictured = {n for fact in key.evidence for n in fact} & {*dict(key.sightings), *again}
        asked = self.history.instruction, answer.candidates, answer.right, key.shortest, len(steps), self.gap
        return (TaskKey(self.id, 0, self.family, self.variants, *asked, key.evidence, frozenset(pictured)),)

    def replay(self) -> Iterator[Outcome]:
        """The outcome of each history step. The task starts from the last one's state.

        Raises `InputError` where the stored history is not what the rules give, so that no agent is blamed for it.
        """
        state = self.key.start
        for index, entry in enumerate(self.history.steps):
            try:
                outcome = advance(self.home, state, action_of(entry.action), self.key.events.get(index, ()))
            except ValueError:
                outcome = None
            if outcome is None or outcome.ok != entry.ok:
                raise InputError(f"{self.id}: step {index} does not replay")
            state = outcome.state
            yield outcome

    def begin(self, simulation: Simulation, task_steps: int = TASK_STEPS) -> "StandardEnvironment":
        return StandardEnvironment(self, simulation, task_steps)

    def solution(self, number: int = 0) -> list[str]:
        (last,) = deque(self.replay(), maxlen=1)
        return list(map(str, plan(self.home, last.state, self.key.answer.goal, limit=LONGEST_PLAN) or ()))


class StandardEnvironment(Household):
    """The task starts where the history ends. After a memory error it goes on, and nothing tells the agent."""

    def __init__(self, episode: StandardEpisode, simulation: Simulation, task_steps: int) -> None:
        super().__init__(episode.home, episode.key.start, simulation)
        self._episode, self._task_steps = episode, task_steps
        self._seen: tuple[Seen, ...] = ()
        self._committing = True

    def history(self) -> Iterator[Step]:
        history = self._episode.history
        for index, (entry, outcome) in enumerate(zip(history.steps, self._episode.replay(), strict=True)):
            self.state, self._seen = outcome.state, entry.seen
            yield (step := self._step(index, entry.action, entry.ok, entry.feedback, entry.speech))
        self._set(step, history.instruction, self._task_steps)

    def captions(self) -> tuple[Seen, ...]:
        return caption(self._home, self.state, self._simulation.pixels(self.state)) if self.moves else self._seen

    def _judge(self, action: Action, outcome: Outcome) -> tuple[bool, TaskEnding | None]:
        answer, stays = self._episode.key.answer, action == Action("goto", self.state.at)
        error = self._committing and not stays and answer.is_error(self._home, action)
        if answer.until_held and outcome.state.carries(answer.until_held):
            self._committing = False
        return error, "goal" if answer.goal.met(outcome.state) else "gave_up" if action.verb == "done" else None
