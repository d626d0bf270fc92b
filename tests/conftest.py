import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK"):
    os.environ[variable] = "1"
os.environ |= {"WANDB_ERROR_REPORTING": "false", "WANDB_MODE": "offline"}
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cli():
    """Runs `emem-bench` as a user would, and gives the finished process."""

    def run(*args, **options):
        command = [sys.executable, "-m", "emem_bench", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, check=False, **options)

    return run


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of pytest-xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def dataset(shared_folder, cli) -> Path:
    """The folder of 16 test episodes, two pairs a family. Tests that change it work on a copy."""
    folder = shared_folder / "dataset"
    with FileLock(shared_folder / "dataset.lock"):
        if not (folder / "dataset.json").exists():
            made = cli("generate", "--out", folder, "--episodes", 16, "--history-steps", 60, "--workers", 1)
            assert made.returncode == 0, made.stderr
    return folder


@pytest.fixture(scope="session")
def lives(shared_folder, cli) -> Path:
    """The folder of one pair of twin lives, of three days. Tests that change it work on a copy."""
    folder = shared_folder / "lives"
    with FileLock(shared_folder / "lives.lock"):
        if not (folder / "dataset.json").exists():
            made = cli("generate", "--suite", "life", "--out", folder, "--lives", 2, "--days", 3, "--workers", 1)
            assert made.returncode == 0, made.stderr
    return folder
