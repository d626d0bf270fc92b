from collections import Counter

import pytest

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import pair_of
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation


@pytest.fixture
def choose(dataset):
    return lambda **settings: list(select(open_dataset(dataset), Evaluation(agent="random", **settings)))


@pytest.mark.parametrize("limit", [2, 5, 8, 14, 99])
def test_a_limit_takes_whole_pairs_from_each_family_in_turn(choose, limit):
    chosen = choose(limit=limit)
    assert chosen == choose()[: limit // 2 * 2] and set(Counter(map(pair_of, chosen)).values()) == {2}
    counts = Counter(episode.split("-")[0] for episode in chosen)
    assert len(counts) == min(4, limit // 2) and max(counts.values()) - min(counts.values()) <= 2


def test_an_id_brings_its_twin(choose):
    pairs = {pair_of(episode) for episode in choose(episodes=["dynamic-00001-b, passive-00000", "passive-00000-a"])}
    assert pairs == {"dynamic-00001", "passive-00000"} and len(choose(episodes="dynamic-00001-b")) == 2


def test_a_family_is_chosen_before_the_limit(choose):
    assert choose(families="Interaction", limit=2) == ["interaction-00000-a", "interaction-00000-b"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"episodes": "dynamic-0001"}, "Did you mean 'dynamic-00001'"),
        ({"episodes": "dynamic-00001-c"}, "`episodes`"),
        ({"families": "pasive"}, "Did you mean 'passive'"),
        ({"families": "passive", "episodes": "dynamic-00001"}, "leave no episode"),
    ],
)
def test_a_wrong_choice_is_explained(choose, settings, message):
    with pytest.raises(InputError, match=message):
        choose(**settings)
