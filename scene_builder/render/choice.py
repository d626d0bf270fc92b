"""Which renderer draws the frames. Nothing here loads an OpenGL library unless the GPU is to be used."""

import importlib.util
import logging
import os
from pathlib import Path
from typing import Literal, get_args

from scene_builder.errors import SceneInputError
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import FRAME_SIZE, Renderer

Choice = Literal["auto", "cpu", "gpu"]

_GPU_MAKERS = {"0x1002", "0x10de", "0x8086"}  # The PCI ids of AMD, NVIDIA and Intel. Virtual adapters have others.


def open_renderer(choice: Choice, size: int = FRAME_SIZE) -> Renderer:
    """`auto` takes the GPU when there is a real one and the `gpu` extra is installed. `gpu` takes any OpenGL driver."""
    if choice not in get_args(Choice):
        raise SceneInputError(f"There is no renderer {choice!r}. Choose from {', '.join(get_args(Choice))}.")
    if choice == "gpu":
        return _open_gpu(size, software=True)
    if choice == "auto" and has_gpu() and importlib.util.find_spec("moderngl"):
        try:
            return _open_gpu(size, software=False)
        except SceneInputError as error:
            logging.getLogger(__name__).warning("%s Drawing on the CPU instead.", error)
    return ReferenceRenderer(size)


def has_gpu(root: Path = Path("/")) -> bool:
    """Whether Linux shows a graphics card that this process may use."""
    nodes = list(root.glob("dev/nvidia[0-9]*"))
    for node in root.glob("dev/dri/renderD*"):
        try:
            if (root / "sys/class/drm" / node.name / "device/vendor").read_text().strip() in _GPU_MAKERS:
                nodes.append(node)
        except OSError:
            continue
    return any(os.access(node, os.R_OK | os.W_OK) for node in nodes)


def _open_gpu(size: int, *, software: bool) -> Renderer:
    try:
        from scene_builder.render.gl.renderer import GpuRenderer
    except ImportError as error:
        message = f'The GPU renderer cannot start: {error}. In a clone of emem-bench, run: pip install ".[gpu]"'
        raise SceneInputError(message) from error
    return GpuRenderer(size, software=software)
