"""The back end of recorded episodes, which bring their own frames and need no simulator."""

from collections.abc import Sequence
from typing import NoReturn

from scene_builder.backends.contract import Adapted, Capabilities
from scene_builder.errors import SceneInputError
from scene_builder.world.home import Home


class AbsentBackend:
    """Implements `Backend`, and is its own `Simulation`, which refuses to show anything."""

    name = renderer = "none"
    capabilities = Capabilities(carries_between_rooms=True, chooses_colours=False, repeats_frames=True)

    def prepare(self, *, frames: bool) -> None:
        """There is nothing to compile."""

    def adapt(self, home: Home, origins: Sequence[str] = ()) -> Adapted:
        return Adapted(home)

    def load(self, home: Home) -> "AbsentBackend":
        return self

    def anew(self) -> "AbsentBackend":
        return self

    def _refuse(self, *asked: object) -> NoReturn:
        raise SceneInputError("`backend=none` is for recorded episodes, and cannot show a home")

    pixels = legibility = picture = _refuse
