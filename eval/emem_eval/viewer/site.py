"""Writing the viewer's folder. It is drawn a part at a time: a pair, a recorded episode, or one life."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import episode_ids, pair_of
from emem_bench.env.senses import Sensors
from emem_bench.jobs.contract import Executor
from emem_bench.jobs.draining import drain
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim
from emem_bench.storage.journal import Journal
from emem_eval.reports.failures import CAUSES
from emem_eval.reports.runs import OpenRun, dataset_of, events_of, open_run
from emem_eval.runner.settings import Scope
from emem_eval.scoring.results import Result
from emem_eval.scoring.scores import grouped
from emem_eval.viewer.attempts import RunExcerpt
from emem_eval.viewer.choice import pairs_to_show
from emem_eval.viewer.drawing import DATA, DrawingJob, script
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Backend

_LIMIT, _LIVES = 16, 4


class ViewSettings(Scope):
    """With neither `limit` nor `every`, all the `episodes` that are named are drawn, or else a few."""

    every: bool = False
    failed: bool = False
    dataset: str | None = None
    against: str | None = None
    all_frames: bool = False

    @classmethod
    def _least_limit(cls, one_twin: bool) -> int:
        """A page can show one life. A standard episode brings its twin."""
        return 1


@dataclass(frozen=True)
class _Source:
    """A dataset, with no run, one, or one and another to set against it."""

    dataset: Dataset
    runs: Sequence[OpenRun] = ()

    @property
    def lives(self) -> bool:
        return self.dataset.suite == "life"

    @property
    def each(self) -> int:
        """The episodes in a part."""
        return 1 if self.lives else len(episode_ids(next(iter(self.dataset.listings))))

    def pair(self, part: str) -> str:
        return pair_of(part) if self.lives else part

    def parts_of(self, pair: str) -> tuple[str, ...]:
        return episode_ids(pair) if self.lives else (pair,)

    def parts(self) -> list[str]:
        """Those that can be drawn."""
        every = (part for pair in self.dataset.listings for part in self.parts_of(pair))
        return [part for part in every if all(self.results(part))]

    def results(self, part: str) -> list[list[Result]]:
        """Those of each run."""
        return [own.get(part, []) for own in self._by_part]

    @cached_property
    def _by_part(self) -> list[dict[str, list[Result]]]:
        return [grouped(run.results.values(), lambda r: [r.episode if self.lives else r.pair]) for run in self.runs]

    def stamp(self, part: str) -> str:
        """Changes when what was drawn of the part is out of date, as after an episode is tried again."""
        return hashlib.sha256(f"{version('emem-bench')} {self.results(part)}".encode()).hexdigest()[:16]

    def job(self, part: str, backend: Backend, asked: ViewSettings) -> DrawingJob:
        pair, excerpts = self.pair(part), []
        for run, own in zip(self.runs, self.results(part), strict=True):
            results = {result.task: result for result in own}
            traces = {task: events_of(run.files, task) for task in results}
            excerpts.append(RunExcerpt(run.evidence_track, run.terms.task_steps, results, traces))
        packed, stored = self.dataset.packed(pair), self.dataset.frames_for(pair, backend.name, backend.renderer)
        sensors = Sensors(noise=self.runs[0].terms.noise if self.runs else "none")
        return DrawingJob(part, packed, backend.name, asked.renderer, stored, excerpts, sensors, asked.all_frames)


def write_site(name: str, asked: ViewSettings, out: Path, executor: Executor) -> dict[str, Any]:
    """Draws the chosen parts that `out` lacks. The page lists those that earlier commands drew as well."""
    source = _open(name, asked)
    runs, chosen = source.runs, _choose(source, asked)
    backend = asked.backend_for(source.dataset) if asked.backend or not runs else runs[0].terms.backend
    settings = {"dataset": source.dataset.digest, "backend": backend, "run": runs[0].files.settings if runs else None}
    settings |= {"against": runs[1].files.settings} if asked.against else {}
    journal = Journal(out / "drawn.jsonl")

    def keep_file(part: str, file: tuple[str, bytes]) -> None:
        (folder := out / "parts" / part).mkdir(parents=True, exist_ok=True)
        (write_atomically if file[0] == DATA else Path.write_bytes)(folder / file[0], file[1])

    def keep_part(part: str, listing: dict[str, Any]) -> None:
        whole = asked.all_frames or not source.lives
        journal.append({"stamp": source.stamp(part), "part": listing | {"all_frames": whole}})

    with claim(out, "view", settings):
        job = partial(source.job, backend=open_backend(backend, asked.renderer), asked=asked)
        drawn = {part for part, had in _drawn(source, journal).items() if had.get("all_frames") or not asked.all_frames}
        pending, label = [part for part in chosen if part not in drawn], f"{'lives' if source.lives else 'pairs'} drawn"
        drain(executor, pending, job, keep_part, sent=keep_file, label=label, total=len(chosen))
        parts = list(_drawn(source, journal).values())
        notes = _notes(source, parts)
        listing = _index(source, parts) | {"notes": notes, "command": _command(name, asked, out)}
        write_atomically(out / "listing.js", script(listing))
        for page in (files("emem_eval.viewer") / "page").iterdir():
            if not page.name.startswith(("play.", ".")):
                write_atomically(out / page.name, page.read_bytes())
    left_out = source.each * (len(source.parts()) - len(parts))
    return {"page": str(out / "index.html"), "episodes": source.each * len(parts), "left_out": left_out, "notes": notes}


def _open(name: str, asked: ViewSettings) -> _Source:
    folder = Path(name)
    if (folder / "run.json").exists() or (folder / "retrieval.json").exists():
        runs = [open_run(Path(one)) for one in (name, asked.against) if one]
        dataset = dataset_of(runs[0], asked.dataset)
        for other in runs[1:]:
            if other.terms.dataset != dataset.digest:
                raise InputError(f"`against`: {asked.against} and {name} were run on different datasets")
            dataset_of(other, str(dataset.folder))
        return _Source(dataset, runs)
    if folder.exists() and not (folder / "dataset.json").exists():
        raise InputError(f"{name}: neither a dataset nor a run (it has no dataset.json or run.json)")
    dataset = open_dataset(name)
    for setting in "failed", "dataset", "against":
        if getattr(asked, setting):
            raise InputError(f"`{setting}` is for a run, and {name} is a dataset")
    return _Source(dataset)


def _choose(source: _Source, asked: ViewSettings) -> list[str]:
    offered = [source.parts_of(pair) for pair in pairs_to_show(source.dataset, asked)]
    parts = [part for own in offered for part in [one for one in own if one in asked.episodes] or own]
    for n, run in enumerate(source.runs):
        folder, had = run.files.folder, [part for part in parts if source.results(part)[n]]
        # A pair's id asks for whichever of its lives were run.
        run_pairs = set(map(source.pair, had))
        insisted = [part for part in parts if part in asked.episodes or source.pair(part) not in run_pairs]
        if asked.episodes and (lacking := [part for part in insisted if part not in had]):
            raise InputError(f"`episodes`: {folder} has no result for {lacking[0]}")
        if not (parts := had):
            if asked.families:
                raise InputError(f"`families`: {folder} has no result in {', '.join(asked.families)}")
            raise InputError(f"`against`: {folder} has no episode in common with {source.runs[0].files.folder}")
    if asked.failed:

        def failed(result: Result) -> bool:
            return not result.success and result.family in (asked.families or (result.family,))

        if not (parts := [part for part in parts if any(any(map(failed, own)) for own in source.results(part))]):
            who = " and ".join(str(run.files.folder) for run in source.runs)
            raise InputError(f"`failed`: {who} failed none of these episodes")
    limit = asked.limit or (None if asked.every or asked.episodes else _LIVES if source.lives else _LIMIT)
    return parts[: limit and max(1, limit // source.each)]


def _drawn(source: _Source, journal: Journal) -> dict[str, dict[str, Any]]:
    """The listings of the parts that are whole and up to date, in the dataset's order."""
    latest = {str(entry["part"].get("id")): entry for entry in journal.read() if isinstance(entry.get("part"), dict)}
    return {
        part: latest[part]["part"]
        for part in source.parts()
        if part in latest
        and latest[part].get("stamp") == source.stamp(part)
        and (journal.path.parent / "parts" / part / DATA).exists()
    }


