"""A run folder: its settings, results, traces and journalled model replies. docs/formats.md describes the files."""

from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.storage.files import expand, read_inside, stored_json, write_atomically
from emem_bench.storage.folder import read_manifest
from emem_bench.storage.journal import Journal
from emem_eval.scoring.results import Result

FORMAT = 2


class Run:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder, "run")
        self.settings: dict[str, Any] = self.manifest["settings"]
        self._results = Journal(self.folder / "results.jsonl")

    def results(self) -> dict[str, Result]:
        """By task. A later line replaces an earlier one, as when an infrastructure error is tried again."""
        return {result.task: result for result in self._results.read_as(Result)}

    def trace(self, task: str) -> list[dict[str, Any]]:
        if not (path := self.folder / _trace_file(task)).exists():
            return []
        events = stored_json(expand(read_inside(self.folder, _trace_file(task)), path), path)
        if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
            raise InputError(f"{path}: a trace is a list of events, and this is not")
        return events

    def replies(self, episode: str) -> Journal:
        return Journal(self.folder / "replies" / f"{episode}.jsonl")

    def record(self, result: Result, trace: bytes | None) -> None:
        path = self.folder / _trace_file(result.task)
        if trace is None:
            path.unlink(missing_ok=True)  # It would be that of an earlier attempt.
        else:
            write_atomically(path, trace)
        self._results.append(result.model_dump(mode="json"))


def _trace_file(task: str) -> str:
    return f"traces/{task}.json.gz"
