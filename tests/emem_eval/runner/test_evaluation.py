"""Runs in this process, on workers that the tests share."""

import io
import json
import shutil
import zipfile
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest
from PIL import Image

from emem_agent import InputError, prompts
from emem_agent.models.usage import text_tokens
from emem_agent.packing import BUDGET
from emem_bench.datasets.frames import frame_name
from emem_bench.datasets.opening import open_dataset
from emem_bench.jobs.local import LocalExecutor
from emem_eval.runner.estimate import estimate
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from model_server import OVERFLOW, QUOTA, ModelServer, error, schema_of, text_of
from runs import calls, outcome, wander

PRICES = {"model.input_price": 2, "model.output_price": 10}


@pytest.fixture(scope="module")
def workers():
    with LocalExecutor(1, 4) as executor:
        yield executor


@pytest.fixture
def server():
    with ModelServer(wander) as server:
        yield server


@pytest.fixture
def ask(server):
    usual = {"agent": "no-memory", "track": "captioned", "model": "openai/test", "base_url": server.url, "limit": 4}
    return lambda **changes: Evaluation(**usual | changes)


@pytest.fixture
def run(dataset, workers, ask, tmp_path):
    def run(out="run", data=dataset, executor=workers, **changes):
        return evaluate(open_dataset(data), ask(**changes), tmp_path / out, executor)

    return run


def test_a_finished_run_makes_no_request(run, server):
    first, requests = run(), len(server.requests)
    assert first["complete"] and first["model_calls"] == len(calls(server)) == 4 * 8
    assert run() == first and len(server.requests) == requests


def test_a_higher_limit_goes_on_and_a_lower_one_is_refused(run, server, tmp_path):
    run(limit=2), run(limit=6)
    assert len(calls(server)) == 6 * 8
    run("at-once", limit=6)
    assert outcome(tmp_path / "run") == outcome(tmp_path / "at-once")
    with pytest.raises(InputError, match="2 episodes that this command leaves out"):
        run(limit=4)


@pytest.mark.parametrize("agent", ["no-memory", "odd_agents:Swallower"])
def test_a_token_cap_stops_within_episodes_and_a_higher_one_pays_for_nothing_twice(run, server, tmp_path, agent):
    whole = run("whole", agent=agent, options=PRICES)
    server.requests.clear()
    server.latency, cap = 0.1, whole["spent"]["prompt_tokens"] // 4
    part = run(agent=agent, token_cap=cap, options=PRICES)
    assert not part["complete"] and "`token_cap`" in part["stopped"]
    assert part["spent"]["calls"] == len(calls(server)) < 32 and 0 < part["cost"] < whole["cost"]
    requests = len(server.requests)
    assert run(agent=agent, token_cap=cap, options=PRICES) == part and len(server.requests) == requests
    server.latency = 0
    assert run(agent=agent, token_cap=100 * cap, options=PRICES)["complete"] and len(calls(server)) == 32
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


def test_a_spent_quota_stops_the_run_and_keeps_the_replies_in_flight(run, server, tmp_path):
    server.latency = 0.05
    server.script(*[wander] * 10, QUOTA)
    stopped = run()
    assert not stopped["complete"] and "quota" in stopped["stopped"] and not any(stopped["endings"].values())
    assert run()["complete"] and len(calls(server)) == 32 + 1


def test_only_infrastructure_errors_are_tried_again(run, server):
    server.script(None, OVERFLOW, error(400, "Something else."))
    summary = run(options={"model.retries": 0})
    assert summary["complete"] and +Counter(summary["endings"]) == {"context_overflow": 1, "step_limit": 3}
    assert len(calls(server)) == 2 + 3 * 8


def test_an_outage_stops_the_run_without_going_through_the_dataset(run, server):
    server.answer = lambda request: error(400, "Down.") if schema_of(request) else None
    summary = run(limit=16)
    assert "8 infrastructure errors in a row" in summary["stopped"] and summary["episodes"] < 16
    server.answer = None
    assert run(limit=16)["endings"]["gave_up"] == 16


def test_a_failed_preflight_leaves_no_folder(run, server, tmp_path):
    server.script(error(404, "The model `test` does not exist.", code="model_not_found"))
    with pytest.raises(InputError, match="no such model"):
        run()
    assert not (tmp_path / "run").exists()


def test_what_a_hung_episode_paid_for_counts(run, server):
    hanging = {"agent": "odd_agents:Payer", "options": {"then": "hang"}, "limit": 2}
    summary = run(executor=LocalExecutor(1, 2, patience=5), **hanging)
    assert summary["complete"] and summary["endings"]["agent_error"] == 2
    assert summary["model_calls"] == len(calls(server)) == 4 and summary["usage"]["prompt_tokens"] > 0


def test_what_a_crashed_episode_paid_for_counts_and_is_not_paid_again(run, server, tmp_path, monkeypatch):
    monkeypatch.setattr("emem_eval.runner.driver._PASSES", 1)
    (fault := tmp_path / "fault").touch()
    crashing = {"agent": "odd_agents:Payer", "options": {"then": str(fault)}, "limit": 2}
    summary = run(executor=LocalExecutor(), **crashing)
    assert not summary["complete"] and (summary["endings"]["infrastructure_error"], summary["model_calls"]) == (2, 4)
    fault.unlink()
    assert run(**crashing)["endings"]["gave_up"] == 2 and len(calls(server)) == 4


def test_torn_last_lines_cost_one_call_each_at_most(run, server, tmp_path):
    run()
    whole, folder = outcome(tmp_path / "run"), tmp_path / "run"
    last = list(Run(folder).results())[-1]
    for path in folder / "results.jsonl", Run(folder).replies(last).path:
        path.write_bytes(path.read_bytes()[:-20])
    run()
    assert outcome(folder) == whole and len(calls(server)) == 32 + 1


