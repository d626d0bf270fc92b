import json
import os
from importlib import metadata

import pytest
import typer
from typer.testing import CliRunner

from emem_agent import InputError
from emem_bench import doctor as examining
from emem_bench.commands.doctor import doctor
from model_server import ModelServer
from scene_builder.backends import conformance
from scene_builder.errors import SceneInputError
from stand_in.launcher import StandIn


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """A machine with no tools but those that a test installs, and no GPU."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(examining, "has_gpu", lambda: False)
    for name in [name for name in os.environ if name.startswith(("EMEM_UNITY", "CUDA_VISIBLE"))]:
        monkeypatch.delenv(name)

    def install(name, output):
        (folder / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (folder / name).chmod(0o755)

    return install


def invoke(*arguments):
    app = typer.Typer()
    app.command()(doctor)
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def findings(*arguments):
    done = invoke("--json", *arguments)
    report = json.loads(done.stdout)
    assert done.exit_code == (0 if report["healthy"] else 1)
    assert all(bool(one["mend"]) == (one["status"] != "ok") for one in report["findings"])
    return report["healthy"], {one["subject"]: one for one in report["findings"]}, report["findings"]


def test_a_laptop_is_healthy_and_is_told_what_it_lacks(tools, monkeypatch):
    lines = ["numpy", "no-such; extra == 'a'", "numpy<1; extra == 'b'", "numpy; extra == 'c'", "no; os_name == 'x'"]
    monkeypatch.setattr(metadata, "requires", lambda name: lines)
    healthy, found, _ = findings()
    assert healthy
    assert {name for name, one in found.items() if one["status"] == "ok"} == {"dependencies", "extra c", "cpu renderer"}
    assert 'pip install ".[a]"' in found["extra a"]["mend"]
    assert "numpy<1 (not " in found["extra b"]["detail"]
    assert "vulkan-tools" in invoke().stdout


def test_gpus_are_listed_and_a_software_vulkan_is_not_taken_for_one(tools):
    tools("nvidia-smi", "NVIDIA L4, 23034 MiB")
    tools("vulkaninfo", "deviceName = llvmpipe (LLVM 15.0.7, 256 bits)")
    found = findings()[1]
    assert (found["GPUs"]["detail"], found["Vulkan"]["status"]) == ("NVIDIA L4, 23034 MiB", "absent")
    tools("vulkaninfo", "deviceName = NVIDIA L4\ndeviceName = llvmpipe")
    assert findings()[1]["Vulkan"]["detail"] == "NVIDIA L4"


def test_a_model_is_asked_and_a_wrong_key_fails(tools, monkeypatch):
    with ModelServer(key="right-key") as server:
        for key, healthy in (("right-key", True), ("wrong-key", False)):
            monkeypatch.setenv("OPENAI_API_KEY", key)
            verdict, found, _ = findings("--model", "openai/m", "--base-url", server.url)
            assert (verdict, found["model"]["status"] == "ok") == (healthy, healthy)
            assert key not in json.dumps(found)


@pytest.mark.skipif("sys.platform != 'linux'")
def test_unity_is_not_started_on_a_chosen_gpu_without_vulkaninfo(tools, tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path)
    with stand_in.backend(CUDA_VISIBLE_DEVICES="0") as backend:
        use(backend, monkeypatch)
        healthy, found, _ = findings("--backend", "ai2thor")
    assert (healthy, found["Vulkan"]["status"], stand_in.read("pids")) == (False, "failed", [])


def use(backend, monkeypatch):
    """`open_backend` keeps one Unity a process, and each test needs its own."""
    real = examining.open_backend
    monkeypatch.setattr(
        examining, "open_backend", lambda name, *rest: backend if name == "ai2thor" else real(name, *rest)
    )


def test_the_contract_suite_names_what_a_unity_gets_wrong(tools, tmp_path, monkeypatch):
    with StandIn(tmp_path, ignore=["PickupObject"]).backend() as backend:
        use(backend, monkeypatch)
        healthy, _, every = findings("--backend", "AI2THOR")
    checks = {one["detail"]: one["status"] for one in every if one["subject"] == "contract"}
    assert (healthy, len(checks), checks["restores a room on return"]) == (False, len(conformance.CHECKS), "ok")
    assert any(text.startswith("carries an item to another surface: Unity did not pick") for text in checks)


@pytest.mark.parametrize(
    "arguments", [("--backend", "habitat"), ("--track", "audio"), ("--base-url", "http://localhost")]
)
def test_a_wrong_option_is_named(arguments):
    with pytest.raises((InputError, SceneInputError), match=arguments[0].removeprefix("--")):
        invoke(*arguments)
