"""What the environments of simulated homes share: reading an agent's action, and carrying it out by the rules."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from emem_agent import PinholeCamera, Seen, Step, Task
from emem_agent.actions import LONGEST_ACTION, UnclearAction, resolve
from emem_bench.env.contract import Move, TaskEnding
from emem_bench.env.replay import action_of
from scene_builder.backends.contract import SensingSimulation, Simulation
from scene_builder.geometry import Camera
from scene_builder.render.scene import FRAME_SIZE
from scene_builder.world.actions import Action
from scene_builder.world.home import Home, called
from scene_builder.world.rules import Outcome, apply, menu
from scene_builder.world.state import State


class Household(ABC):
    """Implements `Environment`. A suite adds its history, its captions, and how it judges an action."""

    def __init__(self, home: Home, start: State, simulation: Simulation) -> None:
        self._home, self._simulation = home, simulation
        self._sensing = simulation if isinstance(simulation, SensingSimulation) else None
        self._task: Task | None = None
        self.state = start
        self.moves: list[Move] = []
        self.ending: TaskEnding | None = None

    @abstractmethod
    def history(self) -> Iterator[Step]:
        """Calls `_set` once it has given its last step."""

    @abstractmethod
    def captions(self) -> tuple[Seen, ...]: ...

    @abstractmethod
    def _judge(self, action: Action, outcome: Outcome) -> tuple[bool, TaskEnding | None]:
        """Whether an attempted action is a memory error, and how it ends the task. `state` is still the one before."""

    def task(self) -> Task:
        if self._task is None:
            raise RuntimeError("the task is hidden until the history has been read to its end")
        return self._task

    def act(self, text: str) -> Move:
        task = self.task()
        if self.ending:
            raise RuntimeError(f"the task has ended ({self.ending})")
        said, error = text.strip()[: LONGEST_ACTION + 1], False
        try:
            read = resolve(said, task.actions, task.holding, self.state.at)
        except UnclearAction as reason:
            read, outcome = said, Outcome(self.state, False, str(reason), attempted=False)
        else:
            action = self._menu().get(read) or action_of(read)
            outcome = self._carry_out(action)
            if outcome.attempted:
                error, self.ending = self._judge(action, outcome)
        self.state, own = outcome.state, None if read == said else said
        self.moves.append(Move(read, outcome.ok, outcome.feedback, outcome.attempted, error, own))
        if task.steps_left == 1:
            self.ending = self.ending or "step_limit"
        now = self._step(task.now.index + 1, read, outcome.ok, outcome.feedback)
        self._show(replace(task, now=now, steps_left=task.steps_left - 1))
        return self.moves[-1]

    def _carry_out(self, action: Action) -> Outcome:
        return apply(self._home, self.state, action)

    def _menu(self) -> dict[str, Action]:
        return {called(str(action)): action for action in menu(self._home, self.state)}

    def _set(self, now: Step, instruction: str, steps: int, number: int = 0, speaker: str = "") -> None:
        self.moves, self.ending = [], None
        self._show(Task(instruction, now, None, (), steps, number, speaker))

    def _show(self, task: Task) -> None:
        self._task = replace(task, holding=self.state.held and called(self.state.held), actions=tuple(self._menu()))

    def _step(self, index: int, action: str, ok: bool, feedback: str, speech: str = "") -> Step:
        at, draw = self.state.at, self._simulation.picture(self.state)
        camera = pinhole(self._sensing.camera(self.state)) if self._sensing else None
        return Step(index, self._home.place[at].room, action, ok, feedback, speech, (), draw, at, camera=camera)


def pinhole(camera: Camera) -> PinholeCamera:
    focal, middle = FRAME_SIZE / 2 / math.tan(math.radians(camera.fov / 2)), (FRAME_SIZE - 1) / 2
    return PinholeCamera((camera.x, camera.y, camera.z), camera.yaw, camera.pitch, round(focal, 4), (middle, middle))
