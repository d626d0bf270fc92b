"""One home in Unity."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scene_builder.backends.unity.sight import Sight
from scene_builder.backends.unity.stagehand import ItemPoses, Stagehand
from scene_builder.backends.unity.studio import Studio
from scene_builder.geometry import Camera
from scene_builder.render.scene import Legibility
from scene_builder.snapshot import Snapshot
from scene_builder.world.home import Home
from scene_builder.world.state import State, snapshot

_SIGHTS_KEPT = 320  # Each takes 1.25 MB, or 2.25 with depth. A pair of the usual length fits.
_CUT = 0.5  # Unity cannot draw beyond the frame, so this much is assumed to show of whatever touches its edge.


class UnitySimulation:
    """Unity does not repeat a frame exactly, so each snapshot is shot once, and twins share it."""

    def __init__(self, studio: Studio, home: Home) -> None:
        self.home, self._studio, self._record = home, studio, ItemPoses()
        self._sights = lru_cache(_SIGHTS_KEPT)(partial(_shoot, studio, home, self._record))

    def pixels(self, state: State) -> Mapping[str, int]:
        return self._sight(snapshot(self.home, state)).pixels

    def legibility(self, state: State, name: str) -> Legibility:
        """`unhidden` counts what other items hide, by taking them away, and not what furniture does."""
        moment = snapshot(self.home, state)
        sight = self._sight(moment)
        if name not in sight.pixels:
            return Legibility(0, 0.0, 0.0)
        pixels = whole = sight.pixels[name]
        if others := sorted(sight.neighbours(name).intersection(dict(moment.items))):

            def alone(stagehand: Stagehand) -> int:
                stagehand.show(moment)
                return Sight.of(stagehand.without(others, moment), stagehand.labels(moment)).pixels.get(name, 0)

            whole = max(pixels, self._studio.work(self.home, self._record, moment, alone))
        return Legibility(pixels, pixels / whole * (_CUT if sight.is_cut(name) else 1.0), sight.contrast(name))

    def picture(self, state: State) -> Callable[[], Image.Image]:
        """Unity is asked only if the frame is read, or a history that nobody looks at would take minutes."""
        return partial(_picture, self._sight, snapshot(self.home, state))

    def camera(self, state: State) -> Camera:
        return self._studio.camera(self.home, snapshot(self.home, state))

    def depth(self, state: State) -> Callable[[], NDArray[np.float32]]:
        self._studio.add_depth()
        moment = snapshot(self.home, state)
        return lambda: np.array(self._sight(moment).depth, np.float32)

    def anew(self) -> "UnitySimulation":
        return UnitySimulation(self._studio, self.home)

    def _sight(self, moment: Snapshot) -> Sight:
        return self._sights(moment, self._studio.has_depth)


def _picture(sight: Callable[[Snapshot], Sight], moment: Snapshot) -> Image.Image:
    return Image.fromarray(sight(moment).rgb).copy()


def _shoot(studio: Studio, home: Home, record: ItemPoses, moment: Snapshot, has_depth: bool) -> Sight:
    """`has_depth` keeps a shot that was taken without depth from being remembered as one with it."""
    return studio.work(home, record, moment, lambda hand: Sight.of(hand.show(moment), hand.labels(moment)))
