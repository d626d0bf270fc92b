import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.generation import generate
from emem_bench.datasets.sources import Offer, Sources
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.sampling import sample_pair
from house_files import holodeck_house, house
from scene_builder.backends import open_backend

AS_THE_FIXTURE = ["--episodes", "16", "--history-steps", "60"]


def killed_and_resumed(cli, out, options, workers):
    """The digest of a dataset whose first attempt, on so many workers, is killed once it has stored a pair."""
    command = [sys.executable, "-m", "emem_bench", "generate", "--out", str(out), *options, "--workers", workers]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | {"PYTHONHASHSEED": "7"}) as process:
        while not (out / "progress.jsonl").exists() or not (out / "progress.jsonl").read_text().endswith("\n"):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    first = json.loads((out / "progress.jsonl").read_text().splitlines()[0])
    kept = out / next(iter(first["files"]))
    written = kept.stat().st_mtime_ns
    assert "unfinished" in cli("stats", out).stderr
    resumed = cli(*command[3:-1], 2, "--json")
    assert kept.stat().st_mtime_ns == written
    return json.loads(resumed.stdout)["digest"]


def test_a_killed_run_resumes_to_the_same_digest_on_other_workers(dataset, cli, tmp_path):
    assert killed_and_resumed(cli, tmp_path / "again", AS_THE_FIXTURE, "2") == Dataset(dataset).digest


def test_killed_lives_resume_to_the_same_digest_on_other_workers(cli, tmp_path):
    options = ["--suite", "life", "--lives", "4", "--days", "2"]
    whole = cli("generate", "--out", tmp_path / "whole", *options, "--workers", 0, "--json")
    assert killed_and_resumed(cli, tmp_path / "again", options, "1") == json.loads(whole.stdout)["digest"]


def test_another_command_in_the_same_folder_is_refused_by_its_difference(dataset, cli, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    refused = cli("generate", "--out", copy, *AS_THE_FIXTURE, "--seed", 1)
    assert refused.returncode == 2 and "seed was 0 and is now 1" in refused.stderr
    assert Dataset(copy).digest == Dataset(dataset).digest


def test_the_same_command_mends_a_damaged_dataset(dataset, cli, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    (copy / "keys/dynamic-00001.json.gz").write_bytes(b"")
    assert cli("generate", "--out", copy, *AS_THE_FIXTURE).returncode == 0
    assert len(list(Dataset(copy).episodes())) == 16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--episodes", "7"], "--episodes: episodes come as twins"),
        (["--family", "pasive"], "--family: 'pasive' is unknown. Did you mean 'passive'?"),
        (["--history-steps", "10001"], "10,000 steps, not 10001"),
        (["--history-steps", "5", "--family", "dynamic"], "dynamic takes from"),
        (["--split", "dev"], "--split"),
        (["--homes", "ithr"], "Did you mean 'ithor'?"),
        (["--config", "absent.yaml"], "absent.yaml: No such file"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(cli, tmp_path, options, message):
    refused = cli("generate", "--out", tmp_path / "new", *options)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert message in refused.stderr and "Traceback" not in refused.stderr
    assert not (tmp_path / "new").exists()


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    assert cli("generate", "--out", tmp_path).returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_histories_are_stored_apart_from_their_answers(dataset):
    histories = json.loads(gzip.decompress((dataset / "histories/passive-00000.json.gz").read_bytes()))
    assert {key for history in histories for key in history} == {"steps", "instruction"}
    fields = {key for history in histories for step in history["steps"] for key in step}
    assert fields <= {"room", "action", "ok", "feedback", "speech", "seen"}


def test_stats_count_what_is_there(dataset, cli):
    figures, episodes = json.loads(cli("stats", dataset, "--json").stdout), list(Dataset(dataset).episodes())
    assert figures["episodes"] == 16 and figures["homes"] == len({episode.home.name for episode in episodes})
    assert {
        name: (row["episodes"], row["median_history"]) for name, row in figures["families"].items()
    } == dict.fromkeys(["passive", "dynamic", "interaction", "generalization"], (4, 60))
    assert (
        figures["visible_types"] > figures["receptacle_types"] > 5 and figures["digest"] in cli("stats", dataset).stdout
    )


def test_splits_share_no_room():
    rooms = {
        split: {room.source for seed in range(8) for room in next(iter(Offer(split)))(Random(seed)).rooms}
        for split in ("train", "val", "test")
    }
    assert len(set.union(*rooms.values())) == sum(map(len, rooms.values()))


@pytest.mark.skipif("EMEM_TEST_DATA" not in os.environ, reason="EMEM_TEST_DATA is not set")
@pytest.mark.parametrize("number", range(17))
def test_every_multi_room_house_hosts_all_four_families(number):
    path = sorted(Path(os.environ["EMEM_TEST_DATA"], "procthor/houses").iterdir())[number]
    recipe = Recipe(episodes=8, homes=[str(path)], history_steps=60)
    for pair, (family, n) in recipe.pairs().items():
        rejections = Counter()
        made = sample_pair(
            recipe, pair, iter(Sources(recipe).offer(family, n)), open_backend(), rejections, lambda: None
        )
        assert made or len(json.loads(path.read_text())["rooms"]) == 1, rejections


def test_stats_name_the_houses_that_were_used(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/cottage.json").write_text(json.dumps(house()))
    (tmp_path / "mine/shed.json").write_text(json.dumps(house() | {"objects": []}))
    made = cli("generate", "--out", "data", "--homes", "mine", "--episodes", 4, "--family", "passive", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    houses = json.loads(cli("stats", tmp_path / "data", "--json").stdout)["houses"]
    assert sum(houses.values()) == 4 and "cottage.json:1" in houses


def test_the_objects_that_a_house_loses_are_counted_aloud(tmp_path, caplog):
    (houses := tmp_path / "den.json").write_text(json.dumps(holodeck_house()))
    generate(Recipe(episodes=2, families="passive", homes=str(houses)), tmp_path / "out", InProcessExecutor())
    assert "3 of the 8 objects in the houses just used were left out" in caplog.text
