"""The benchmark as a Gymnasium environment: `gymnasium.make("emem_eval.gym:EMemBench-v0", dataset=FOLDER)`."""

import string
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from emem_agent import Context, InputError, Perceiver, Step, Task, Track
from emem_agent.extras import require
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import RECORDED, Environment, Episode, pair_of
from emem_bench.env.opening import open_environment
from emem_bench.storage.config import settle
from emem_eval.runner.registry import perceiver_for
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation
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
_FARTHEST = 10_000  # Gymnasium warns of a space without bounds.


class EMemBench(gymnasium.Env[Observation, str]):
    """An episode plays its history one step at a time, whatever the action, and sets each task when it is due.

    `steps_left` is 0 and `instruction` empty outside a task. The reward is 1 at the end of a task that succeeds, and
    else 0. `reset` draws an episode by its seed, or takes `options={"episode": ID}` with one of `episodes`.

    A `perceiver` adds `seen` to the vision track. The sense `depth` adds `depth`, `place` and `camera`, which is x, y,
    z, yaw, pitch, focal length, and the centre's column and row.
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
        perceiver: str | Callable[..., Perceiver] | None = None,
        senses: Sequence[str] = (),
        noise: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode: give rgb_array or None, not {render_mode!r}")
        given = {"agent": "gym", "track": track, "task_steps": task_steps, "backend": backend, "renderer": renderer}
        seeing = {"perceiver": perceiver, "senses": senses, "noise": noise, "options": options}
        self._asked = settle(Evaluation, None, given | seeing)
        self._track = self._asked.track or "vision"
        self._perceiver = perceiver_for(self._track, self._asked.perceiver)
        self._dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
        if self._dataset.suite == RECORDED and (self._track == "vision" or render_mode):
            raise InputError("track: recorded frames have no fixed size, so give captioned, and no render_mode")
        self._backend = open_backend(self._asked.backend_for(self._dataset), self._asked.renderer)
        self.episodes, self.render_mode = list(select(self._dataset, self._asked)), render_mode
        self._playing: Generator[Observation, str, None] | None = None
        self._ended: Result | None = None
        self._now: Step | None = None

        def text() -> spaces.Text:
            return spaces.Text(_LONGEST_TEXT, min_length=0, charset=_CHARACTERS)

        texts = ["room", "action", "feedback", "speech", "instruction", "holding", "actions"]
        lives, senses = self._dataset.suite != "standard", self._asked.senses
        texts += ["place", "time", "speaker", "asker"] if lives else ["place"] if senses else []
        parts: dict[str, spaces.Space[Any]] = {name: text() for name in texts}
        parts |= {"ok": spaces.Discrete(2), "steps_left": spaces.Discrete(self._asked.task_steps + 1)}
        if self._track == "vision":
            parts["image"] = spaces.Box(0, 255, (FRAME_SIZE, FRAME_SIZE, 3), np.uint8)
        if self._track == "captioned" or self._perceiver:
            parts["seen"] = text()
        if "depth" in senses:
            parts["camera"] = spaces.Box(-_FARTHEST, _FARTHEST, (8,), np.float32)
            parts["depth"] = spaces.Box(0, _FARTHEST, (FRAME_SIZE, FRAME_SIZE), np.float32)
        self._texts, self.observation_space = [*texts, *parts.keys() & {"seen"}], spaces.Dict(parts)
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
        context = Context(options=self._asked.options, track="vision", seed=episode.seed)
        environment = open_environment(
            episode,
            backend,
            self._track,
            task_steps=self._asked.task_steps,
            frames=frames,
            sensors=self._asked.sensors,
            perceiver=partial(self._perceiver.build, context) if self._perceiver else None,
        )
        self._playing, self._last = self._play(episode, environment), episode.tasks[-1].id
        return next(self._playing), {}

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._playing is None:
            raise gymnasium.error.ResetNeeded("no episode is in progress: call reset()")
        self._ended = None
        observation = self._playing.send(action)
        if (result := self._ended) is None:
            return observation, 0.0, False, False, {}
        if terminated := result.task == self._last:
            self._playing = None
        info = {name: getattr(result, name) for name in ("success", "goal_reached", "memory_error", "ending")}
        info |= {"episode_id": result.episode, "task_id": result.task}
        # The limit on steps is part of the task, and is observed, so it terminates rather than truncates.
        return observation, float(result.success), terminated, False, info

    def render(self) -> Any:
        return _pixels(self._now) if self.render_mode and self._now else None

    def _play(self, episode: Episode, environment: Environment) -> Generator[Observation, str, None]:
        """A history step is held back until the next is known, since a task may be set on it, as it is for `act`."""
        for key in episode.tasks:
            held: tuple[Step, Observation] | None = None
            for step in environment.history():
                if held:
                    self._now = held[0]
                    yield held[1]
                held = step, self._observe(step)
            if held and held[0].index != environment.task().now.index:
                self._now = held[0]
                yield held[1]
            while not environment.ending:
                self._now = (task := environment.task()).now
                environment.act((yield self._observe(task.now, task)))
            self._ended = Result.of(episode, key, environment.ending, moves=environment.moves)
        self._now = (task := environment.task()).now
        yield self._observe(task.now, task)

    def _observe(self, step: Step, task: Task | None = None) -> Observation:
        texts = {name: getattr(step, name) for name in ("room", "place", "action", "feedback", "speech", "speaker")}
        texts |= {"time": step.time.isoformat() if step.time else "", "seen": "\n".join(map(str, step.seen))}
        if task:
            texts |= {"instruction": task.instruction, "holding": task.holding or "", "asker": task.speaker}
            texts["actions"] = "\n".join(task.actions)
        observation: Observation = {name: _in_space(texts.get(name, "")) for name in self._texts}
        observation |= {"ok": np.int64(step.ok), "steps_left": np.int64(task.steps_left if task else 0)}
        if step.depth is not None and (camera := step.camera):
            figures = *camera.position, camera.yaw, camera.pitch, camera.focal, *camera.centre
            observation["camera"] = np.array(figures, np.float32)
            observation["depth"] = step.depth.copy()
        image = _pixels(step) if self._track == "vision" or self.render_mode else None  # Before a life's frame passes.
        return observation | ({"image": image} if self._track == "vision" else {})


def _pixels(step: Step) -> NDArray[np.uint8]:
    return np.array(step.image, np.uint8)


def _in_space(text: str) -> str:
    """An invalid action is echoed, and may hold anything."""
    return "".join(letter if letter in _CHARACTERS else "?" for letter in text[:_LONGEST_TEXT])


gymnasium.register("EMemBench-v0", entry_point="emem_eval.gym:EMemBench")
