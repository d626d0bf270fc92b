"""What is checked before a run starts. A worker does it: the driver may have no GPU, weights or route to the server."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.models import Client, ModelSpec, connect, preflight
from emem_agent.models.processors import adapter_base, locate
from emem_bench.env.senses import PLAIN, Sensors
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Done, Executor, Failed, Job, Send
from emem_bench.storage.files import checksum
from emem_eval.runner.registry import Entrant
from scene_builder.backends import RendererChoice, open_backend
from scene_builder.backends.contract import Backend

_STARTING = threading.Lock()  # So that a worker's threads share one model and one back end.
_CLIENTS: dict[ModelSpec, Client] = {}
_MODEL_FILES = ("*config.json", "tokenizer*", "chat_template*")


@dataclass(frozen=True)
class RunSetup:
    """What is the same for every episode of a run. Its methods are for workers, and only a first call takes time."""

    entrant: Entrant
    backend: str
    renderer: RendererChoice
    task_steps: int
    sensors: Sensors = PLAIN

    def open_backend(self) -> Backend:
        with _STARTING:
            return _backend(self.backend, self.renderer, self.entrant.needs_frames)

    def equipment(self) -> dict[str, Any]:
        """What moves a score and depends on the machine. Every worker of a run must have the same."""
        renderer, model = self.open_backend().renderer, self.entrant.model
        with _STARTING:
            files = {"model_files": digest} if model and (digest := model_files(model)) else {}
            return self.entrant.equipment() | files | {"renderer": renderer}


def client_of(spec: ModelSpec) -> Client:
    """A worker holds one model at a time."""
    with _STARTING:
        if spec not in _CLIENTS:
            _CLIENTS.clear()
            _CLIENTS[spec] = connect(spec)
        return _CLIENTS[spec]


@cache
def _backend(name: str, renderer: RendererChoice, frames: bool) -> Backend:
    backend = open_backend(name, renderer)
    backend.prepare(frames=frames)
    return backend


@cache
def model_files(model: ModelSpec) -> str | None:
    """A digest of local folders: their weights, configuration, tokenizer and chat template, and an adapter's base."""
    sources = [locate(source) for source in (model.model, model.adapter) if source and model.provider == "hf"]
    if sources and Path(sources[0]).is_dir() and (base := adapter_base(sources[0])):
        sources.append(base)
    folders, digest = [Path(source) for source in sources if Path(source).is_dir()], hashlib.sha256()
    for folder in folders:
        digest.update(str(ModelSpec.parse(f"hf/{folder}").weights).encode())
        for path in sorted({path for pattern in _MODEL_FILES for path in folder.glob(pattern) if path.is_file()}):
            digest.update(path.name.encode() + bytes.fromhex(checksum(path)))
    return digest.hexdigest()[:16] if folders else None


@dataclass(frozen=True)
class _SurveyJob:
    key: str
    setup: RunSetup

    def run(self, send: Send) -> dict[str, Any]:
        return self.setup.equipment()


@dataclass(frozen=True)
class _PreflightJob:
    key: str
    model: ModelSpec
    vision: bool

    def run(self, send: Send) -> None:
        preflight(client_of(self.model), self.vision)


def survey(setup: RunSetup, executor: Executor) -> dict[str, Any]:
    """Gives the equipment, and has one worker compile and download what all would otherwise do at once."""
    return dict(_ask(executor, _SurveyJob("survey", setup), f"`backend={setup.backend}`"))


def check_model(entrant: Entrant, executor: Executor) -> None:
    if model := entrant.model:
        _ask(executor, _PreflightJob("preflight", model, entrant.agent_track == "vision"), f"`model={model.name}`")


def _ask(executor: Executor, job: Job, subject: str) -> Any:
    (report,) = executor.run([job.key], lambda key: job)
    if isinstance(report, Failed):
        if report.how == "refused":
            raise InputError(report.message)
        raise IncompleteError(f"{subject} could not be started: {report.cause}")
    assert isinstance(report, Done)
    return report.result
