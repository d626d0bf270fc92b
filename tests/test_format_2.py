"""Files stored by version 0.2.0. They are never made again: every later version must open them as they are."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from emem_agent import Step
from emem_agent.emem import RobotMemory
from emem_eval import open_dataset
from emem_eval.scoring.run import Run
from emem_train.data.supervision import Supervision

LIFE = "fefe8ccd7284d233475428e9e3b69daad932ffab4b0af688e2c30845b87edc5e"
RECORDED = "447eac4e6b2c728fbaec1fe0afdbb28a7c89ecbf7a8567052827028d673c3791"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "fixtures/format-2", tmp_path / "stored")


@pytest.mark.parametrize(("name", "digest", "tasks"), [("life", LIFE, 12), ("recorded", RECORDED, 4)])
def test_a_dataset_opens_whole_and_its_tasks_can_still_be_solved(stored, cli, name, digest, tasks):
    assert open_dataset(stored / name).digest == digest
    assert cli("validate", stored / name).returncode == 0
    ran = cli("eval", stored / name, "--agent", "oracle", "--track", "captioned", "--out", stored / "new", "--json")
    summary = json.loads(ran.stdout)
    assert (summary["episodes"], summary["mean"]["success"]) == (tasks, 1)


def test_the_export_has_the_same_lives(stored):
    exported, original = (open_dataset(stored / name) for name in ("export", "life"))
    assert exported.digest == LIFE and list(exported.episodes()) == list(original.episodes())


def test_the_sweeps_run_gives_the_scores_that_it_stored(stored, cli):
    folder = stored / "sweep/life--captioned/emem"
    run, summary = Run(folder), json.loads((folder / "summary.json").read_text())
    assert len(run.results()) == 6
    assert all({"write", "evidence", "move"} <= {note["event"] for note in run.trace(task)} for task in run.results())
    (row,) = json.loads(cli("report", stored / "sweep", "--dataset", stored / "life", "--json").stdout)["runs"]
    assert (row["label"], row["mean"]["success"]) == ("EMem", summary["mean"]["success"])


def test_the_training_rows_are_all_read(stored):
    kinds = Counter(address.read().kind for address in Supervision(stored / "rows"))
    assert kinds == {"write": 7, "query": 7, "act": 36}


def test_the_robot_memory_has_its_past_and_its_frame_and_goes_on(stored):
    with RobotMemory(stored / "robot.sqlite") as memory:
        assert [memory.where("red mug", *when)[0].place for when in ((), ("Monday",))] == ["desk", "counter"]
        assert memory.whose("red mug")[0].value == "ana"
        assert [one.frame.getpixel((0, 0)) for one in memory.search("red mug", 9) if one.frame] == [(255, 0, 0)]
        memory.observe(Step(memory.next_index, "study", "wait", speech="The red mug is on the sofa."))
        assert memory.where("red mug")[0].place == "sofa"
