"""Writing the viewer's folder. Its data are script files, since a page opened from disk may not fetch any other."""

import hashlib
import json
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
from emem_bench.env.contract import TASK_STEPS, episode_ids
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
from emem_eval.viewer.choice import pairs_to_show
from emem_eval.viewer.drawing import PairJob
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Backend

_LIMIT = 16
_PAGE = (
    "index.html",
    "theme.css",
    "viewer.css",
    "dom.js",
    "boxes.js",
    "twins.js",
    "trace.js",
    "maps.js",
    "review.js",
    "viewer.js",
)


class ViewSettings(Scope):
    """With neither `limit` nor `every`, all the `episodes` that are named are drawn, or else a few."""

    every: bool = False
    failed: bool = False
    dataset: str | None = None


@dataclass(frozen=True)
class _Source:
    dataset: Dataset
    run: OpenRun | None

    def results(self, pair: str) -> dict[str, Result]:
        """By task."""
        return {result.task: result for result in self._by_pair.get(pair, ())}

    @cached_property
    def _by_pair(self) -> dict[str, list[Result]]:
        return grouped(self.run.results.values() if self.run else (), lambda result: [result.pair])

    @property
    def each(self) -> int:
        """The episodes in a pair."""
        return len(episode_ids(next(iter(self.dataset.listings))))

    def pairs(self) -> list[str]:
        return [pair for pair in self.dataset.listings if not self.run or self.results(pair)]

    def stamp(self, pair: str) -> str:
        """Changes when what was drawn of the pair is out of date, as after an episode is tried again."""
        return hashlib.sha256(f"{version('emem-bench')} {self.results(pair)}".encode()).hexdigest()[:16]

    def job(self, pair: str, backend: Backend, asked: ViewSettings) -> PairJob:
        dataset, run, results = self.dataset, self.run, self.results(pair)
        stored = dataset.frames_for(pair, backend.name, backend.renderer)
        traces = {episode: events_of(run.files, episode) for episode in results} if run else {}
        sensors = Sensors(noise=run.terms.noise if run else "none")
        steps, track = (run.terms.task_steps, run.evidence_track) if run else (TASK_STEPS, "captioned")
        return PairJob(
            pair, dataset.packed(pair), backend.name, asked.renderer, stored, steps, track, results, traces, sensors
        )


def write_site(name: str, asked: ViewSettings, out: Path, executor: Executor) -> dict[str, Any]:
    """Draws the chosen pairs that `out` lacks. The page lists those that earlier commands drew as well."""
    source = _open(name, asked)
    run, chosen = source.run, _choose(source, asked)
    backend = asked.backend_for(source.dataset) if asked.backend or not run else run.terms.backend
    settings = {"dataset": source.dataset.digest, "backend": backend, "run": run and run.files.settings}
    journal = Journal(out / "drawn.jsonl")

    def keep_picture(pair: str, picture: tuple[str, bytes]) -> None:
        (folder := out / "pairs" / pair).mkdir(parents=True, exist_ok=True)
        (folder / picture[0]).write_bytes(picture[1])

    def keep_pair(pair: str, content: dict[str, Any]) -> None:
        _write_script(out / "pairs" / pair / "data.js", "receivePair", content)
        journal.append({"stamp": source.stamp(pair), "pair": _listing(content)})

    with claim(out, "view", settings):
        drawn, job = (
            _drawn(source, journal),
            partial(source.job, backend=open_backend(backend, asked.renderer), asked=asked),
        )
        pending = [pair for pair in chosen if pair not in drawn]
        drain(executor, pending, job, keep_pair, sent=keep_picture, label="pairs drawn", total=len(chosen))
        pairs = list(_drawn(source, journal).values())
        notes = _notes(source, pairs)
        _write_script(out / "listing.js", "receiveListing", _index(source, pairs, notes))
        for page in _PAGE:
            write_atomically(out / page, (files("emem_eval.viewer") / "page" / page).read_bytes())
    left_out = source.each * (len(source.pairs()) - len(pairs))
    return {"page": str(out / "index.html"), "episodes": source.each * len(pairs), "left_out": left_out, "notes": notes}


