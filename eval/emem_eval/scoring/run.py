"""A run folder: its settings, results, traces and journalled model replies. docs/formats.md describes the files."""

import json
from pathlib import Path
from typing import Any

from emem_bench.storage.files import expand, read_inside, write_atomically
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
        name = _trace_file(task)
        return list(json.loads(expand(read_inside(self.folder, name), name))) if (self.folder / name).exists() else []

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
