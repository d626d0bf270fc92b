"""The two Parquet tables, and how a pair becomes rows and comes back."""

import json
from collections.abc import Container, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from emem_bench.env.contract import Pair
from emem_bench.env.wrappers import frame_name
from emem_bench.storage.files import replacing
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
_TEXT = {"dtype": "string", "_type": "Value"}
FRAMES = pa.schema(
    [("frame", pa.string()), ("image", pa.struct([("bytes", pa.binary()), ("path", pa.string())]))],
    # This is how `datasets` knows to decode the column.
    {"huggingface": json.dumps({"info": {"features": {"frame": _TEXT, "image": {"_type": "Image"}}}})},
)
_HOME, _KEY, _HISTORY = TypeAdapter(Home), TypeAdapter(Key), TypeAdapter(History)


def episode_rows(pair: Pair[StandardEpisode], stored: Container[str]) -> Iterator[dict[str, Any]]:
    """`stored` has the names of the pair's frames. A step whose own is not there shows its twin's."""
    for twin, episode in enumerate(pair.twins):
        own = [frame_name(twin, n) for n in range(len(episode.history.steps))]
        frames = [f"{pair.id}/{name if name in stored else frame_name(0, n)}" for n, name in enumerate(own)]
        yield {
            "id": episode.id,
            "pair": pair.id,
            "family": episode.family,
            "instruction": episode.history.instruction,
            "variants": episode.variants,
            "steps": [
                asdict(step) | {"frame": frame} for step, frame in zip(episode.history.steps, frames, strict=True)
            ],
            "seed": episode.seed,
            "home": _HOME.dump_json(episode.home, exclude_defaults=True).decode(),
            "key": _KEY.dump_json(episode.key, exclude_defaults=True).decode(),
        }


def episode_of(row: dict[str, Any]) -> StandardEpisode:
    home, key, history = _HOME.validate_json(row["home"]), _KEY.validate_json(row["key"]), _HISTORY.validate_python(row)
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
                yield from file.read_row_group(group).slice(skipped, first + count - start - skipped).to_pylist()
            start = stop
