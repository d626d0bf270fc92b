"""Each reader refuses what lies beyond the limits in docs/formats.md, and needs little memory to do so."""

import io
import os
import resource
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from emem_agent import InputError, Step
from emem_agent.emem import RobotMemory
from emem_agent.limits import GB, MB, open_picture, read_within
from emem_agent.prompts import Templates
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.review import read_review
from emem_bench.env.wrappers import open_frames, read_frame
from emem_bench.storage.config import read_config
from emem_bench.storage.files import compress, read_group
from emem_bench.storage.journal import Journal
from emem_bench.suites.recorded.log import read_log
from emem_bench.suites.recorded.pictures import Picture
from emem_bench.suites.recorded.published.reading import read_published
from emem_bench.suites.recorded.tidybot import read_tidybot
from emem_eval.dialogue.instructions import read_instructions
from emem_eval.dialogue.reading import read_tasks
from emem_eval.runner.registry import read_prompts, resolve
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from retrieval_data import write_lmeb
from scene_builder.errors import SceneInputError
from scene_builder.homes.procthor import read_houses

DEEP = "[" * 100_000


@pytest.fixture
def capped():
    """As `ulimit -v`, with 1 GB to spare."""
    if not (status := Path("/proc/self/statm")).exists():
        pytest.skip("only Linux says how much memory a process has mapped")
    before = resource.getrlimit(resource.RLIMIT_AS)
    mapped = int(status.read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + GB, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


@pytest.fixture
def folder(tmp_path):
    write_lmeb(tmp_path / "lmeb")
    (tmp_path / "run/traces").mkdir(parents=True)
    (tmp_path / "run/run.json").write_text('{"format": 2, "settings": {}}')
    yield tmp_path
    shutil.rmtree(tmp_path)  # Sparse files would trouble whatever copies or measures the folder.


# A file's name, how it is read, what is said if it is too large, and what if it is too deep.
READERS = [
    ("config.yaml", read_config, "1 MB at most", "nested 20 deep"),
    ("scenarios.yml", lambda path: list(read_tidybot(path).drafts), "1 MB at most", "nested 20 deep"),
    ("review.json", lambda path: read_review(path, None), "32 MB at most", "nested 32 deep"),
    ("log.jsonl", lambda path: list(read_log(path).drafts), "64 MB at most", "nested 32 deep"),
    ("log.csv", lambda path: list(read_log(path).drafts), "64 MB at most", None),
    ("manifest.jsonl", lambda path: list(read_published(path).drafts), "64 MB at most", "nested 32 deep"),
    ("picture.png", lambda path: Picture.at(path, "a log"), "64 MB and 64 million pixels", None),
    ("locomo.json", read_tasks, "4 GB at most", "nested 32 deep"),
    ("lmeb/corpus.jsonl", lambda path: read_tasks(path.parent), "32 GB at most", "nested 32 deep"),
    ("lmeb/both/qrels.tsv", lambda path: read_tasks(path.parents[1]), "256 MB at most", None),
    ("instructions.json", lambda path: read_instructions(path, {}), "16 MB at most", "nested 32 deep"),
    ("houses.json", read_houses, "not JSON", "too deep"),
    ("act.jinja", lambda path: Templates(path.parent), "1 MB at most", None),
    ("act.jinja", lambda path: read_prompts(path.parent), "1 MB at most", None),
    ("mine.py", lambda path: resolve(Evaluation(agent=f"{path}:Mine")), "16 MB at most", ""),
    ("dataset.json", lambda path: Dataset(path.parent), "256 MB at most", "nested 200 deep"),
    ("run/results.jsonl", lambda path: Run(path.parent).results(), "4 GB at most", "line 1 is damaged"),
    ("run/traces/a.json.gz", lambda path: Run(path.parents[1]).trace("a"), "256 MB at most", "nested 200 deep"),
]


def sparse(path, size):
    path.touch()
    os.truncate(path, size)
    return path


@pytest.mark.parametrize(("name", "read", "message"), [row[:3] for row in READERS], ids=[row[0] for row in READERS])
def test_a_huge_file_is_refused_by_name(folder, capped, name, read, message):
    with pytest.raises((InputError, SceneInputError), match=f"{name}.*{message}"):
        read(sparse(folder / name, 40 * GB))


@pytest.mark.parametrize("text", [DEEP, "[" * 250 + "]" * 250], ids=["open", "closed"])
@pytest.mark.parametrize("row", [row for row in READERS if row[3] is not None], ids=lambda row: row[0])
def test_a_deep_file_is_refused_by_name(folder, row, text):
    name, read, _, message = row
    (folder / name).write_bytes(compress(text.encode()) if name.endswith(".gz") else text.encode() + b"\n")
    with pytest.raises((InputError, SceneInputError), match=f"{name}.*({message}|not a ProcTHOR house)"):
        read(folder / name)


@pytest.mark.parametrize(
    ("name", "read", "message"),
    [
        ("lmeb/corpus.jsonl", lambda path: read_tasks(path.parent), "line 6: a line may be 64 MB"),
        ("journal.jsonl", lambda path: Journal(path).read(), "line 1: a line may be 256 MB"),
        ("locomo.json", read_tasks, "does not fit in this machine's memory"),
    ],
)
def test_a_file_within_its_limit_cannot_exhaust_the_memory(folder, capped, name, read, message):
    with pytest.raises(InputError, match=message):
        read(sparse(folder / name, 4 * GB))


def test_a_datasets_own_files_are_limited(dataset, folder, capped):
    copy = Dataset(shutil.copytree(dataset, folder / "copy"))
    sparse(copy.folder / "histories/passive-00000.json.gz", 4 * GB)
    with pytest.raises(InputError, match=r"passive-00000\.json\.gz: such a file may be 256 MB"):
        copy.episode("passive-00000-a")


def test_a_pipe_is_read_whole_or_up_to_the_limit(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[b"x" * 2 * MB]).start()
    assert len(read_within(pipe, 2 * MB)) == 2 * MB
    with pytest.raises(InputError, match="2 MB at most"):
        read_within(Path("/dev/zero"), 2 * MB)


@pytest.mark.parametrize(
    "body", ["{{ " + "(" * 500 + "1" + ")" * 500 + " }}", "{% for a in b %}" * 30 + "{% endfor %}" * 30]
)
def test_a_deep_template_is_refused(tmp_path, body):
    (tmp_path / "act.jinja").write_text(f"A\n---\n{body}")
    with pytest.raises(InputError, match=r"act\.jinja is nested too deeply"):
        Templates(tmp_path)


def test_a_stored_frame_cannot_expand_without_end():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a/00000.png", bytes(65 * MB))
    with pytest.raises(InputError, match=r"a/00000\.png: a picture may have 64 MB"):
        read_frame(open_frames(content.getvalue()), "a/00000.png")
    Image.new("1", (9000, 9000)).save(picture := io.BytesIO(), "PNG")
    with pytest.raises(InputError, match="64 million pixels"):
        open_picture(picture.getvalue(), "a frame")


def test_a_group_of_parquet_rows_is_measured_before_it_is_read(tmp_path, monkeypatch):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    pq.write_table(pa.table({"image": [b"", bytes(2 * MB)]}), tmp_path / "rows", row_group_size=1, compression="zstd")
    monkeypatch.setattr("emem_bench.storage.files.LARGEST_ROW_GROUP", MB)
    assert read_group(pq.ParquetFile(tmp_path / "rows"), 0, "rows").num_rows == 1
    with pytest.raises(InputError, match="a group of rows may be 1 MB"):
        read_group(pq.ParquetFile(tmp_path / "rows"), 1, "rows")


def test_a_memory_file_with_a_huge_row_is_refused(tmp_path, monkeypatch):
    with RobotMemory(tmp_path / "home.db") as memory:
        memory.observe(Step(0, "kitchen", "goto counter"))
    with closing(sqlite3.connect(tmp_path / "home.db")) as database, database:
        database.execute("REPLACE INTO settings VALUES ('next_index', ?)", ["1" + " " * 2 * MB])
    monkeypatch.setattr("emem_agent.emem.store.LARGEST_RECORD", MB)
    with pytest.raises(InputError, match=r"home\.db.*too big"), RobotMemory(tmp_path / "home.db") as memory:
        memory.observe(Step(memory.next_index, "kitchen", "goto counter"))
