"""Runs opened for reading: what to call them, whether they are complete, and whether they may stand side by side."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt, ValidationError

from emem_agent import InputError, Track
from emem_agent.models import ModelSpec
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.noise import NoiseLevel
from emem_bench.env.senses import ExtraSense, Sensors
from emem_bench.storage.files import explain
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import Run
from emem_eval.scoring.sweep_list import listed_runs


class Conditions(BaseModel, frozen=True):
    """What runs must share for their scores to mean the same."""

    dataset: str
    track: Track
    backend: str
    renderer: str
    task_steps: PositiveInt
    senses: tuple[ExtraSense, ...] = ()
    noise: NoiseLevel = "none"

    @property
    def sensors(self) -> Sensors:
        return Sensors(self.senses, self.noise)

    @property
    def recorded(self) -> bool:
        return self.backend == "none"

    def __str__(self) -> str:
        seeing = ", ".join([f"{self.track} track", *self.sensors.phrases()])
        if self.recorded:
            return f"{seeing}, recorded episodes, on which success is choice accuracy, dataset {self.dataset[:12]}"
        return (
            f"{seeing}, {self.backend} back end, {self.renderer}, "
            f"{self.task_steps} task steps, dataset {self.dataset[:12]}"
        )


_NAMED = 5  # So many runs are named in a note.
_TERM_NAMES = {"backend": "back end", "task_steps": "task steps"}


class _RunSettings(Conditions, frozen=True):
    options: dict[str, str] = {}
    version: str = ""
    scoring_rules: int = 1
    perceiver: str | None = None
    seed: int = 0


class RunManifest(BaseModel):
    settings: _RunSettings
    label: str
    dataset: str
    episodes: list[str]
    tasks: list[str] | None = None  # In format 1 an episode is its one task.
    model: ModelSpec | None = None
    served_by: list[str] = []
    dropped: list[str] = []
    note: str = ""
    labelled: bool = False  # Whether the label is the user's own.


class _NotStarted(InputError):
    """The run has no result yet."""


@dataclass(frozen=True)
class OpenRun:
    files: Run
    label: str
    terms: Conditions
    manifest: RunManifest
    results: dict[str, Result]
    wanted: int
    unsettled: int  # Tasks with no result, or with an infrastructure error that resuming would try again.
    given_label: str = ""  # The user's own, from the run or from the report.

    @property
    def entrant(self) -> str:
        """Its label without its seed. An ablation must not pass for the whole agent, so options are named."""
        options = sorted(self.manifest.settings.options.items())
        named = ", ".join(f"{key}={value}" for key, value in options if key != "memory")  # The label has the memory.
        return self.given_label or (f"{self.manifest.label} [{named}]" if named else self.manifest.label)

    @property
    def title(self) -> str:
        """Its name in every table and plot."""
        return f"{self.label} [INCOMPLETE]" if self.unsettled else self.label

    @property
    def evidence_track(self) -> Track:
        """Traces under rules 1 do not say which frames were shown, so there a cited step counts whole.

        So does one that has a perceiver's caption.
        """
        settings = self.manifest.settings
        return self.terms.track if settings.scoring_rules > 1 and not settings.perceiver else "captioned"

    @property
    def shortfall(self) -> str | None:
        if not self.unsettled:
            return None
        return (
            f"{self.label} is INCOMPLETE: {self.unsettled} of its {self.wanted} tasks are missing or ended in an "
            "infrastructure error, which counts as a failure. Run the same command again to resume it."
        )


def open_run(folder: Path, label: str = "") -> OpenRun:
    """`label` takes the place of the run's own."""
    if (folder / "retrieval.json").is_file():
        raise InputError(f"{folder}: a retrieval run has no episodes. Read its summary.json, or `compare` two of them.")
    files = Run(folder)
    if files.manifest.keys() == {"format", "settings"}:
        raise _NotStarted(f"{folder}: this run has not started. Run the same command again to resume it.")
    try:
        manifest = RunManifest.model_validate(files.manifest)
    except ValidationError as error:
        raise InputError(f"{folder / 'run.json'}: {explain(error)}") from error
    stored, settings, tasks = files.results(), manifest.settings, manifest.tasks or manifest.episodes
    results = {task: stored[task] for task in tasks if task in stored}
    if not results:
        raise _NotStarted(f"{folder}: no episode of this run is finished. Run the same command again to resume it.")
    if odd := [name for name, result in results.items() if min(result.candidates, result.shortest) < 1]:
        raise InputError(f"{folder / 'results.jsonl'}: {odd[0]} has no candidate or no plan")
    wanted, terms = len(set(tasks)), Conditions.model_validate(settings.model_dump())
    unsettled, given = wanted - sum(result.settled for result in results.values()), manifest.labelled and manifest.label
    run = OpenRun(files, "", terms, manifest, results, wanted, unsettled, label or given or "")
    return replace(run, label=f"{run.entrant} [seed {settings.seed}]" if settings.seed else run.entrant)


