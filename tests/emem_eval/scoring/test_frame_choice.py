from types import SimpleNamespace

from emem_bench.datasets.opening import open_dataset
from emem_bench.env.senses import PLAIN
from emem_bench.jobs.choice import open_executor
from emem_eval.scoring.frame_choice import deciding_sights, score_frame_choice


def test_a_sight_is_a_fact_of_frames_alone_and_no_remark_made_during_one():
    key = SimpleNamespace(evidence=((1,), (1, 2, 3), (5,), (7,), (8, 9)), pictured=frozenset({1, 2, 3, 5, 8}))
    assert deciding_sights(key, spoken={1, 5, 7}) == [{1, 2, 3}, {5}]


def test_sending_every_frame_keeps_every_sight_and_the_default_spares_most_frames(lives):
    every, chosen = (
        score_frame_choice(open_dataset(lives), ["life-00000-a", "life-00000-b"], open_executor(0), PLAIN, novelty)
        for novelty in (0, 19)
    )
    assert every["sent_share"] == every["kept_share"] == 1 and every["sights"] == chosen["sights"] > 5
    assert chosen["sent_share"] < 0.35 and chosen["kept_share"] > 0.75
