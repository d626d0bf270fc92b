"""One stage of a run on dialogue: jobs whose results are the lines of one file."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from emem_agent.models import Client, ModelSpec, Usage, connect, preflight
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Executor, Failed, Job
from emem_bench.storage.journal import Journal
from emem_eval.runner.driver import Driver


class StageRow(BaseModel):
    """What a job gives."""

    def subject(self) -> str:
        """The id of the pool or question that it is about."""
        raise NotImplementedError


RowT = TypeVar("RowT", bound=StageRow)


def read_rows(path: Path, row: type[RowT]) -> dict[str, RowT]:
    return {found.subject(): found for found in Journal(path).read_as(row)}


@cache
def checked_client(spec: ModelSpec) -> Client:
    client = connect(spec)
    preflight(client, vision=False)
    return client


class RunStage(Driver, Generic[RowT]):
    """`jobs` has a maker for each id, which takes a `key` and `replies`. `spent` is what earlier stages spent.

    A job's key is its place, since its id may be no name for a file.
    """

    def __init__(
        self,
        path: Path,
        row: type[RowT],
        jobs: Mapping[str, Callable[..., Job]],
        token_cap: int | None,
        spent: Usage | None = None,
    ) -> None:
        self._path, self._jobs, self._ids = path, jobs, {str(place): id for place, id in enumerate(jobs)}
        super().__init__(path.parent, list(self._ids), token_cap)
        self.spent += spent or Usage()
        self._rows = read_rows(path, row)

    def finish(self, executor: Executor, label: str, *, pays: bool) -> list[RowT]:
        """A row for each job, in their order."""
        self.run(executor, label, pays=pays)
        if self.pending():
            raise IncompleteError(
                f"{label} stopped: {self.stopped()}\n"
                "With `out`, what was finished is kept, and the same command resumes."
            )
        return [self._rows[id] for id in self._jobs]

    def pending(self) -> list[str]:
        return [key for key, id in self._ids.items() if id not in self._rows]

    def job(self, key: str, replies: list[dict[str, Any]]) -> Job:
        return self._jobs[self._ids[key]](key=key, replies=replies)

    def done(self, key: str, result: RowT) -> bool:
        Journal(self._path).append(result.model_dump())
        self._rows[result.subject()] = result
        return True

    def failed(self, failure: Failed) -> bool:
        """A score needs every row, so the others would be paid for in vain."""
        self.halt(f"on {self._ids[failure.key]}, {failure.cause}")
        return False
