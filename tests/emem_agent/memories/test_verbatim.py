import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import toy_memory
from emem_agent import InfrastructureError, InputError, Record
from emem_agent.embedders import load_embedder
from emem_agent.memories import verbatim
from emem_agent.memories.times import named_spans
from emem_agent.memories.verbatim import Verbatim
from emem_agent.testing import DIALOGUE
from toy_memory import HASHED, SYNONYMS, cited, context

PETS = [Record("hound", "A hound slept here."), *(Record(f"n{n}", f"Note {n}{n} of a list.") for n in range(9))]


def filled(records, path=None, **settings):
    memory = Verbatim(context(**settings), path=path)
    for record in records:
        memory.write(record)
    return memory


def test_forgetting_keeps_each_remaining_turn_with_its_own_vector(tmp_path):
    def scores(memory):
        return [(found.text, found.score) for found in memory.search("the geranium pot", 100)]

    with filled(DIALOGUE, tmp_path / "m.db") as memory:
        before = scores(memory)
        assert memory.forget([DIALOGUE[0].id, DIALOGUE[2].id]) == 2
        assert memory.forget(since=datetime(2999, 1, 1)) == 0
    with filled([], tmp_path / "m.db") as memory:
        assert scores(memory) == scores(filled([DIALOGUE[1], *DIALOGUE[3:]])) != before
        with pytest.raises(InputError, match="give one of"):
            memory.forget()


def test_turns_come_back_unchanged_after_reopening(tmp_path):
    filled(DIALOGUE, tmp_path / "m.db").close()
    with filled(DIALOGUE[:3], tmp_path / "m.db") as memory:
        found = memory.search("the geranium pot", 100)
        assert found[0].records == (DIALOGUE[4],)
        assert len(found) == len(DIALOGUE)
        with pytest.raises(InputError, match="'turn-0' already belongs"):
            memory.write(Record("turn-0", "Something else."))


def test_vectors_find_what_words_miss():
    assert cited(filled(PETS, embedder=SYNONYMS).search("dog", 1)) == ["hound"]
    assert cited(filled(PETS, embedder=SYNONYMS, vectors=0).search("dog", 1)) != ["hound"]


@pytest.mark.parametrize(
    ("query", "month"),
    [("in March", 3), ("on 10 May 2023", 5), ("2023-01-09", 1), ("two months ago", 5), ("most recently", 7)],
)
def test_time_tells_equal_turns_apart(query, month):
    times = [datetime(2023, month, 10, tzinfo=UTC) for month in (3, 7, 1, 5)]
    walks = [Record(str(time.month), "We went for a walk.", time) for time in times]
    assert cited(filled([*walks, Record("undated", walks[0].text)]).search(f"walk {query}", 1)) == [str(month)]


@pytest.mark.parametrize(
    ("query", "spans"),
    [
        ("May I ask what June said?", []),
        ("on 31 February 2023", []),
        ("on Dec. 31st, 2022", [("2022-12-31", "2023-01-01")]),
        ("in December", [("2022-12-01", "2023-01-01"), ("2023-12-01", "2024-01-01")]),
        ("during 2022", [("2022-01-01", "2023-01-01")]),
        ("yesterday", [("2023-06-09", "2023-06-10")]),
    ],
)
def test_dates_in_a_query(query, spans):
    found = named_spans(query, datetime(2022, 3, 1), datetime(2023, 6, 10, 15))
    assert [(str(start.date()), str(end.date())) for start, end in found] == spans


def test_a_reply_is_found_by_the_question_before_it_but_not_across_sessions():
    texts = [("a", "Hello."), ("b", "Which instrument do you play?"), ("b", "Cello."), ("b", "Oh."), ("b", "Hm.")]
    records = [Record(text, text, session=session) for session, text in texts]
    found = cited(filled(records).search("instrument", 5))
    assert (found[1], found[-1]) == ("Cello.", "Hello.")


def test_the_packet_stays_within_its_budget():
    packet = filled(DIALOGUE).packet("the spare key", tokens=30)
    assert packet.lines[0] == DIALOGUE[4].text
    assert packet.tokens <= 30


