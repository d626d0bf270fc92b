"""Runs of episodes with many tasks."""

import json
import os
import signal
from pathlib import Path

import pytest

from emem_agent import InfrastructureError, InputError
from emem_eval import evaluate
from emem_eval.reports.comparison import compare
from emem_eval.reports.formats import document_of, render
from emem_eval.reports.report import report
from emem_eval.runner.estimate import estimate
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from model_server import ModelServer, error, images_of, text_of
from runs import outcome
from small_life import Listener, SmallLives

FAULT = "EMEM_TEST_FAULT"


class Fragile(Listener):
    """In the third task, once it has paid, it does what the environment variable says."""

    def act(self, task):
        action, fault = super().act(task), os.environ.get(FAULT) if task.number == 2 else None
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault:
            raise KeyboardInterrupt if fault == "interrupt" else InfrastructureError("down")
        return action


@pytest.fixture(scope="module")
def lives(dataset):
    return SmallLives(dataset)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def run(lives, server, tmp_path):
    usual = {"model": "openai/test", "base_url": server.url, "renderer": "cpu"}
    return lambda out="run", agent=Fragile, **more: evaluate(lives, agent, tmp_path / out, **usual | more)


def paid(server):
    return [request for request in server.requests if "Pay for" in text_of(request)]


def test_a_summary_counts_tasks_senses_and_frames(run, server, tmp_path):
    summary = run()
    assert (summary["episodes"], summary["histories"], summary["wanted"]) == (16, 4, 16)
    whole = {"success": 1, "goal_reached": 1, "pair_success": 1, "memory_error": 0, "chance": 0.25}
    assert summary["mean"] == summary["seen"] == summary["told"] == whole
    assert summary["frames_sent"] == sum(len(images_of(request)) for request in paid(server)) == 32
    stored = Run(tmp_path / "run")
    assert (stored.manifest["format"], stored.settings["scoring_rules"]) == (2, 3)
    assert {result.usage.calls for result in stored.results().values()} == {2}
    assert [event["event"] for event in stored.trace("life-00001-b-03")] == ["call", "kept", "evidence", "call", "move"]


@pytest.mark.parametrize(("fault", "kept"), [("interrupt", 2), ("outage", 6), ("kill", 4)])
def test_a_stopped_run_keeps_its_tasks_and_pays_for_nothing_twice(run, server, tmp_path, monkeypatch, fault, kept):
    run("whole", limit=2)
    server.requests.clear()
    monkeypatch.setenv(FAULT, fault)
    monkeypatch.setattr("emem_eval.runner.driver._PASSES", 1)
    try:
        summary = run(limit=2, workers=int(fault == "kill"), threads=1)  # Or a kill could cut the twin's call short.
        assert not summary["complete"] and summary["model_calls"] == len(paid(server))
    except KeyboardInterrupt:
        assert fault == "interrupt"
    assert sum(result.success for result in Run(tmp_path / "run").results().values()) == kept
    monkeypatch.delenv(FAULT)
    assert run(limit=2)["complete"] and len(paid(server)) == 16
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")
    rows = map(json.loads, Path(tmp_path, "run/results.jsonl").read_text().splitlines())
    assert sum(row["ending"] == "goal" for row in rows) == 8


@pytest.mark.parametrize(
    "refusal", [error(400, "Blocked by the content policy.", code="content_filter"), error(500, "")]
)
def test_a_request_that_always_fails_costs_its_task_and_the_run_completes(run, server, refusal):
    server.answer = lambda request: refusal if "Pay for step 24:" in text_of(request) else None
    summary = run(limit=2, options={"model.retries": 0})
    assert summary["complete"] and (summary["endings"]["request_refused"], summary["endings"]["goal"]) == (2, 6)
    assert summary["spent"]["calls"] == summary["model_calls"] == 14


def test_a_family_chooses_tasks_and_cannot_change(run):
    summary = run(families=["hearsay"])
    assert list(summary["families"]) == ["hearsay"] and summary["episodes"] == 8 and summary["mean"]["success"] == 1
    assert summary["seen"]["success"] is None and summary["model_calls"] == 4 * 6
    with pytest.raises(InputError, match=r"families was \['hearsay'\]"):
        run()
    with pytest.raises(InputError, match="It has passive, hearsay"):
        run("other", families=["life"])


def test_a_dry_run_counts_every_task(lives, server):
    asked = Evaluation(agent=Listener, model="openai/test", base_url=server.url, renderer="cpu")
    foretold = estimate(lives, asked, None, Resources())
    assert (foretold["episodes"], foretold["histories"], foretold["likely"]["calls"]) == (16, 4, 32)


def test_a_report_breaks_a_life_down_and_clusters_by_twin_lives(run, tmp_path):
    run(), run("random", "random", model=None, base_url=None)
    figures = report([tmp_path / "run", tmp_path / "random"])
    tables = {table.title.partition(",")[0]: table.rows for table in document_of(figures).tables}
    assert [row[:3] for row in tables["Success by sense"]] == [["seen", "8", "25.0"], ["told", "8", "25.0"]]
    assert [row[0] for row in tables["Success by family"]] == ["hearsay", "passive"]
    assert tables["Success by gap"][0][:2] == ["0 to 300 steps", "16"]
    assert [row[1:3] for row in tables["Memory at each task"]] == [["25", "40"], ["0", "0"]]
    assert "few pairs of twin lives: only 2" in str(figures["notes"]) and "kept_bytes.most,40" in render(figures, "csv")
    assert "gap,0 to 300 steps,16,success,1.0" in render(figures, "csv")


def test_a_comparison_breaks_a_life_down_as_the_report_does(run, tmp_path):
    class Deaf(Listener):
        def act(self, task):
            return "done" if task.number % 2 else super().act(task)

    run(), run("deaf", Deaf)
    found = compare(tmp_path / "run", tmp_path / "deaf")
    assert found["clustered_by"] == "twin lives" and found["gaps"]["0 to 300"]["difference"] == 0.5
    assert {sense: one["difference"] for sense, one in found["senses"].items()} == {"seen": 0, "told": 1}
    assert "# 16 tasks" in (shown := render(found, "markdown")) and "| told | 100.0 | 0.0 |" in shown
    assert ",told,success,8," in render(found, "csv")
