"""A folder that is made a shard at a time, so that a command that was stopped goes on where it was."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from emem_bench.storage.folder import write_manifest
from emem_bench.storage.journal import Journal

_Line = TypeVar("_Line", bound=BaseModel)


class ShardList(Generic[_Line]):
    """The finished shards of a claimed folder. Each has a line, which lies in a journal until the manifest has all."""

    def __init__(
        self,
        folder: Path,
        listed: Iterable[Mapping[str, Any]],
        line: type[_Line],
        key: Callable[[_Line], str],
        is_whole: Callable[[_Line, Path], bool],
    ) -> None:
        """`listed` are the lines in the manifest. A shard whose files are no longer whole has to be made again."""
        self._folder, self._key, self._journal = folder, key, Journal(folder / "progress.jsonl")
        known = [*map(line.model_validate, listed), *self._journal.read_as(line)]
        self.done = {key(one): one for one in known if is_whole(one, folder)}

    def add(self, line: _Line) -> None:
        """Call it once the shard's files are on disk."""
        self._journal.append(line.model_dump())
        self.done[self._key(line)] = line

    def finish(self, kind: str, settings: Mapping[str, Any], **manifest: Any) -> None:
        write_manifest(self._folder, kind, settings, **manifest)
        self._journal.path.unlink(missing_ok=True)
