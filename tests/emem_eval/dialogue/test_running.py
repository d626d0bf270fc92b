import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from embedding_server import EmbeddingServer
from emem_agent import InputError
from emem_bench.errors import IncompleteError
from emem_bench.jobs.in_process import InProcessExecutor
from emem_eval.dialogue.results import pair_runs, read_pools
from emem_eval.dialogue.running import Retrieval, run_retrieval
from model_server import FILTERED, OVERFLOW, QUOTA, ModelServer, text_of
from retrieval_data import longmemeval, write_lines, write_lmeb
from toy_memory import HASHED

OWN = """
from emem_agent import Evidence, Record
class Own:
    def __init__(self, context):
        self.records, self.trace = [], context.trace
    def write(self, record):
        self.records.append(record)
    def search(self, query, k):
        {}
"""


@pytest.fixture
def run(tmp_path):
    data = write_lmeb(tmp_path / "data")
    return lambda memory="bm25", out="run", **asked: run_retrieval(
        data, Retrieval(memory, **asked), tmp_path / out, InProcessExecutor()
    )


def own(tmp_path, body):
    return f"{write_lines(tmp_path / 'own.py', [OWN.format(body)])}:Own"


def test_subsets_weigh_equally_in_the_mean_and_queries_keep_to_their_pools(run):
    summary = run()
    assert {name: scores["recall@1"] for name, scores in summary["subsets"].items()} == {"both": 0.5, "facts": 1}
    assert (summary["queries"], summary["mean"]["recall@1"], summary["pooled"]["recall@1"]) == (3, 0.75, 2.5 / 3)
    assert summary["memory_types"]["unspecified"]["recall@1"] == 0.75


def test_the_means_are_lmebs(tmp_path):
    right, wrong = "q\tyes\t1", "q\tno\t1"
    verdicts = {f"Dialogue/A/{name}": right for name in "xyz"} | {"Dialogue/B/x": wrong, "Episodic/C/deep/x": right}
    for name, line in verdicts.items():
        write_lines(
            tmp_path / "data" / name / "corpus.jsonl", [{"id": id, "text": f"say {id}"} for id in ("yes", "no")]
        )
        write_lines(tmp_path / "data" / name / "queries.jsonl", [{"id": "q", "text": "yes"}])
        write_lines(tmp_path / "data" / name / "qrels.tsv", [line])
    summary = run_retrieval(tmp_path / "data", Retrieval("bm25"), tmp_path / "run", InProcessExecutor())
    tasks = {name: (scores["queries"], scores["ndcg@1"]) for name, scores in summary["tasks"].items()}
    assert tasks == {"Dialogue/A": (3, 1), "Dialogue/B": (1, 0), "Episodic/C": (1, 1)}
    assert summary["memory_types"]["dialogue"]["ndcg@1"] == 0.5
    assert [summary[name]["ndcg@1"] for name in ("mean", "mean_of_types", "pooled")] == [2 / 3, 0.75, 0.8]


def test_a_memory_learns_when_a_question_is_asked(tmp_path):
    item = longmemeval() | {"question": "What did I buy 10 days ago?", "question_date": "2023/05/21 (Sun) 10:00"}
    item["haystack_dates"] = ["2023/05/11 (Thu) 09:00", "2023/05/01 (Mon) 10:00"]
    asked, scores = Retrieval("verbatim", options={"embedder": HASHED}), []
    for name, given in ("dated", item), ("undated", item | {"question_date": None}):
        data = write_lines(tmp_path / f"{name}.json", [given])
        scores.append(run_retrieval(data, asked, tmp_path / name, InProcessExecutor())["mean"]["recall@1"])
    assert scores == [1, 0]


