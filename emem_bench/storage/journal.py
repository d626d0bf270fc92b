"""A JSON Lines file to which entries are only added. An entry counts once its line is whole."""

import json
import os
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from emem_agent import InputError
from emem_agent.limits import GB, LARGEST_RECORD, too_large
from emem_bench.storage.files import explain, make_parent, stored_json

LARGEST_JOURNAL = 4 * GB

_Line = TypeVar("_Line", bound=BaseModel)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[dict[str, Any]]:
        """Every whole entry. A last line torn by a kill or a full disk is left out."""
        if not self.path.exists():
            return []
        if self.path.stat().st_size > LARGEST_JOURNAL:
            raise too_large(self.path, LARGEST_JOURNAL)
        entries = []
        with self.path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(LARGEST_RECORD + 1), b""), 1):
                if len(line) > LARGEST_RECORD:
                    raise too_large(f"{self.path}, line {number}", LARGEST_RECORD, "a line")
                # No part of an object is an object, so a line that reads is whole. An editor may have dropped its end.
                if (entry := _entry(line)) is not None:
                    entries.append(entry)
                elif b"\r" in line.strip():  # Taken for a torn line, the whole file would be dropped.
                    raise InputError(f"{self.path}: line {number} has carriage returns. Save it with LF line ends.")
                elif not line.endswith(b"\n"):
                    break  # Its writer may be adding the rest just now.
                elif line.strip():
                    raise InputError(f"{self.path}: line {number} is damaged. Delete it to redo that one piece.")
        return entries

    def read_as(self, line: type[_Line]) -> list[_Line]:
        try:
            return list(map(line.model_validate, self.read()))
        except ValidationError as error:
            raise InputError(f"{self.path}: {explain(error)}") from error

    def append(self, entry: dict[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        try:
            make_parent(self.path)
            with self.path.open("a+b") as file:
                if file.seek(0, os.SEEK_END) and file.seek(-1, os.SEEK_END) >= 0 and file.read(1) != b"\n":
                    file.seek(0)
                    whole, end, last = file.read().rpartition(b"\n")
                    if _entry(last) is None:
                        file.truncate(len(whole) + len(end))
                    else:
                        line = b"\n" + line
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            error.filename = error.filename or str(self.path)
            raise


def _entry(line: bytes) -> dict[str, Any] | None:
    try:
        entry = stored_json(line, "")
    except InputError:
        return None
    return entry if isinstance(entry, dict) else None
