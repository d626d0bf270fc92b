import shutil

import pytest

from emem_agent import InputError
from emem_bench.datasets.spool import Spool
from emem_bench.errors import IncompleteError
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim, inspect, read_manifest, write_manifest
from emem_bench.storage.journal import Journal

SETTINGS = {"seed": 0, "families": ("passive",)}


def test_the_same_settings_resume_and_others_are_named(tmp_path):
    for _ in range(2):
        with claim(tmp_path, "run", SETTINGS) as manifest:
            assert manifest["settings"] == {"seed": 0, "families": ["passive"]}
    with pytest.raises(InputError, match="seed was 0 and is now 1"), claim(tmp_path, "run", SETTINGS | {"seed": 1}):
        pass


def test_one_process_holds_a_folder_at_a_time(tmp_path):
    with (
        claim(tmp_path, "run", SETTINGS),
        pytest.raises(InputError, match="another process"),
        claim(tmp_path, "run", SETTINGS),
    ):
        pass


@pytest.mark.parametrize("replaced", [False, True])
@pytest.mark.parametrize(
    "write",
    [
        lambda out: write_atomically(out / "traces/a.json", b"[]"),
        lambda out: Journal(out / "results.jsonl").append({}),
        lambda out: Spool(out / "frames").add("a", ("a/0.png", b"")),
        lambda out: None,
    ],
)
def test_work_stops_once_its_folder_is_moved_and_resumes_where_that_is(tmp_path, write, replaced):
    out, old = tmp_path / "out", tmp_path / "old"
    with pytest.raises(IncompleteError, match="out was moved, replaced or deleted"), claim(out, "run", SETTINGS):
        out.rename(old)
        if replaced:
            shutil.copytree(old, out)
        write(out)
    assert [path.name for path in out.glob("[!.]*")] == ["run.json"] * replaced
    with claim(old, "run", SETTINGS):
        write(old)


def test_a_users_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in tmp_path, tmp_path / "notes.txt":
        with pytest.raises(InputError, match="`out`"), claim(folder, "run", SETTINGS):
            pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("stores", [False, True])
def test_a_failure_frees_the_folder_only_if_nothing_was_stored(tmp_path, stores):
    with pytest.raises(KeyError), claim(tmp_path, "run", SETTINGS):
        if stores:
            (tmp_path / "results.jsonl").touch()
        raise KeyError
    assert bool(inspect(tmp_path, "run", SETTINGS)) == stores


@pytest.mark.parametrize(("stored", "asked"), [(1, 2), (2, 1)])
def test_a_folder_is_read_in_either_format_and_resumed_only_in_its_own(tmp_path, stored, asked):
    with claim(tmp_path, "run", SETTINGS, format=stored):
        write_manifest(tmp_path, "run", SETTINGS, format=asked)
        before = (tmp_path / "run.json").read_bytes()
    assert read_manifest(tmp_path, "run")["format"] == stored
    with pytest.raises(InputError, match=f"in format {stored}"), claim(tmp_path, "run", SETTINGS, format=asked):
        pass
    assert (tmp_path / "run.json").read_bytes() == before


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_manifest(tmp_path, "run", SETTINGS, format=3)
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        read_manifest(tmp_path, "run")
