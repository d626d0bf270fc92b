"""Read ProcTHOR houses from files, or from the procthor-10k dataset."""

import codecs
import contextlib
import gzip
import hashlib
import importlib
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from scene_builder.errors import SceneInputError
from scene_builder.homes.procthor_schema import HouseRecord
from scene_builder.world.home import Split

SUFFIXES = (".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz", ".ndjson.gz")
LARGEST_HOUSE = 8 << 20  # In characters. Real ones have about 100,000.
LARGEST_FILE = 8 << 30
MOST_EXPANSION = 200  # Real files expand about tenfold.
# The houses for AI2-THOR 5. `prior` runs the code that it finds there, and would otherwise follow the main branch.
PROCTHOR_10K_COMMIT = "439193522244720b86d8c81cde2e51e3a4d150cf"
LFS_POINTER = "version https://git-lfs"
_SPACE = re.compile(r"[\s\ufeff]*")  # Files joined end to end keep each one's byte order mark.


@dataclass(frozen=True)
class House:
    """A checked house in a few kilobytes. `digest` is of what a home is made from, whatever the file's layout."""

    name: str
    digest: str
    packed: bytes = field(repr=False)

    @property
    def home_name(self) -> str:
        return f"house-{self.digest[:12]}"

    def record(self) -> HouseRecord:
        return HouseRecord.model_validate_json(zlib.decompress(self.packed))


def read_houses(path: Path | str) -> Sequence[House]:
    """The houses in a file of JSON (one house or a list) or JSON Lines, gzipped or not, or in a folder of those."""
    path = Path(path)
    try:
        sources = [path]
        if path.is_dir():
            named = (one for one in path.iterdir() if one.name.lower().endswith(SUFFIXES) and one.name[0] != ".")
            sources = sorted((one for one in named if not one.is_dir()), key=lambda one: one.name)
    except OSError as error:
        raise SceneInputError(f"{path}: {error.strerror}") from error
    houses = [house for source in sources for house in _read_file(source)]
    if not houses:
        raise SceneInputError(f"{path}: no houses here: expected files ending in {', '.join(SUFFIXES)}")
    return houses


def procthor_10k(split: Split) -> Sequence[House]:
    """One split of procthor-10k. The `prior` package downloads it from GitHub the first time."""
    rows = map(zlib.decompress, procthor_10k_rows(split))
    return [_house(f"procthor-10k/{split}/{index}", row) for index, row in enumerate(rows)]


@cache
def procthor_10k_rows(split: Split) -> tuple[bytes, ...]:
    """Each house's whole JSON, compressed. They are kept, since each call of `prior` runs git and reads every split."""
    try:
        prior = importlib.import_module("prior")
    except ImportError as error:
        raise SceneInputError(
            'procthor-10k needs prior. In a clone of emem-bench, run: pip install ".[procthor]"'
        ) from error
    try:
        # It prints notices, though standard output may be for JSON, and a failure leaves it in the dataset's folder.
        with contextlib.redirect_stdout(sys.stderr), contextlib.chdir("."):
            dataset = prior.load_dataset("procthor-10k", revision=PROCTHOR_10K_COMMIT)
        rows = dataset[split].data  # Indexing would keep every house parsed.
    except Exception as error:  # It raises plain Exception, bare assertions, and those of requests and PyGithub.
        raise SceneInputError(
            f"procthor-10k could not be loaded by prior ({str(error) or type(error).__name__}). It needs git, git-lfs "
            "and a route to GitHub. If a download was cut short, delete ~/.prior/datasets/allenai/procthor-10k."
        ) from error
    return tuple(zlib.compress(row, 1) for row in rows)


def _house(name: str, value: object, where: str = "") -> House:
    try:
        if isinstance(value, str | bytes):
            record = HouseRecord.model_validate_json(value)
        else:
            record = HouseRecord.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "expected a JSON object"
        raise SceneInputError(f"{where or name}: not a ProcTHOR house: {cause}") from error
    text = record.model_dump_json(by_alias=True, exclude_none=True).encode()
    return House(name, hashlib.sha256(text).hexdigest(), zlib.compress(text, 1))


def _read_file(path: Path) -> list[House]:
    try:
        with path.open("rb") as raw:
            zipped = raw.peek(2)[:2] == b"\x1f\x8b"
            stream = gzip.GzipFile(fileobj=raw) if zipped else raw
            wide = stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            most = min(LARGEST_FILE, 2 * LARGEST_HOUSE + path.stat().st_size * MOST_EXPANSION)
            with io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig") as text:
                values = enumerate(_Values(text, path, most), 1)
                houses = [_house(f"{path.name}:{n}", value, f"{path}, line {line}") for n, (line, value) in values]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SceneInputError(f"{path}: the gzip data is damaged or cut short ({error})") from error
    except UnicodeError as error:
        raise SceneInputError(f"{path}: not JSON: it is not UTF-8 text") from error
    except OSError as error:
        raise SceneInputError(f"{path}: {error.strerror or error}") from error
    if not houses:
        raise SceneInputError(f"{path}: the file holds no houses")
    return houses


class _Values:
    """The JSON values in a text, or in a list that it holds, with their line numbers. One is parsed at a time."""

    def __init__(self, text: io.TextIOBase, path: Path, most: int) -> None:
        self._text, self._path, self._most = text, path, most
        self._buffer, self._at, self._line, self._read, self._ended = "", 0, 1, 0, False

    def __iter__(self) -> Iterator[tuple[int, object]]:
        while start := self._peek():
            if self._buffer.startswith(LFS_POINTER, self._at):
                raise SceneInputError(
                    f"{self._path}: a Git LFS pointer, not the houses: fetch them with `git lfs pull`"
                )
            if start != "[":
                yield self._value()
                continue
            self._advance(self._at + 1)
            while self._peek() != "]":
                yield self._value()
                if self._peek() == ",":
                    self._advance(self._at + 1)
                elif self._peek() != "]":
                    raise SceneInputError(f"{self._path}, line {self._line}: not JSON: expected ',' or ']'")
            self._advance(self._at + 1)

    def _peek(self) -> str:
        """The next character that is not space, with room for a whole house behind it."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._ended or len(self._buffer) - self._at >= LARGEST_HOUSE:
                return self._buffer[self._at : self._at + 1]
            more = self._text.read(LARGEST_HOUSE)
            self._buffer, self._at, self._ended = self._buffer[self._at :] + more, 0, not more
            self._read += len(more)
            if self._read > self._most:
                raise SceneInputError(f"{self._path}: too large: it expands to more than {self._most >> 20} MB")

    def _value(self) -> tuple[int, object]:
        line = self._line
        try:
            value, end = json.JSONDecoder().raw_decode(self._buffer, self._at)
        except json.JSONDecodeError as error:
            if self._ended or (error.pos < len(self._buffer) - 100 and not error.msg.startswith("Unterminated")):
                self._advance(error.pos)
                raise SceneInputError(f"{self._path}, line {self._line}: not JSON: {error.msg}") from error
            value, end = None, len(self._buffer) + 1
        except (RecursionError, ValueError) as error:
            raise SceneInputError(f"{self._path}, line {line}: not a house: too deep, or too long a number") from error
        if end - self._at > LARGEST_HOUSE:
            raise SceneInputError(f"{self._path}, line {line}: too large: a house is over {LARGEST_HOUSE >> 20} MB")
        self._advance(end)
        return line, value

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to