def find_runs(folders: Sequence[Path], labels: Sequence[str] = ()) -> tuple[list[OpenRun], list[str]]:
    """Each run once, and a note if some have no result yet. A folder of runs stands for them all.

    `labels` has one for each of `folders`, or none. An empty one leaves its runs as they are.
    """
    if labels and len(labels) != len(folders):
        raise InputError(
            f"`labels`: give one for each of the {len(folders)} folders, in their order, not {len(labels)}"
        )
    runs, waiting = dict[Path, OpenRun](), list[Path]()
    for folder, label in zip(folders, labels or [""] * len(folders), strict=True):
        for inner in _runs_in(folder):
            try:
                if inner != folder and not (inner / "run.json").exists():
                    waiting.append(inner)
                elif label or inner.resolve() not in runs:
                    runs[inner.resolve()] = open_run(inner, label.strip())
            except _NotStarted:
                if inner == folder:
                    raise
                waiting.append(inner)
    if not runs:
        raise InputError(f"{waiting[0]}: no episode of this run is finished. Run the same command again to resume it.")
    names = ", ".join("/".join(folder.parts[-2:]) for folder in waiting[:_NAMED])
    names += " and more" if len(waiting) > _NAMED else ""
    notes = [f"INCOMPLETE: runs with no result yet are left out, {len(waiting)} in all: {names}."] * bool(waiting)
    return list(runs.values()), notes


def open_runs(folders: Sequence[Path]) -> list[OpenRun]:
    return comparable([open_run(folder) for folder in folders])


def comparable(runs: Sequence[OpenRun]) -> list[OpenRun]:
    """The same runs, each under a label of its own. Refuses those that may not be compared."""
    for run in runs[1:]:
        _refuse_unlike(runs[0], run)
    for name in (lambda folder: folder.resolve().name), str:
        uses = Counter(run.label for run in runs)
        named = [f"{run.label} in {name(run.files.folder)}" if uses[run.label] > 1 else run.label for run in runs]
        if len(set(named)) == len(named):
            break
    if len({run.manifest.settings.scoring_rules for run in runs}) > 1:  # A table may be copied without its notes.
        named = [f"{name} [rules {run.manifest.settings.scoring_rules}]" for run, name in zip(runs, named, strict=True)]
    return [replace(run, label=label) for run, label in zip(runs, named, strict=True)]


def on_shared_episodes(runs: Sequence[OpenRun]) -> list[OpenRun]:
    shared = [episode for episode in runs[0].results if all(episode in run.results for run in runs)]
    if not shared:
        raise InputError(f"{' and '.join(str(run.files.folder) for run in runs)} have no episode in common")
    return [replace(run, results={episode: run.results[episode] for episode in shared}) for run in runs]


def dataset_of(run: OpenRun, given: str | None) -> Dataset:
    """The dataset that was named, or else the one where the run last saw it."""
    name = given or run.manifest.dataset
    if given is None and not Path(name).exists():
        raise InputError(f"the dataset of {run.files.folder} is no longer at {name}. Give `dataset`")
    dataset = open_dataset(name)
    if dataset.digest != run.terms.dataset:
        raise InputError(
            f"{name} is not the dataset of {run.files.folder}, whose digest is "
            f"{run.terms.dataset[:12]}. Give the right one as `dataset`"
        )
    if unknown := [name for name, result in run.results.items() if result.pair not in dataset.listings]:
        raise InputError(f"{run.files.folder / 'results.jsonl'}: the dataset has no episode {unknown[0]!r}")
    return dataset


def events_of(run: Run, task: str) -> list[dict[str, Any]]:
    try:
        events = run.trace(task)
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{run.folder}: the trace of {task} is not a JSON list ({error})") from error
    return [event for event in events if isinstance(event, dict) and isinstance(event.get("event"), str)]


def plain_term(value: object) -> object:
    """
    >>> plain_term(("depth",)), plain_term([]), plain_term(8)
    ('depth', 'none', 8)
    """
    return " ".join(value) or "none" if isinstance(value, list | tuple) else value


def _runs_in(folder: Path) -> list[Path]:
    """Those of a sweep, or of one of its folders, come first and in the config's order, even if they never started."""
    if (folder / "run.json").exists() or not folder.is_dir():
        return [folder]
    listed = listed_runs(folder)
    pattern = "*/*/run.json" if listed else "*/run.json"
    with suppress(InputError):  # A sweep.json in the folder above may be the user's own.
        above = (Path(name).parts for name in listed_runs(folder.resolve().parent))
        listed = listed or [parts[-1] for parts in above if parts[:-1] == (folder.resolve().name,)]
    found = sorted(path.parent for path in folder.glob(pattern))
    return list(dict.fromkeys([*(folder / name for name in listed), *found])) or [folder]


def _refuse_unlike(first: OpenRun, second: OpenRun) -> None:
    ours, theirs = first.terms.model_dump(), second.terms.model_dump()
    unlike = [
        f"{_TERM_NAMES.get(name, name)} ({plain_term(ours[name])} against {plain_term(theirs[name])})"
        for name in ours
        if ours[name] != theirs[name]
    ]
    if unlike:
        again = "Evaluate both with the same `track`, or report" if ours["track"] != theirs["track"] else "Report"
        raise InputError(
            f"{first.files.folder} and {second.files.folder} cannot be compared: they differ in "
            f"{' and in '.join(unlike)}. {again} each on its own. For a column of each, use: "
            "emem-bench report RUN... --table mean"
        )
