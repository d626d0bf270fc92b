"""A life, and the environment that plays it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import ClassVar

from emem_agent import InputError, Seen, Step
from emem_bench.env.captions import boxed_caption
from emem_bench.env.contract import TASK_STEPS, TaskEnding, TaskKey
from emem_bench.env.household import Household
from emem_bench.env.replay import action_of
from emem_bench.suites.life.records import LifeHistory, LifeKey, viewed
from scene_builder.backends.contract import LifelikeSimulation, Simulation
from scene_builder.world.actions import Action
from scene_builder.world.home import Home, called
from scene_builder.world.rules import Outcome, apply
from scene_builder.world.state import State

CANNOT_SHOW = "items of chosen colours, items that look alike, dead devices, a swaying camera or the light of the hour"


@dataclass(frozen=True)
class Life:
    """Implements `Episode`."""

    id: str
    seed: int
    home: Home
    history: LifeHistory
    key: LifeKey

    suite: ClassVar[str] = "life"
    frames_pass: ClassVar[bool] = True

    @cached_property
    def tasks(self) -> tuple[TaskKey, ...]:
        index = self.history.indices
        return tuple(
            TaskKey(
                f"{self.id}-{number:02d}",
                number,
                own.family,
                (own.variant,) if own.variant else (),
                request.instruction,
                own.candidates,
                own.right,
                len(own.solution),
                request.after,
                request.after - 1 - max(step for fact in own.evidence for step in fact),
                tuple(tuple(index[step] for step in fact) for fact in own.evidence),
                frozenset(index[step] for step in own.pictured),
                own.sense,
            )
            for number, (request, own) in enumerate(zip(self.history.requests, self.key.rehearsals, strict=True))
        )

    def replay(self) -> Iterator[State]:
        """The world after each step, without its clutter. Raises `InputError` where the rules give another history."""
        outcomes = self.key.walk(self.home, (action_of(entry.action) for entry in self.history.steps))
        for position, entry in enumerate(self.history.steps):
            try:
                outcome = next(outcomes)
            except ValueError:
                outcome = None
            if outcome is None or (outcome.ok, outcome.feedback) != (entry.ok, entry.feedback):
                raise InputError(f"{self.id}: step {self.history.indices[position]} does not replay")
            yield outcome.state

    def time(self, position: int) -> datetime:
        if (time := self.history.steps[position].time) is None:
            raise InputError(f"{self.id}: step {self.history.indices[position]} has no time")
        return time

    def shown(self, position: int, state: State) -> State:
        """All that the frame of that step shows, given what `replay` gave for it."""
        return viewed(self.key.cluttered(state), self.seed, (position,), self.time(position))

    def begin(self, simulation: Simulation, task_steps: int = TASK_STEPS) -> "LifeEnvironment":
        if task_steps != TASK_STEPS:
            raise InputError(f"`task_steps`: every task of a life has {TASK_STEPS} steps")
        if not isinstance(simulation, LifelikeSimulation):
            raise InputError(f"`backend`: a life needs the embedded back end. This one cannot show {CANNOT_SHOW}.")
        return LifeEnvironment(self, simulation)

    def solution(self, number: int) -> list[str]:
        return list(self.key.rehearsals[number].solution)


class LifeEnvironment(Household):
    """A task is played in a copy of the world, which is then dropped. A memory error ends it at once, unseen."""

    _simulation: LifelikeSimulation

    def __init__(self, life: Life, simulation: LifelikeSimulation) -> None:
        super().__init__(life.home, life.key.start, simulation)
        self._life, self._states = life, enumerate(life.replay())
        self._position = self._number = -1
        self._visited: set[str] = set()

    def history(self) -> Iterator[Step]:
        life, self._task = self._life, None
        self._number += 1
        request = life.history.requests[self._number]
        for position, world in islice(self._states, request.after - self._position - 1):
            self._position = position
            entry, self.state = life.history.steps[self._position], life.shown(self._position, world)
            step = self._step(
                life.history.indices[self._position], entry.action, entry.ok, entry.feedback, entry.speech
            )
            yield replace(step, speaker=entry.speaker)
        self._own, self._visited, self.moves = life.key.rehearsals[self._number], set(), []
        self.state = self._viewed(life.key.copy_for(self._own, world), 0)
        feedback = f"You are at the {self.state.at}."
        now = self._step(life.history.indices[self._position] + 1, f"goto {self.state.at}", True, feedback)
        self._set(now, request.instruction, TASK_STEPS, self._number, request.speaker)

    def captions(self) -> tuple[Seen, ...]:
        if self._task is None:
            return self._life.history.steps[self._position].seen
        return boxed_caption(self._home, self.state, self._simulation.extents(self.state))

    def _menu(self) -> dict[str, Action]:
        *actions, done = super()._menu().items()
        return dict([*actions, ("ask", Action("ask")), done])

    def _carry_out(self, action: Action) -> Outcome:
        state = self.state
        outcome = apply(self._home, state, action)
        if action.verb == "put" and not outcome.ok:  # The robot makes room, since no spot has been kept for it.
            cleared = {name: at for name, at in state.spots.items() if at.support != action.target}
            outcome = apply(self._home, replace(state, spots=cleared), action)
        if outcome.attempted and self._own.is_error(action, state.at):
            return Outcome(self.state, False, "That was the wrong choice.")
        after = outcome.state if outcome.ok else replace(outcome.state, spots=state.spots)
        return replace(outcome, state=self._viewed(after, len(self.moves) + 1), feedback=called(outcome.feedback))

    def _judge(self, action: Action, outcome: Outcome) -> tuple[bool, TaskEnding | None]:
        own = self._own
        if own.is_error(action, self.state.at):
            return True, "memory_error"
        self._visited.add(str(action))
        last = action.verb in ("ask", "done")
        if own.goal.met(outcome.state) if own.goal else last and self._visited.issuperset(own.solution):
            return False, "goal"
        return False, "gave_up" if last else None

    def _viewed(self, state: State, moves: int) -> State:
        return viewed(state, self._life.seed, (self._position, moves), self._life.time(self._position))

    def _step(self, index: int, action: str, ok: bool, feedback: str, speech: str = "") -> Step:
        return replace(super()._step(index, action, ok, feedback, speech), time=self._life.time(self._position))
