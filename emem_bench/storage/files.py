"""Whole files: written atomically, read within limits."""

import gzip
import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from emem_agent import InputError
from emem_agent.limits import GB, LARGEST_RECORD, nests_beyond, read_within, too_large
from emem_bench.errors import IncompleteError

LARGEST_EXPANSION = LARGEST_RECORD  # Twin histories of 10,000 steps take about 30 MB.
LARGEST_ROW_GROUP = GB  # 100 frames take about 16 MB.
DEEPEST_STORED = 200  # As deep as pydantic reads.

_PINNED: dict[Path, os.stat_result] = {}  # For each claimed folder, its lock file, which is kept open.


@contextmanager
def pinned(lock: Path) -> Iterator[None]:
    """Inside it, nothing is written below the folder of `lock` once that path leads to another folder, or to none."""
    _PINNED[lock] = lock.stat()
    try:
        yield
        check_pinned(lock)
    finally:
        _PINNED.pop(lock, None)


def check_pinned(path: Path) -> None:
    for lock, known in list(_PINNED.items()):
        if path.absolute().is_relative_to(lock.parent.absolute()):
            try:
                same = os.path.samestat(known, lock.stat())
            except (FileNotFoundError, NotADirectoryError):
                same = False
            if not same:
                raise IncompleteError(
                    f"`out`: {lock.parent} was moved, replaced or deleted while it was being written. "
                    "A folder that was moved keeps what was finished, and can be resumed where it is now."
                )


def make_parent(path: Path) -> None:
    """Comes before each write. Without its check, a folder that was moved would be made anew, half empty."""
    check_pinned(path)
    path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    make_parent(path)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_pinned(path)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def compress(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)


def expand(packed: bytes, name: object) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    try:
        content = stream.decompress(packed, LARGEST_EXPANSION)
    except zlib.error as error:
        raise InputError(f"{name}: not a readable gzip file ({error})") from error
    if not stream.eof:
        large = len(content) == LARGEST_EXPANSION
        raise InputError(f"{name}: " + (f"expands beyond {LARGEST_EXPANSION >> 20} MB" if large else "is cut short"))
    return content


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def inside(folder: Path, name: str) -> Path:
    """A file of `folder`. A name or a link that leads out of it is refused."""
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path}: leads out of {folder}")
    return path


def read_inside(folder: Path, name: str, largest: int = LARGEST_RECORD) -> bytes:
    return read_within(inside(folder, name), largest)


def stored_json(content: bytes, name: object) -> Any:
    """The value in a file that we wrote, and that may have been damaged since."""
    try:
        value = json.loads(content)
        if content.count(b"[") + content.count(b"{") > DEEPEST_STORED and nests_beyond(value, DEEPEST_STORED):
            raise RecursionError
    except RecursionError:
        raise InputError(f"{name}: not readable JSON (it may be nested {DEEPEST_STORED} deep at most)") from None
    except ValueError as error:
        raise InputError(f"{name}: not readable JSON ({str(error).partition(';')[0]})") from error
    return value


def read_group(file: Any, number: int, name: object, **options: Any) -> Any:
    """A group of rows of an open Parquet file, as a table."""
    if file.metadata.row_group(number).total_byte_size > LARGEST_ROW_GROUP:
        raise too_large(name, LARGEST_ROW_GROUP, "a group of rows")
    return file.read_row_group(number, **options)


def explain(error: ValidationError) -> str:
    """The first problem, in one line."""
    first = error.errors()[0]
    where, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message
