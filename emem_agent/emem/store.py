"""A memory file: one SQLite journal of steps and their notes, from which the memories are rebuilt."""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

from PIL import Image
from pydantic import BaseModel, ValidationError

from emem_agent.contracts import Seen, Step
from emem_agent.emem.decisions import Note
from emem_agent.errors import InfrastructureError, InputError

FORMAT = 1
_APPLICATION = int.from_bytes(b"EMem", "big")
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE entries (step INTEGER PRIMARY KEY, entry TEXT NOT NULL);
    CREATE TABLE frames (step INTEGER PRIMARY KEY, png BLOB NOT NULL);
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class _StoredStep(BaseModel):
    room: str
    action: str
    ok: bool = True
    feedback: str = ""
    speech: str = ""
    seen: tuple[Seen, ...] = ()
    place: str = ""
    time: datetime | None = None
    speaker: str = ""
    note: Note
    by_rules: bool


def _encode(step: Step, note: Note, by_rules: bool) -> str:
    """Reads the entry back, since one that could not be read would stop the file from opening."""
    try:
        entry = _StoredStep.model_validate({**vars(step), "note": note, "by_rules": by_rules})
        text = entry.model_dump_json(exclude_defaults=True, warnings=False)
        _StoredStep.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"step {step.index}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise InputError(f"step {step.index}: {error}") from error
    return text


class Store:
    """Holds the file's lock until it is closed, since a second writer's steps would never reach this one's memories."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        except sqlite3.Error as error:
            raise InputError(f"{path}: cannot open: {error}") from error
        try:
            with self._reading():
                self._prepare()
        except InputError:
            self._db.close()
            raise

    def append(self, step: Step, note: Note, frame: Image.Image | None, *, by_rules: bool) -> None:
        """On disk when it returns."""
        entry = _encode(step, note, by_rules)
        png = io.BytesIO()
        if frame:
            frame.convert("RGB").save(png, "PNG", compress_level=1)
        try:
            with self._db:
                self._db.execute("INSERT INTO entries VALUES (?, ?)", (step.index, entry))
                if frame:
                    self._db.execute("INSERT INTO frames VALUES (?, ?)", (step.index, png.getvalue()))
        except sqlite3.Error as error:
            raise InfrastructureError(f"{self._path}: step {step.index} was not stored: {error}") from error

    def entries(self, start: int = -(2**63)) -> Iterator[tuple[Step, Note, bool]]:
        """Each step from `start` on, with its note and whether the rules wrote it. Frames are read when drawn."""
        with self._reading():
            rows = self._db.execute(
                "SELECT step, entry, step IN (SELECT step FROM frames) FROM entries WHERE step >= ? ORDER BY step",
                (start,),
            )
            for index, text, framed in rows:
                try:
                    entry = _StoredStep.model_validate_json(text)
                except ValidationError as error:
                    raise InputError(f"{self._path}: step {index} is damaged: {error.errors()[0]['msg']}") from error
                draw = partial(self.frame, index) if framed else None
                fields = {name: value for name, value in entry if name not in ("note", "by_rules")}
                yield Step(index, draw=draw, **fields), entry.note, entry.by_rules

    def frame(self, index: int) -> Image.Image:
        with self._reading():
            (png,) = self._db.execute("SELECT png FROM frames WHERE step = ?", (index,)).fetchone()
            return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")

    def close(self) -> None:
        self._db.close()

    def _prepare(self) -> None:
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        application, version = (self._one(f"PRAGMA {name}") for name in ("application_id", "user_version"))
        empty = not application and not self._one("SELECT count(*) FROM sqlite_master")
        if not empty and application != _APPLICATION:
            raise InputError(f"{self._path}: a database of another program, not a memory file")
        if not empty and version != FORMAT:
            raise InputError(f"{self._path}: has format {version}, and this version of emem-bench reads {FORMAT}")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")
        self._db.executescript(_SCHEMA if empty else "BEGIN EXCLUSIVE; COMMIT;")

    def _one(self, sql: str) -> int:
        return int(self._db.execute(sql).fetchone()[0])

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            cause = "already open, here or in another process" if busy else f"cannot be read as a memory file: {error}"
            raise InputError(f"{self._path}: {cause}") from error
