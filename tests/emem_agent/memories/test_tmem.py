import pytest

from emem_agent import FormatError, InfrastructureError, Record, RequestRefused
from emem_agent.embedders import DEFAULT, load_embedder
from emem_agent.embedders.onnx import default_embedder
from emem_agent.memories.tmem import TMem
from emem_agent.memories.words import FUNCTION_WORDS, terms
from toy_memory import HASHED, Scribe, cited, context, turns_of

CUE = "Maya's throat swelled shut after one shrimp."
QUERY = "Where should we book the team dinner?"
OTHERS = ["The team meets on Mondays.", "I read a book on the train.", "Dinner was late.", "We booked a van."]
TRIGGER = "choosing where to book a team dinner"


def imagination(kind):
    """A model that gives each scene its own topic, and the cue one trigger of one kind."""

    def read(material):
        (text,) = turns_of(material)
        only = {kind: TRIGGER} if text == CUE else {}
        fact = {"text": text, "turns": [1], "entity": only.get("entity", ""), "bridges": [only.get("bridge", "")]}
        return {"topic": text, "profile": only.get("scene", ""), "facts": [fact], "horizons": [only.get("horizon", "")]}

    return Scribe(Reading=read)


def filled(texts, model, session=None, **settings):
    memory = TMem(context(model, **settings))
    for text in texts:
        memory.write(Record(text, text, session=session or text))
    return memory


@pytest.mark.parametrize("embedder", [HASHED, DEFAULT])
@pytest.mark.parametrize("kind", ["entity", "scene", "bridge", "horizon"])
def test_a_trigger_finds_a_memory_that_shares_neither_words_nor_meaning(kind, embedder, tmp_path, monkeypatch):
    monkeypatch.setenv("EMEM_CACHE", str(tmp_path))
    if embedder == DEFAULT and default_embedder() is None:
        pytest.skip("MiniLM cannot be downloaded")
    assert not set(terms(CUE, FUNCTION_WORDS)) & set(terms(QUERY, FUNCTION_WORDS))
    query, *texts = load_embedder(embedder).embed([QUERY, CUE, *OTHERS])
    assert min(range(len(texts)), key=lambda place: texts[place] @ query) == 0

    settings = {"embedder": embedder, "topics": 2}
    found = filled([CUE, *OTHERS], imagination(kind), triggers=10, **settings).search(QUERY, 10)
    assert cited(found)[0] == CUE
    assert not any(TRIGGER in piece.text for piece in found)
    assert CUE not in cited(filled([CUE, *OTHERS], imagination(kind), triggers=0, **settings).search(QUERY, 10))


def test_like_triggers_and_topics_merge_as_they_arrive():
    horizons = iter(["planning trips", "Planning a trip", "fixing the roof"])
    memory = filled(["one", "two", "three"], Scribe(Reading=lambda material: {"horizons": [next(horizons)]}))
    assert memory.triggers["horizon"].targets == [{(0, None), (1, None)}]
    assert set(cited(memory.search("trip planning", 2))) == {"one", "two"}
    assert memory.triggers["horizon"].texts == ["planning trips", "fixing the roof"]
    assert memory.topics.targets == [{0, 1, 2}]


def test_the_model_cuts_scenes_and_the_last_stays_open_for_more():
    model = Scribe(Cuts=lambda material: {"starts": [3, 5, 99]})
    filled(list("abcdefg"), model, session="one", window=6).search("a", 1)
    scenes = ["".join(turns_of(material)) for kind, material in model.asked if kind == "Reading"]
    assert scenes == ["ab", "cd", "efg"]


def test_a_repeated_fact_is_kept_once_and_a_turn_that_no_fact_cites_is_kept():
    facts = [{"text": "Someone plays the cello.", "turns": [1, 7], "entity": "music", "bridges": []}] * 2
    memory = filled(
        ["I play it.", "The key is in the shed."], Scribe(Reading=lambda _: {"facts": facts}), session="one"
    )
    assert [(piece.text, cited([piece])) for piece in memory.search("cello", 5)] == [
        ("Someone plays the cello.", ["I play it."]),
        ("The key is in the shed.", ["The key is in the shed."]),
    ]


def test_a_failed_call_loses_no_turn():
    def outage(material):
        model.changes.clear()
        raise InfrastructureError("down")

    memory = filled(["cello"], model := Scribe(Reading=outage))
    with pytest.raises(InfrastructureError):
        memory.write(Record("piano", "piano", session="next"))
    assert sorted(cited(memory.search("cello and piano", 5))) == ["cello", "piano"]


@pytest.mark.parametrize("error", [FormatError("it loops"), RequestRefused("it was filtered")])
def test_a_bad_reply_is_traced_and_its_turns_can_still_be_found(error):
    def fail(material):
        raise error

    traced, words = [], ["cello", "piano", "flute", "drum", "harp"]
    model = Scribe(Cuts=fail, Reading=fail)
    memory = filled(words, model, session="one", trace=lambda event, **fields: traced.append((event, fields["reason"])))
    assert cited(memory.search("flute", 1)) == ["flute"] and traced == [("lost_write", str(error))] * 2
