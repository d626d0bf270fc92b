"""What is stored of a life, and how its steps are replayed. A step's position counts the history's steps alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from random import Random

from emem_bench.env.contract import TASK_STEPS, Sense
from emem_bench.env.replay import Entry
from scene_builder.geometry import Sway
from scene_builder.snapshot import Spot
from scene_builder.world.actions import Action
from scene_builder.world.home import Home, called
from scene_builder.world.planner import Goal
from scene_builder.world.rules import Event, Outcome, apply, happen
from scene_builder.world.state import State

INDICES_A_TASK = TASK_STEPS + 1  # Each task keeps so many step indices, whatever the agent does in it.


@dataclass(frozen=True)
class TaskRequest:
    """What a resident asks, `after` so many steps of the history."""

    after: int
    instruction: str
    speaker: str


@dataclass(frozen=True)
class LifeHistory:
    steps: tuple[Entry, ...]
    requests: tuple[TaskRequest, ...]
    residents: tuple[str, ...]

    @cached_property
    def indices(self) -> list[int]:
        """Each step's index, by its position."""
        indices, asked = [], 0
        for position in range(len(self.steps)):
            asked += asked < len(self.requests) and self.requests[asked].after == position
            indices.append(position + asked * INDICES_A_TASK)
        return indices


@dataclass(frozen=True)
class Rehearsal:
    """One task's answer, and the copy of the world that it is played in. Steps are named by their positions."""

    family: str
    variant: str
    sense: Sense
    hard: bool  # Whether its family promises that no count of sights or mentions gives the answer.
    start: State  # It has the thread's own items and faults alone. The clutter is added to it.
    candidates: tuple[str, ...]
    right: str
    solution: tuple[str, ...]
    named: tuple[str, ...] = ()  # The places that the instruction names.
    goal: Goal | None = None  # Without one, the task is won by the gotos of its solution and then its last action.
    about: str = ""  # The item or kind that the instruction asks about.
    evidence: tuple[tuple[int, ...], ...] = ()
    pictured: tuple[int, ...] = ()
    sightings: tuple[tuple[int, str], ...] = ()  # Steps whose frame must show that thing clearly.
    thread: tuple[int, ...] = ()  # All the steps of its story, the misleading ones too.

    def is_error(self, action: Action, at: str) -> bool:
        if action.verb == "goto":
            return action.target not in (at, *self.named) and str(action) not in self.solution
        if action.verb == "ask":
            return self.right != "ask"
        return action.target != self.right and action.target in self.candidates


@dataclass(frozen=True)
class LifeKey:
    """All that only the environment, the oracle and the audit may know."""

    start: State  # It has the items that the robot carries about on its errands, and no others.
    clutter: Mapping[str, Spot]
    rehearsals: tuple[Rehearsal, ...] = ()
    events: Mapping[int, tuple[Event, ...]] = field(default_factory=dict)  # Just after that step's action.
    told: tuple[int, ...] = ()  # The steps whose text a told thread decides. Twins share the text of all others.
    decoys: int = 0

    def walk(self, home: Home, actions: Iterable[Action]) -> Iterator[Outcome]:
        """The outcome of each step of the history, without the clutter."""
        state = self.start
        for position, action in enumerate(actions):
            outcome = _carry_out(home, state, action)
            feedback = outcome.feedback
            if state.held and state.held not in self.start.spots:  # Only the frame may say what a resident handed over.
                feedback = feedback.replace(f"the {called(state.held)}", "it", 1)
            state = outcome.state
            for event in self.events.get(position, ()):
                state = happen(home, state, event)
                feedback += " You are handed something." * (event.kind == "hand over")
            yield Outcome(state, outcome.ok, feedback)

    def cluttered(self, state: State) -> State:
        """Clutter gives way to whatever is put in its spot."""
        taken = {(spot.support, spot.right, spot.forward) for spot in state.spots.values()}
        kept = {name: at for name, at in self.clutter.items() if (at.support, at.right, at.forward) not in taken}
        return replace(state, spots={**kept, **state.spots})

    def copy_for(self, rehearsal: Rehearsal, now: State) -> State:
        """The world of a task: it has nothing of any other thread."""
        errands = {name: spot for name, spot in now.spots.items() if name in self.start.spots}
        return self.cluttered(replace(rehearsal.start, spots={**errands, **rehearsal.start.spots}))


def _carry_out(home: Home, state: State, action: Action) -> Outcome:
    """As the rules have it, except that a `put` always finds room. The history then says where the item rests."""
    if action.verb != "put":
        outcome = apply(home, state, action)
    else:
        outcome = apply(home, replace(state, spots={}), action)
        outcome = replace(outcome, state=replace(outcome.state, spots={**state.spots, **outcome.state.spots}))
    return replace(outcome, feedback=called(outcome.feedback))


def viewed(state: State, seed: int, moment: Sequence[int], time: datetime) -> State:
    """The state with the hour, and the camera's sway at that moment. This is part of the stored format."""
    rng = Random(f"{seed}/{'/'.join(map(str, moment))}")
    limits = (-7, 7), (-1.5, 4), (0, 0.1), (-1.2, 1.2), (-1, 1)
    sway = Sway(*(round(low + (high - low) * rng.random(), 3) for low, high in limits))
    return replace(state, sway=sway, hour=time.hour + time.minute / 60)
