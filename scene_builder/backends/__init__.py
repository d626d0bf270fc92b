"""Back ends, opened by name once a process."""

from functools import cache
from typing import Literal

from scene_builder.backends.contract import Backend
from scene_builder.errors import SceneInputError

RendererChoice = Literal["auto", "cpu", "gpu"]


@cache
def open_backend(name: str = "embedded", renderer: RendererChoice = "cpu") -> Backend:
    if name != "embedded":
        raise SceneInputError(f"--backend: {name!r} is not available in this version. Use embedded.")
    from scene_builder.backends.embedded import EmbeddedBackend
    from scene_builder.render.choice import open_renderer
    from scene_builder.render.reference import ReferenceRenderer

    painter = open_renderer(renderer)
    return EmbeddedBackend(painter if isinstance(painter, ReferenceRenderer) else ReferenceRenderer(), painter)