def test_an_over_long_document_is_shortened_and_named_in_every_run(run, tmp_path, monkeypatch):
    monkeypatch.setenv("EMEM_CACHE", str(tmp_path / "cache"))
    corpus = tmp_path / "data/corpus.jsonl"
    corpus.write_text(corpus.read_text("utf-8").replace("a piano.", "a piano." + " Well." * 500), "utf-8")
    with EmbeddingServer(lambda request: OVERFLOW if max(map(len, request["input"])) > 500 else None) as server:
        options = {"embedder": "openai/toy", "embedder.base_url": server.url}
        first, again = run("dense", options=options), run("dense", "again", options=options)
        assert run("dense", options=options | {"embedder.batch": "2"}) == first
    assert first["problems"]["shortened"]["examples"] == ["facts/scene_2_q_1: scene_2_session_1_turn_2"]
    assert (again["problems"], first["subsets"]["facts"]["recall@1"]) == (first["problems"], 1)


def test_at_session_level_any_turn_of_a_session_finds_it(run):
    assert run(level="session")["subsets"]["both"]["all_recall@1"] == 1


def test_the_curve_counts_only_what_fits_in_the_budget(run, tmp_path):
    memory = own(tmp_path, "return [Evidence(r.id + ' word' * 100, 1, (r,)) for r in self.records]")
    scores = run(memory)["subsets"]["both"]
    assert (scores["recall@3"], scores["evidence@128"], scores["evidence@256"]) == (1, 0.5, 1)


def test_instructions_reach_the_memory_by_subset(run, tmp_path):
    path = write_lines(tmp_path / "tasks.json", [{"Talk": {"both": "Find both", "facts": "Find one"}}])
    memory = own(tmp_path, "self.trace('note', text=query); return []")
    notes = run(memory, instructions=path, pools="1")["notes"]
    assert notes == ["Instruct: Find both\nQuery: fence", "Instruct: Find one\nQuery: greyhound"]
    with pytest.raises(InputError, match="no instruction for the subset 'facts'"):
        run(instructions=write_lines(path, [{"both": "Find both"}]))


def test_failed_queries_and_made_up_ids_count_against_a_memory(run, tmp_path):
    body = "return [Evidence('x', 1 / (query != 'piano'), (r,)) for r in (Record('ghost', 'x'), *self.records)]"
    summary = run(own(tmp_path, body))
    assert (summary["queries"], summary["subsets"]["facts"]["mrr@10"]) == (3, 0.25)
    assert summary["failures"] == {"ZeroDivisionError: division by zero": 1}
    assert summary["problems"]["unknown_results"]["examples"] == ["ghost"]


def test_a_stopped_run_resumes_and_pays_for_no_reply_twice(run, tmp_path):
    with ModelServer() as server:
        asked = {"options": {"embedder": HASHED}, "model": "openai/test", "base_url": server.url}
        whole = run("tmem", "whole", **asked)
        server.requests.clear()
        server.script(None, QUOTA)
        with pytest.raises(IncompleteError, match="quota"):
            run("tmem", **asked)
        with pytest.raises(InputError, match="unfinished"):
            pair_runs(tmp_path / "run", tmp_path / "whole")
        assert run("tmem", **asked)["mean"] == whole["mean"]
        assert len(server.requests) - 1 == whole["model_calls"] == 3


def test_a_request_that_is_always_refused_costs_its_write_or_its_query_and_the_run_completes(run):
    def answer(request):
        return FILTERED if "greyhound" in text_of(request) else None

    with ModelServer(answer) as server:
        asked = {"options": {"embedder": HASHED}, "model": "openai/test", "base_url": server.url}
        written, searched = run("tmem", **asked), run("memgas", "other", **asked)
    assert (written["queries"], written["lost_writes"], written["failures"]) == (3, 2, {})
    assert searched["queries"] == 3 and "RequestRefused" in str(searched["failures"])


def test_a_token_cap_stops_a_run_and_a_higher_one_resumes_it(run):
    with ModelServer() as server:
        asked = {"options": {"embedder": HASHED}, "model": "openai/test", "base_url": server.url}
        with pytest.raises(IncompleteError, match="`token_cap` is 1"):
            run("tmem", token_cap=1, **asked)
        before = len(server.requests)
        assert run("tmem", token_cap=10**9, **asked)["model_calls"] == 3 == 1 + len(server.requests) - before


