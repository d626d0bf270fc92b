"""A memory of sessions at four granularities, after MemGAS (ICLR 2026, arXiv 2505.19549)."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, field_validator
from scipy.sparse import csr_array

from emem_agent.contracts import Context, Evidence, Record
from emem_agent.embedders import embedder_from
from emem_agent.embedders.cache import unit
from emem_agent.embedders.contract import Vectors
from emem_agent.memories.association import associate, pagerank, route
from emem_agent.memories.digests import Digest, extract
from emem_agent.memories.prompting import numbered, places, prompt
from emem_agent.memories.settings import Settings
from emem_agent.memories.vectors import said
from emem_agent.memories.words import Scores, best

Granularity = Literal["session", "turn", "summary", "keywords"]


class MemGASSettings(Settings):
    granularities: frozenset[Granularity] = Field(frozenset(("session", "turn", "summary", "keywords")), min_length=1)
    association: bool = True
    router: bool = True
    pagerank: bool = True
    filter: bool = True
    digests: Literal["model", "extractive"] = "model"
    candidates: PositiveInt = 30
    temperature: PositiveFloat = 0.2
    seeds: PositiveInt = 15
    damping: float = Field(0.1, ge=0, le=0.95)
    filter_top: PositiveInt = 5

    @field_validator("granularities", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class Kept(BaseModel):
    keep: Annotated[list[int], Field(json_schema_extra={"maxItems": 20})]


@dataclass(frozen=True)
class _Graph:
    """For each node its vector, its granularity's number and its session's; and each session's turns' vectors."""

    vectors: Vectors
    kinds: NDArray[np.intp]
    owners: NDArray[np.intp]
    edges: csr_array
    turns: list[Vectors]


class MemGAS:
    """Ranks sessions, and returns each one's turns together, the nearest to the query first."""

    def __init__(self, context: Context | None = None) -> None:
        context = context or Context()
        self.settings = MemGASSettings.read(context)
        self._embedder = embedder_from(context.options)
        self._model = context.model
        self._sessions: dict[str | int, list[Record]] = {}
        self._written: dict[str, Digest] = {}
        self._graph: _Graph | None = None
        if self._model is None:
            context.trace(
                "note", text="memgas had no model: summaries and keywords are extractive, and the filter is off."
            )

    def write(self, record: Record) -> None:
        self._sessions.setdefault(record.session or len(self._sessions), []).append(record)
        self._graph = None

    def search(self, query: str, k: int) -> list[Evidence]:
        if not self._sessions or k <= 0:
            return []
        sessions = list(self._sessions.values())
        graph = self._graph = self._graph or self._build(sessions)
        vector = self._embedder.embed([query], query=True)[0]
        scores = self._score_sessions(graph, vector)
        found: list[Evidence] = []
        for place in self._filter(query, best(scores, len(scores)), sessions):
            turns = (sessions[place][turn] for turn in best((graph.turns[place] @ vector).astype(np.float64), k))
            found += [Evidence(turn.text, float(scores[place]), (turn,)) for turn in turns]
            if len(found) >= k:
                break
        return found[:k]

    def _build(self, sessions: list[list[Record]]) -> _Graph:
        wanted = sorted(self.settings.granularities)
        texts = [[said(record) for record in records] for records in sessions]
        spoken = self._embedder.embed([text for turns in texts for text in turns])
        turns = np.split(spoken, np.cumsum([len(turns) for turns in texts])[:-1])
        # A session is longer than a small embedder can read, so its vector is made from its turns'.
        wholes = [
            unit(np.array([len(text) + 1 for text in own], np.float32) @ rows)
            for own, rows in zip(texts, turns, strict=True)
        ]
        nodes: dict[Granularity, list[Vectors]] = {"turn": turns, "session": [whole[None] for whole in wholes]}
        if "summary" in wanted or "keywords" in wanted:
            digests = self._digests(sessions, texts)
            nodes["summary"] = list(self._embedder.embed([digest.summary for digest in digests])[:, None])
            nodes["keywords"] = list(self._embedder.embed([", ".join(digest.keywords) for digest in digests])[:, None])
        blocks = [(owner, kind, nodes[name][owner]) for owner in range(len(texts)) for kind, name in enumerate(wanted)]
        owners, kinds = np.array([(owner, kind) for owner, kind, rows in blocks for _ in rows]).T
        vectors = np.concatenate([rows for _, _, rows in blocks])
        if self.settings.association and self.settings.pagerank:
            edges = associate(vectors, owners, self.settings.candidates)
        else:
            edges = csr_array((len(owners), len(owners)))
        return _Graph(vectors, kinds, owners, edges, turns)

    def _digests(self, sessions: list[list[Record]], texts: list[list[str]]) -> list[Digest]:
        if self._model is None or self.settings.digests == "extractive":
            return extract(texts)
        wholes = [_whole(records) for records in sessions]
        for whole in wholes:
            if whole not in self._written:
                self._written[whole] = self._model.ask(prompt("digest", "write", whole), Digest)
        return [self._written[whole] for whole in wholes]

    def _score_sessions(self, graph: _Graph, query: Vectors) -> Scores:
        cosines = (graph.vectors @ query).astype(np.float64)
        # A session stands for its best turn, so that every granularity's entropy is over the same choices.
        nearest = np.full((len(self.settings.granularities), len(graph.turns)), -1.0)
        np.maximum.at(nearest, (graph.kinds, graph.owners), cosines)
        weights = (
            route(nearest, self.settings.temperature) if self.settings.router else np.ones(len(nearest)) / len(nearest)
        )
        plain = np.asarray(weights @ nearest)
        if not self.settings.pagerank:
            return plain
        weighted = weights[graph.kinds] * cosines
        top = best(weighted, self.settings.seeds)
        seeds = np.zeros(len(weighted))
        # The best cosines lie close together, so without this a session wins by its number of seeds alone.
        seeds[top] = weighted[top] - weighted[top[-1]] + 1e-6
        ranks = pagerank(graph.edges, seeds, self.settings.damping)
        # The plain score orders the sessions that the walk never reaches.
        return np.asarray(np.bincount(graph.owners, ranks) + 1e-12 * plain)

    def _filter(self, query: str, order: list[int], sessions: list[list[Record]]) -> list[int]:
        if self._model is None or not self.settings.filter:
            return order
        top = order[: self.settings.filter_top]
        material = f"Memories:\n{numbered(_whole(sessions[place]) for place in top)}\n\nQuery: {query}"
        kept = self._model.ask(prompt("filter", "query", material, 128), Kept).keep
        return [top[place] for place in sorted(places(kept, len(top)))]


def _whole(records: list[Record]) -> str:
    date = f"{records[0].time:%d %B %Y}\n" if records[0].time else ""
    return date + "\n".join(map(said, records))
