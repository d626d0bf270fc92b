"""Every name that docs/architecture.md calls stable exists, and still takes what it took in release 0.1.0."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

import surface
from emem_bench.cli import program
from emem_eval import open_dataset

RELEASE = json.loads(Path(__file__).with_name("release_surface.json").read_text())


def breaks(old, new):
    """How a call that suited the parameters `old` could fail, or mean something else, with `new`."""
    names = [[word.partition("=")[0] for word in words] for words in (old, new)]
    old_order, new_order = (some[: some.index("*")] if "*" in some else some for some in names)
    old_order = [name for name in old_order if name != "**kwargs"]
    found = ["the order has changed"] * (new_order[: len(old_order)] != old_order)
    for name, word in zip(names[0], old, strict=True):
        if name not in names[1] or ("=" in word and word not in new):
            found.append(f"{word} has gone or changed")
    return found + [f"{word} is now needed" for word in new if word.isidentifier() and word not in old]


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        ("a b=1 * c=2", False),
        ("a=0 b=1 d=3 * c=2 e=4", False),
        ("a d=3 b=1 * c=2", True),
        ("a b=2 * c=2", True),
        ("a b=1", True),
        ("a b=1 * c=2 d", True),
        ("a * b=1 c=2", True),
    ],
)
def test_only_additions_with_defaults_are_no_break(new, broken):
    assert bool(breaks(["a", "b=1", "*", "c=2"], new.split())) == broken


def test_the_manual_lists_all_that_was_released():
    assert set(RELEASE["names"]) <= set(surface.stable_names())


@pytest.mark.parametrize(
    "module", ["emem_agent", "emem_agent.emem", "emem_agent.baselines", "emem_agent.models", "emem_eval"]
)
def test_the_manual_lists_all_that_a_public_package_exports(module):
    assert {f"{module}:{name}" for name in import_module(module).__all__} <= set(surface.stable_names())


@pytest.mark.parametrize("target", surface.stable_names())
def test_a_stable_name_keeps_its_members_and_parameters(target):
    now = surface.describe(surface.load(target))
    for member, old in RELEASE["names"].get(target, {}).items():
        assert member in now
        assert old is None or not breaks(old, now[member]), member


def test_the_released_commands_keep_their_arguments_and_flags():
    now = surface.commands(get_command(program()))
    now["python -m emem_train.grading"] = now["grade"]  # It passes its arguments on.
    for command, old in RELEASE["commands"].items():
        assert {word.rstrip("!") for word in old} <= {word.rstrip("!") for word in now[command]}, command
        assert sum(word == "ARGUMENT!" for word in now[command]) <= old.count("ARGUMENT!"), command
        assert {word for word in now[command] if word.endswith("!")} <= set(old), command


def test_grading_runs_as_a_module(tmp_path):
    command = [sys.executable, "-m", "emem_train.grading", tmp_path, "--model", "hf/none"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "no rows here" in done.stderr


def test_an_opened_dataset_and_the_gymnasium_id_serve_as_they_did(dataset):
    import gymnasium

    opened = open_dataset(dataset)
    assert len(opened.digest) == 64 and opened.settings["episodes"] == 16
    assert next(opened.pairs()).twins[0].id == next(opened.episodes()).id
    observation, _ = gymnasium.make("emem_eval.gym:EMemBench-v0", dataset=dataset, track="captioned").reset(seed=0)
    assert {"room", "action", "ok", "feedback", "speech", "seen", "steps_left"} <= observation.keys()


def test_agents_and_memories_are_found_in_their_entry_point_groups(cli, dataset, tmp_path):
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(
        "[emem_bench.agents]\nmy-agent = emem_agent.baselines:RandomAgent\n"
        "[emem_bench.memories]\nmy-memory = emem_agent.memories.bm25:BM25\n"
    )
    options = "--track", "captioned", "--limit", 2, "--workers", 0, "--out", "run"
    assert cli("export", "lmeb", dataset, "--out", "lmeb", cwd=tmp_path).returncode == 0
    for words in ("eval", dataset, "--agent", "my-agent", *options), ("retrieval", "lmeb", "--memory", "my-memory"):
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0 and "my-" in done.stdout, done.stderr