def test_a_run_is_not_resumed_by_a_memory_whose_module_has_changed(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write_lines(tmp_path / "edited_memory.py", [OWN.format("return []")])
    assert run("edited_memory:Own") == run("edited_memory:Own")
    write_lines(tmp_path / "edited_memory.py", [OWN.format("return list(self.records)")])
    with pytest.raises(InputError, match="memory_source was"):
        run("edited_memory:Own")


def test_a_folder_belongs_to_one_command_but_not_to_a_mistyped_one(run):
    with pytest.raises(InputError, match=r"memory\.k2: this memory has no such"):
        run(options={"memory.k2": "1"})
    assert run()["mean"] == run()["mean"]
    with pytest.raises(InputError, match="level was 'turn' and is now 'session'"):
        run(level="session")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"options": {"k1": "1"}}, r"as in memory\.k1"),
        ({"options": {"embedder": HASHED}}, "bm25 uses none"),
        ({"base_url": "http://127.0.0.1:9"}, "`base_url` needs `model`"),
        ({"pools": "2-3"}, "from 1 to 2"),
        ({"memory": "tmem"}, "tmem` needs a model"),
    ],
)
def test_a_wrong_option_is_explained(run, asked, message):
    with pytest.raises(InputError, match=message):
        run(**asked)


def test_runs_pair_query_by_query_if_they_share_data_and_level(run, tmp_path):
    run(), run(own(tmp_path, "return []"), "empty"), run(out="sessions", level="session")
    pairs = pair_runs(tmp_path / "run", tmp_path / "empty")
    assert [(pair.id, pair.first["recall@1"], pair.second["recall@1"]) for pair in pairs] == [
        ("scene_1_q_2", 0.5, 0),
        ("scene_1_q_1", 1, 0),
        ("scene_2_q_1", 1, 0),
    ]
    with pytest.raises(InputError, match="cannot be compared: level"):
        pair_runs(tmp_path / "run", tmp_path / "sessions")


COMMAND = "import typer; from emem_eval.commands.retrieval import retrieval; typer.run(retrieval)"


def test_the_command_prints_one_object_and_shows_unknown_ids(tmp_path):
    data = write_lmeb(tmp_path / "data")
    with (data / "both/qrels.tsv").open("a") as file:
        file.write("scene_1_q_2\tghost\t1\n")
    command = [sys.executable, "-c", COMMAND, data, "--memory", "bm25", "--workers", "1", "--out", tmp_path / "run"]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["subsets"]["both"]["recall@10"] == pytest.approx(1 / 3)
    assert "ghost" in done.stderr
    assert "mean of subsets" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_name_that_the_terminal_cannot_show_is_still_printed(tmp_path):
    (write_lmeb(tmp_path) / "both").rename(tmp_path / "厨房")
    command = [sys.executable, "-m", "emem_bench", "retrieval", tmp_path, "--memory", "bm25", "--workers", "0"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u53a8\u623f" in done.stdout


@pytest.mark.skipif("EMEM_TEST_DATA" not in os.environ, reason="needs LoCoMo in EMEM_TEST_DATA")
def test_locomo_documents_are_as_long_as_those_of_lmeb_and_bm25_nears_the_published_score(tmp_path):
    from emem_eval.dialogue.reading import read_tasks

    path = Path(os.environ["EMEM_TEST_DATA"], "locomo/locomo10.json")
    lengths = [len(record.text) for pool in read_tasks(path).pools for record in pool.records]
    assert (len(lengths), sum(lengths), min(lengths), max(lengths)) == (5882, 1_169_144, 74, 532)  # MTEB's statistics.
    summary = run_retrieval(path, Retrieval("bm25"), tmp_path, InProcessExecutor())
    assert summary["mean"]["ndcg@10"] == pytest.approx(0.4216, abs=0.02)
    assert len(read_pools(tmp_path)) == 10
