import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import emem_eval
from emem_agent import InputError
from emem_agent.emem import EMem
from emem_eval.reports.report import report
from emem_eval.runner.registry import resolve
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from odd_agents import Quitter

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "agents.md").read_text()


def example(containing):
    return next(block for block in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL) if containing in block)


def test_importing_the_package_loads_nothing():
    program = "import sys, emem_eval; assert not {'pydantic', 'numpy', 'emem_bench'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_guides_agent_and_functions_run_as_printed(tmp_path):
    agent = example("class LastSeen")
    assert len([line for line in agent.splitlines() if line.strip()]) <= 20
    (tmp_path / "last_seen.py").write_text(agent)
    (tmp_path / "script.py").write_text(example("from emem_eval import"))
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) > 0.5  # No agent can do that without its memory.


def test_the_guides_gymnasium_loop_runs(dataset, capsys):
    pytest.importorskip("gymnasium")
    exec(example("gymnasium.make").replace('"data"', repr(str(dataset))), {})
    assert capsys.readouterr().out.split() == ["0.0", "gave_up"]


def test_the_guide_names_every_option_of_eval(cli):
    options = set(re.findall(r"^  (--[a-z-]+)", cli("eval", "--help").stdout, re.MULTILINE)) - {"--help"}
    page = (DOCS / "eval.md").read_text()
    assert len(options) > 15 and not {option for option in options if f"| `{option}" not in page}


def test_an_entry_point_is_found_and_suggested(tmp_path, monkeypatch):
    (package := tmp_path / "mine-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[emem_bench.agents]\nquitter = odd_agents:Quitter\n[emem_bench.memories]\n"
        "keywords = emem_agent.memories.bm25:BM25\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert resolve(Evaluation(agent="quitter")).agent.target == "odd_agents:Quitter"
    retrieving = {"agent": "retrieve", "model": "openai/test"}
    assert resolve(Evaluation(**retrieving, memory="keywords")).memory.load().__name__ == "BM25"
    for settings, meant in ({"agent": "quiter"}, "quitter"), (retrieving | {"memory": "keyword"}, "keywords"):
        with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
            resolve(Evaluation(**settings))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": dict}, "has no observe or act method"),
        ({"agent": Quitter()}, "give the class Quitter"),
        ({"workers": -1}, "`workers`"),
        ({"limit": 1}, "`limit`"),
        ({"gpu_share": 0.5}, "needs `ray`"),
        ({"gpu_share": 1.5, "ray": True}, "whole number"),
        ({"token_cap": 5}, "needs `model`"),
    ],
)
def test_a_wrong_argument_is_named(dataset, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        emem_eval.evaluate(dataset, out=tmp_path / "run", **{"agent": "random"} | arguments)
    assert not (tmp_path / "run").exists()


def test_a_class_typed_at_the_prompt_is_scored_and_resumed_here_or_in_workers(dataset, tmp_path):
    typed = f"""
from emem_eval import evaluate
class Mine:
    def observe(self, step): pass
    def act(self, task): return print("acted") or "done"

ask = lambda agent, **more: evaluate({str(dataset)!r}, agent, "run", track="captioned", **more)
print(ask(Mine, limit=2)["agent"], ask(Mine, limit=4, workers=1)["endings"]["gave_up"])
Mine.act = lambda self, task: "goto sofa"
ask(Mine)
"""
    done = subprocess.run([sys.executable, "-i"], input=typed, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "Mine 4\n" and done.stderr.count("acted") == 4 and "Mine: 4/4" in done.stderr
    assert "holds a different run: agent_source was" in done.stderr


def test_a_built_in_class_is_its_name_and_an_unrelated_check_is_left_alone():
    class Checker(Quitter):
        @staticmethod
        def check(answer):
            raise AssertionError

    assert resolve(Evaluation(agent=EMem)).label == "emem (rule-driven)"
    assert resolve(Evaluation(agent=Checker, options={"memory": "short"})).track == "vision"


def test_one_twin_has_no_pair_success_in_eval_or_report_and_can_grow(dataset, tmp_path):
    half = emem_eval.evaluate(dataset, "oracle", tmp_path, track="captioned", workers=0, one_twin=True)
    assert (half["episodes"], half["mean"]["success"]) == (8, 1)
    assert half["mean"]["pair_success"] is report([tmp_path])["runs"][0]["mean"]["pair_success"] is None
    assert {episode[-1] for episode in Run(tmp_path).results()} == {"a", "b"}
    assert emem_eval.evaluate(dataset, "oracle", tmp_path, track="captioned", workers=0)["mean"]["pair_success"] == 1


def test_a_run_of_the_first_release_is_not_resumed_and_loses_nothing(tmp_path):
    stored = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", tmp_path / "stored")
    before = {path: path.read_bytes() for path in stored.rglob("*.*")}
    with pytest.raises(InputError, match="holds a run in format 1"):
        emem_eval.evaluate(stored / "dataset", "emem", stored / "run", workers=0)
    assert before == {path: path.read_bytes() for path in stored.rglob("*.*")}
