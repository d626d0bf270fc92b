"""What a back end does: it follows the world's state, draws it, and says what is visible."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from PIL.Image import Image

from scene_builder.home import Home
from scene_builder.render.scene import Legibility
from scene_builder.state import State


@dataclass(frozen=True)
class Capabilities:
    carries_between_rooms: bool
    chooses_colours: bool
    repeats_frames: bool


class Simulation(Protocol):
    """One home in a back end. Methods raise `BackendError` if it fails."""

    def pixels(self, state: State) -> Mapping[str, int]:
        """How many pixels each fixture, compartment and item covers, by name."""

    def legibility(self, state: State, name: str) -> Legibility: ...

    def picture(self, state: State) -> Callable[[], Image]:
        """A function that gives the frame of `state` at any later time, and holds nothing that the frame lacks."""


class Backend(Protocol):
    name: str
    capabilities: Capabilities

    @property
    def renderer(self) -> str:
        """What draws the frames, with its version."""

    def prepare(self, *, frames: bool) -> None:
        """Does once, in the driver, what every worker would otherwise do at its start."""

    def load(self, home: Home) -> Simulation: ...
