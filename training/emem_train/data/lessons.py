"""The terms of an export: what the student is shown, and who teaches."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from emem_agent import InputError, Track
from emem_agent.emem.agent import EMemOptions
from emem_agent.models import ModelSpec
from emem_agent.prompts import BUILT_IN
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import TASK_STEPS, episode_ids
from emem_eval.scoring.run import Run
from emem_train.data.teachers import Replies
from scene_builder.backends import RendererChoice, open_backend


@dataclass(frozen=True)
class ExportTerms:
    """`options` are EMem's. `teacher` describes a model's run, and is None for the rules."""

    track: Track
    options: Mapping[str, str]
    backend: str
    renderer: RendererChoice = "cpu"
    task_steps: int = TASK_STEPS
    teacher: Mapping[str, Any] | None = None

    def identity(self) -> dict[str, Any]:
        """All of it that can change a row."""
        own = EMemOptions.read(self.options, "emem").prompts
        templates = [*BUILT_IN.glob("*.jinja"), *(own.glob("*.jinja") if own else ())]
        return {
            "track": self.track,
            "options": dict(self.options),
            "renderer": open_backend(self.backend, self.renderer).renderer,
            "prompts": {path.name: _digest(path.read_bytes()) for path in templates},
            "teacher": self.teacher or "rules",
        }


@dataclass(frozen=True)
class TeacherRun:
    run: Run
    spec: ModelSpec
    won: frozenset[str]

    def replies(self, pair: str) -> dict[str, Replies]:
        name, episodes = str(self.run.folder), self.won.intersection(episode_ids(pair))
        return {episode: Replies(name, self.spec, self.run.replies(episode).read()) for episode in episodes}


def from_rules(dataset: Dataset, track: Track | None, options: Mapping[str, str]) -> ExportTerms:
    return ExportTerms(track or "vision", options, dataset.settings["backend"])


def from_run(
    dataset: Dataset, folder: Path, track: Track | None, options: Mapping[str, str]
) -> tuple[ExportTerms, TeacherRun]:
    """The student gets the very prompts that the teacher got, so the run decides the track and the options."""
    run = Run(folder)
    settings = run.settings
    if settings.get("agent") != "emem" or not run.manifest.get("model"):
        raise InputError(f"`teacher`: {folder} is not a run of the agent emem with a model")
    if settings.get("dataset") != dataset.digest:
        raise InputError(f"`teacher`: {folder} was run on another dataset than {dataset.folder}")
    try:
        spec, backend = ModelSpec(**run.manifest["model"]), settings["backend"]
        own_track, own_options, task_steps = settings["track"], settings["options"], settings["task_steps"]
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(f"`teacher`: {folder / 'run.json'} is damaged") from error
    if track not in (None, own_track):
        raise InputError(f"`track`: the rows of a teacher are on its own track, and {folder} is on the {own_track} one")
    if options and options != own_options:
        raise InputError(f"`options`: the rows of a teacher have the options of its run, here {own_options or 'none'}")
    won = frozenset(episode for episode, result in run.results().items() if result.success)
    if not won:
        raise InputError(f"`teacher`: no episode of {folder} succeeded")
    renderer: RendererChoice = "cpu"
    if own_track == "vision" and settings.get("renderer") != open_backend(backend, "cpu").renderer:
        renderer = "auto"
    teacher = {"model": spec.name, "successes": _digest(" ".join(sorted(won)).encode())}
    return ExportTerms(own_track, own_options, backend, renderer, task_steps, teacher), TeacherRun(run, spec, won)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