def test_a_reranker_reorders_only_the_top(monkeypatch):
    class Contrary:
        def predict(self, pairs, **_):
            return np.arange(len(pairs)) * 100.0 - 500

    monkeypatch.setattr(verbatim, "_cross_encoder", lambda name: Contrary())
    plain = cited(filled(DIALOGUE).search("spare key", 6))
    assert cited(filled(DIALOGUE, reranker="x", rerank_top=3).search("spare key", 6)) == plain[2::-1] + plain[3:]


def test_the_old_embedder_serves_until_the_new_index_is_whole():
    memory = filled(PETS, embedder=SYNONYMS, reindex_batch=4)
    memory.change_embedder(load_embedder(HASHED))
    assert (cited(memory.search("dog", 1)), memory.serving) == (["hound"], SYNONYMS)
    memory.write(Record("late", "Another hound."))
    assert (set(cited(memory.search("dog", 2))), memory.serving) == ({"hound", "late"}, SYNONYMS)
    assert memory.reindex()
    assert memory.serving == HASHED
    assert "hound" not in cited(memory.search("dog", 2))


def test_an_outage_of_the_new_embedder_does_not_stop_searches():
    class Down:
        name = identity = "down"

        def embed(self, texts, *, query=False):
            raise InfrastructureError("no route")

    memory = filled(PETS, embedder=SYNONYMS)
    memory.change_embedder(Down())
    assert cited(memory.search("dog", 1)) == ["hound"]


KILLED = """
import os, signal, sys
from toy_memory import *
from emem_agent import Record
from emem_agent.embedders import load_embedder
from emem_agent.memories.verbatim import Verbatim

memory = Verbatim(context(reindex_batch=4), path=sys.argv[1], previous=load_embedder(SYNONYMS))
memory.write(Record("last", "Written just before the end."))
memory.reindex(1)
Hashed.embed = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
memory.reindex()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_change_of_embedder_survives_a_kill_and_resumes(tmp_path, monkeypatch):
    path = tmp_path / "m.db"
    with filled(PETS, path, embedder=SYNONYMS) as memory:
        memory.search("dog", 1)
    killed = subprocess.run([sys.executable, "-c", KILLED, path], cwd=Path(toy_memory.__file__).parent)
    assert killed.returncode == -signal.SIGKILL

    embedded, embed = [], load_embedder(HASHED).embed
    monkeypatch.setattr(
        load_embedder(HASHED), "embed", lambda texts, **kw: embedded.extend(texts) or embed(texts, **kw)
    )
    with Verbatim(context(reindex_batch=4), path=path, previous=load_embedder(SYNONYMS)) as memory:
        assert (cited(memory.search("dog", 1)), memory.serving) == (["hound"], SYNONYMS)
        assert memory.reindex()
        assert len(embedded) == len(PETS) + 1 - 4
        assert cited(memory.search("the end", 1)) == ["last"]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (len(PETS) + 1,)


def test_a_file_cannot_make_us_load_the_code_that_it_names(tmp_path, caplog):
    filled(PETS, tmp_path / "m.db", embedder=SYNONYMS).close()
    with Verbatim(context(reindex_batch=1), path=tmp_path / "m.db") as memory:
        assert (cited(memory.search("hound", 1)), memory.serving) == (["hound"], None)
    assert "words and time alone" in caplog.text


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2"),
        ("PRAGMA application_id = 0", "another program"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, script, cause):
    path = tmp_path / "m.db"
    if script:
        filled(PETS, path).close()
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
    else:
        path.write_text("my notes\n" * 50)
    before = path.read_bytes()
    with pytest.raises(InputError, match=f"m.db.*{cause}"):
        Verbatim(context(), path=path)
    assert path.read_bytes() == before


def test_a_file_has_one_owner_at_a_time(tmp_path):
    with filled(PETS, tmp_path / "m.db"), pytest.raises(InputError, match="open elsewhere"):
        Verbatim(context(), path=tmp_path / "m.db")
