"""The files for Docker and Slurm. Neither runs here, so their programs are stand-ins that note their arguments."""

import json
import os
import re
import signal
import socket
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from executor_jobs import wait_for

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
STAND_INS = {
    "scontrol": "printf '127.0.0.1\\nnode-b\\n'",
    "srun": 'while [[ $1 == --* ]]; do shift; done; exec "$@"',
    "ray": 'for cache in ~/.ai2thor ~/.prior "${XDG_CACHE_HOME:-$HOME/.cache}/emem-bench" "$HF_HOME"; do\n'
    'mkdir -p "$cache"; touch "$cache/download"; done\n'
    'echo "ray $* $(cat ~/ray_bootstrap_config.yaml) $RAY_USAGE_STATS_ENABLED" >> log; exec sleep 3600',
    "accelerate": "printf '%s|' \"$@\"",
    "emem-bench": "trap 'sleep 0.2; exit 130' TERM; printf '%s|' \"$@\" > driver; while :; do sleep 0.1; done",
}


def test_the_images_install_extras_that_exist_and_do_not_run_as_root():
    extras = {extra for listed in re.findall(r"/source\[(.*?)\]", DOCKERFILE) for extra in listed.split(",")}
    assert extras and extras <= set(PROJECT["project"]["optional-dependencies"])
    assert [stage.strip().splitlines()[-1] for stage in DOCKERFILE.split("FROM base")[1:]] == ["USER 1000:1000"] * 2


def test_the_build_context_is_what_the_wheel_needs():
    lines = (ROOT / "docker/Dockerfile.dockerignore").read_text().splitlines()
    needed = [*PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], *PROJECT["project"]["license-files"]]
    assert "*" in lines
    assert {line[1:] for line in lines if line.startswith("!")} == {*needed, "pyproject.toml", "README.md"}


def test_compose_publishes_only_on_loopback_and_holds_no_secret():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"].values()
    ports = [port for service in services for port in service.get("ports", ())]
    secrets = [v for service in services for k, v in service["environment"].items() if k.endswith(("_KEY", "_TOKEN"))]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    assert secrets and all(re.fullmatch(r"\$\{\w+:(-|\?.*)\}", secret) for secret in secrets)


def test_the_image_gives_its_user_each_folder_that_compose_mounts():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    mounted = {volume.partition(":")[2] for name in ("head", "worker") for volume in services[name]["volumes"]}
    assert mounted == set(re.search(r"install -d -o emem -g emem (.*) \\", DOCKERFILE)[1].split())


def test_compose_serves_a_pinned_vllm_that_cannot_pad_a_reply():
    vllm = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]["vllm"]
    model, *flags = vllm["command"]
    config = dict(flag.split("=", 1) for flag in flags)["--structured-outputs-config"]
    assert model.startswith("${MODEL") and re.search(r":-v\d", vllm["image"])
    assert json.loads(config) == {"backend": "xgrammar", "disable_any_whitespace": True}


@pytest.fixture
def slurm(tmp_path):
    """The environment of a job on two nodes, whose user has downloaded nothing yet."""
    if not Path("/proc").exists():
        pytest.skip("Slurm runs on Linux")
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "my home").mkdir()
    job = {"SLURM_JOB_ID": "1", "SLURM_JOB_NODELIST": "both", "SLURM_CPUS_PER_TASK": "2", "SLURM_NNODES": "2"}
    return job | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path / "my home")}


def test_the_training_job_tells_each_node_its_rank_and_passes_on_its_arguments(slurm):
    command = ["bash", "training/recipes/slurm.sbatch", "--out", "my run"]
    environment = slurm | {"SLURM_GPUS_ON_NODE": "8", "SLURM_NODEID": "1"}
    said = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True).stdout
    assert "--num_machines|2|--machine_rank|1|--num_processes|16|--main_process_ip|127.0.0.1|" in said
    assert said.endswith("|-m|emem_bench|train|configs/train_8b.yaml|--out|my run|")


def test_the_slurm_job_starts_each_node_keeps_downloads_and_passes_on_the_warning_of_its_end(slurm, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as head:
        port, log = head.getsockname()[1], tmp_path / "log"
        environment = slurm | {"EMEM_RAY_PORT": str(port)}
        command = ["bash", ROOT / "training/recipes/ray.sbatch", "eval", "my data"]
        with subprocess.Popen(command, cwd=tmp_path, env=environment) as job:
            try:
                wait_for(lambda: (tmp_path / "driver").exists() and log.exists() and log.read_text().count("\n") == 2)
            finally:
                job.send_signal(signal.SIGTERM)
    assert job.returncode == 130 and not list(tmp_path.glob(".ray-home-*"))
    assert (tmp_path / "driver").read_text() == f"eval|my data|--ray|127.0.0.1:{port}|"
    joiner, starter = sorted(log.read_text().splitlines())
    assert f"--head --port {port}" in starter and f"--address 127.0.0.1:{port}" in joiner
    assert starter.endswith("{} 0") and joiner.endswith("{} 0")
    kept = {path.parent.relative_to(slurm["HOME"]).as_posix() for path in tmp_path.rglob("download")}
    assert kept == {".ai2thor", ".prior", ".cache/emem-bench", ".cache/huggingface"}
