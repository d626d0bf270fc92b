"""An export, opened for reading. Rows stay on disk until one is asked for."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError

from emem_agent import InputError
from emem_bench.storage.files import checksum, explain, read_group
from emem_bench.storage.folder import read_manifest
from emem_train.data.rows import KINDS, Kind, Row, from_record

MANIFEST, FORMAT = "supervision", 2


class Shard(BaseModel, frozen=True):
    """A pair's line in the manifest. A pair that gave no rows has no file.

    `kinds` has the first letter of each row's kind. Format 1 has none, as its kinds take strict turns.
    """

    pair: str = Field(pattern=r"^[a-z]+-\d+$")
    sha256: str
    cases: dict[str, NonNegativeInt]
    rollouts: int
    won: int
    kinds: str = Field("", pattern="^[wqa]*$")

    @property
    def file(self) -> str:
        return f"data/{self.pair}.parquet"

    @property
    def rows(self) -> int:
        return sum(self.cases.values())

    def is_whole(self, folder: Path) -> bool:
        path = folder / self.file
        if not self.rows or not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            return not self.rows
        return checksum(path) == self.sha256


@dataclass(frozen=True)
class RowAddress:
    """Where a row lies."""

    path: Path
    number: int
    kind: Kind | None = field(default=None, compare=False)

    def read(self) -> Row:
        try:
            with pq.ParquetFile(self.path) as file:
                return from_record(read_group(file, self.number, self.path, use_threads=False).to_pylist()[0])
        except (pa.ArrowException, OSError, LookupError, ValueError, TypeError, StopIteration) as error:
            raise InputError(f"{self.path}: row {self.number} is not a row of `export sft` ({error})") from error


class Supervision:
    """Every file is checked against the manifest on opening."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not (self.folder / f"{MANIFEST}.json").is_file():
            raise InputError(
                f"{folder}: no rows here. Make them with `emem-bench export sft DATASET --out {folder}`, "
                "on the captioned track for a text model."
            )
        manifest = read_manifest(self.folder, MANIFEST)
        if "shards" not in manifest:
            raise InputError(f"{folder}: this export is unfinished. Run the same `export sft` again to finish it.")
        try:
            self.shards = [
                shard for shard in TypeAdapter(list[Shard]).validate_python(manifest["shards"]) if shard.rows
            ]
        except ValidationError as error:
            raise InputError(f"{self.folder / MANIFEST}.json: shards.{explain(error)}") from error
        if not self.shards:
            raise InputError(f"{folder}: this export has no rows")
        for shard in self.shards:
            if not shard.is_whole(self.folder):
                raise InputError(f"{self.folder / shard.file}: missing or changed. Run `export sft` again to mend it.")
        self.settings: dict[str, Any] = manifest["settings"]
        self.digest = hashlib.sha256(" ".join(shard.sha256 for shard in self.shards).encode()).hexdigest()

    @property
    def vision(self) -> bool:
        return self.settings.get("track") == "vision"

    def of(self, shard: Shard) -> list[RowAddress]:
        """The kinds take turns, and the rows that matter most come first."""
        path, by_letter = self.folder / shard.file, {kind[0]: kind for kind in KINDS}
        letters = zip(range(shard.rows), cycle(shard.kinds or by_letter))
        return [RowAddress(path, number, by_letter[letter]) for number, letter in letters]

    def __iter__(self) -> Iterator[RowAddress]:
        return (stored for shard in self.shards for stored in self.of(shard))
