"""One pair as a job: it draws the frames and the plan, and gathers all that the viewer says of the twins."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from emem_agent import InputError, Step, Track
from emem_bench.datasets.packing import PackedPair, suite_of
from emem_bench.env.contract import RECORDED, Episode
from emem_bench.env.opening import open_environment, reenact
from emem_bench.env.senses import Sensors
from emem_bench.jobs.contract import Send
from emem_bench.suites.recorded.episode import RecordedEpisode
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.reports.failures import Events, cause_of
from emem_eval.scoring.results import Result
from emem_eval.viewer.scenes import jpeg, plan_of, step_data
from scene_builder.backends import RendererChoice, open_backend
from scene_builder.backends.contract import Backend
from scene_builder.world.state import snapshot

PLAN = "plan.png"


class _Frames:
    """Numbers each picture and sends it once, so that twins and return visits share it."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._of_view: dict[Hashable, int] = {}
        self._of_content: dict[bytes, int] = {}

    def number(self, view: Hashable, step: Step) -> int:
        if view not in self._of_view and step.image:
            picture = jpeg(step.image)
            if (content := hashlib.sha256(picture).digest()) not in self._of_content:
                self._of_content[content] = len(self._of_content)
                self._send((f"{self._of_content[content]}.jpg", picture))
            self._of_view[view] = self._of_content[content]
        return self._of_view[view]


@dataclass(frozen=True)
class PairJob:
    """It sends each picture as its name and content. `stored` is the archive of history frames, if there is one."""

    key: str
    pair: PackedPair
    backend: str
    renderer: RendererChoice
    stored: bytes | None
    task_steps: int
    track: Track
    results: Mapping[str, Result]
    traces: Mapping[str, Events]
    sensors: Sensors

    def run(self, send: Send) -> dict[str, Any]:
        backend = open_backend(self.backend, self.renderer)
        if suite_of(self.key) == RECORDED:
            return self._recorded(self.pair.unpack(RecordedEpisode).twins[0], backend, _Frames(send))
        twins = self.pair.unpack(StandardEpisode).twins
        first, frames = twins[0], _Frames(send)
        plan, places = plan_of(first.home)
        send((PLAN, plan))
        return {
            "id": self.key,
            "family": first.family,
            "variants": first.variants,
            "instruction": first.history.instruction,
            "home": first.home.name,
            "places": places,
            "renderer": backend.renderer,
            "twins": [self._twin(twin, backend, frames) for twin in twins],
        }

    def _twin(self, episode: StandardEpisode, backend: Backend, frames: _Frames) -> dict[str, Any]:
        environment = open_environment(
            episode, backend, "captioned", task_steps=self.task_steps, frames=self.stored, sensors=self.sensors
        )
        home, key, result = episode.home, episode.key, self.results.get(episode.id)

        def shown(step: Step) -> dict[str, Any]:
            frame = frames.number(
                (snapshot(home, environment.state), self.sensors.noise != "none" and step.index), step
            )
            return step_data(step) | {"frame": frame, "at": environment.state.at}

        steps = [shown(step) for step in environment.history()]
        for move in result.moves if result else ():
            if environment.ending:
                raise InputError(f"{episode.id}: the run's moves go on after the episode has ended")
            steps.append(shown(reenact(environment, move)) | {"error": move.memory_error})
        trace = self.traces.get(episode.id, [])
        return {
            "id": episode.id,
            "history": len(episode.history.steps),
            "gap": episode.gap,
            "steps": steps,
            "spans": [asdict(span) for span in key.spans],
            "facts": key.evidence,
            "target": key.answer.target,
            "right": key.answer.right,
            "candidates": [[name, key.answer.place_of(home, name)] for name in key.answer.candidates],
            "shortest": key.shortest,
            "outcome": result and _outcome(episode, result, trace, self.track),
            "trace": trace,
        }

    def _recorded(self, episode: RecordedEpisode, backend: Backend, frames: _Frames) -> dict[str, Any]:
        """The tasks stand where twins would. They share `steps`, and each adds its own move to those before it."""
        environment = open_environment(episode, backend, "captioned", frames=self.stored, sensors=self.sensors)
        steps, tasks = list[dict[str, Any]](), []

        def shown(step: Step) -> dict[str, Any]:
            return step_data(step) | {"frame": frames.number(step.index, step) if step.image else None}

        for key in episode.tasks:
            steps += map(shown, environment.history())
            result, trace, task = self.results.get(key.id), self.traces.get(key.id, []), environment.task()
            moves = [
                shown(reenact(environment, move)) | {"speech": "", "error": move.memory_error}
                for move in (result.moves[:1] if result else ())
            ]
            heading = {"id": key.id, "family": key.family, "variants": key.variants, "instruction": key.instruction}
            tasks.append(
                heading
                | {"history": key.history, "gap": key.gap, "steps": moves, "spans": [], "facts": key.evidence}
                | {"target": task.holding, "right": " or ".join((key.right, *key.also_right)), "shortest": 1}
                | {"candidates": [[choice, None] for choice in key.candidates], "trace": trace}
                | {"outcome": result and _outcome(episode, result, trace, self.track)}
            )
        home = ": ".join(dict.fromkeys((episode.home.name, episode.key.origin)))
        return {"id": self.key, "home": home, "renderer": backend.renderer, "steps": steps, "twins": tasks}


def _outcome(episode: Episode, result: Result, trace: Events, track: Track) -> dict[str, Any]:
    return {
        "success": result.success,
        "cause": None if result.success else cause_of(episode, result, trace, track),
        "ending": result.ending,
        "message": result.message,
        "recall": result.evidence_recall,
        "calls": result.usage.calls,
        "tokens": result.usage.tokens,
    }
