"""The vector baseline."""

from emem_agent.contracts import Context, Evidence, Record
from emem_agent.embedders import embedder_from
from emem_agent.memories.vectors import VectorIndex
from emem_agent.memories.words import best
from emem_agent.options import MemoryOptions


class Dense:
    """Ranks records by the cosine between their text and the query. It adds nothing, so it measures the embedder."""

    def __init__(self, context: Context | None = None) -> None:
        self.settings = MemoryOptions.of(context)
        self._index = VectorIndex(embedder_from(context.options if context else {}))
        self._records: list[Record] = []

    def write(self, record: Record) -> None:
        self._records.append(record)
        self._index.add(record.text)

    def search(self, query: str, k: int) -> list[Evidence]:
        scores = self._index.scores(query)
        return [Evidence(self._records[i].text, float(scores[i]), (self._records[i],)) for i in best(scores, k)]
