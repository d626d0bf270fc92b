import json
import shutil
from pathlib import Path

import huggingface_hub
import pyarrow.parquet as pq
import pytest

from emem_agent import InputError
from emem_bench.datasets.hub.export import export_hf
from emem_bench.datasets.hub.tables import FRAMES, Shards, read_rows
from emem_bench.datasets.opening import open_dataset
from emem_bench.jobs.in_process import InProcessExecutor

pytestmark = pytest.mark.xdist_group("export")

PEEKER = """
import hashlib

class Peeker:
    '''Its actions spell out a hash of every pixel that it was shown.'''
    def __init__(self): self.seen = hashlib.sha256()
    def observe(self, step): self.seen.update(step.image.tobytes() + step.feedback.encode())
    def act(self, task): return "done" if task.steps_left < 8 else f"pick {self.seen.hexdigest()}"
"""


@pytest.fixture(scope="module")
def made(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    recipe = ["--episodes", 4, "--family", "passive", "--family", "dynamic", "--history-steps", 32]
    for command in (
        ["generate", "--out", "plain", *recipe],
        ["generate", "--out", "framed", *recipe, "--frames"],
        ["export", "hf", "plain", "--out", "exported"],
        ["export", "hf", "framed", "--out", "bare", "--no-frames"],
    ):
        done = cli(*command, cwd=folder)
        assert done.returncode == 0, done.stderr
    return folder


def test_stored_and_exported_frames_give_the_runs_of_the_original(made, cli):
    (made / "peeker.py").write_text(PEEKER)
    results = []
    for name in ("plain", "framed", "exported", "bare"):
        ran = cli("eval", name, "--agent", "peeker.py:Peeker", "--renderer", "cpu", "--out", f"run-{name}", cwd=made)
        assert ran.returncode == 0, ran.stderr
        lines = (made / f"run-{name}/results.jsonl").read_text().splitlines()
        results.append({row["episode"]: (row["ending"], row["moves"]) for row in map(json.loads, lines)})
    assert results[0] == results[1] == results[2] == results[3]
    assert len({moves[0]["action"] for _, moves in results[0].values()}) == 4


def test_an_export_keeps_the_digest_and_validates(made, cli):
    assert open_dataset(made / "exported").digest == open_dataset(made / "plain").digest
    assert cli("validate", made / "exported").returncode == 0


def test_datasets_loads_it_with_images_decoded(made, tmp_path):
    datasets = pytest.importorskip("datasets")
    episodes, frames = (
        datasets.load_dataset(str(made / "exported"), name, split="test", cache_dir=tmp_path)
        for name in ("episodes", "frames")
    )
    assert len(episodes) == 4 and frames[0]["image"].size == (500, 500)
    assert {step["frame"] for steps in episodes["steps"] for step in steps} == set(frames["frame"])


def test_an_export_without_frames_has_the_episodes_and_promises_no_more(made, tmp_path):
    bare, plain = open_dataset(made / "bare"), open_dataset(made / "plain")
    assert (bare.digest, list(bare.episodes())) == (plain.digest, list(plain.episodes()))
    assert bare.frames("passive-00000") is None and not (made / "bare/frames").exists()
    rows = pq.read_table(made / "bare/episodes").to_pylist()
    assert {step["frame"] for row in rows for step in row["steps"]} == {None}
    card = (made / "bare/README.md").read_text()
    assert "frames/*.parquet" not in card and "The frames are left out" in card
    with pytest.raises(InputError, match="frames was False and is now True"):
        export_hf(plain, made / "bare", InProcessExecutor())
    plain.settings["backend"] = "ai2thor"
    with pytest.raises(InputError, match="made in Unity"):
        export_hf(plain, tmp_path, InProcessExecutor(), no_frames=True)


def test_a_rejected_episode_takes_its_twin_along_and_the_card_says_so(made, cli):
    (made / "rejected.txt").write_text("dynamic-00000-b\n")
    done = cli("export", "hf", "framed", "--out", "reviewed", "--rejected", "rejected.txt", "--json", cwd=made)
    assert json.loads(done.stdout)["dropped"] == 2
    assert [episode.id for episode in open_dataset(made / "reviewed").episodes()] == [
        "passive-00000-a",
        "passive-00000-b",
    ]
    card = (made / "reviewed/README.md").read_text()
    assert "1 of 4 episodes (25.0%)" in card and "| passive | 2 | 32 |" in card and "hf upload" in card


def test_a_cut_table_is_caught(made, tmp_path):
    copy = shutil.copytree(made / "exported", tmp_path / "copy")
    table = copy / "frames/00000.parquet"
    table.write_bytes(table.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"00000\.parquet: changed or cut"):
        open_dataset(copy).frames("passive-00000")


def test_a_hub_id_fetches_that_revision_and_only_what_is_read(made, tmp_path, monkeypatch):
    asked = []

    def download(repository, name, *, repo_type, revision, local_dir):
        asked.append((repository, repo_type, revision, name))
        Path(local_dir, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(made / "exported" / name, Path(local_dir, name))

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HOME", str(tmp_path))
    assert list(open_dataset("lab/homes@v1").episodes()) == list(open_dataset(made / "plain").episodes())
    assert asked == [("lab/homes", "dataset", "v1", name) for name in ("dataset.json", "episodes/00000.parquet")]


def test_shards_hold_even_row_groups_and_never_split_a_pair(tmp_path):
    batches = [
        [{"frame": f"{pair}/{n}", "image": {"bytes": b"x", "path": None}} for n in range(70)] for pair in range(5)
    ]
    with Shards(tmp_path, "frames", FRAMES, 100, largest=100) as shards:
        places = [shards.write(iter(rows)) for rows in batches]
    assert len(shards.names) > 1 and pq.read_metadata(tmp_path / shards.names[0]).row_group(0).num_rows == 100
    assert [list(read_rows(tmp_path / name, first, count)) for name, first, count in places] == batches
