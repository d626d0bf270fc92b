"""What a back end does: it follows the world's state, draws it, and says what is visible."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from scene_builder.errors import BackendError
from scene_builder.geometry import Camera
from scene_builder.render.scene import Extent, Legibility
from scene_builder.world.home import Home
from scene_builder.world.kinds import Inventory as Inventory
from scene_builder.world.kinds import Supply as Supply
from scene_builder.world.state import State


class Disagreement(BackendError):
    """The simulator works, but did not reach a state that the rules allow.

    `reason` has no particulars, so that it can be counted. `item` is set if there was no room for that item.
    """

    def __init__(self, reason: str, particulars: str = "", *, item: str | None = None) -> None:
        super().__init__(reason, particulars)
        self.reason, self.item = reason, item

    def __str__(self) -> str:
        return ": ".join(filter(None, self.args))


@dataclass(frozen=True)
class Capabilities:
    carries_between_rooms: bool  # If not, `adapt` seals a home whose rooms are separate scenes.
    chooses_colours: bool
    repeats_frames: bool


@dataclass(frozen=True)
class Adapted:
    """A home as a back end can show it. With no `inventory`, any item can be anywhere."""

    home: Home
    inventory: Inventory | None = None


class Simulation(Protocol):
    """One home in a back end. Methods raise `BackendError` if it fails."""

    def pixels(self, state: State) -> Mapping[str, int]:
        """How many pixels each fixture, compartment and item covers, by name."""

    def legibility(self, state: State, name: str) -> Legibility: ...

    def picture(self, state: State) -> Callable[[], Image]:
        """A function that gives the frame of `state` at any later time, and holds nothing that the frame lacks."""

    def anew(self) -> "Simulation":
        """The same home, with nothing remembered of what has been shown: what evaluation will start from."""


@runtime_checkable
class SensingSimulation(Simulation, Protocol):
    """One that also says where each frame is taken from, and how far away its pixels are."""

    def camera(self, state: State) -> Camera:
        """It is asked at every step, so it must not wait for a frame. Its y is measured from the room's floor."""

    def depth(self, state: State) -> Callable[[], NDArray[np.float32]]:
        """As `picture`, for metres along the optical axis."""


@runtime_checkable
class LifelikeSimulation(Simulation, Protocol):
    """One that also shows a state's `sway` and `hour`, dead devices, and items that are called the same."""

    def extents(self, state: State) -> Mapping[str, Extent]:
        """As `pixels`, with where each thing lies in the frame."""


class Backend(Protocol):
    name: str
    capabilities: Capabilities

    @property
    def renderer(self) -> str:
        """What draws the frames, with its version."""

    def prepare(self, *, frames: bool) -> None:
        """Does once, in the driver, what every worker would otherwise do at its start."""

    def adapt(self, home: Home, origins: Sequence[str] = ()) -> Adapted:
        """An unfurnished home, less what cannot be shown. `origins` are the values of `homes` that it came from."""

    def load(self, home: Home) -> Simulation: ...
