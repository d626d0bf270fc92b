"""Installs the stand-in as a local build, with a HOME of its own, and reads back what it was asked."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from scene_builder.backends.unity.backend import UnityBackend
from scene_builder.backends.unity.settings import UnitySettings


class StandIn:
    def __init__(self, folder, **mischief):
        pytest.importorskip("ai2thor")
        self.folder, build = Path(folder), Path(folder, "a build", "thor")
        build.parent.mkdir(parents=True)
        support, python = shlex.quote(str(Path(__file__).parents[1])), shlex.quote(sys.executable)
        build.write_text(f'#!/bin/sh\nPYTHONPATH={support} exec {python} -P -m stand_in.player "$@"\n')
        build.chmod(0o755)
        self.plan(**mischief)
        self.variables = {"EMEM_UNITY_BUILD": str(build), "STAND_IN_FOLDER": str(folder), "HOME": str(folder)}
        self.variables |= {"XDG_CACHE_HOME": str(self.folder / "cache"), "CUDA_VISIBLE_DEVICES": ""}
        self.variables |= {"EMEM_UNITY_HOUSES": "", "OPENBLAS_NUM_THREADS": "1"}

    @property
    def environment(self):
        return os.environ | self.variables

    def plan(self, **mischief):
        (self.folder / "mischief.json").write_text(json.dumps(mischief))
        (self.folder / "faults").unlink(missing_ok=True)

    @contextmanager
    def backend(self, **variables):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (self.variables | variables).items():
                patch.setenv(name, value)
            backend = UnityBackend(UnitySettings.from_environment())
            try:
                yield backend
            finally:
                backend.close()

    def read(self, name):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @contextmanager
    def listening(self):
        """Gives a list that is filled, on leaving, with the requests made meanwhile."""
        path, requests = self.folder / "requests.jsonl", []
        start = path.stat().st_size if path.exists() else 0
        yield requests
        requests += map(json.loads, path.read_bytes()[start:].splitlines())

    def survivors(self):
        """The stand-ins that still run, after a wait for them to end."""
        deadline = time.monotonic() + 20
        while (alive := [pid for pid in self.read("pids") if runs(pid)]) and time.monotonic() < deadline:
            time.sleep(0.05)
        return alive


def runs(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")
