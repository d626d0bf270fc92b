import gzip
import json
import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from house_files import house, prior_with
from scene_builder.errors import SceneInputError
from scene_builder.homes import procthor_files
from scene_builder.homes.procthor import procthor_10k, read_houses

HOUSES = [house(), house(old_schema=True)]
LINES = "".join(json.dumps(one) + "\n" for one in HOUSES)
LAYOUTS = {
    "lines": LINES.encode(),
    "list": json.dumps(HOUSES).encode(),
    "indented": json.dumps(HOUSES, indent=2, sort_keys=True).encode(),
    "windows": ("\n" + LINES.replace("\n", "\n \n")).replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": LINES.encode("utf-16"),
    "gzip": gzip.compress(LINES.encode()),
}


@pytest.fixture
def read(tmp_path):
    def written(content):
        (tmp_path / "houses.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_houses(tmp_path / "houses.jsonl")

    return written


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_houses(read, layout):
    houses = read(LAYOUTS[layout])
    assert [one.name for one in houses] == ["houses.jsonl:1", "houses.jsonl:2"]
    assert [one.digest for one in houses] == [one.digest for one in read(LINES)]
    assert houses[0].digest != houses[1].digest


def test_a_folder_is_read_in_order_of_name(tmp_path):
    (tmp_path / "b.json").write_text(json.dumps(HOUSES[0]))
    (tmp_path / "a.JSONL.gz").write_bytes(LAYOUTS["gzip"])
    (tmp_path / "._b.json").write_bytes(b"\0\5")
    (tmp_path / "README.md").write_text("Houses")
    assert [one.name for one in read_houses(tmp_path)] == ["a.JSONL.gz:1", "a.JSONL.gz:2", "b.json:1"]


def test_a_house_is_small_enough_to_send_to_a_worker(read):
    (one,) = read(json.dumps(house() | {"proceduralParameters": list(range(20_000))}))
    assert len(pickle.dumps(one)) < 2000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"),
        ("", "no houses"),
        ("[]", "no houses"),
        (LINES + LINES[:50], "line 3: not JSON"),
        (json.dumps(HOUSES)[:-1], "expected ',' or ']'"),
        (LINES + '{"rooms": []}', "line 3: not a ProcTHOR house: rooms"),
        (LINES.replace('"x": 0,', '"x": NaN,', 1), "rooms.0.floorPolygon.0.x"),
        ("7", "expected a JSON object"),
        ("[" * 100_000, "too deep"),
        (b"\x89PNG\r\n", "not UTF-8"),
        (LAYOUTS["gzip"][:-30], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 40 else "file",
)
def test_a_broken_file_is_refused_by_name(read, content, cause):
    with pytest.raises(SceneInputError, match=rf"houses\.jsonl.*{cause}"):
        read(content)


@pytest.mark.parametrize("name", ["missing.json", ""])
def test_a_missing_file_or_an_empty_folder_is_refused_by_name(tmp_path, name):
    with pytest.raises(SceneInputError, match=(tmp_path / name).name):
        read_houses(tmp_path / name)


def test_long_files_stream_but_huge_houses_and_bombs_are_refused(read, monkeypatch):
    monkeypatch.setattr(procthor_files, "LARGEST_HOUSE", 5000)
    assert len(read(LINES * 20)) == len(read(json.dumps(HOUSES * 20))) == 40
    with pytest.raises(SceneInputError, match="line 1: too large"):
        read(json.dumps(house() | {"notes": "x" * 50_000}))
    with pytest.raises(SceneInputError, match="too large: it expands"):
        read(gzip.compress(b" " * 3_000_000))


def test_procthor_10k_is_loaded_once_at_a_fixed_commit(read, capsys):
    with prior_with(val=LINES.encode().splitlines()) as calls:
        houses = procthor_10k("val")
        assert procthor_10k("val") == houses
    assert calls == [("procthor-10k", "439193522244720b86d8c81cde2e51e3a4d150cf")]
    assert [one.name for one in houses] == ["procthor-10k/val/0", "procthor-10k/val/1"]
    assert [one.digest for one in houses] == [one.digest for one in read(LINES)]
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("error", "said"), [(ConnectionError("no route to host"), "no route"), (AssertionError(), "AssertionError")]
)
def test_a_failure_of_prior_names_what_it_needs_and_leaves_the_working_directory(monkeypatch, tmp_path, error, said):
    def load_dataset(name, revision):
        os.chdir(tmp_path.parent)
        raise error

    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "prior", SimpleNamespace(load_dataset=load_dataset))
    with pytest.raises(SceneInputError, match=rf"{said}.*git, git-lfs"):
        procthor_10k("test")
    assert Path.cwd() == tmp_path


def test_procthor_10k_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "prior", None)
    with pytest.raises(SceneInputError, match=r"install \S+\[procthor\]"):
        procthor_10k("test")
