"""The recall and size of a run's evidence, against the size of the full-context prompt on the same episodes.

Run `python eval/speed/evidence.py DATASET RUN`, for a run on the captioned track. It exits with 1 if recall is under
95%, or if any episode's evidence is over an eighth of its history as text, which is most of that prompt.
"""

import sys
from statistics import fmean

from emem_agent import Step
from emem_agent.packing import Packet
from emem_agent.records import describe
from emem_bench.datasets.opening import open_dataset
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.scoring.run import Run

RECALL, SHARE = 0.95, 1 / 8


def history_tokens(episode: StandardEpisode) -> int:
    steps = (Step(index, **vars(entry)) for index, entry in enumerate(episode.history.steps))
    return Packet(tuple(map(describe, steps))).tokens


def main(dataset: str, run: str) -> int:
    results = Run(run).results()
    rows = [
        (result.evidence_recall or 0.0, result.evidence_tokens or 0, history_tokens(episode))
        for episode in open_dataset(dataset).episodes(StandardEpisode)
        if (result := results.get(episode.id))
    ]
    if not rows:
        sys.exit(f"{run} has no results for the episodes of {dataset}")
    recall, evidence, history = map(fmean, zip(*rows, strict=True))
    largest = max(tokens / whole for _, tokens, whole in rows)
    print(f"{len(rows)} episodes: recall {recall:.1%} from {evidence:.0f} tokens, against {history:.0f} of history")
    print(f"largest share in one episode: {largest:.1%}")
    return int(recall < RECALL or largest > SHARE)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
