"""The CPU time that MemGAS takes to index and link sessions as they grow tenfold, with an embedder that costs little.

Run `python eval/speed/linking.py` in a clone, with one thread (`OMP_NUM_THREADS=1`). It exits with 1 if ten times the
sessions take over 15 times as long. Give it `locomo10.json` to check the neighbours of real turns too.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from emem_agent import Context, Record
from emem_agent.embedders import load_embedder
from emem_agent.embedders.contract import Vectors
from emem_agent.memories.association import associate
from emem_agent.memories.memgas import MemGAS
from emem_agent.memories.neighbours import EXACT, nearest_earlier
from emem_agent.memories.vectors import said
from emem_eval.dialogue.reading import read_tasks

SESSIONS, LIMIT = (20, 200, 2000), 15
TURNS, WORDS, SIZE, CANDIDATES = 20, 24, 384, 30  # As in LoCoMo, MiniLM and the default settings.


class Subjects:
    """Each text is near one of 200 subjects."""

    def __init__(self) -> None:
        self._generator = np.random.default_rng(0)
        self._subjects = self._generator.standard_normal((200, SIZE), np.float32)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        noise = self._generator.standard_normal((len(texts), SIZE), np.float32)
        return self._subjects[self._generator.integers(200, size=len(texts))] + noise


def seconds(sessions: int) -> tuple[float, float]:
    """For writing the sessions and searching once, and for the linking within that."""
    said_words = np.random.default_rng(0).zipf(1.3, (sessions * TURNS, WORDS)) % 5000
    records = [
        Record(str(n), " ".join(f"w{w}" for w in row), session=str(n // TURNS)) for n, row in enumerate(said_words)
    ]
    memory, linking = MemGAS(Context(options={"embedder": f"{__file__}:Subjects"})), []

    def timed(*arguments: Any) -> Any:
        started, edges = time.process_time(), associate(*arguments)
        linking.append(time.process_time() - started)
        return edges

    started = time.process_time()
    with patch("emem_agent.memories.memgas.associate", timed):
        for record in records:
            memory.write(record)
        memory.search("w7", 10)
    return time.process_time() - started, sum(linking)


def main(locomo: str | None = None) -> int:
    times = np.array([min(seconds(count) for _ in range(3 if count < 1000 else 1)) for count in SESSIONS])
    for count, (whole, linking) in zip(SESSIONS, times, strict=True):
        print(f"{count:5,} sessions: {whole:6.3f} CPU-seconds, of which linking {linking:6.3f}")
    for count, (whole, linking) in zip(SESSIONS, ratios := times[1:] / times[:-1], strict=False):
        print(f"From {count} sessions to {10 * count:,}: {whole:.1f} times as long, and linking alone {linking:.1f}")
    if locomo:
        turns = [said(turn) for pool in read_tasks(Path(locomo)).pools for turn in pool.records]
        vectors = load_embedder().embed(turns)
        found, _ = nearest_earlier(vectors, np.arange(len(vectors)), CANDIDATES)
        true = [np.argsort(-(vectors[:n] @ vectors[n]))[:CANDIDATES] for n in range(EXACT, len(vectors))]
        hits = np.array([np.isin(best, ours) for best, ours in zip(true, found[EXACT:], strict=True)])
        print(
            f"Of {len(vectors):,} turns as one history, those after the first {EXACT:,} find {hits[:, 0].mean():.0%} "
            f"of their nearest and {hits.mean():.0%} of their {CANDIDATES} nearest."
        )
    return int(ratios[:, 0].max() > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
