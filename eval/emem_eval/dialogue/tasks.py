"""The one shape that every retrieval format is read into."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from emem_agent import Record


@dataclass(frozen=True)
class JudgedQuery:
    """`relevant` maps record ids to grades above 0.

    `sessions` is for files that name the right sessions themselves. `facts` is for those that group the relevant
    records by the fact that any one of them gives; without it, each is a fact of its own. `time` is when the query is
    asked. `answer` is None where the dialogue holds none.
    """

    id: str
    text: str
    subset: str
    relevant: Mapping[str, int]
    sessions: tuple[str, ...] = ()
    facts: tuple[tuple[str, ...], ...] = ()
    time: datetime | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Subset:
    """Subsets of one `task` are averaged first. `path` is the names under which the subset was found, its own last."""

    memory_type: str
    task: str
    path: tuple[str, ...]


@dataclass(frozen=True)
class Pool:
    """What one memory is given, in order, and the queries that it is then asked."""

    id: str
    records: tuple[Record, ...]
    queries: tuple[JudgedQuery, ...]


@dataclass
class Problems:
    """What was odd in the data: for each kind, the ids that it concerns."""

    found: dict[str, list[str]] = field(default_factory=dict)

    def note(self, kind: str, item: str) -> None:
        self.found.setdefault(kind, []).append(item)


# What each kind of problem means for the scores.
PROBLEMS = {
    "unknown_documents": "relevant ids that are in no corpus or conversation; each counts as a miss",
    "unknown_queries": "judged query ids that have no query; not scored",
    "unknown_candidates": "candidate ids that are not in the corpus; left out of their pools",
    "outside_pool": "relevant documents outside their query's candidates; each counts as a miss",
    "no_pool": "queries with no line in candidates.jsonl; they search the whole corpus",
    "no_relevant": "queries with nothing relevant; not scored",
    "empty_queries": "queries with no text; scored all the same",
    "abstentions": "questions that have no answer by design; not scored",
    "repeated": "repeated entries; read once",
    "repaired": "malformed evidence ids; read as the turns that they name",
    "dropped_captions": "turns whose photo captions are left out, as in LMEB; `captions` adds them",
    "unreadable_dates": "dates that could not be read; their turns or questions have no time",
    "shortened": "texts that the embedder refused; the start of each was embedded",
    "unknown_results": "ids that the memory returned but was never given; each takes a rank and counts as wrong",
}


@dataclass(frozen=True)
class TaskSet:
    format: str
    pools: tuple[Pool, ...]
    subsets: Mapping[str, Subset]
    problems: Problems

    def queries(self) -> Iterator[JudgedQuery]:
        return (query for pool in self.pools for query in pool.queries)

    def digest(self) -> str:
        """Of the content, so files that differ only in how they were saved have the same one."""
        digest = hashlib.sha256()
        for pool in self.pools:
            records = [(r.id, r.text, str(r.time), r.session, r.speaker) for r in pool.records]
            queries = [(q.id, q.text, q.subset, sorted(q.relevant.items()), q.sessions, q.facts) for q in pool.queries]
            digest.update(json.dumps([records, queries]).encode())
        return digest.hexdigest()


_DATE_FORMS = ("%I:%M %p on %d %B, %Y", "%I:%M %p on %A %d %B, %Y", "%Y/%m/%d (%a) %H:%M")


def read_date(text: str) -> datetime | None:
    """A date as LoCoMo, LMEB or LongMemEval writes it, or in ISO 8601."""
    text = " ".join(text.split())
    for form in _DATE_FORMS:
        try:
            return datetime.strptime(text, form)
        except ValueError:
            continue
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        return None
