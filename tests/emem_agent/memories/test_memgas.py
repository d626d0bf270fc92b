import networkx as nx
import numpy as np
import pytest

from emem_agent import FormatError, Record
from emem_agent.embedders.cache import unit
from emem_agent.memories.association import associate, pagerank, route, upper_component
from emem_agent.memories.digests import extract
from emem_agent.memories.memgas import MemGAS
from emem_agent.memories.neighbours import EXACT, nearest_earlier
from emem_agent.testing import DIALOGUE
from toy_memory import Scribe, cited, context


def filled(records=DIALOGUE, model=None, **settings):
    memory = MemGAS(context(model, **settings))
    for record in records:
        memory.write(record)
    return memory


def test_the_mixture_splits_by_the_data_and_not_at_a_fixed_score():
    generator = np.random.default_rng(0)
    rows = [[*generator.normal(high, 0.01, 6), *generator.normal(high - 0.2, 0.02, 24)] for high in (0.3, 0.9)]
    assert upper_component(np.array(rows)).tolist() == [[True] * 6 + [False] * 24] * 2
    assert not upper_component(np.full((1, 5), 0.4)).any()


def test_nodes_link_to_their_like_in_earlier_sessions_only():
    vectors = unit(np.array([[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 0, 1], [1, 0.05, 0]], np.float32))
    edges = associate(vectors, np.array([0, 0, 0, 0, 1]), 30)
    assert set(zip(*edges.nonzero(), strict=True)) == {(0, 4), (4, 0), (1, 4), (4, 1)}


def test_the_first_neighbours_are_exact_and_later_ones_are_nearly_so():
    generator, count = np.random.default_rng(0), EXACT + 700
    subjects = generator.standard_normal((100, 16))[generator.integers(100, size=count)]
    vectors = np.round(4 * subjects + generator.standard_normal((count, 16))).astype(np.float32)  # Whole, so some tie.
    earlier = np.arange(count) // 7 * 7
    found, cosines = nearest_earlier(vectors, earlier, 10)
    true = {n: np.argsort(-(vectors[: earlier[n]] @ vectors[n]), kind="stable")[:10] for n in range(0, count, 9)}
    kept = {n: found[n][np.isfinite(cosines[n])].tolist() for n in true}
    assert all(kept[n] == true[n].tolist() for n in true if n < EXACT)
    assert all(len(set(kept[n])) == len(kept[n]) and all(place < earlier[n] for place in kept[n]) for n in true)
    assert np.mean([np.isin(true[n], kept[n]) for n in true if n >= EXACT]) > 0.9


def test_the_router_weighs_by_inverse_entropy():
    similarities = np.array([[0.9, 0.1, 0.1], [0.5, 0.5, 0.5]])
    sharp = np.exp(similarities[0] / 0.2) / np.exp(similarities[0] / 0.2).sum()
    weights = route(similarities, 0.2)
    assert weights[0] / weights[1] == pytest.approx(np.log(3) / -(sharp @ np.log(sharp)))
    assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("damping", [0.1, 0.85])
def test_pagerank_agrees_with_networkx(damping):
    graph, seeds = nx.gnp_random_graph(30, 0.06, seed=1), np.arange(30.0) % 4
    assert list(nx.isolates(graph))
    expected = nx.pagerank(graph, damping, dict(enumerate(seeds)), max_iter=500, tol=1e-12)
    assert pagerank(nx.to_scipy_sparse_array(graph), seeds, damping) == pytest.approx(list(expected.values()), abs=1e-7)


@pytest.mark.parametrize(("off", "second"), [({}, "vet"), ({"association": 0}, "rain"), ({"pagerank": 0}, "rain")])
def test_association_reaches_a_session_that_shares_nothing_with_the_query(off, second):
    texts = {"tax": "Taxes fall due.", "dog": "Biscuit is my greyhound.", "vet": "Biscuit saw a vet.", "rain": "Rain."}
    records = [Record(id, text, session=id) for id, text in texts.items()]
    memory = filled(records, granularities="turn", seeds=1, **off)
    assert cited(memory.search("greyhound", 2)) == ["dog", second]


def test_the_router_trusts_the_granularity_that_is_sure():
    texts = {"a": "piano", "b": "piano fence gate", "c": "piano shed roof"}
    model = Scribe(Digest=lambda material: {"summary": "piano" if "gate" in material else "nothing"})
    records, scores = [Record(id, text) for id, text in texts.items()], {}
    for router in (True, False):
        memory = filled(records, model, granularities="turn,summary", pagerank=0, filter=0, router=router)
        scores[router] = {piece.records[0].id: piece.score for piece in memory.search("piano", 3)}
    assert scores[True]["b"] > scores[False]["b"]
    assert scores[True]["a"] < scores[False]["a"]


@pytest.mark.parametrize(("granularity", "found"), [("keywords", True), ("summary", False), ("session,turn", False)])
def test_only_the_chosen_granularities_are_searched(granularity, found):
    model = Scribe(Digest=lambda material: {"keywords": ["portugal" if "Lisbon" in material else "home"]})
    memory = filled(model=model, granularities=granularity, filter=0)
    assert (set(cited(memory.search("portugal", 2))) == {"turn-2", "turn-3"}) is found


def test_the_filter_drops_sessions_and_ignores_made_up_numbers():
    model = Scribe(Kept=lambda material: {"keep": [2, 2, 40, 0]})
    second = cited(filled(model=model, filter=0).search("spare key", 6))[2:4]
    assert cited(filled(model=model).search("spare key", 6)) == second


def test_a_session_is_summarised_again_only_if_it_grew():
    memory = filled(DIALOGUE[:5], model := Scribe(), filter=0)
    memory.search("key", 1)
    memory.write(DIALOGUE[5])
    memory.search("key", 1)
    assert [kind for kind, _ in model.asked] == ["Digest"] * 4


def test_without_a_model_it_says_what_it_lacks():
    notes = []
    filled(trace=lambda event, text: notes.append((event, text)))
    assert notes == [("note", "memgas had no model: summaries and keywords are extractive, and the filter is off.")]


def test_extracted_keywords_are_those_that_set_a_session_apart():
    digests = extract([["Ana likes the cello.", "Ana has a cello."], ["Ana likes rain.", "Ana left."]])
    assert (digests[0].keywords[0], digests[0].keywords[-1]) == ("cello", "ana")


def test_a_digest_that_cannot_be_read_is_traced_and_drawn_from_the_sessions_words():
    def fail(material):
        raise FormatError("it loops")

    traced = []
    memory = filled(model=Scribe(Digest=fail), granularities="summary", trace=lambda event, **_: traced.append(event))
    assert "piano" in memory.search("piano", 1)[0].text
    assert traced == ["lost_write"] * len({record.session for record in DIALOGUE})
