"""One query's scores. They follow trec_eval's definitions, and a test holds them to its results."""

import math
from collections.abc import Mapping, Sequence

CUTOFFS = (1, 3, 5, 10, 25, 50)
METRICS = ("ndcg", "recall", "capped_recall", "all_recall", "precision", "map", "mrr")


def score_ranking(ranking: Sequence[str], relevant: Mapping[str, int]) -> dict[str, float]:
    """Each metric at each cutoff, for a ranking without repeats.

    >>> scores = score_ranking(["a", "x", "b"], {"a": 1, "b": 1})
    >>> scores["recall@1"], scores["capped_recall@1"], scores["all_recall@1"], scores["all_recall@3"]
    (0.5, 1.0, 0.0, 1.0)
    """
    ideal = sorted(relevant.values(), reverse=True)
    found = [(rank, relevant[id]) for rank, id in enumerate(ranking, 1) if id in relevant]
    scores: dict[str, float] = {}
    for k in CUTOFFS:
        hits = [(rank, grade) for rank, grade in found if rank <= k]
        values = (
            _gain(hits) / _gain(list(enumerate(ideal[:k], 1))),
            len(hits) / len(relevant),
            len(hits) / min(k, len(relevant)),
            float(len(hits) == len(relevant)),
            len(hits) / k,
            sum(count / rank for count, (rank, _) in enumerate(hits, 1)) / len(relevant),
            1 / hits[0][0] if hits else 0.0,
        )
        scores |= {f"{metric}@{k}": value for metric, value in zip(METRICS, values, strict=True)}
    return scores


def _gain(hits: Sequence[tuple[int, int]]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in hits)
