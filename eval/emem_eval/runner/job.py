"""An episode as a job. It carries all that it needs, so a worker shares no disk with the driver."""

import json
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from PIL.Image import Image

from emem_agent import Agent, Context, InputError, QuotaExhausted
from emem_agent.models import Client, MeteredModel, ModelSpec, Reply, Request, Usage
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import episode_ids
from emem_bench.env.opening import open_environment
from emem_bench.env.oracle import Oracle
from emem_bench.jobs.contract import Send, Sign
from emem_bench.storage.files import compress
from emem_bench.storage.folder import differences
from emem_eval.runner.registry import Prompts, read_prompts
from emem_eval.runner.rollout import Notes, roll_out
from emem_eval.runner.survey import Equipment, Terms, client_of
from emem_eval.scoring.results import Result
from scene_builder.backends.contract import Simulation
from scene_builder.render.scene import Legibility
from scene_builder.world.state import State

_Answer = TypeVar("_Answer")
_SECONDS_BETWEEN_SIGNS = 0.2


@dataclass(frozen=True)
class Finished:
    result: Result
    trace: bytes


@dataclass(frozen=True)
class Halted:
    """No episode can go on until the user acts."""

    reason: str


@dataclass(frozen=True)
class EpisodeJob:
    """It sends each model reply as it arrives, and is given back as `replies` those that earlier attempts paid for."""

    key: str
    terms: Terms
    equipment: Equipment
    pair: PackedPair
    frames: bytes | None
    replies: list[dict[str, Any]]

    def run(self, send: Send) -> Finished | Halted:
        notes, spec = Notes(), self.terms.entrant.model
        model = MeteredModel(_Announced(client_of(spec), send), self.replies, send, notes) if spec else None
        try:
            result = self.play(model, notes, send)
        except QuotaExhausted as error:
            return Halted(str(error))
        send(None)  # An agent may have swallowed a recall, and its result would then be that of a broken episode.
        return Finished(result, compress(json.dumps(notes.events).encode()))

    def play(self, model: MeteredModel | None, notes: Notes, send: Send) -> Result:
        entrant, twin = self.terms.entrant, episode_ids(self.pair.id).index(self.key)
        backend, equipment = self.terms.equip()
        if unlike := differences(asdict(self.equipment), asdict(equipment)):
            raise InputError(f"the workers differ, and their scores could not be mixed: {'; '.join(unlike)}")
        episode, options = self.pair.unpack().twins[twin], dict(entrant.options)
        if entrant.memory:
            entrant.memory.receive()
        if entrant.prompts:
            options["prompts"] = _prompt_folder(options["prompts"], entrant.prompts)
        simulation = backend.load(episode.home)
        environment = open_environment(
            episode,
            backend,
            entrant.track,
            task_steps=self.terms.task_steps,
            frames=self.frames,
            simulation=simulation if backend.capabilities.repeats_frames else _Awaited(simulation, send),
        )
        entrant.agent.load()  # Importing may be slow, but is no hang.
        send(None)

        def make_agent() -> Agent:
            context = Context(model, options, entrant.track, episode.seed, notes)
            return Oracle(episode) if entrant.is_oracle else entrant.agent.build(context)

        return roll_out(
            episode, environment, make_agent, notes, lambda: model.usage if model else Usage(), _ticker(send)
        )


@dataclass(frozen=True)
class _Announced:
    """Tells the driver before each call: the wait is then not the agent's, and a recall comes before the cost."""

    client: Client
    tell: Send

    @property
    def spec(self) -> ModelSpec:
        return self.client.spec

    def send(self, request: Request) -> Reply:
        self.tell(Sign.WAITING)
        try:
            return self.client.send(request)
        except Exception:
            self.tell(None)
            raise


@dataclass(frozen=True)
class _Awaited:
    """A simulator in another process has deadlines of its own, so waiting for it is not the agent hanging."""

    simulation: Simulation
    tell: Send

    def pixels(self, state: State) -> Mapping[str, int]:
        return self._wait(partial(self.simulation.pixels, state))

    def legibility(self, state: State, name: str) -> Legibility:
        return self._wait(partial(self.simulation.legibility, state, name))

    def picture(self, state: State) -> Callable[[], Image]:
        return partial(self._wait, self.simulation.picture(state))

    def anew(self) -> "_Awaited":
        return _Awaited(self.simulation.anew(), self.tell)

    def _wait(self, call: Callable[[], _Answer]) -> _Answer:
        self.tell(Sign.WAITING)
        try:
            return call()
        finally:
            self.tell(None)


def _ticker(send: Send) -> Callable[[], None]:
    heard = time.monotonic()

    def tick() -> None:
        nonlocal heard
        if time.monotonic() - heard > _SECONDS_BETWEEN_SIGNS:
            heard = time.monotonic()
            send(None)

    return tick


@cache
def _prompt_folder(folder: str, prompts: Prompts) -> str:
    """The user's folder if it holds the run's templates, so that errors name the user's files. Else a copy."""
    if read_prompts(folder) != prompts:
        folder = tempfile.mkdtemp(prefix="emem-prompts-")
        for name, content in prompts:
            Path(folder, name).write_bytes(content)
    return folder
