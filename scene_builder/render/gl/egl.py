"""An OpenGL context with no display, and the shaders compiled for it."""

import sys
from importlib.resources import files
from typing import Any

import moderngl

from scene_builder.errors import SceneInputError
from scene_builder.render import finishes
from scene_builder.render.cpu import occlusion, shading
from scene_builder.render.scene import Material

_SOFTWARE = "llvmpipe", "softpipe", "swiftshader", "software"
_MOST_DEVICES = 16


def is_software(driver: str) -> bool:
    return any(word in driver.lower() for word in _SOFTWARE)


def open_context(*, software: bool) -> moderngl.Context:
    """A context on the first graphics card, or, failing that and if allowed, on a driver that draws with the CPU."""
    if not sys.platform.startswith("linux"):
        raise SceneInputError("The GPU renderer cannot start: it needs EGL, which only Linux has.")
    reasons, fallback = [], None
    for index in range(_MOST_DEVICES):
        try:
            context = _context_on(index)
        except Exception as error:  # moderngl raises plain exceptions.
            reasons.append(str(error))
            if "requested device index" in str(error):
                break
            continue
        driver = context.info["GL_RENDERER"]
        if not is_software(driver):
            return context
        reasons.append(f"{driver} is not a graphics card")
        fallback = index
        context.release()
    if software and fallback is not None:
        return _context_on(fallback)
    raise SceneInputError(
        f"The GPU renderer cannot start: {reasons[0]}. It needs libEGL, libGL and a driver for OpenGL 3.3."
    )


def _context_on(device: int) -> moderngl.Context:
    # The libraries are named because the default names exist only where development packages are installed.
    settings: dict[str, Any] = {
        "backend": "egl",
        "libegl": "libEGL.so.1",
        "libgl": "libGL.so.1",
        "device_index": device,
    }
    return moderngl.create_context(require=330, standalone=True, **settings)


def compile_program(context: moderngl.Context, vertex: str, fragment: str) -> moderngl.Program:
    """Shaders are given the kernels' own constants, so that the two renderers cannot drift apart."""
    constants = {"GLOW": int(Material.GLOW), "MATERIALS": len(Material), "SIDE": finishes.SIDE}
    for module in occlusion, shading:
        constants |= {name: value for name, value in vars(module).items() if name.isupper() and name[0] != "_"}
    header = ["#version 330"]
    for name, value in constants.items():
        if isinstance(value, int | float) or (isinstance(value, tuple) and len(value) == 3):
            header.append(f"#define {name} {'vec3' if isinstance(value, tuple) else ''}{value}")
    sources = (files(__package__) / "shaders" / name for name in (vertex, fragment))
    first, second = ("\n".join([*header, source.read_text(encoding="utf-8")]) for source in sources)
    return context.program(vertex_shader=first, fragment_shader=second)
