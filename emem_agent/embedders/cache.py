"""Embeddings kept on disk, in one SQLite file for each embedder, which any number of processes may share."""

from __future__ import annotations

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emem_agent.embedders.batches import Batches
from emem_agent.embedders.contract import Vectors
from emem_agent.errors import InputError

if TYPE_CHECKING:
    from emem_agent.embedders.encoders import VectorSource
    from emem_agent.embedders.prefixes import Prefixes


def cache_folder() -> Path:
    root = os.environ.get("EMEM_CACHE") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "emem-bench"
    )
    return Path(root, "embeddings-1")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]


class VectorFile:
    """A cache is a convenience: one that cannot be read or written is given up with a warning."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._open: dict[int, sqlite3.Connection] = {}  # By process: a connection must not cross a fork.

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Vectors]:
        if self._path is None:
            return {}
        try:
            database = self._connect(self._path)
            rows = (database.execute("SELECT key, vector FROM vectors WHERE key = ?", [key]) for key in set(keys))
            return {key: np.frombuffer(vector, "<f4") for found in rows for key, vector in found}
        except (sqlite3.Error, OSError, ValueError) as error:
            self._give_up(error)
            return {}

    def put(self, vectors: Mapping[bytes, Vectors]) -> None:
        if self._path is None:
            return
        try:
            with self._connect(self._path) as database:
                rows = [(key, vector.astype("<f4").tobytes()) for key, vector in vectors.items()]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)

    def _connect(self, path: Path) -> sqlite3.Connection:
        if os.getpid() not in self._open:
            path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(path, timeout=30, check_same_thread=False)
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            self._open[os.getpid()] = database
        return self._open[os.getpid()]

    def _give_up(self, error: Exception) -> None:
        logging.getLogger(__name__).warning("%s cannot be used (%s), so embeddings are not cached.", self._path, error)
        self._path = None


class CachedEmbedder:
    def __init__(
        self, name: str, encoder: VectorSource, prompts: Prefixes | None, cache: bool = True, batch: int | None = None
    ) -> None:
        self.name = name
        self.identity = encoder.identity + (f"|{prompts.document}" if prompts else "")
        self._encoder, self._prompts = encoder, prompts
        self._file = VectorFile(cache_folder() / f"{_digest(encoder.identity).hex()}.sqlite" if cache else None)
        self._batches, self._lock = Batches(batch or encoder.batch), threading.Lock()

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        texts = [text.encode(errors="replace").decode() for text in texts]  # JSON can hold half a surrogate pair.
        if self._prompts:
            texts = [self._prompts.apply(text, query) for text in texts]
        keys = [_digest(f"{query:d}{self._prompts is None:d}{text}") for text in texts]
        with self._lock:
            known = self._file.get(keys)
            missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
            order = sorted(missing, key=lambda key: len(missing[key]))  # Like lengths need little padding.
            encode = partial(self._encode, query=query)
            for start, vectors, whole in self._batches.encode([missing[key] for key in order], encode):
                fresh = dict(zip(order[start : start + len(vectors)], vectors, strict=True))
                if whole:  # Every run that rests on a shortened text must hear of it.
                    self._file.put(fresh)
                known |= fresh
        if len({len(vector) for vector in known.values()}) > 1:
            raise InputError(f"`embedder` {self.name}: its vectors have changed size. Empty {cache_folder()}.")
        return np.stack([known[key] for key in keys])

    def _encode(self, texts: Sequence[str], query: bool) -> Vectors:
        reply = self._encoder.encode(texts, query, self._prompts is not None)
        try:
            vectors = np.asarray(reply, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"`embedder` {self.name}: its vectors are not numbers in rows of one length") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise InputError(f"`embedder` {self.name}: it did not give one finite vector for each of the texts")
        return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
