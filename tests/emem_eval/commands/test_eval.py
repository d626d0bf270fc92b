import json
import re
import shutil

import pytest

import odd_agents
from emem_bench.datasets.opening import open_dataset
from emem_eval.scoring.run import Run
from model_server import BROKEN, FILTERED, ModelServer, completion, error, images_of, schema_of, text_of
from runs import calls


@pytest.fixture
def evaluate(cli, dataset, tmp_path):
    def evaluate(*arguments, status=0, data=dataset):
        done = cli("eval", data, "--out", "run", "--workers", 1, *arguments, cwd=tmp_path)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    return evaluate


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "emme"], "Did you mean 'emem'?"),
        (["--agent", "emem", "--option", "budgte=5"], "Did you mean 'budget'?"),
        (["--agent", "emem", "--option", "budget"], "--option: give KEY=VALUE"),
        (["--agent", "random", "--track", "audio"], "--track"),
        (["--agent", "missing.py:Mine"], "cannot read missing.py"),
        (["--agent", "random", "--limt", 4], "--limit"),
    ],
)
def test_a_wrong_option_is_named_and_leaves_no_folder(evaluate, tmp_path, arguments, message):
    done = evaluate(*arguments, "--json", status=2)
    assert message in done.stderr and not done.stdout and not (tmp_path / "run").exists()


def test_a_missing_dataset_is_named_before_ray_is_started(evaluate):
    assert "nowhere: no such dataset" in evaluate("--ray", "--agent", "random", data="nowhere", status=2).stderr


def test_a_users_agent_that_raises_is_scored_and_an_edited_one_is_another_run(evaluate, tmp_path):
    file = shutil.copy(odd_agents.__file__, tmp_path / "mine.py")
    arguments = "--agent", "mine.py:Raiser", "--track", "captioned", "--limit", 4, "--json"
    done = evaluate(*arguments)
    summary = json.loads(done.stdout)
    assert (summary["episodes"], summary["endings"]["agent_error"], summary["mean"]["success"]) == (4, 4, 0)
    assert "KeyError: 'mug' (mine.py, line" in done.stderr
    before = (tmp_path / "run/results.jsonl").read_bytes()
    file.write_text(file.read_text() + "# Mended.\n")
    assert "holds a different run: agent_source was" in evaluate(*arguments, status=2).stderr
    assert (tmp_path / "run/results.jsonl").read_bytes() == before


def test_a_users_agent_is_told_that_the_default_track_has_no_captions(evaluate, tmp_path):
    shutil.copy(odd_agents.__file__, tmp_path / "mine.py")
    arguments = "--agent", "mine.py:Raiser", "--limit", 2
    assert "--track captioned" in evaluate(*arguments).stderr
    again = evaluate(*arguments, "--track", "vision", "--dry-run")
    assert "--track captioned" not in again.stderr and "Nothing is left" in again.stdout


def test_a_config_of_several_runs_is_estimated_then_run_on_a_server(evaluate, tmp_path):
    (tmp_path / "eval.yaml").write_text("limit: 2\nagents: [oracle, no-memory]\noptions: {model.input_price: 1}")
    with ModelServer() as server:
        arguments = "--config", "eval.yaml", "--model", "openai/test", "--base-url", server.url
        arguments += "--option", "model.output_price=2"
        table = evaluate(*arguments, "--agent", "no-memory", "--dry-run").stdout
        assert "tokens in" in table and not server.requests and not (tmp_path / "run").exists()
        runs = json.loads(evaluate(*arguments, "--json").stdout)["runs"]
        assert [len(images_of(request)) for request in calls(server)] == [1, 1]
    assert runs["oracle"]["mean"]["success"] == 1 and runs["no-memory"]["cost"] > 0
    assert Run(tmp_path / "run/no-memory").manifest["model"]["input_price"] == 1


def test_a_transformers_model_completes_episodes_and_its_files_are_part_of_the_run(evaluate, tmp_path):
    pytest.importorskip("llguidance")
    from tiny_qwen import build_tiny_qwen

    config = build_tiny_qwen(tmp_path / "tiny") / "preprocessor_config.json"
    arguments = "--agent", "no-memory", "--model", "hf/./tiny", "--limit", 2, "--json"
    summary = json.loads(evaluate(*arguments).stdout)
    assert (summary["track"], summary["endings"]["step_limit"], summary["model_calls"]) == ("vision", 2, 16)
    config.write_text(config.read_text().replace("0.5", "0.4"))
    assert "model_files was" in evaluate(*arguments, status=2).stderr


