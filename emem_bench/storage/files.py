"""Whole files: written atomically, read within limits."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from emem_agent import InputError

LARGEST_EXPANSION = 256 * 2**20  # Twin histories of 10,000 steps take about 30 MB.


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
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


def read_inside(folder: Path, name: str) -> bytes:
    path = inside(folder, name)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def explain(error: ValidationError) -> str:
    """The first problem, in one line."""
    first = error.errors()[0]
    where, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message
