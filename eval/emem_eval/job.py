"""An episode as a job. It carries all that it needs, so a worker shares no disk with the driver."""

import json
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from emem_agent import Agent, Context, QuotaExhausted
from emem_agent.models import Client, MeteredModel, ModelSpec, Usage, connect, preflight
from emem_bench.environment import Environment
from emem_bench.episode import episode_ids
from emem_bench.executor.jobs import Send
from emem_bench.frames import stored_frames
from emem_bench.oracle import Oracle
from emem_bench.packing import PackedPair
from emem_bench.storage.files import compress
from emem_eval.registry import Entrant
from emem_eval.results import Result
from emem_eval.rollout import Notes, roll_out
from scene_builder.backends import RendererChoice, open_backend

_STARTING = threading.Lock()  # So that a worker's threads share one model and one back end.
_connect = cache(connect)


@dataclass(frozen=True)
class Finished:
    result: Result
    trace: bytes


@dataclass(frozen=True)
class Halted:
    """No episode can go on until the user acts."""

    reason: str


@dataclass(frozen=True)
class Terms:
    """What is the same for every episode of a run."""

    entrant: Entrant
    backend: str
    renderer: RendererChoice
    task_steps: int


@dataclass(frozen=True)
class EpisodeJob:
    """It sends each model reply as it arrives, and is given back as `replies` those that earlier attempts paid for."""

    key: str
    terms: Terms
    pair: PackedPair
    frames: bytes | None
    replies: list[dict[str, Any]]

    def run(self, send: Send) -> Finished | Halted:
        entrant, twin, notes = self.terms.entrant, episode_ids(self.pair.id).index(self.key), Notes()
        episode = self.pair.unpack().twins[twin]
        with _STARTING:
            backend = open_backend(self.terms.backend, self.terms.renderer)
        model = MeteredModel(self.client(entrant.model), self.replies, send, notes) if entrant.model else None
        if entrant.memory:
            entrant.memory.receive()
        frames = stored_frames(self.frames, twin) if self.frames else None
        environment = Environment(
            episode, backend.load(episode.home), entrant.track, steps=self.terms.task_steps, frames=frames
        )
        heard = 0.0

        def make_agent() -> Agent:
            context = Context(model, dict(entrant.options), entrant.track, episode.seed, notes)
            return Oracle(episode) if entrant.is_oracle else entrant.agent.build(context)

        def tick() -> None:
            nonlocal heard
            if time.monotonic() - heard > 0.1:
                heard = time.monotonic()
                send(None)

        try:
            result = roll_out(episode, environment, make_agent, notes, lambda: model.usage if model else Usage(), tick)
        except QuotaExhausted as error:
            return Halted(str(error))
        return Finished(result, compress(json.dumps(notes.events).encode()))

    def client(self, spec: ModelSpec) -> Client:
        with _STARTING:
            return _connect(spec)


@dataclass(frozen=True)
class PreflightJob:
    """Run by a worker, since the driver may have neither the GPU nor the route to the server."""

    key: str
    model: ModelSpec
    vision: bool

    def run(self, send: Send) -> None:
        preflight(_connect(self.model), self.vision)