def asks_for(field, request):
    return field in (schema_of(request) or {}).get("properties", ())


@pytest.fixture
def emem(evaluate):
    def run(server):
        asked = "--agent", "emem", "--track", "captioned", "--limit", 4, "--workers", 0, "--option", "model.retries=0"
        return evaluate(*asked, "--model", "openai/test", "--base-url", server.url)

    return run


@pytest.mark.parametrize("refusal", [FILTERED, BROKEN])
def test_a_query_that_always_fails_ends_its_episodes_under_a_name(emem, dataset, tmp_path, refusal):
    instruction = next(open_dataset(dataset).episodes()).tasks[0].instruction

    def answer(request):
        return refusal if asks_for("entities", request) and instruction in text_of(request) else None

    with ModelServer(answer) as server:
        said = emem(server).stderr
    assert "2 of 4 episodes ended in request_refused" in said and refusal.body["error"]["message"] in said
    assert json.loads((tmp_path / "run/summary.json").read_text())["complete"]


def test_a_write_that_loops_is_counted_and_shown_and_its_episode_goes_on(emem, cli, tmp_path):
    loop = completion('{"notes": [' + '{"step": 0, "seen": []}, ' * 50, finish="length")

    def answer(request):
        if asks_for("actions", request):
            return {"actions": ["Done."]}
        return loop if asks_for("notes", request) and "Step 0," in text_of(request) else None

    with ModelServer(answer) as server:
        shown = emem(server).stdout
    assert "Endings: gave_up 4" in shown and "Lost writes: 4" in shown and "Respelled actions: 4" in shown
    assert re.search(r"lost writes.*\n.*\n.*emem.* 4 +4", cli("report", tmp_path / "run").stdout)


def test_options_of_any_type_reach_the_server_and_are_stored(evaluate, tmp_path):
    (tmp_path / "eval.yaml").write_text(
        "options: {model: {stop: [END, 厨], extra_body: {top_k: 20, tools: null}}}", "utf-8"
    )
    with ModelServer() as server:
        asked = "--config", "eval.yaml", "--agent", "no-memory", "--track", "captioned", "--limit", 2, "--workers", 0
        evaluate(*asked, "--model", "openai/test", "--base-url", server.url, "--option", "model.presence_penalty=1.5")
    body, stored = {"stop": ["END", "厨"], "top_k": 20, "tools": None}, Run(tmp_path / "run").settings["model"]
    assert server.requests[-1].items() >= (body | {"presence_penalty": 1.5}).items()
    assert (stored["extra_body"], stored["presence_penalty"]) == (body, 1.5)


def test_what_was_served_and_dropped_is_recorded_and_shown(evaluate, cli, tmp_path):
    refusal = error(400, "response_format is not supported")
    answer = completion('{"actions": ["done"]}', model="m-q4-0611")
    with ModelServer(lambda request: refusal if "response_format" in request else answer) as server:
        asked = "--agent", "no-memory", "--track", "captioned", "--limit", 2
        done = evaluate(*asked, "--model", "openai/test", "--base-url", server.url)
    manifest, shown = Run(tmp_path / "run").manifest, cli("report", tmp_path / "run").stdout
    assert (manifest["served_by"], manifest["dropped"]) == (["m-q4-0611"], ["response_format"])
    assert all("dropped: response_format" in text for text in (done.stderr, shown)) and "as m-q4-0611" in shown


def test_a_run_whose_folder_is_moved_stops_with_status_1(cli, dataset, tmp_path):
    out, old = tmp_path / "run", tmp_path / "old"
    (tmp_path / "mover.py").write_text(
        "import os\n"
        "class Mover:\n"
        "    def __init__(self, context): pass\n"
        "    def observe(self, step): pass\n"
        "    def act(self, task):\n"
        f"        os.rename({str(out)!r}, {str(old)!r})\n"
        "        return 'done'\n"
    )
    done = cli(
        "eval", dataset, "--agent", tmp_path / "mover.py:Mover", "--track=captioned", "--workers=0", "--out", out
    )
    assert done.returncode == 1 and "run was moved, replaced or deleted" in done.stderr
    assert not out.exists() and (old / "run.json").exists()
