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
from emem_agent.embedders.contract import Vectors, split_instruction
from emem_agent.memories.association import associate, pagerank, route
from emem_agent.memories.digests import Digest, extract
from emem_agent.memories.prompting import numbered, places, prompt, tracing_loss
from emem_agent.memories.vectors import said
from emem_agent.memories.words import FUNCTION_WORDS, Scores, WordIndex, best
from emem_agent.options import MemoryOptions

Granularity = Literal["session", "turn", "summary", "keywords"]


class MemGASOptions(MemoryOptions):
    granularities: frozenset[Granularity] = Field(frozenset(("session", "turn", "summary", "keywords")), min_length=1)
    association: bool = True
    router: bool = True
    pagerank: bool = True
    filter: bool = True
    digests: Literal["model", "extractive"] = "model"
    words: float = Field(0.5, ge=0)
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
    """Each node has a vector, a kind and an owning session. `words` is by kind, and `turns` by session."""

    vectors: Vectors
    kinds: NDArray[np.intp]
    owners: NDArray[np.intp]
    edges: csr_array
    words: list[WordIndex]
    turns: list[Vectors]


class MemGAS:
    """Ranks sessions, and returns each one's turns together, the nearest to the query first."""

    def __init__(self, context: Context | None = None) -> None:
        context = context or Context()
        self.settings = MemGASOptions.of(context)
        self._embedder = embedder_from(context.options)
        self._model, self._trace = context.model, context.trace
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
        scores = self._score_sessions(graph, split_instruction(query)[1], vector)
        found: list[Evidence] = []
        for place in self._filter(query, best(scores, len(scores)), sessions):
            turns = (sessions[place][turn] for turn in best((graph.turns[place] @ vector).astype(np.float64), k))
            found += [Evidence(turn.text, float(scores[place]), (turn,)) for turn in turns]
            if len(found) >= k:
                break
        return found[:k]

    def _build(self, sessions: list[list[Record]]) -> _Graph:
        wanted = sorted(self.settings.granularities)
        texts: dict[Granularity, list[list[str]]] = {"turn": [list(map(said, records)) for records in sessions]}
        texts["session"] = [[_whole(records)] for records in sessions]
        if "summary" in wanted or "keywords" in wanted:
            digests = self._digests(sessions, texts["turn"])
            texts["summary"] = [[digest.summary] for digest in digests]
            texts["keywords"] = [[", ".join(digest.keywords)] for digest in digests]
        embedded = {str(name): self._embed(texts[name]) for name in texts if name != "session"}
        # A session is longer than a small embedder can read, so its vector is made from its turns'.
        embedded["session"] = [
            unit(np.array([[len(text) + 1 for text in turns]], np.float32) @ rows)
            for turns, rows in zip(texts["turn"], embedded["turn"], strict=True)
        ]
        blocks = [(owner, kind, name) for owner in range(len(sessions)) for kind, name in enumerate(wanted)]
        vectors = np.concatenate([embedded[name][owner] for owner, _, name in blocks])
        owners, kinds = np.array([(owner, kind) for owner, kind, name in blocks for _ in texts[name][owner]]).T
        words = [WordIndex(stop_words=FUNCTION_WORDS) for _ in wanted]
        for owner, kind, name in blocks:
            for text in texts[name][owner]:
                words[kind].add(text)
        if self.settings.association and self.settings.pagerank:
            edges = associate(vectors, owners, self.settings.candidates)
        else:
            edges = csr_array((len(owners), len(owners)))
        return _Graph(vectors, kinds, owners, edges, words, embedded["turn"])

    def _embed(self, groups: list[list[str]]) -> list[Vectors]:
        vectors = self._embedder.embed([text for texts in groups for text in texts])
        return np.split(vectors, np.cumsum([len(texts) for texts in groups])[:-1])

    def _digests(self, sessions: list[list[Record]], texts: list[list[str]]) -> list[Digest]:
        if self._model is None or self.settings.digests == "extractive":
            return extract(texts)
        wholes = [_whole(records) for records in sessions]
        for whole, records, turns in zip(wholes, sessions, texts, strict=True):
            if whole not in self._written:
                (digest,) = extract([turns])
                with tracing_loss(self._trace, records):
                    digest = self._model.ask(prompt("digest", "write", whole), Digest)
                self._written[whole] = digest
        return [self._written[whole] for whole in wholes]

    def _score_sessions(self, graph: _Graph, query: str, vector: Vectors) -> Scores:
        similarities = (graph.vectors @ vector).astype(np.float64)
        for kind, index in enumerate(graph.words):
            matches = index.scores(query)
            similarities[graph.kinds == kind] += self.settings.words * matches / (matches.max() or 1)
        # A session stands for its best turn, so that every granularity's entropy is over the same choices.
        nearest = np.full((len(self.settings.granularities), len(graph.turns)), -1.0)
        np.maximum.at(nearest, (graph.kinds, graph.owners), similarities)
        weights = (
            route(nearest, self.settings.temperature) if self.settings.router else np.ones(len(nearest)) / len(nearest)
        )
        plain = np.asarray(weights @ nearest)
        if not self.settings.pagerank:
            return plain
        weighted = weights[graph.kinds] * similarities
        top = best(weighted, self.settings.seeds)
        seeds = np.zeros(len(weighted))
        # The best similarities lie close together, so without this a session wins by its number of seeds alone.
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
