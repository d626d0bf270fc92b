"""An episode as a job. It carries all that it needs, so a worker shares no disk with the driver."""

import json
import tempfile
import time
from collections.abc import Callable, Collection, Generator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from emem_agent import Agent, Context, InputError, QuotaExhausted, Seen, Step
from emem_agent.models import Client, MeteredModel, ModelSpec, Reply, Request, Usage
from emem_agent.perception.seeing import perceive
from emem_agent.plugins import Plugin
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import Episode, twin_of
from emem_bench.env.opening import open_environment
from emem_bench.jobs.contract import Send, Sign
from emem_bench.storage.files import compress
from emem_bench.storage.folder import differences
from emem_eval.runner.registry import PromptFiles, read_prompts
from emem_eval.runner.remote import RemoteAgent
from emem_eval.runner.rollout import Rollout
from emem_eval.runner.survey import RunSetup, client_of
from emem_eval.runner.tracing import TraceLog
from emem_eval.scoring.results import Result
from scene_builder.backends.contract import SensingSimulation
from scene_builder.geometry import Camera
from scene_builder.render.scene import Legibility
from scene_builder.world.state import State

_Answer = TypeVar("_Answer")
_Rows = Generator[tuple[Result, list[dict[str, Any]]], None, None]
_SECONDS_BETWEEN_SIGNS = 0.2


@dataclass(frozen=True)
class EndedTask:
    result: Result
    trace: bytes | None


@dataclass(frozen=True)
class EpisodeJob:
    """It sends each model reply as it arrives, and an `EndedTask` for each of `tasks` that is not yet `finished`.

    Finished tasks are played again from `replies`, which earlier attempts paid for, so that the agent comes to the
    others in the same state and with the same prompts.
    """

    key: str
    setup: RunSetup
    equipment: Mapping[str, Any]
    pair: PackedPair
    frames: bytes | None
    tasks: list[str]
    finished: frozenset[str]
    replies: list[dict[str, Any]]

    def run(self, send: Send) -> str | None:
        """Gives the reason, if no episode can go on until the user acts."""
        trace, spec = TraceLog(), self.setup.entrant.model
        model = MeteredModel(_Announced(client_of(spec), send), self.replies, send, trace) if spec else None
        unfinished = set(self.tasks) - self.finished
        try:
            with closing(self.play(model, trace, send)) as rows:
                while unfinished:
                    result, events = next(rows)
                    send(None)  # An agent may have swallowed a recall, and its row would then be that of a broken task.
                    if result.task in unfinished:
                        unfinished.remove(result.task)
                        send(EndedTask(result, compress(json.dumps(events).encode()) if events else None))
        except QuotaExhausted as error:
            return str(error)
        return None

    def play(self, model: MeteredModel | None, trace: TraceLog, send: Send) -> _Rows:
        if unlike := differences(self.equipment, self.setup.equipment()):
            raise InputError(f"the workers differ, and their scores could not be mixed: {'; '.join(unlike)}")
        episode = self.pair.unpack().twins[twin_of(self.key)]
        return play_episode(self.setup, episode, model, trace, send, frames=self.frames, tasks=self.tasks)


def play_episode(
    setup: RunSetup,
    episode: Episode,
    model: MeteredModel | None,
    trace: TraceLog,
    send: Send = lambda payload: None,
    *,
    frames: bytes | None = None,
    tasks: Collection[str] | None = None,
    reraise: bool = False,
) -> _Rows:
    """Opens the environment, makes the agent with its context, and runs the loop."""
    entrant, backend, options = setup.entrant, setup.open_backend(), dict(setup.entrant.options)
    if entrant.prompts:
        options["prompts"] = _prompt_folder(options["prompts"], entrant.prompts)
    simulation = backend.load(episode.home)
    if not backend.capabilities.repeats_frames:
        simulation = _Awaited(cast(SensingSimulation, simulation), send)
    entrant.agent.load()  # Importing may be slow, but is no hang.
    send(None)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="emem-episode-", ignore_cleanup_errors=True))
        if entrant.memory:
            stack.enter_context(entrant.memory.received())

        context = Context(model, options, entrant.agent_track, entrant.seed_for(episode), trace, Path(folder))
        looking = replace(context, options=entrant.perceiver_options, track="vision")
        environment = open_environment(
            episode,
            backend,
            entrant.track,
            task_steps=setup.task_steps,
            frames=frames,
            simulation=simulation,
            sensors=setup.sensors,
            perceiver=partial(_Traced, entrant.perceiver, looking) if entrant.perceiver else None,
        )

        def make_agent() -> Agent:
            agent = entrant.build(episode, context)
            if isinstance(agent, RemoteAgent):
                stack.callback(agent.leave)
            return agent

        usage = (lambda: model.usage) if model else Usage
        rollout = Rollout(episode, environment, entrant.agent_track, trace, usage, _ticker(send), reraise)
        yield from rollout.play(make_agent, tasks)


class _Traced:
    """A perceiver whose captions go into the trace, since no one could tell later what the agent had been given."""

    def __init__(self, perceiver: Plugin, context: Context) -> None:
        self._perceiver, self._trace = perceiver.build(context), context.trace

    def see(self, step: Step) -> tuple[Seen, ...]:
        things = perceive(self._perceiver, step)
        shown = [[str(replace(thing, box=None)), thing.box] for thing in things]
        self._trace("perceived", step=step.index, things=shown)
        return things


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

    simulation: SensingSimulation
    tell: Send

    def pixels(self, state: State) -> Mapping[str, int]:
        return self._wait(partial(self.simulation.pixels, state))

    def legibility(self, state: State, name: str) -> Legibility:
        return self._wait(partial(self.simulation.legibility, state, name))

    def picture(self, state: State) -> Callable[[], Image]:
        return partial(self._wait, self.simulation.picture(state))

    def camera(self, state: State) -> Camera:
        return self._wait(partial(self.simulation.camera, state))

    def depth(self, state: State) -> Callable[[], NDArray[np.float32]]:
        return partial(self._wait, self.simulation.depth(state))

    def anew(self) -> "_Awaited":
        return _Awaited(cast(SensingSimulation, self.simulation.anew()), self.tell)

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
def _prompt_folder(folder: str, prompts: PromptFiles) -> str:
    """The user's folder if it holds the run's templates, so that errors name the user's files. Else a copy."""
    if read_prompts(folder) != prompts:
        folder = tempfile.mkdtemp(prefix="emem-prompts-")
        for name, content in prompts:
            Path(folder, name).write_bytes(content)
    return folder
