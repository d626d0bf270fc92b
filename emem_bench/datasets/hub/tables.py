"""The two Parquet tables, and how a pair becomes rows and comes back."""

import json
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from emem_bench.datasets.packing import StoredEpisode, suite_of
from emem_bench.env.contract import Pair
from emem_bench.env.wrappers import frame_name
from emem_bench.storage.files import read_group, replacing
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.records import LifeHistory, LifeKey
from emem_bench.suites.standard.episode import History, Key, StandardEpisode
from scene_builder.world.home import Home

_SEEN = pa.struct([(name, pa.string()) for name in ("name", "kind", "colour", "relation", "support", "state")])
_STEP = pa.struct(
    [
        *((name, pa.string()) for name in ("room", "action", "feedback", "speech", "frame")),
        ("ok", pa.bool_()),
        ("seen", pa.list_(_SEEN)),
    ]
)
EPISODES = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "pair", "family", "instruction")),
        ("variants", pa.list_(pa.string())),
        ("steps", pa.list_(_STEP)),
        ("seed", pa.int64()),
        ("home", pa.string()),
        ("key", pa.string()),
    ]
)
_LIFE_STEP = pa.struct(
    [
        ("index", pa.int64()),
        ("time", pa.timestamp("us")),
        *((name, pa.string()) for name in ("room", "action", "feedback", "speaker", "speech", "frame")),
        ("ok", pa.bool_()),
        ("seen", pa.list_(pa.struct([*_SEEN, ("box", pa.list_(pa.int32()))]))),
    ]
)
_REQUEST = pa.struct([("after", pa.int64()), ("instruction", pa.string()), ("speaker", pa.string())])
LIVES = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "pair")),
        ("residents", pa.list_(pa.string())),
        ("steps", pa.list_(_LIFE_STEP)),
        ("requests", pa.list_(_REQUEST)),
        ("seed", pa.int64()),
        ("home", pa.string()),
        ("key", pa.string()),
    ]
)
_TEXT = {"dtype": "string", "_type": "Value"}
FRAMES = pa.schema(
    [("frame", pa.string()), ("image", pa.struct([("bytes", pa.binary()), ("path", pa.string())]))],
    # This is how `datasets` knows to decode the column.
    {"huggingface": json.dumps({"info": {"features": {"frame": _TEXT, "image": {"_type": "Image"}}}})},
)
_HOME, _KEY, _HISTORY = TypeAdapter(Home), TypeAdapter(Key), TypeAdapter(History)
_LIFE_KEY, _LIFE_HISTORY = TypeAdapter(LifeKey), TypeAdapter(LifeHistory)


def episode_rows(pair: Pair[StoredEpisode], stored: Collection[str]) -> Iterator[dict[str, Any]]:
    """`stored` has the names of the pair's frames, if any. A step whose own is not there shows its twin's."""
    for twin, episode in enumerate(pair.twins):
        row: dict[str, Any] = {"id": episode.id, "pair": pair.id, "seed": episode.seed}
        row |= asdict(episode.history)
        if isinstance(episode, Life):
            indices, key = episode.history.indices, _LIFE_KEY.dump_json(episode.key, exclude_defaults=True)
        elif isinstance(episode, StandardEpisode):
            indices, key = list(range(len(row["steps"]))), _KEY.dump_json(episode.key, exclude_defaults=True)
            row |= {"family": episode.family, "variants": episode.variants}
        for index, step in zip(indices, row["steps"], strict=True):
            name = own if (own := frame_name(twin, index)) in stored else frame_name(0, index)
            step |= {"index": index, "frame": f"{pair.id}/{name}" if stored else None}
        yield row | {"home": _HOME.dump_json(episode.home, exclude_defaults=True).decode(), "key": key.decode()}


def episode_of(row: dict[str, Any]) -> StoredEpisode:
    home = _HOME.validate_json(row["home"])
    if suite_of(row["id"]) == "life":
        lived = _LIFE_HISTORY.validate_python(row)
        return Life(row["id"], row["seed"], home, lived, _LIFE_KEY.validate_json(row["key"]))
    key, history = _KEY.validate_json(row["key"]), _HISTORY.validate_python(row)
    return StandardEpisode(row["id"], row["family"], tuple(row["variants"]), row["seed"], home, history, key)


class Shards:
    """Writes a table a row group at a time. Leaving it by an exception keeps no partial file."""

    def __init__(self, folder: Path, table: str, schema: pa.Schema, group: int, largest: int) -> None:
        self._folder, self._table, self._schema, self._group, self._largest = folder, table, schema, group, largest
        self._open, self._rows, self._count = ExitStack(), list[dict[str, Any]](), 0
        self._writer: pq.ParquetWriter | None = None
        self._file: BinaryIO
        self.names: list[str] = []

    def __enter__(self) -> "Shards":
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0] is None:
            self._flush()
        self._open.__exit__(*failure)

    def write(self, rows: Iterator[dict[str, Any]]) -> tuple[str, int, int]:
        """Keeps `rows` in one file. Gives its name, and the first row and count."""
        if self._writer is None or self._file.tell() >= self._largest:
            self._flush()
            self._open.close()
            self.names.append(f"{self._table}/{len(self.names):05d}.parquet")
            self._file = self._open.enter_context(replacing(self._folder / self.names[-1]))
            self._writer, self._count = self._open.enter_context(pq.ParquetWriter(self._file, self._schema)), 0
        first = self._count
        for row in rows:
            self._rows.append(row)
            self._count += 1
            if len(self._rows) == self._group:
                self._flush()
        return self.names[-1], first, self._count - first

    def _flush(self) -> None:
        if self._rows and self._writer:
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._schema))
            self._rows.clear()


def read_rows(path: Path, first: int, count: int) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        start = 0
        for group in range(file.num_row_groups):
            stop = start + file.metadata.row_group(group).num_rows
            if start < first + count and first < stop:
                skipped = max(first - start, 0)
                yield from read_group(file, group, path).slice(skipped, first + count - start - skipped).to_pylist()
            start = stop
