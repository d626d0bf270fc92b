import json
import shutil
from dataclasses import replace

import pytest

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import Pair
from emem_bench.suites.standard.checks import pair_fault
from pairs import pair_of
from scene_builder.backends import open_backend


@pytest.fixture
def copy(dataset, tmp_path):
    return shutil.copytree(dataset, tmp_path / "copy")


def test_a_fresh_dataset_is_valid(dataset, cli):
    checked = cli("validate", dataset, "--json")
    assert (checked.returncode, json.loads(checked.stdout)) == (0, {"valid": True, "episodes": 16, "problems": []})


def test_changed_missing_cut_and_escaping_files_are_each_named(dataset, copy, cli):
    names = ["keys/passive-00000", "homes/dynamic-00000", "histories/interaction-00000", "keys/generalization-00000"]
    changed, missing, cut, linked = (copy / f"{name}.json.gz" for name in names)
    shutil.copy(copy / "keys/passive-00001.json.gz", changed)
    missing.unlink()
    cut.write_bytes(cut.read_bytes()[:-20])
    linked.unlink()
    linked.symlink_to(dataset / f"{names[-1]}.json.gz")
    checked = cli("validate", copy)
    assert checked.returncode == 1 and len(checked.stdout.splitlines()) == 4
    assert all(name in checked.stdout for name in names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest["pairs"].pop(), "digest differs"),
        (lambda manifest: manifest["pairs"][0].update(id="../../secret-1"), "pairs.0.id"),
        (lambda manifest: manifest.update(format=3), "Upgrade emem-bench"),
    ],
)
def test_a_changed_manifest_is_refused(copy, change, message):
    manifest = json.loads((copy / "dataset.json").read_text())
    change(manifest)
    (copy / "dataset.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        open_dataset(copy)


@pytest.mark.parametrize("command", ["validate", "stats", "audit"])
def test_a_missing_dataset_is_bad_input(cli, command):
    refused = cli(command, "no/such/dataset")
    assert (refused.returncode, refused.stderr) == (2, "Error: no/such/dataset: no such dataset\n")


def fault_with(pair, **changes):
    a, b = pair.twins
    return pair_fault(Pair(pair.id, (replace(a, key=replace(a.key, **changes)), b)), open_backend().load(a.home))


def test_a_history_that_the_rules_would_not_give_is_caught():
    pair = pair_of("interaction", "locked")
    assert fault_with(pair) is None
    assert "does not replay" in fault_with(pair, start=replace(pair.twins[0].key.start, faults={}))


def test_a_clue_that_is_not_in_its_frame_is_caught():
    pair = pair_of("passive", "surface")
    (step, _), (_, other), *_ = pair.twins[0].key.sightings
    assert "not where" in fault_with(pair, sightings=((step, other),))


def test_a_wrong_answer_is_caught():
    pair = pair_of("passive", "surface")
    answers = [twin.key.answer for twin in pair.twins]
    wrong = next(name for name in answers[0].candidates if name not in {answer.right for answer in answers})
    assert "oracle" in fault_with(pair, answer=replace(answers[0], right=wrong))