def test_workers_need_none_of_the_users_files(run, server, tmp_path):
    (folder := tmp_path / "mine" / "prompts").mkdir(parents=True)
    (folder / "act.jinja").write_text("My own words. " + (prompts.BUILT_IN / "act.jinja").read_text())
    memory = folder.parent / "memory.py"
    memory.write_text("class Blank:\n    write = lambda self, record: None\n    search = lambda self, query, k: []\n")
    server.script(lambda request: shutil.rmtree(folder.parent))  # At the preflight.
    summary = run(agent="retrieve", memory=f"{memory}:Blank", options={"prompts": str(folder)}, limit=2)
    assert summary["endings"]["step_limit"] == 2
    assert all("My own words." in text_of(request) for request in calls(server))


def test_a_run_is_not_resumed_after_an_edit_to_a_built_in_agent(run, monkeypatch):
    run(limit=2)
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"\n" * (path.name == "actor.py"))
    with pytest.raises(InputError, match="agent_source was"):
        run(limit=4)


def test_a_run_is_not_resumed_after_an_edit_to_a_subclasss_prompts(run, tmp_path):
    (folder := tmp_path / "prompts").mkdir()
    template, asked = folder / "act.jinja", {"agent": "odd_agents:Heir", "options": {"prompts": str(folder)}}
    template.write_text((prompts.BUILT_IN / "act.jinja").read_text())
    assert run(limit=2, **asked)["complete"]
    template.write_text("My own words. " + template.read_text())
    with pytest.raises(InputError, match=r"prompts\.act\.jinja was"):
        run(limit=4, **asked)


def test_a_damaged_dataset_file_is_named_and_the_rest_is_kept(run, dataset, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    (copy / "keys/interaction-00000.json.gz").write_bytes(b"cut")
    with pytest.raises(InputError, match="interaction-00000"):
        run(data=copy, limit=6)
    assert run(limit=6)["complete"]


def with_magenta_frames(dataset, folder, **settings):
    """A copy whose first pair has stored frames that no renderer would draw."""
    shutil.copytree(dataset, folder)
    manifest, png = json.loads((folder / "dataset.json").read_text()), io.BytesIO()
    Image.new("RGB", (8, 8), "magenta").save(png, "PNG")
    name = f"frames/{manifest['pairs'][0]['id']}.zip"
    (folder / "frames").mkdir()
    with zipfile.ZipFile(folder / name, "w") as archive:
        for step in range(200):
            archive.writestr(frame_name(0, step), png.getvalue())
    manifest["pairs"][0]["files"][name] = sha256((folder / name).read_bytes()).hexdigest()
    manifest["settings"] |= settings
    (folder / "dataset.json").write_text(json.dumps(manifest))
    return folder


@pytest.mark.parametrize("made", [{}, {"renderer": "older"}, {"backend": "ai2thor", "renderer": "unity"}])
def test_stored_frames_serve_only_their_own_renderer(run, dataset, tmp_path, made):
    copy = with_magenta_frames(dataset, tmp_path / "copy", **made)
    looker = {"agent": "odd_agents:Looker", "track": "vision", "model": None, "base_url": None, "limit": 2}
    summary = run(data=copy, backend="embedded", renderer="cpu", **looker)
    folder = Run(tmp_path / "run")
    stored = folder.trace(folder.manifest["episodes"][0])[0]["pixel"] == [255, 0, 255]
    assert stored == summary["drawn_by"]["history_frames_stored"] == (not made)
    assert folder.manifest["drawn_by"]["history_captions"] == made.get("renderer", summary["renderer"])


def test_an_embedded_dataset_does_not_run_on_unity(run):
    with pytest.raises(InputError, match="`backend=ai2thor`: this dataset was made on embedded"):
        run(backend="ai2thor")


@pytest.mark.parametrize(("agent", "answer", "level"), [("emem", None, "least"), ("emem", wander, "most")])
def test_a_dry_run_foretells_a_real_one(run, ask, server, dataset, tmp_path, agent, answer, level):
    """A model that gives up at once makes the least calls, and one that never gives a valid action the most."""
    server.count = lambda request: 12 + text_tokens(text_of(request))  # How good that count is, is not the question.
    server.answer, asked = answer, {"agent": agent, "limit": 8, "options": PRICES}
    foretold = estimate(open_dataset(dataset), ask(**asked), tmp_path / "run", Resources())
    assert not server.requests and not (tmp_path / "run").exists() and not foretold["warnings"]
    real = run(**asked)
    assert foretold[level]["calls"] == pytest.approx(real["model_calls"], rel=0.05)
    # Only `most` allows for evidence, and this model, which writes nothing down, is handed next to none.
    unused = 8 * 8 * BUDGET if level == "most" else 0
    assert foretold[level]["prompt_tokens"] - unused == pytest.approx(real["usage"]["prompt_tokens"], rel=0.1)
    for figure in "calls", "prompt_tokens", "completion_tokens", "seconds", "cost":
        assert 0 < foretold["least"][figure] < foretold["likely"][figure] < foretold["most"][figure]


def test_a_dry_run_learns_from_a_trial_and_counts_only_what_is_left(run, ask, dataset, tmp_path):
    asked = {"agent": "full-context", "options": PRICES}
    trial = run(limit=8, **asked)
    foretold = estimate(open_dataset(dataset), ask(limit=16, **asked), tmp_path / "run", Resources())
    assert (foretold["basis"], foretold["episodes"]) == ("measured", 8)
    assert foretold["likely"]["cost"] == pytest.approx(run(limit=16, **asked)["cost"] - trial["cost"], rel=0.1)