def _notes(source: _Source, parts: Sequence[Mapping[str, Any]]) -> list[str]:
    notes, total = [note] if (note := source.dataset.note) else [], len(source.parts())
    if len(parts) < total:
        notes.append(
            f"{source.each * (total - len(parts)):,} of {source.each * total:,} episodes are left out. "
            "To add some, run `view` again with a higher limit, or name the episodes or families."
        )
    notes += [run.shortfall for run in source.runs if run.shortfall]
    for run in source.runs[:1]:
        if others := {part["renderer"] for part in parts} - {run.terms.renderer}:
            notes.append(f"These frames were drawn by {', '.join(sorted(others))}, the run's by {run.terms.renderer}.")
        for other in source.runs[1:]:
            if other.terms != run.terms:
                notes.append(f"The runs had different conditions, and the frames are A's. B had: {other.terms}.")
    return notes


def _index(source: _Source, parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    dataset, runs, drawn = source.dataset, source.runs, {part["id"] for part in parts}
    alike = len({run.title for run in runs}) < len(runs)
    labels = [f"{run.title} in {run.files.folder.resolve().name}" if alike else run.title for run in runs]
    return {
        "title": " against ".join(labels) or dataset.folder.resolve().name,
        "terms": str(runs[0].terms) if runs else f"dataset {dataset.digest[:12]}",
        "runs": [{"label": label, "track": run.terms.track} for label, run in zip(labels, runs, strict=True)],
        "suite": dataset.suite,
        "dataset": dataset.digest,
        "causes": CAUSES,
        "parts": parts,
        "undrawn": [part for part in source.parts() if part not in drawn],
    }


def _command(name: str, asked: ViewSettings, out: Path) -> dict[str, str]:
    """What the page needs to spell a command that adds to it, from any folder. A dataset on the Hub is no path."""
    paths = {"source": name, "against": asked.against, "dataset": asked.dataset, "out": str(out)}
    given = {key: str(Path(path).resolve()) if Path(path).exists() else path for key, path in paths.items() if path}
    return given | ({"backend": asked.backend} if asked.backend else {})
