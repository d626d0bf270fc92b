"""Back ends, opened by name once a process."""

from functools import cache
from typing import Literal

from scene_builder.backends.absent import AbsentBackend
from scene_builder.backends.contract import Backend
from scene_builder.errors import SceneInputError

RendererChoice = Literal["auto", "cpu", "gpu"]


@cache
def open_backend(name: str = "embedded", renderer: RendererChoice = "cpu") -> Backend:
    """`renderer` is the embedded back end's. Unity is started only when it is first needed."""
    if name == "ai2thor":
        return _unity()
    if name == "none":
        return AbsentBackend()
    if name != "embedded":
        raise SceneInputError(f"`backend`: there is no back end {name!r}. Use embedded or ai2thor.")
    from scene_builder.backends.embedded import EmbeddedBackend
    from scene_builder.render.choice import open_renderer
    from scene_builder.render.reference import ReferenceRenderer

    painter = open_renderer(renderer)
    return EmbeddedBackend(painter if isinstance(painter, ReferenceRenderer) else ReferenceRenderer(), painter)


@cache
def _unity() -> Backend:
    from scene_builder.backends.unity.backend import UnityBackend
    from scene_builder.backends.unity.settings import UnitySettings

    return UnityBackend(UnitySettings.from_environment())
