"""One pool as a job: a fresh memory is given its records, and is then asked its queries."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import BaseModel

from emem_agent import Context, Evidence, InfrastructureError, InputError, Memory, RequestRefused
from emem_agent.embedders.batches import noting_shortened
from emem_agent.memories.vectors import said
from emem_agent.models import MeteredModel, ModelSpec, Usage
from emem_agent.packing import pack
from emem_agent.plugins import Plugin
from emem_bench.jobs.contract import Send
from emem_eval.dialogue.metrics import CUTOFFS, score_ranking
from emem_eval.dialogue.selection import Level, unit_of
from emem_eval.dialogue.stages import StageRow, checked_client
from emem_eval.dialogue.tasks import JudgedQuery, Pool

BUDGETS = (128, 256, 512, 1024, 2048, 4096)
_DEPTH = 100
_SHORTEST_PIECE = 16  # Tokens. A large budget takes a deeper search to fill.
_SESSION_DEPTH = 2000  # Enough turns to reach the last cutoff in sessions.


class QueryResult(BaseModel):
    id: str
    subset: str
    ranking: list[str]
    scores: dict[str, float]
    seconds: float
    failure: str | None = None
    evidence: str = ""


class PoolResult(StageRow):
    """A line of `pools.jsonl`."""

    pool: str
    write_seconds: float
    usage: dict[str, int | float]
    notes: list[str]
    lost_writes: int = 0
    unknown_results: list[str]
    queries: list[QueryResult]
    shortened: tuple[str, ...] = ()

    def subject(self) -> str:
        return self.pool


@dataclass(frozen=True)
class PoolJob:
    """It sends each model reply as it arrives, and is given as `replies` those that earlier attempts paid for.

    With a `budget`, each query's result has the evidence that fits in it, for a reader, and no scores.
    """

    key: str
    pool: Pool
    level: Level
    memory: Plugin
    options: Mapping[str, str]
    model: ModelSpec | None
    replies: list[dict[str, Any]]
    budget: int | None = None

    def run(self, send: Send) -> PoolResult:
        shortened: list[str] = []
        with noting_shortened(shortened.append):
            result = self._run(send)
        result.shortened = tuple(f"{self.pool.id}: {self._name(text)}" for text in dict.fromkeys(shortened))
        return result

    def _name(self, text: str) -> str:
        """The id of the record that was embedded as `text`, or the start of a text that the memory made itself."""
        own = (record for record in self.pool.records if len(record.text) > len(text) / 2)
        return next((record.id for record in own if text.endswith(said(record))), repr(text[:40]))

    def _run(self, send: Send) -> PoolResult:
        """A memory that raises scores 0 on the queries that it fails. Bad input and outages stop the run instead."""
        notes: dict[str, None] = {}
        events: Counter[str] = Counter()

        def trace(event: str, /, **fields: Any) -> None:
            events[event] += 1
            if event == "note":
                notes[str(fields.get("text"))] = None

        model = MeteredModel(checked_client(self.model), self.replies, send) if self.model else None
        started, broken = time.perf_counter(), None
        try:
            memory: Memory = self.memory.build(Context(model, dict(self.options), trace=trace))
            for record in self.pool.records:
                memory.write(record)
        except Exception as error:
            broken = _failure(error)
        written = time.perf_counter() - started
        units = {record.id: unit_of(record, self.level) for record in self.pool.records}
        results, unknown = [], set[str]()
        for query in self.pool.queries:
            send(None)  # A run that is stopping can end the job here.
            started = time.perf_counter()
            found, failure = ([], broken) if broken else self._search(memory, query)
            seconds = time.perf_counter() - started
            ids = [str(record.id) for piece in found for record in piece.records]
            unknown.update(id for id in ids if id not in units)
            ranking = list(dict.fromkeys(units.get(id, f"?{id}") for id in ids))[: CUTOFFS[-1]]
            if not all(piece.records for piece in found):
                notes["Some evidence cited no record, and could not be scored."] = None
            result = QueryResult(
                id=query.id, subset=query.subset, ranking=ranking, scores={}, seconds=seconds, failure=failure
            )
            if self.budget:
                result.evidence = pack(map(_dated, found), self.budget).text
            else:
                result.scores = score_ranking(ranking, query.relevant) | _curve(found[:_DEPTH], query, units)
            results.append(result)
        return PoolResult(
            pool=self.pool.id,
            write_seconds=written,
            usage=asdict(model.usage if model else Usage()),
            notes=list(notes),
            lost_writes=events["lost_write"],
            unknown_results=sorted(unknown),
            queries=results,
        )

    def _search(self, memory: Memory, query: JudgedQuery) -> tuple[list[Evidence], str | None]:
        depth = _SESSION_DEPTH if self.level == "session" else max(_DEPTH, (self.budget or 0) // _SHORTEST_PIECE)
        try:
            if query.time and hasattr(memory, "set_time"):
                memory.set_time(query.time)
            found = list(memory.search(query.text, depth))[:depth]
            if wrong := [piece for piece in found if not isinstance(piece, Evidence)]:
                raise TypeError(f"search() must return Evidence, not {type(wrong[0]).__name__}")
        except Exception as error:
            return [], _failure(error)
        return found, None


def _failure(error: Exception) -> str:
    if isinstance(error, InputError | InfrastructureError) and not isinstance(error, RequestRefused):
        raise error
    return f"{type(error).__name__}: {error}"[:300]


def _dated(piece: Evidence) -> Evidence:
    """A turn is worded with its date. What a memory wrote in its own words is given that of the turns that it cites."""
    times = [record.time for record in piece.records if record.time]
    if not times or not piece.text.strip() or any(record.text in piece.text for record in piece.records):
        return piece
    return replace(piece, text=f"Said on {max(times):%d %B, %Y}: {piece.text}")


def _curve(found: Sequence[Evidence], query: JudgedQuery, units: Mapping[str, str]) -> dict[str, float]:
    """The share of the query's facts in the packet that an agent would be handed, at each budget."""
    facts, scores = query.facts or [(id,) for id in query.relevant], {}
    for budget in BUDGETS:
        lines = set(pack(found, budget).lines)
        packed = {units.get(str(record.id)) for piece in found if piece.text in lines for record in piece.records}
        scores[f"evidence@{budget}"] = sum(not packed.isdisjoint(fact) for fact in facts) / len(facts)
    return scores
