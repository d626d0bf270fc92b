"""The built-in agents and the real command, on lives that the generator made."""

import json
import os
import signal
import subprocess

import pytest

from emem_eval import evaluate, open_dataset
from emem_eval.scoring.run import Run
from executor_jobs import wait_for
from model_server import ModelServer, schema_of
from runs import calls, command, outcome


def ask_for_help(request):
    return {"actions": ["ask"]} if "actions" in (schema_of(request) or {}).get("properties", ()) else None


@pytest.fixture
def server():
    with ModelServer(ask_for_help) as server:
        yield server


@pytest.fixture
def run(lives, server, tmp_path):
    usual = {"track": "captioned", "model": "openai/test", "base_url": server.url, "workers": 0, "one_twin": True}
    return lambda agent, out="run": evaluate(lives, agent, tmp_path / out, **usual)


@pytest.mark.parametrize("agent", ["full-context", "retrieve", "emem"])
def test_a_built_in_agent_lives_through_every_task(run, lives, tmp_path, agent):
    summary, rows = run(agent), Run(tmp_path / "run").results().values()
    life = open_dataset(lives).episode(next(iter(rows)).episode)
    assert summary["complete"] and (summary["episodes"], summary["histories"]) == (len(life.tasks), 1)
    assert [row.ending for row in rows] == [
        "goal" if life.solution(key.number) == ["ask"] else "memory_error" for key in life.tasks
    ]
    sizes = [row.kept_bytes for row in rows]
    assert 0 < sizes[0] < sizes[-1] and summary["redundant_steps"] == 0
    assert list(summary["families"]) == sorted({key.family for key in life.tasks})


def test_a_killed_command_keeps_every_finished_task_and_paid_reply(run, lives, server, tmp_path):
    run("retrieve", "whole")
    needed, folder = len(calls(server)), tmp_path / "run"
    server.requests.clear()
    arguments = "--agent", "retrieve", "--track", "captioned", "--one-twin", "--workers", 1, "--out", folder
    arguments += "--model", "openai/test", "--base-url", server.url

    def kill_at_the_fifth_task(request):
        if len(calls(server)) == 5:
            os.killpg(process.pid, signal.SIGKILL)
        return ask_for_help(request)

    server.answer = kill_at_the_fifth_task
    with subprocess.Popen(command("eval", lives, *arguments), start_new_session=True) as process:
        wait_for(lambda: process.poll() is not None)
    assert process.returncode == -signal.SIGKILL and len(Run(folder).results()) == 4
    server.answer = ask_for_help
    assert run("retrieve")["complete"] and len(calls(server)) == needed + 1
    assert outcome(folder) == outcome(tmp_path / "whole")
    rows = list(map(json.loads, (folder / "results.jsonl").read_text().splitlines()))
    assert len(rows) == needed
