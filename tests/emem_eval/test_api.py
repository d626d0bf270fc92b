import re
import subprocess
import sys
from pathlib import Path

import pytest

import emem_eval
from emem_agent import InputError
from emem_eval.runner.registry import resolve
from emem_eval.runner.settings import Evaluation
from odd_agents import Quitter

GUIDE = (Path(__file__).parents[2] / "docs" / "agents.md").read_text()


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
    assert len(options) > 15 and not {option for option in options if f"| `{option}" not in GUIDE}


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
