import os
import subprocess
import sys
from pathlib import Path

import pytest

import render_scenes
from scene_builder.errors import SceneInputError
from scene_builder.render import choice
from scene_builder.render.choice import has_gpu, open_renderer

linux = pytest.mark.skipif(sys.platform != "linux", reason="EGL and /proc are Linux's")


def run(code, **variables):
    variables = {**os.environ, "PYTHONPATH": str(Path(render_scenes.__file__).parent), **variables}
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def opengl_loaded_by(name):
    return run(f"""
import pathlib, re
from render_scenes import wandering
from scene_builder.render import choice
choice.has_gpu = lambda: False
choice.open_renderer({name!r}).draw(next(wandering(0, 1)))
maps = pathlib.Path("/proc/self/maps").read_text()
print(*set(re.findall(r"libE?GL|libOpenGL|libOSMesa|libgallium|_dri\\.so|moderngl|glcontext", maps)))
""").stdout.split()


@linux
@pytest.mark.parametrize("name", ["auto", "cpu"])
def test_without_a_gpu_no_opengl_library_is_loaded(name):
    assert opengl_loaded_by(name) == []


@linux
def test_asking_for_the_gpu_does_load_one():
    pytest.importorskip("moderngl")
    assert "libEGL" in opengl_loaded_by("gpu")


@pytest.mark.parametrize(
    ("node", "vendor", "found"),
    [
        ("nvidia0", None, True),
        ("dri/renderD128", "0x1002\n", True),
        ("dri/renderD128", "0x1af4\n", False),
        ("dri/renderD128", None, False),
        ("nvidiactl", None, False),
    ],
)
def test_only_a_real_card_counts_as_a_gpu(tmp_path, node, vendor, found):
    for name, text in (f"dev/{node}", ""), ("sys/class/drm/renderD128/device/vendor", vendor):
        if text is not None:
            (tmp_path / name).parent.mkdir(parents=True)
            (tmp_path / name).write_text(text)
    assert has_gpu(tmp_path) is found


@linux
def test_without_a_driver_gpu_says_why_and_auto_falls_back(tmp_path):
    pytest.importorskip("moderngl")
    code = """
from scene_builder.render import choice
choice.has_gpu = lambda: True
print(choice.open_renderer("auto").name)
try:
    choice.open_renderer("gpu")
except choice.SceneInputError as error:
    print(error)
"""
    done = run(code, __EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "none.json"))
    assert done.stdout.startswith("reference")
    assert "cannot start" in done.stdout
    assert "driver for OpenGL 3.3" in done.stdout
    assert "Drawing on the CPU instead" in done.stderr


@linux
@pytest.mark.parametrize(("software", "name"), [(True, "reference"), (False, "opengl")])
def test_auto_takes_a_card_but_never_a_software_driver(monkeypatch, software, name):
    pytest.importorskip("moderngl")
    monkeypatch.setattr(choice, "has_gpu", lambda: True)
    monkeypatch.setattr("scene_builder.render.gl.egl.is_software", lambda driver: software)
    assert open_renderer("auto").name.startswith(name)


def test_without_the_extra_gpu_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "moderngl", None)
    monkeypatch.delitem(sys.modules, "scene_builder.render.gl.renderer", raising=False)
    with pytest.raises(SceneInputError, match=r"install \S+\[gpu\]"):
        open_renderer("gpu")


def test_an_unknown_choice_lists_the_known():
    with pytest.raises(SceneInputError, match="auto, cpu, gpu"):
        open_renderer("vulkan")
