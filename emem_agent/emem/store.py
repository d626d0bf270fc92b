"""The SQLite database that holds all of a memory: a file for the library, and RAM for the agent."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from emem_agent.errors import InfrastructureError, InputError
from emem_agent.limits import LARGEST_RECORD

T = TypeVar("T")

FORMAT = 2
_APPLICATION = int.from_bytes(b"EMem", "big")
_SOURCES = ("entries", "frames", "settings", "album")
_PATIENCE = 30.0  # Seconds to wait for another process's write.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG)


@cache
def _statements() -> list[str]:
    """One at a time, since `executescript` would commit the transaction that they are part of."""
    return files("emem_agent.emem").joinpath("schema.sql").read_text("utf-8").split(";\n")


class Store:
    """Whoever keeps a copy of rows lists a function in `on_change`, which is called when the copy may be stale."""

    def __init__(self, path: Path | None = None, *, read_only: bool = False) -> None:
        self.path = path
        self.on_change: list[Callable[[], None]] = []
        self._version: int | None = None
        target = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}" if path else ":memory:"
        try:
            self._db = sqlite3.connect(
                target, _PATIENCE, isolation_level=None, check_same_thread=False, cached_statements=256, uri=True
            )
        except (sqlite3.Error, ValueError) as error:
            raise InputError(f"{path}: cannot open: {error}") from error
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_RECORD)
        if path is None:
            self.clear_derived()

    def run(self, sql: str, *values: object) -> int:
        """The id of the row that was inserted, if one was."""
        return self._db.execute(sql, values).lastrowid or 0

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._db.execute(sql, values)]

    def one(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def setting(self, key: str, default: Any = None) -> Any:
        text = self.one("SELECT value FROM settings WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def set(self, key: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @property
    def size(self) -> int:
        return int(self.one("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    def format(self) -> int:
        """0 for an empty file. Any file that is not a memory of a known format is refused."""
        application, version, tables = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )[0]
        if not application and not tables:
            return 0
        if application != _APPLICATION:
            raise InputError(f"{self.path}: a database of another program, not a memory file")
        if not 1 <= version <= FORMAT:
            raise InputError(f"{self.path}: has format {version}, and this version of emem-bench reads up to {FORMAT}")
        return int(version)

    def make_durable(self) -> None:
        """With a write-ahead log, readers neither wait for a writer nor hold it up."""
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            self._guarded(self.rows, f"PRAGMA {pragma}")

    def clear_derived(self) -> None:
        """Leaves the tables of this format, with nothing in those that are derived."""
        for table in self.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
            if table not in _SOURCES and any(f"CREATE TABLE {table} (" in sql for sql in _statements()):
                self.run(f"DROP TABLE {table}")
        for statement in _statements():
            self.run(statement)
        self.run("DELETE FROM settings WHERE key = 'body'")
        self.run(f"PRAGMA application_id = {_APPLICATION}")
        self.run(f"PRAGMA user_version = {FORMAT}")
        self._changed()

    def transaction(self, work: Callable[[], T], *, writes: bool) -> T:
        """All of `work` or none of it, on one state of the file.

        It takes a function and is no context manager, since Ctrl-C can come between entering one and its block.
        """
        return self._guarded(lambda: self._transaction(work, writes))

    def _transaction(self, work: Callable[[], T], writes: bool) -> T:
        known, self._version = self._version, None  # So any way out but the last line leaves the copies stale.
        try:
            self._db.rollback()
            self.run("BEGIN IMMEDIATE" if writes else "BEGIN")
            version, format = self.rows("SELECT * FROM pragma_data_version, pragma_user_version")[0]
            if version != known and format == FORMAT and self.format():
                self._changed()
            result = work()
            self._db.commit()
        except BaseException:
            self._db.rollback()
            raise
        self._version = version
        return result

    def mark(self) -> None:
        """Begins changes that `undo` takes back."""
        self.run("SAVEPOINT mark")

    def keep(self) -> None:
        self.run("RELEASE mark")

    def undo(self) -> None:
        self.run("ROLLBACK TO mark")
        self.keep()
        self._changed()

    def sweep(self) -> bool:
        """Writes the file anew, so that no byte of a deleted row is left. False if a reader still holds old pages."""
        self._guarded(self.run, "VACUUM")
        return not self._guarded(self.one, "PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def _changed(self) -> None:
        for drop_copy in self.on_change:
            drop_copy()

    def _guarded(self, call: Callable[..., T], *arguments: Any) -> T:
        try:
            return call(*arguments)
        except sqlite3.ProgrammingError as error:
            raise InputError(f"{self.path}: {error}") from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in _DAMAGE:
                raise InputError(f"{self.path}: cannot be read as a memory file: {error}") from error
            cause = "another process is still writing to it" if code == sqlite3.SQLITE_BUSY else error
            raise InfrastructureError(f"{self.path}: nothing was changed: {cause}") from error
