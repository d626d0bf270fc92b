"""The verbatim memory's SQLite file. Each method is one transaction, so a kill loses nothing that has returned."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np

from emem_agent.contracts import Record
from emem_agent.embedders.contract import Vectors
from emem_agent.errors import InfrastructureError, InputError
from emem_agent.limits import LARGEST_RECORD

FORMAT = 1
APPLICATION = 0x454D454D  # "EMEM"
_SCHEMA = f"""
BEGIN;
CREATE TABLE turns (place INTEGER PRIMARY KEY, id TEXT UNIQUE, text TEXT, time TEXT, session TEXT, speaker TEXT);
CREATE TABLE vectors (embedder TEXT, place INTEGER, vector BLOB, PRIMARY KEY (embedder, place));
CREATE TABLE serving (name TEXT, embedder TEXT);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class TurnFile:
    """One process has the file at a time. With no path, the database lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        try:
            self._database = sqlite3.connect(path or ":memory:", timeout=0, check_same_thread=False)
        except sqlite3.Error as error:
            raise InputError(f"{path}: cannot open it as a memory: {error}") from error
        self._database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_RECORD)
        try:
            self._prepare()
        except (sqlite3.Error, ValueError) as error:
            self.close()
            cause = "it is open elsewhere" if "locked" in str(error) else error
            raise InputError(f"{path}: cannot open it as a memory: {cause}") from error

    def _prepare(self) -> None:
        self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        application, version, tables = self._database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:
            self._database.executescript(_SCHEMA)
        elif application != APPLICATION:
            raise ValueError("it is another program's database")
        elif version != FORMAT:
            raise ValueError(f"it has format {version}, and this version of emem-bench reads format {FORMAT}")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                yield self._database
        except sqlite3.Error as error:
            raise InfrastructureError(f"{self._path or 'the verbatim memory'}: {error}") from error

    def close(self) -> None:
        self._database.close()

    def turns(self) -> list[Record]:
        with self._transaction() as database:
            rows = database.execute("SELECT id, text, time, session, speaker FROM turns ORDER BY place").fetchall()
        return [Record(id, text, time and datetime.fromisoformat(time), *rest) for id, text, time, *rest in rows]

    def add_turn(self, place: int, record: Record) -> None:
        texts = (record.id, record.text, record.time and record.time.isoformat(), record.session, record.speaker)
        # SQLite refuses half a surrogate pair, which JSON can hold.
        row = [place, *(text and text.encode(errors="replace").decode() for text in texts)]
        with self._transaction() as database:
            database.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", row)

    def keep_only(self, places: Sequence[int]) -> None:
        """Drops every other turn with its vectors, closes up the places, and leaves no byte of them on disk."""
        with self._transaction() as database:
            # Under an exclusive lock, the usual journal would stay on disk with the old pages in it.
            database.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA secure_delete = ON;")
            database.execute("CREATE TEMP TABLE IF NOT EXISTS kept (new INTEGER, old INTEGER PRIMARY KEY)")
            database.execute("DELETE FROM kept")
            database.executemany("INSERT INTO kept VALUES (?, ?)", enumerate(places))
            for table in ("turns", "vectors"):  # By way of negative places, so that no two rows ever share one.
                database.execute(f"DELETE FROM {table} WHERE place NOT IN (SELECT old FROM kept)")
                database.execute(f"UPDATE {table} SET place = -1 - (SELECT new FROM kept WHERE old = place)")
                database.execute(f"UPDATE {table} SET place = -1 - place")
        with self._transaction() as database:
            database.execute("VACUUM")

    def count(self, embedder: str) -> int:
        """Vectors are added in order, so these are the vectors of the first turns."""
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM vectors WHERE embedder = ?", [embedder]).fetchone()[0])

    def vectors(self, embedder: str) -> Vectors:
        with self._transaction() as database:
            rows = database.execute("SELECT vector FROM vectors WHERE embedder = ? ORDER BY place", [embedder])
            return np.array([np.frombuffer(vector, "<f4") for (vector,) in rows], np.float32)

    def add_vectors(self, embedder: str, start: int, vectors: Vectors) -> None:
        rows = [(embedder, place, vector.astype("<f4").tobytes()) for place, vector in enumerate(vectors, start)]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)

    def serving(self) -> tuple[str, str] | None:
        """The name and the identity of the embedder whose vectors answer searches."""
        with self._transaction() as database:
            row: tuple[str, str] | None = database.execute("SELECT name, embedder FROM serving").fetchone()
        return row

    def serve(self, name: str, embedder: str) -> None:
        """Switches to `embedder`, and drops every other's vectors."""
        with self._transaction() as database:
            database.execute("DELETE FROM serving")
            database.execute("INSERT INTO serving VALUES (?, ?)", [name, embedder])
            database.execute("DELETE FROM vectors WHERE embedder != ?", [embedder])
