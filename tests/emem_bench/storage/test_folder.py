import pytest

from emem_agent import InputError
from emem_bench.storage.folder import claim, inspect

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


def test_a_users_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in tmp_path, tmp_path / "notes.txt":
        with pytest.raises(InputError, match="--out"), claim(folder, "run", SETTINGS):
            pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("stores", [False, True])
def test_a_failure_frees_the_folder_only_if_nothing_was_stored(tmp_path, stores):
    with pytest.raises(KeyError), claim(tmp_path, "run", SETTINGS):
        if stores:
            (tmp_path / "results.jsonl").touch()
        raise KeyError
    assert bool(inspect(tmp_path, "run", SETTINGS)) == stores