def _open(name: str, asked: ViewSettings) -> _Source:
    folder = Path(name)
    if (folder / "run.json").exists() or (folder / "retrieval.json").exists():
        run = open_run(folder)
        return _Source(dataset_of(run, asked.dataset), run)
    if folder.exists() and not (folder / "dataset.json").exists():
        raise InputError(f"{name}: neither a dataset nor a run (it has no dataset.json or run.json)")
    dataset = open_dataset(name)
    if asked.failed or asked.dataset:
        raise InputError(f"{'`failed`' if asked.failed else '`dataset`'} is for a run, and {name} is a dataset")
    return _Source(dataset, None)


def _choose(source: _Source, asked: ViewSettings) -> list[str]:
    pairs = pairs_to_show(source.dataset, asked)
    if source.run:
        folder = source.run.files.folder
        if asked.episodes and (lacking := [pair for pair in pairs if not source.results(pair)]):
            raise InputError(f"`episodes`: {folder} has no result for {lacking[0]}")
        if not (pairs := [pair for pair in pairs if source.results(pair)]):
            raise InputError(f"`families`: {folder} has no result in {', '.join(asked.families)}")
        if asked.failed:
            pairs = [pair for pair in pairs if not all(result.success for result in source.results(pair).values())]
            if not pairs:
                raise InputError(f"`failed`: {folder} failed none of these episodes")
    limit = asked.limit or (None if asked.every or asked.episodes else _LIMIT)
    return pairs[: limit and limit // source.each]


def _drawn(source: _Source, journal: Journal) -> dict[str, dict[str, Any]]:
    """The listings of the pairs that are whole and up to date, in the dataset's order."""
    latest = {str(entry["pair"].get("id")): entry for entry in journal.read() if isinstance(entry.get("pair"), dict)}
    return {
        pair: latest[pair]["pair"]
        for pair in source.pairs()
        if pair in latest
        and latest[pair].get("stamp") == source.stamp(pair)
        and (journal.path.parent / "pairs" / pair / "data.js").exists()
    }


def _listing(pair: Mapping[str, Any]) -> dict[str, Any]:
    """The page lists the tasks of a recorded episode as it does twins, but each has a heading of its own."""

    def heading(entry: Mapping[str, Any], *more: str) -> dict[str, Any]:
        return {name: entry[name] for name in ("id", "family", "variants", "instruction", *more) if name in entry}

    return heading(pair, "renderer") | {"twins": [heading(twin, "outcome") for twin in pair["twins"]]}


def _notes(source: _Source, pairs: Sequence[Mapping[str, Any]]) -> list[str]:
    notes, total = [note] if (note := source.dataset.note) else [], len(source.pairs())
    if len(pairs) < total:
        notes.append(
            f"{source.each * (total - len(pairs)):,} of {source.each * total:,} episodes are left out. "
            "To add some, run `view` again with a higher limit, or name the episodes or families."
        )
    if run := source.run:
        notes += [run.shortfall] if run.shortfall else []
        if others := {pair["renderer"] for pair in pairs} - {run.terms.renderer}:
            notes.append(f"These frames were drawn by {', '.join(sorted(others))}, the run's by {run.terms.renderer}.")
    return notes


def _index(source: _Source, pairs: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> dict[str, Any]:
    dataset, run = source.dataset, source.run
    return {
        "title": run.title if run else dataset.folder.resolve().name,
        "terms": str(run.terms) if run else f"dataset {dataset.digest[:12]}",
        "track": run and run.terms.track,
        "dataset": dataset.digest,
        "notes": notes,
        "causes": CAUSES,
        "pairs": pairs,
    }


def _write_script(path: Path, function: str, content: object) -> None:
    """JSON in ASCII is a JavaScript value and nothing more."""
    write_atomically(path, f"{function}({json.dumps(content, separators=(',', ':'))});\n".encode())
