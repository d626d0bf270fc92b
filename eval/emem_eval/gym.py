"""The benchmark as a Gymnasium environment: `gymnasium.make("emem_eval.gym:EMemBench-v0", dataset=FOLDER)`."""

import string
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from emem_agent import InputError, Step, Track
from emem_agent.extras import require
from emem_bench.datasets.dataset import Dataset, open_dataset
from emem_bench.env.contract import Environment, pair_of
from emem_bench.env.opening import open_environment
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.runner.campaign import read_campaign
from emem_eval.runner.preparation import backend_of
from emem_eval.runner.selection import select
from emem_eval.scoring.results import Result
from scene_builder.backends import open_backend
from scene_builder.render.scene import FRAME_SIZE

if not TYPE_CHECKING:
    require("gym", "The Gymnasium environment", "gymnasium")

import gymnasium
from gymnasium import spaces

Observation = dict[str, Any]
_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n"
_LONGEST_TEXT = 16_384
_LONGEST_ACTION = 200


class EMemBench(gymnasium.Env[Observation, str]):
    """An episode plays its history one step at a time, whatever the action, and then sets its task.

    `steps_left` is 0 and `instruction` empty until the task starts. The reward is 1 at the end of a success, and else
    0. `reset` draws an episode by its seed, or takes `options={"episode": ID}` with one of `episodes`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        dataset: Dataset | Path | str,
        track: Track = "vision",
        *,
        task_steps: int | None = None,
        backend: str | None = None,
        renderer: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode: give rgb_array or None, not {render_mode!r}")
        given = {"agent": "gym", "track": track, "task_steps": task_steps, "backend": backend, "renderer": renderer}
        (self._asked,) = read_campaign(None, given).values()
        self._track = self._asked.track or "vision"
        self._dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
        self._backend = open_backend(backend_of(self._dataset, self._asked), self._asked.renderer)
        self.episodes, self.render_mode = select(self._dataset, self._asked), render_mode
        self._playing: tuple[StandardEpisode, Environment, Iterator[Step]] | None = None
        self._now: Step | None = None

        def text() -> spaces.Text:
            return spaces.Text(_LONGEST_TEXT, min_length=0, charset=_CHARACTERS)

        texts = ["room", "action", "feedback", "speech", "instruction", "holding", "actions"]
        parts: dict[str, spaces.Space[Any]] = {name: text() for name in texts}
        parts |= {"ok": spaces.Discrete(2), "steps_left": spaces.Discrete(self._asked.task_steps + 1)}
        if self._track == "vision":
            parts["image"] = spaces.Box(0, 255, (FRAME_SIZE, FRAME_SIZE, 3), np.uint8)
        else:
            parts["seen"] = text()
        self.observation_space = spaces.Dict(parts)
        self.action_space = spaces.Text(_LONGEST_ACTION, min_length=0, charset=_CHARACTERS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        name = (options or {}).get("episode") or self.episodes[self.np_random.integers(len(self.episodes))]
        if name not in self.episodes:
            raise InputError(f"episode: the dataset has no {name!r}. Its first is {self.episodes[0]}.")
        episode, backend = self._dataset.episode(name), self._backend
        frames = self._dataset.frames_for(pair_of(name), backend.name, backend.renderer)
        environment = open_environment(episode, backend, self._track, task_steps=self._asked.task_steps, frames=frames)
        self._playing, self._now = (episode, environment, environment.history()), None
        return self.step("")[0], {}

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._playing is None or self._playing[1].ending:
            raise gymnasium.error.ResetNeeded("no episode is in progress: call reset()")
        episode, environment, history = self._playing
        if (now := next(history, None)) is None:
            environment.act(action)
            now = environment.task().now
        self._now = now
        if now.index == len(episode.history.steps) - 1:
            next(history, None)  # The task is set on the history's last step, as it is for `act`.
        observation = self._observe(now, environment if now.index >= len(episode.history.steps) - 1 else None)
        if not environment.ending:
            return observation, 0.0, False, False, {}
        result = Result.of(episode, environment.ending, moves=environment.moves)
        scores = {name: getattr(result, name) for name in ("success", "goal_reached", "memory_error", "ending")}
        # The limit on steps is part of the task, and is observed, so it terminates rather than truncates.
        return observation, float(result.success), True, False, scores | {"episode_id": episode.id}

    def render(self) -> Any:
        return _pixels(self._now) if self.render_mode and self._now else None

    def _observe(self, step: Step, tasked: Environment | None) -> Observation:
        task = tasked.task() if tasked else None
        texts = {"room": step.room, "action": step.action, "feedback": step.feedback, "speech": step.speech}
        texts["instruction"] = task.instruction if task else ""
        texts["holding"] = (task and task.holding) or ""
        texts["actions"] = "\n".join(task.actions if task else ())
        if self._track == "captioned":
            texts["seen"] = "\n".join(map(str, step.seen))
        observation: Observation = {name: _in_space(text) for name, text in texts.items()}
        observation |= {"ok": np.int64(step.ok), "steps_left": np.int64(task.steps_left if task else 0)}
        return observation | ({"image": _pixels(step)} if self._track == "vision" else {})


def _pixels(step: Step) -> NDArray[np.uint8]:
    return np.array(step.image, np.uint8)


def _in_space(text: str) -> str:
    """An invalid action is echoed, and may hold anything."""
    return "".join(letter if letter in _CHARACTERS else "?" for letter in text[:_LONGEST_TEXT])


gymnasium.register("EMemBench-v0", entry_point="emem_eval.gym:EMemBench")
