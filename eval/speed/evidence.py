"""The recall and size of a run's evidence, against the size of the full-context prompt on the same episodes.

Run `python eval/speed/evidence.py DATASET RUN`, for a run on the captioned track. It exits with 1 if recall is under
95%, or if the evidence is over a share of the history as text, which is most of that prompt: an eighth for any standard
task, and a fiftieth over the tasks of lives.
"""

import sys
from collections.abc import Iterator
from statistics import fmean

from emem_agent.packing import Packet
from emem_agent.records import describe
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import Episode
from emem_bench.env.opening import open_environment
from emem_eval.scoring.run import Run
from scene_builder.backends import open_backend

RECALL, STANDARD_SHARE, LIFE_SHARE = 0.95, 1 / 8, 1 / 50


def history_tokens(episode: Episode) -> Iterator[tuple[str, int]]:
    """Each task's id, and the tokens of all the history before it."""
    environment, tokens = open_environment(episode, open_backend("embedded", "cpu"), "captioned"), 0
    for key in episode.tasks:
        tokens += Packet(tuple(map(describe, environment.history()))).tokens
        yield key.id, tokens


def main(dataset: str, run: str) -> int:
    results, opened = Run(run).results(), open_dataset(dataset)
    rows = [
        (result.evidence_recall or 0.0, result.evidence_tokens or 0, tokens)
        for episode in opened.episodes()
        if episode.tasks[0].id in results
        for task, tokens in history_tokens(episode)
        if (result := results.get(task))
    ]
    if not rows:
        sys.exit(f"{run} has no results for the episodes of {dataset}")
    recall, evidence, history = map(fmean, zip(*rows, strict=True))
    largest = max(tokens / whole for _, tokens, whole in rows)
    print(f"{len(rows)} tasks: recall {recall:.1%} from {evidence:.0f} tokens, against {history:.0f} of history")
    print(f"largest share in one task: {largest:.1%}")
    too_much = evidence / history > LIFE_SHARE if opened.settings.get("suite") == "life" else largest > STANDARD_SHARE
    return int(recall < RECALL or too_much)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
