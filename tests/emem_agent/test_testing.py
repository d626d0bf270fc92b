from dataclasses import replace

import pytest

from emem_agent import Record
from emem_agent.memories.bm25 import BM25
from emem_agent.testing import MemoryContract


def searching(change):
    return type("Faulty", (BM25,), {"search": lambda self, query, k: change(self, query, k)})


def pieces(change):
    return searching(lambda self, query, k: [change(self, piece) for piece in BM25.search(self, query, k)])


class Stale(BM25):
    frozen = False

    def write(self, record):
        if not self.frozen:
            super().write(record)

    def search(self, query, k):
        self.frozen = True
        return super().search(query, k)


SHARED = BM25()
FAULTS = {
    "at_most_k": searching(lambda self, query, k: BM25.search(self, query, k + 1)),
    "best_first": searching(lambda self, query, k: BM25.search(self, query, k)[::-1]),
    "the_query_is_about": searching(lambda self, query, k: BM25.search(self, "dentist", k)),
    "cites_a_few": pieces(lambda self, piece: replace(piece, records=tuple(self._records))),
    "keeps_its_steps": pieces(lambda self, p: replace(p, records=tuple(Record(r.id, r.text) for r in p.records))),
    "after_a_search": Stale,
    "share_nothing": lambda: SHARED,
}


@pytest.mark.parametrize("clause", FAULTS)
def test_a_faulty_memory_fails_its_clause(clause):
    contract = type("Suite", (MemoryContract,), {"make": lambda self: FAULTS[clause]()})()
    (name,) = [name for name in dir(contract) if name.startswith("test_") and clause in name]
    with pytest.raises(AssertionError):
        getattr(contract, name)()
