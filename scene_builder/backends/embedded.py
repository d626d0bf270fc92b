"""The default back end. It needs no display, GPU, system library or download."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scene_builder.backends.contract import Adapted, Capabilities
from scene_builder.geometry import Camera
from scene_builder.render.daylight import in_daylight
from scene_builder.render.depth import depth_of
from scene_builder.render.extents import extents
from scene_builder.render.reference import ReferenceRenderer, warm_up
from scene_builder.render.scene import Extent, Legibility, Renderer
from scene_builder.snapshot import Snapshot
from scene_builder.staging import Staging
from scene_builder.world.home import Home
from scene_builder.world.state import State, faced_camera, snapshot


class EmbeddedBackend:
    """Frames may come from any renderer. Visibility and depth come from the reference, so no driver moves them."""

    name = "embedded"
    capabilities = Capabilities(carries_between_rooms=True, chooses_colours=True, repeats_frames=True)

    def __init__(self, reference: ReferenceRenderer, painter: Renderer) -> None:
        self._reference, self._painter = reference, painter

    @property
    def renderer(self) -> str:
        return self._painter.name

    def prepare(self, *, frames: bool) -> None:
        warm_up(lit=frames and self._painter is self._reference)

    def adapt(self, home: Home, origins: Sequence[str] = ()) -> Adapted:
        return Adapted(home)

    def load(self, home: Home) -> "EmbeddedSimulation":
        return EmbeddedSimulation(home, self._reference, self._painter)


class EmbeddedSimulation:
    def __init__(self, home: Home, reference: ReferenceRenderer, painter: Renderer) -> None:
        self._home, self._reference, self._painter = home, reference, painter
        self._staging = Staging(home)
        # Twins share most of their snapshots.
        self._pixels = lru_cache(maxsize=256)(partial(_count, self._staging, reference))

    def pixels(self, state: State) -> Mapping[str, int]:
        return self._pixels(snapshot(self._home, state))

    def extents(self, state: State) -> Mapping[str, Extent]:
        found = extents(self._reference.ids(self._staging.scene(snapshot(self._home, state))))
        return {self._staging.labels[number]: extent for number, extent in found.items() if number}

    def legibility(self, state: State, name: str) -> Legibility:
        scene = self._staging.scene(snapshot(self._home, state))
        ids = [number for number, label in self._staging.labels.items() if label == name]
        return max((self._reference.legibility(scene, number) for number in ids), key=lambda shown: shown.pixels)

    def picture(self, state: State) -> Callable[[], Image.Image]:
        return partial(_paint, self._staging, self._painter, snapshot(self._home, state))

    def camera(self, state: State) -> Camera:
        return self._staging.swayed(faced_camera(self._home, state), self._home.zone_of(state.at), state.sway)

    def depth(self, state: State) -> Callable[[], NDArray[np.float32]]:
        moment = snapshot(self._home, state)
        return lambda: depth_of(self._staging.scene(moment))

    def masks(self, state: State) -> Mapping[str, NDArray[np.bool_]]:
        """As `pixels`, with the pixels themselves."""
        ids = self._reference.ids(self._staging.scene(snapshot(self._home, state)))
        return {self._staging.labels[number]: ids == number for number in extents(ids) if number}

    def anew(self) -> "EmbeddedSimulation":
        return EmbeddedSimulation(self._home, self._reference, self._painter)


def _count(staging: Staging, reference: ReferenceRenderer, moment: Snapshot) -> Mapping[str, int]:
    counts: Counter[str] = Counter()
    for number, pixels in reference.pixels(staging.scene(moment)).items():
        if number:
            counts[staging.labels[number]] += pixels
    return counts


def _paint(staging: Staging, painter: Renderer, moment: Snapshot) -> Image.Image:
    frame = Image.fromarray(painter.draw(staging.scene(moment)).rgb)
    return frame if moment.hour is None else in_daylight(frame, moment.hour)
