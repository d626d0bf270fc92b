"""The terms of an export: what the student is shown, and who teaches."""

import hashlib
from collections.abc import Mapping, Sequence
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
from emem_eval.runner.settings import split_model
from emem_eval.runner.survey import model_files
from emem_eval.scoring.run import Run
from emem_train.data.rows import KINDS, Kind
from emem_train.data.teachers import Replies
from scene_builder.backends import RendererChoice, open_backend


@dataclass(frozen=True)
class ExportTerms:
    """`options` are EMem's. `teacher` describes a model's run, and is None for the rules.

    A `student` makes the decisions of the kinds in `decides`, and only its mistakes are labelled.
    """

    track: Track
    options: Mapping[str, str]
    backend: str
    renderer: RendererChoice = "cpu"
    task_steps: int = TASK_STEPS
    teacher: Mapping[str, Any] | None = None
    student: ModelSpec | None = None
    decides: tuple[Kind, ...] = KINDS

    def identity(self) -> dict[str, Any]:
        """All of it that can change a row."""
        own = EMemOptions.read(self.options, "emem").prompts
        templates = [*BUILT_IN.glob("*.jinja"), *(own.glob("*.jinja") if own else ())]
        model = self.student
        student = model and model.score_settings() | {"files": model_files(model), "decides": self.decides}
        return ({"student": student} if student else {}) | {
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
    won: frozenset[str]  # The episodes with a task that succeeded.
    tasks: frozenset[str]  # All that the run has played.

    def replies(self, pair: str) -> dict[str, Replies]:
        name, episodes = str(self.run.folder), self.won.intersection(episode_ids(pair))
        return {episode: Replies(name, self.spec, self.run.replies(episode).read()) for episode in episodes}


def from_rules(
    dataset: Dataset,
    track: Track | None,
    options: Mapping[str, str],
    student: str | None = None,
    base_url: str | None = None,
    decides: Sequence[str] = (),
) -> ExportTerms:
    if not student and (decides or base_url or any(key.startswith("model.") for key in options)):
        raise InputError("`decides`, `base_url` and the `options` of a model need `student`")
    options, spec = split_model(options, student, base_url, None)
    kinds = kinds_named(decides)
    return ExportTerms(track or "vision", options, dataset.settings["backend"], student=spec, decides=kinds)


def kinds_named(names: Sequence[str], setting: str = "decides") -> tuple[Kind, ...]:
    """All three, if none is named."""
    given = {name.strip().lower() for some in names for name in some.split(",")}
    if unknown := given - set(KINDS):
        raise InputError(f"`{setting}`: give write, query or act, not {min(unknown)!r}")
    return tuple(kind for kind in KINDS if kind in (given or KINDS))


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
    results = run.results()
    won = {task: result.episode for task, result in results.items() if result.success}
    if not won:
        raise InputError(f"`teacher`: no episode of {folder} succeeded")
    renderer: RendererChoice = "cpu"
    if own_track == "vision" and settings.get("renderer") != open_backend(backend, "cpu").renderer:
        renderer = "auto"
    teacher = {"model": spec.name, "successes": _digest(" ".join(sorted(won)).encode())}
    played = frozenset(task for task, result in results.items() if result.settled)
    terms = ExportTerms(own_track, own_options, backend, renderer, task_steps, teacher)
    return terms, TeacherRun(run, spec, frozenset(won.values()), played)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
