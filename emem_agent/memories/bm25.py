"""The word baseline."""

from pydantic import Field

from emem_agent.contracts import Context, Evidence, Record
from emem_agent.memories.words import WordIndex, best
from emem_agent.options import MemoryOptions


class BM25Options(MemoryOptions):
    k1: float = Field(1.5, ge=0)
    b: float = Field(0.75, ge=0, le=1)


class BM25:
    """Ranks records by BM25 over English stems. A record that shares no word with the query is never returned."""

    def __init__(self, context: Context | None = None) -> None:
        self.settings = BM25Options.of(context)
        self._index = WordIndex(self.settings.k1, self.settings.b)
        self._records: list[Record] = []

    def write(self, record: Record) -> None:
        self._records.append(record)
        self._index.add(record.text)

    def search(self, query: str, k: int) -> list[Evidence]:
        scores = self._index.scores(query)
        return [Evidence(self._records[i].text, float(scores[i]), (self._records[i],)) for i in best(scores, k, 0)]
