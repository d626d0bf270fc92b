import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

import render_scenes
import scene_builder
from scene_builder.render.reference import ReferenceRenderer

COMPILING = "Compiling the renderer"
DRAW = """
import hashlib, sys
from render_scenes import wandering
from scene_builder.render.reference import ReferenceRenderer, warm_up
warm_up()
from numba.core import event
renderer, digest = ReferenceRenderer(), hashlib.sha256()
with event.install_recorder("numba:compile") as compiled:
    for scene in wandering(5, 12):
        frame = renderer.draw(scene)
        shown = [renderer.legibility(scene, id) for id in renderer.pixels(scene) if id]
        digest.update(frame.rgb.tobytes() + frame.ids.tobytes() + repr(shown).encode())
print(digest.hexdigest(), len(compiled.buffer))
"""


def digest_here():
    renderer, digest = ReferenceRenderer(), hashlib.sha256()
    for scene in render_scenes.wandering(5, 12):
        frame = renderer.draw(scene)
        shown = [renderer.legibility(scene, id) for id in renderer.pixels(scene) if id]
        digest.update(frame.rgb.tobytes() + frame.ids.tobytes() + repr(shown).encode())
    return digest.hexdigest()


@pytest.fixture
def run_installed(tmp_path):
    """Runs code on a copy of the package that can hold no cache. A file in the way stops even root."""
    package = tmp_path / "scene_builder"
    shutil.copytree(Path(scene_builder.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in "render", "render/cpu":
        (package / folder / "__pycache__").touch()
    shutil.copy(render_scenes.__file__, tmp_path)

    def run(code, home, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        variables = {**inherited, "HOME": str(home), "XDG_CACHE_HOME": str(home), **variables}
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_a_read_only_installation_compiles_once_and_the_plainest_instructions_give_the_same_frames(
    run_installed, tmp_path
):
    plain = {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    first, second = (run_installed(DRAW, tmp_path / "home", **plain) for _ in range(2))
    assert first.stderr.count(COMPILING) == 1
    assert COMPILING not in second.stderr
    assert first.stdout.split() == second.stdout.split() == [digest_here(), "0"]


def test_it_draws_where_no_cache_can_be_written(run_installed, tmp_path):
    (tmp_path / "home").touch()
    code = """
from render_scenes import wandering
from scene_builder.render.reference import ReferenceRenderer
print(ReferenceRenderer().ids(next(wandering(0, 1))).max())
"""
    assert run_installed(code, tmp_path / "home").stdout.strip() == "20"
