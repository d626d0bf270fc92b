"""A memory that keeps every turn as it was said, after Turnbook."""

import logging
import re
import threading
from collections.abc import Collection
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import PositiveInt

from emem_agent.contracts import Context, Evidence, Record
from emem_agent.embedders import Embedder, embedder_from, is_class, load_embedder
from emem_agent.embedders.cache import unit
from emem_agent.embedders.contract import Vectors, split_instruction
from emem_agent.embedders.encoders import load_sentence_transformer
from emem_agent.errors import InfrastructureError, InputError
from emem_agent.memories.fusion import Fusion, Weights
from emem_agent.memories.turn_file import TurnFile
from emem_agent.memories.vectors import said
from emem_agent.memories.words import FUNCTION_WORDS, Scores, WordIndex, best
from emem_agent.packing import BUDGET, Packet, pack

_FEWEST_TO_CENTRE = 20


class VerbatimOptions(Weights):
    reranker: str = ""
    rerank_top: PositiveInt = 20
    reindex_batch: PositiveInt = 64


class Verbatim:
    """Writing calls no model. With a `path` the memory lasts, and may be opened again with another embedder.

    The path is an argument and not an option, since one file for a whole run would carry each episode into the next.
    `previous` is the embedder that made the file's vectors, for one that cannot be loaded by its name alone.
    """

    _records: list[Record]
    _by_id: dict[str, Record]
    _fusion: Fusion | None
    _centred: tuple[Vectors, Vectors] | None

    def __init__(
        self, context: Context | None = None, *, path: str | Path | None = None, previous: Embedder | None = None
    ) -> None:
        self.settings = VerbatimOptions.of(context)
        self._wanted = embedder_from(context.options if context else {})
        self._lock = threading.RLock()
        self._file = TurnFile(None if path is None else Path(path))
        self._now: datetime | None = None
        self._load()
        self._serving = self._find_serving(previous)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    @property
    def serving(self) -> str | None:
        """The name of the embedder that answers searches now, or None while words and time alone do."""
        return self._serving.name if self._serving else None

    def write(self, record: Record) -> None:
        """Writing a record again does nothing, so an import that was killed can simply be run again."""
        with self._lock:
            if record.id not in self._by_id:
                self._file.add_turn(len(self._records), record)
                self._remember(record)
            elif self._by_id[record.id].text != record.text:
                raise InputError(f"verbatim: the id {record.id!r} already belongs to another text")

    def set_time(self, now: datetime | None) -> None:
        """Later queries are asked at `now`, from which "3 weeks ago" counts. None stands for the last turn's time."""
        self._now = now

    def search(self, query: str, k: int) -> list[Evidence]:
        if not self._records:
            return []
        if self._serving is not self._wanted:
            try:
                self.reindex(1)
            except InfrastructureError as error:
                logging.getLogger(__name__).warning("The change to %s is held up: %s", self._wanted.name, error)
        question = split_instruction(query)[1]
        with self._lock:
            if self._fusion is None or len(self._fusion) != len(self._records):
                self._fusion = Fusion(self._records, self.settings)
            scores = self._fusion.scores(question, self._words.scores(question), self._cosines(query), self._now)
        if self.settings.reranker:
            top = best(scores, self.settings.rerank_top)
            verdicts = _rerank(self.settings.reranker, question, [said(self._records[place]) for place in top])
            scores[top] += verdicts - verdicts.min()
        return [Evidence(self._records[i].text, float(scores[i]), (self._records[i],)) for i in best(scores, k)]

    def forget(
        self,
        ids: Collection[str] = (),
        *,
        person: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> int:
        """Removes for good the turns with these ids, those that a person spoke or is named in, or a span of time.

        It gives the number removed. No other thread may search or reindex meanwhile.
        """
        ids, name = {ids} if isinstance(ids, str) else set(ids), (person or "").strip()
        if bool(ids) + bool(name) + bool(since or until) != 1:
            raise InputError("give one of `ids`, `person`, and a span from `since` to `until`")
        named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
        first, last = (
            (edge or end).replace(tzinfo=None) for edge, end in ((since, datetime.min), (until, datetime.max))
        )

        def goes(record: Record) -> bool:
            if ids or name:
                return record.id in ids or bool(name and named.search(f"{record.speaker}\n{record.text}"))
            return record.time is not None and first <= record.time.replace(tzinfo=None) <= last

        with self._lock:
            kept = [place for place, record in enumerate(self._records) if not goes(record)]
            if removed := len(self._records) - len(kept):
                try:
                    self._file.keep_only(kept)
                finally:
                    self._load()
            return removed

    def packet(self, query: str, tokens: int = BUDGET) -> Packet:
        """The best turns that fit in `tokens`, by the packer that every agent uses."""
        return pack(self.search(query, max(tokens // 8, 1)), tokens)

    def change_embedder(self, embedder: Embedder) -> None:
        """The old index serves until the new one is whole. Each search adds a batch; `reindex` does the rest."""
        with self._lock:
            self._wanted = embedder

    def reindex(self, batches: int | None = None) -> bool:
        """Works towards the new embedder, and says whether it now serves. Other threads may search meanwhile."""
        done = 0
        while batches is None or done < batches:
            wanted, done = self._wanted, done + 1
            self._embed_next(wanted, self.settings.reindex_batch)
            with self._lock:
                if wanted is self._wanted and self._file.count(wanted.identity) == len(self._records):
                    self._file.serve(wanted.name, wanted.identity)
                    self._serving, self._centred = wanted, None
                    return True
        return False

    def _load(self) -> None:
        self._records, self._by_id, self._fusion, self._centred = [], {}, None, None
        self._words = WordIndex(0.9, 0.4, FUNCTION_WORDS)
        for record in self._file.turns():
            self._remember(record)

    def _remember(self, record: Record) -> None:
        self._records.append(record)
        self._by_id[record.id] = record
        self._words.add(said(record))

    def _find_serving(self, previous: Embedder | None) -> Embedder | None:
        stored = self._file.serving()
        if stored is None or not self._records:
            self._file.serve(self._wanted.name, self._wanted.identity)
            return self._wanted
        name, identity = stored
        if identity == self._wanted.identity:
            return self._wanted
        # A file may name a model, but must not make us run code or call a server that the user did not name.
        if previous is None and not is_class(name) and not name.startswith("openai/"):
            try:
                previous = load_embedder(name)
                previous.embed(["Does it load?"], query=True)
            except (InputError, InfrastructureError):
                previous = None
        if previous is not None and previous.identity == identity:
            return previous
        logging.getLogger(__name__).warning(
            "%s is not at hand, so words and time alone answer until %s has every turn.", name, self._wanted.name
        )
        return None

    def _embed_next(self, embedder: Embedder, limit: int) -> int:
        with self._lock:
            start = self._file.count(embedder.identity)
            texts = [said(record) for record in self._records[start : start + limit]]
        if texts:
            vectors = embedder.embed(texts)
            with self._lock:
                self._file.add_vectors(embedder.identity, start, vectors)
        return len(texts)

    def _cosines(self, query: str) -> Scores:
        if self._serving is None or not self.settings.vectors:
            return np.zeros(len(self._records))
        if self._centred is None or len(self._centred[0]) != len(self._records):
            while self._embed_next(self._serving, 1024):
                pass
            vectors = self._file.vectors(self._serving.identity)
            # What all the turns share, such as the speakers' names, tells none of them apart.
            centre = vectors.mean(axis=0) * (len(vectors) >= _FEWEST_TO_CENTRE)
            self._centred = unit(vectors - centre), centre
        vectors, centre = self._centred
        return np.asarray(vectors @ (self._serving.embed([query], query=True)[0] - centre), np.float64)


@cache
def _cross_encoder(name: str) -> Any:
    return load_sentence_transformer("CrossEncoder", name, "`options` memory.reranker")


def _rerank(name: str, query: str, texts: list[str]) -> Scores:
    pairs = [(query, text) for text in texts]
    logits = _cross_encoder(name).predict(
        pairs, activation_fn=lambda logit: logit, batch_size=8, show_progress_bar=False
    )
    return np.asarray(logits, np.float64)
