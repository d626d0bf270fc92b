"""Files stored by the first release. They are never made again: every later version must open them as they are."""

import json
import shutil
from pathlib import Path

import pytest

from emem_agent import Context
from emem_agent.emem import RobotMemory
from emem_agent.memories.verbatim import Verbatim
from emem_eval import open_dataset
from emem_eval.scoring.run import Run

DIGEST = "cee1667324f19fbf8dfec9eed4562b5b737f729a630e1084a92b2a3e5382e65b"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "fixtures/format-1", tmp_path / "stored")


def test_the_dataset_opens_whole_and_its_episodes_can_still_be_solved(stored, cli):
    dataset = open_dataset(stored / "dataset")
    assert dataset.digest == DIGEST and [len(episode.history.steps) for episode in dataset.episodes()] == [56] * 8
    assert cli("validate", stored / "dataset").returncode == 0
    ran = cli(
        "eval", stored / "dataset", "--agent", "oracle", "--track", "captioned", "--out", stored / "new", "--json"
    )
    assert json.loads(ran.stdout)["mean"]["success"] == 1


def test_the_run_gives_the_scores_that_it_stored(stored, cli):
    run, summary = Run(stored / "run"), json.loads((stored / "run/summary.json").read_text())
    results = run.results()
    assert len(results) == 8 and sum(result.success for result in results.values()) == 8 * summary["mean"]["success"]
    assert all({"write", "evidence", "move"} <= {note["event"] for note in run.trace(episode)} for episode in results)
    assert "emem (rule-driven)" in cli("report", stored / "run", "--dataset", stored / "dataset").stdout


def test_the_robot_memory_still_knows_what_it_was_told(stored):
    with RobotMemory(stored / "robot.sqlite") as memory:
        assert memory.next_index == 2
        assert "red mug is on desk" in memory.search("Where is my red mug?", k=1)[0].text


def test_the_verbatim_memory_still_has_its_turns(stored):
    with Verbatim(Context(), path=stored / "verbatim.sqlite") as memory:
        assert memory.search("Where is the spare key?", 1)[0].records[0].text == "The spare key is under the pot."
