import sys

import numpy as np
import pytest

from embedding_server import EmbeddingServer
from emem_agent import InputError, QuotaExhausted
from emem_agent.embedders import _load, embedder_from, instructed, load_embedder
from emem_agent.embedders.onnx import default_embedder
from model_server import OVERFLOW, QUOTA, Response, error
from toy_memory import Hashed


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMEM_CACHE", str(tmp_path / "cache"))
    _load.cache_clear()
    yield tmp_path / "cache"
    _load.cache_clear()


@pytest.fixture
def server():
    with EmbeddingServer() as server:
        yield server


def fresh(server, name="toy", **options):
    _load.cache_clear()
    options = {f"embedder.{key}": value for key, value in options.items()}
    return embedder_from({"embedder": f"openai/{name}", "embedder.base_url": server.url, **options})


def test_vectors_come_in_order_at_unit_length_and_are_paid_for_once(server):
    first = fresh(server).embed(["red mug mug", "plate", "plate"])
    assert first[0] == pytest.approx(Hashed().embed(["red mug mug"])[0] / 5**0.5)
    assert (fresh(server).embed(["bowl", "plate", "red mug mug"])[1:] == first[1::-1]).all()
    assert sorted(server.sent()) == ["bowl", "plate", "red mug mug"]


@pytest.mark.parametrize("change", [{"name": "other"}, {"document_prefix": "doc: "}, {"cache": "false"}])
def test_the_cache_is_not_used_for_other_settings(server, change):
    fresh(server).embed(["plate"])
    fresh(server, **change).embed(["plate"])
    assert len(server.sent()) == 2


def test_a_damaged_cache_costs_a_warning_and_nothing_more(server, cache, caplog):
    before = fresh(server).embed(["plate"])
    next(cache.rglob("*.sqlite")).write_bytes(b"damaged" * 500)
    assert (fresh(server).embed(["plate"]) == before).all()
    assert "not cached" in caplog.text


@pytest.mark.parametrize(
    ("name", "document", "query", "with_instruction"),
    [
        ("intfloat/e5-small-v2", "passage: D", "query: Q", "query: Instruct: Find\nQuery: Q"),
        ("embeddinggemma:300m", "title: none | text: D", "task: search result | query: Q", "task: Find | query: Q"),
        (
            "Qwen/Qwen3-Embedding-0.6B",
            "D",
            "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:Q",
            "Instruct: Find\nQuery:Q",
        ),
        ("unheard-of", "D", "Q", "Instruct: Find\nQuery: Q"),
    ],
)
def test_each_family_gets_its_prefixes(server, name, document, query, with_instruction):
    embedder = fresh(server, name)
    embedder.embed(["D"])
    embedder.embed(["Q"], query=True)
    embedder.embed([instructed("Find", "Q")], query=True)
    assert server.sent() == [document, query, with_instruction]


@pytest.mark.parametrize(
    ("response", "kind", "message"),
    [
        (error(401, "Bad key sk-secret-123456"), InputError, r"Bad key \[key\]"),
        (Response(429, QUOTA.body, {"x-should-retry": "false"}), QuotaExhausted, "quota"),
        (Response(200, "<html>"), InputError, "no embeddings"),
        (Response(200, "[" * 100_000), InputError, "no embeddings"),
        (Response(200, " " * 2**21), InputError, "a reply may be 1 MB at most"),
        (Response(200, {"data": [{"index": 0, "embedding": [1.0]}]}), InputError, "one finite vector for each"),
    ],
)
def test_an_endpoint_that_fails_is_explained(server, monkeypatch, response, kind, message):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-123456")
    monkeypatch.setattr("emem_agent.embedders.encoders.LARGEST_RECORD", 2**20)
    server.script(response)
    with pytest.raises(kind, match=message):
        fresh(server).embed(["mug", "plate"])
    assert server.headers[0]["Authorization"] == "Bearer sk-secret-123456"


def sizes(server):
    return [len(request["input"]) for request in server.requests]


def test_the_batch_is_an_option_and_halves_for_good_when_it_is_refused(server):
    texts = [f"mug {'cup ' * n}" for n in range(20)]
    expected = fresh(server, batch="8", cache="false").embed(texts)
    server.answer = lambda request: error(413, "batch size > maximum") if len(request["input"]) > 5 else None
    embedder = fresh(server, batch="16", cache="false")
    assert (embedder.embed(texts) == expected).all() and (embedder.embed(texts[:6]) == expected[:6]).all()
    assert sizes(server) == [8, 8, 4, 16, 8, 4, 4, 4, 4, 4, 4, 2]


@pytest.mark.parametrize(
    "refusal", [OVERFLOW, error(500, "input is too large to process", {"x-should-retry": "false"})]
)
def test_only_the_text_that_is_too_long_is_shortened_and_the_batch_stays_large(server, caplog, refusal):
    server.answer = lambda request: refusal if max(map(len, request["input"])) > 300 else None
    embedder = fresh(server, cache="false")
    vectors = embedder.embed(["piano " * 60 + "mug " * 60, "plate", "mug"])
    assert (vectors == embedder.embed(["piano", "plate", "mug"])).all(axis=1).tolist()[1:] == [True, True]
    assert sizes(server)[-1] == 3 and "piano piano" in caplog.text
    assert vectors[0] @ embedder.embed(["piano"])[0] > 0.99


def test_a_refusal_that_no_shortening_mends_is_an_error(server):
    server.answer = lambda request: error(400, "Unknown model toy")
    with pytest.raises(InputError, match="Unknown model"):
        fresh(server).embed(["mug", "plate"])
    assert sizes(server) == [2]
    server.answer = lambda request: error(400, "No reason")
    with pytest.raises(InputError, match=r"No reason.*even the start of 'mug"):
        fresh(server).embed(["mug " * 100])


def test_wrong_options_are_explained(monkeypatch):
    with pytest.raises(InputError, match=r"embedder\.batch=0: give a whole number"):
        embedder_from({"embedder.batch": "0"})
    with pytest.raises(InputError, match=r"Did you mean 'embedder\.base_url'"):
        embedder_from({"embedder.baseurl": "x"})
    with pytest.raises(InputError, match=r"embedder\.base_url is stored with the run"):
        load_embedder("openai/toy", base_url="http://me:secret@127.0.0.1:9/v1")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"install \S+\[embedders\]"):
        load_embedder("e5-small-v2").embed(["mug"])


def test_a_sentence_transformer_agrees_with_the_onnx_default_and_uses_its_saved_prompts():
    pytest.importorskip("sentence_transformers")
    if default_embedder() is None:
        pytest.skip("MiniLM cannot be downloaded")
    texts = ["The mug is in the sink.", "Rain again."]
    local, onnx = load_embedder("hf/sentence-transformers/all-MiniLM-L6-v2"), load_embedder()
    assert np.allclose(local.embed(texts), onnx.embed(texts), atol=1e-4)
    local._encoder._model.prompts["query"] = "find: "
    assert np.allclose(local.embed(["mug"], query=True), onnx.embed(["find: mug"]), atol=1e-4)
    assert np.allclose(local._encoder.encode(["mug"], True, prompted=True), onnx.embed(["mug"]), atol=1e-4)
