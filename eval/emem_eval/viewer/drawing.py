"""One pair, or one life, as a job: it draws the frames and the plan, and gathers all that the viewer says of it."""

import hashlib
import json
from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

from emem_agent import InputError, Step
from emem_bench.datasets.packing import PackedPair, StoredEpisode
from emem_bench.env.contract import TASK_STEPS, Environment, TaskKey
from emem_bench.env.opening import open_environment, reenact
from emem_bench.env.senses import Sensors
from emem_bench.jobs.contract import Send
from emem_bench.suites.life.episode import Life
from emem_bench.suites.recorded.episode import RecordedEpisode
from emem_eval.scoring.results import Result
from emem_eval.viewer.attempts import RunExcerpt
from emem_eval.viewer.keys import task_data
from emem_eval.viewer.scenes import jpeg, plan_of, step_data
from scene_builder.backends import RendererChoice, open_backend
from scene_builder.backends.contract import Backend
from scene_builder.world.state import snapshot

DATA = "data.js"
_Attempts = Sequence[Mapping[str, dict[str, Any]]]


def script(content: object) -> bytes:
    """Data as a script, since a page opened from disk may not fetch any other file.

    JSON in ASCII is a JavaScript value and nothing more.
    """
    return f"receive({json.dumps(content, separators=(',', ':'))});\n".encode()


class _Frames:
    """Sends each picture once, under a name that its content gives it, so that twins and return visits share it."""

    def __init__(self, send: Send, noisy: bool) -> None:
        self._send, self._noisy = send, noisy
        self._of_view: dict[Hashable, str] = {}
        self._sent: set[str] = set()

    def shown(self, episode: StoredEpisode, environment: Environment, step: Step, drawn: bool) -> dict[str, Any]:
        """`step` is the environment's latest. One that has no picture has no `frame`."""
        data = step_data(step) | {"at": step.place}
        if not step.draw:
            return data
        if not drawn:
            return data | {"frame": None}
        recorded = isinstance(episode, RecordedEpisode)
        view = step.index if recorded else (snapshot(episode.home, environment.state), self._noisy and step.index)
        if view not in self._of_view:
            picture = jpeg(step.draw())
            name = self._of_view[view] = hashlib.sha256(picture).hexdigest()[:16]
            if name not in self._sent:
                self._sent.add(name)
                self._send((f"{name}.jpg", picture))
        return data | {"frame": self._of_view[view]}


@dataclass(frozen=True)
class DrawingJob:
    """It sends each file as its name and content, and gives the page's list of its tasks.

    `key` names a pair, or one life of it. `stored` is the archive of history frames, if there is one.
    """

    key: str
    pair: PackedPair
    backend: str
    renderer: RendererChoice
    stored: bytes | None
    runs: Sequence[RunExcerpt]
    sensors: Sensors
    all_frames: bool

    def run(self, send: Send) -> dict[str, Any]:
        backend, frames = open_backend(self.backend, self.renderer), _Frames(send, self.sensors.noise != "none")
        twins = [twin for twin in self.pair.unpack().twins if self.key in (self.pair.id, twin.id)]
        first, episodes = twins[0], [self._episode(twin, backend, frames) for twin in twins]
        content: dict[str, Any] = {"id": self.key, "home": first.home.name, "episodes": episodes}
        if isinstance(first, RecordedEpisode):
            content["home"] = ": ".join(dict.fromkeys((first.home.name, first.key.origin)))
        else:
            plan, content["places"] = plan_of(first.home)
            send(("plan.png", plan))
        tasks = [task for episode in episodes for task in episode["tasks"]]
        for task in tasks if self.runs else ():  # Traces are most of the bytes, so the page reads a task's when asked.
            send((f"{task['id']}.js", script([run.traces.get(task["id"], []) for run in self.runs])))
        send((DATA, script(content)))
        return {"id": self.key, "renderer": backend.renderer, "tasks": list(map(_heading, tasks))}

    def _episode(self, episode: StoredEpisode, backend: Backend, frames: _Frames) -> dict[str, Any]:
        """Each run's moves are made again in an environment of its own."""
        opened = partial(open_environment, episode, backend, "vision", frames=self.stored, sensors=self.sensors)
        budgets = [run.task_steps for run in self.runs] or [TASK_STEPS]
        first, *others = (opened(task_steps=steps, keep_frames=True) for steps in budgets)
        attempts = [run.attempts(episode) for run in self.runs]
        tasks = [task_data(episode, key) for key in episode.tasks]
        wanted = _worth_drawing(tasks, attempts) if isinstance(episode, Life) and not self.all_frames else None
        steps = []
        for key, task in zip(episode.tasks, tasks, strict=True):
            for step in first.history():
                drawn = wanted is None or step.index in wanted
                steps.append(frames.shown(episode, first, replace(step, seen=first.captions()), drawn))
            for other in others:
                deque(other.history(), 0)
            drawn = wanted is None or not _all_won(key.id, attempts)
            task["attempts"] = [own.get(key.id) for own in attempts]
            for run, attempt, environment in zip(self.runs, task["attempts"], (first, *others), strict=False):
                if attempt:
                    attempt["steps"] = _reenacted(episode, environment, run.results[key.id], frames, drawn)
            if isinstance(episode, Life) and not self.runs:
                task["choice"] = _choice(episode, first, key, frames)
        return {"id": episode.id, "steps": steps, "tasks": tasks, "writes": [run.writes(episode) for run in self.runs]}


def _reenacted(
    episode: StoredEpisode, environment: Environment, result: Result, frames: _Frames, drawn: bool
) -> list[dict[str, Any]]:
    def shown(step: Step) -> dict[str, Any]:
        return frames.shown(episode, environment, replace(step, seen=environment.captions()) if drawn else step, drawn)

    steps = [shown(environment.task().now)] if isinstance(episode, Life) else []
    for move in result.moves:
        if environment.ending:
            raise InputError(f"{result.task}: the run's moves go on after the task has ended")
        steps.append(shown(reenact(environment, move)) | {"speech": "", "error": move.memory_error})
    return steps


def _choice(life: Life, environment: Environment, key: TaskKey, frames: _Frames) -> dict[str, Any]:
    """The step from which a shortest plan chooses: it has gone to the place that shows the candidates, if one does."""
    own = life.key.rehearsals[key.number]
    lead = takewhile(lambda action: not action.startswith("pick "), own.solution)
    for action in lead if own.right in own.start.spots else ():
        environment.act(action)
    return frames.shown(life, environment, replace(environment.task().now, seen=environment.captions()), True)


def _all_won(task: str, attempts: _Attempts) -> bool:
    return bool(attempts) and all(own[task]["success"] for own in attempts if task in own)


def _worth_drawing(tasks: Sequence[Mapping[str, Any]], attempts: _Attempts) -> set[int]:
    """Most steps of a life bear on no task. A task that nobody failed needs only those that decide it."""
    wanted: set[int] = set()
    for task in tasks:
        wanted.update(*task["facts"])
        if not _all_won(task["id"], attempts):
            wanted.update(task["thread"], *(own[task["id"]]["framed"] for own in attempts if task["id"] in own))
    return wanted


def _heading(task: Mapping[str, Any]) -> dict[str, Any]:
    outcomes = [one and {"success": one["success"], "cause": one["cause"]} for one in task["attempts"]]
    return {name: task[name] for name in ("id", "family", "variants", "instruction")} | {"attempts": outcomes}
