import csv
import io

import pytest

from emem_agent import InputError
from emem_bench.jobs.in_process import InProcessExecutor
from emem_eval.dialogue.running import Retrieval, run_retrieval
from emem_eval.reports.comparison import compare
from emem_eval.reports.formats import render
from made_up_runs import results, write_run
from retrieval_data import write_lmeb

FORGETFUL = """
class Forgetful:
    def write(self, record): ...
    def search(self, query, k): return []
"""


def test_33_against_7(tmp_path):
    first = write_run(tmp_path / "a", results([1] * 33 + [0] * 7 + [1] * 30 + [0] * 30), "one")
    second = write_run(tmp_path / "b", results([0] * 33 + [1] * 7 + [1] * 30 + [0] * 30), "other")
    comparison = compare(first, second)
    found = comparison["mean"]["success"]
    assert (found["first_higher"], found["second_higher"], found["difference"]) == (33, 7, pytest.approx(0.26))
    assert 0 < found["interval"][0] < 0.26 < found["interval"][1]
    assert found["p"] < found["p_clustered"] < 0.01  # Twins went together, so homes are the weaker evidence.
    assert "| 33 | 7 | 0.00004 |" in render(comparison, "markdown")
    assert compare(second, first)["mean"]["success"]["difference"] == pytest.approx(-0.26)


def test_only_shared_episodes_are_compared_and_that_is_said(tmp_path):
    first, second = write_run(tmp_path / "a", results([1, 1, 0, 0]), "long"), write_run(tmp_path / "b", results([1, 1]))
    comparison = compare(first, second)
    assert (comparison["episodes"], comparison["mean"]["success"]["difference"]) == (2, 0)
    assert "not 2 of long" in comparison["notes"][-1]


def test_runs_that_cannot_be_paired_are_refused(tmp_path):
    first = write_run(tmp_path / "a", results([1, 1]))
    with pytest.raises(InputError, match="no episode in common"):
        compare(first, write_run(tmp_path / "b", results([1, 1], "dynamic")))
    with pytest.raises(InputError, match="differ in track"):
        compare(first, write_run(tmp_path / "c", results([1, 1]), track="captioned"))
    with pytest.raises(InputError, match="`metric`"):
        compare(first, first, "ndcg@10")


def test_retrieval_runs_are_compared_query_by_query(tmp_path):
    data, own = write_lmeb(tmp_path / "data"), tmp_path / "own.py"
    own.write_text(FORGETFUL)
    summary = run_retrieval(data, Retrieval("bm25"), tmp_path / "a", InProcessExecutor())
    run_retrieval(data, Retrieval(f"{own}:Forgetful"), tmp_path / "b", InProcessExecutor())
    comparison = compare(tmp_path / "a", tmp_path / "b", "recall@3")
    found = comparison["mean"]["ndcg@10"]
    assert found["difference"] == pytest.approx(summary["mean"]["ndcg@10"])
    assert (found["first_higher"], found["p"], comparison["clustered_by"]) == (3, 0.25, "pool")
    rows = csv.DictReader(io.StringIO(render(comparison, "csv")))
    assert {row["group"]: row["first"] for row in rows if row["group"] != "mean"} == {"both": "0.5", "facts": "1.0"}
    assert "A is bm25" in render(comparison, "latex")
    with pytest.raises(InputError, match="only one of them is a retrieval run"):
        compare(tmp_path / "a", write_run(tmp_path / "c", results([1, 1])))
