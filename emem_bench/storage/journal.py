"""A JSON Lines file to which entries are only added. An entry counts once its line is whole."""

import json
import os
from pathlib import Path
from typing import Any

from emem_agent import InputError


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[dict[str, Any]]:
        """Every whole entry. A last line torn by a kill or a full disk is left out."""
        if not self.path.exists():
            return []
        *lines, _torn = self.path.read_bytes().split(b"\n")
        entries = []
        for number, line in enumerate(lines, 1):
            try:
                entries += [dict(json.loads(line))] if line.strip() else []
            except (ValueError, TypeError) as error:
                raise InputError(f"{self.path}: line {number} is damaged. Delete it to redo that one piece.") from error
        return entries

    def append(self, entry: dict[str, Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.seek(0)
                    file.truncate(file.read().rfind(b"\n") + 1)
            file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
