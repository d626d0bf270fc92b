"""The scored environment: it plays an episode's history to an agent, then judges its actions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from PIL.Image import Image

from emem_agent import Step, Task, Track
from emem_bench.env.captions import caption
from emem_bench.env.replay import replay
from emem_bench.suites.standard.episode import TASK_STEPS, Episode
from scene_builder.backends.contract import Simulation
from scene_builder.world.actions import parse_action
from scene_builder.world.rules import Outcome, apply, menu

StoredFrames = Callable[[int], Callable[[], Image]]
_LONGEST_ACTION = 200


@dataclass(frozen=True)
class Move:
    """One task step, as it is scored."""

    action: str
    ok: bool
    feedback: str
    valid: bool  # Readable, and aimed at something within reach.
    memory_error: bool


class Environment:
    """Read `history()` to its end, then alternate `task()` and `act()` until `ending` is set.

    Agents are given the steps and tasks that this makes, and never the environment itself. If `followed`, the back end
    carries out each task action even when nobody looks, so that a simulator that disagrees is found out.
    """

    def __init__(
        self,
        episode: Episode,
        simulation: Simulation,
        track: Track,
        *,
        steps: int = TASK_STEPS,
        frames: StoredFrames | None = None,
        followed: bool = False,
    ) -> None:
        self._episode, self._simulation, self._track = episode, simulation, track
        self._steps, self._frames, self._followed = steps, frames, followed
        self._now: Step | None = None
        self._committing = True
        self.state = episode.key.start
        self.moves: list[Move] = []
        self.ending: Literal["goal", "gave_up", "step_limit"] | None = None

    @property
    def memory_error(self) -> bool:
        return any(move.memory_error for move in self.moves)

    @property
    def now(self) -> Step:
        self._check_begun()
        self._now = self._now or self._after(self.moves[-1])
        return self._now

    def history(self) -> Iterator[Step]:
        for index, (entry, outcome) in enumerate(zip(self._episode.history.steps, replay(self._episode), strict=True)):
            self.state = outcome.state
            draw = self._frames(index) if self._frames else self._simulation.picture(self.state)
            seen = entry.seen if self._track == "captioned" else ()
            step = Step(index, entry.room, entry.action, entry.ok, entry.feedback, entry.speech, seen, draw)
            yield step
        self._now = step

    def task(self) -> Task:
        actions = tuple(map(str, menu(self._episode.home, self.state)))
        left = self._steps - len(self.moves)
        return Task(self._episode.history.instruction, self.now, self.state.held, actions, left)

    def act(self, text: str) -> Step:
        """Spends a step, even on an invalid action. Nothing that it returns betrays a memory error."""
        self.move(text)
        return self.now

    def move(self, text: str) -> Move:
        """As `act`, but the step is captioned only if `now` is read. After the last, it need not be."""
        self._check_begun()
        if self.ending:
            raise RuntimeError(f"the episode has ended ({self.ending})")
        home, answer = self._episode.home, self._episode.key.answer
        text = text.strip()[:_LONGEST_ACTION]
        action = parse_action(text)
        if action is None:
            outcome, error = Outcome(self.state, False, "That is not an action.", attempted=False), False
        else:
            outcome, text = apply(home, self.state, action), str(action)
            error = self._committing and outcome.attempted and answer.is_error(home, action)
        self.state = state = outcome.state
        self.moves.append(Move(text, outcome.ok, outcome.feedback, outcome.attempted, error))
        if answer.until_held and state.carries(answer.until_held):
            self._committing = False
        if answer.goal.met(state):
            self.ending = "goal"
        elif action and action.verb == "done":
            self.ending = "gave_up"
        elif len(self.moves) == self._steps:
            self.ending = "step_limit"
        if self._followed:
            self._simulation.pixels(state)
        self._now = None
        return self.moves[-1]

    def _check_begun(self) -> None:
        if self._now is None and not self.moves:
            raise RuntimeError("the task is hidden until the history has been read to its end")

    def _after(self, move: Move) -> Step:
        home, state = self._episode.home, self.state
        seen = caption(home, state, self._simulation.pixels(state)) if self._track == "captioned" else ()
        index, room = len(self._episode.history.steps) + len(self.moves) - 1, home.place[state.at].room
        return Step(index, room, move.action, move.ok, move.feedback, "", seen, self._simulation.picture(state))
