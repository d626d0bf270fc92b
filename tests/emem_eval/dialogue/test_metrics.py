import random

import pytest

from emem_eval.dialogue.metrics import CUTOFFS, score_ranking

NAMES = {"ndcg": "ndcg_cut", "recall": "recall", "precision": "P", "map": "map_cut"}


def test_scores_agree_with_trec_eval():
    pytrec_eval = pytest.importorskip("pytrec_eval")
    generator, ids = random.Random(0), [f"d{n}" for n in range(70)]
    for _ in range(100):
        relevant = {id: generator.randint(1, 3) for id in generator.sample(ids, generator.randint(1, 15))}
        ranking = generator.sample(ids, generator.randint(1, 60))
        ours = score_ranking(ranking, relevant)
        for k in CUTOFFS:
            names = {ours: f"{theirs}_{k}" for ours, theirs in NAMES.items()} | {"mrr": "recip_rank"}
            run = {"q": {id: -float(rank) for rank, id in enumerate(ranking[:k])}}
            theirs = pytrec_eval.RelevanceEvaluator({"q": relevant}, set(names.values())).evaluate(run)["q"]
            assert [ours[f"{name}@{k}"] for name in names] == pytest.approx([theirs[name] for name in names.values()])


def test_capped_and_all_evidence_recall():
    scores = score_ranking(["a", "x", "b", "c", "d"], dict.fromkeys("abcd", 1))
    assert (scores["recall@3"], scores["capped_recall@3"], scores["all_recall@3"]) == (2 / 4, 2 / 3, 0)
    assert scores["all_recall@5"] == 1
    assert not any(score_ranking([], {"a": 1}).values())
