"""AI2-THOR as a back end."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from scene_builder.backends.contract import Adapted, Capabilities, Supply
from scene_builder.backends.unity.adapting import adapted
from scene_builder.backends.unity.process import UnityFault
from scene_builder.backends.unity.settings import UnitySettings, require_client
from scene_builder.backends.unity.simulation import UnitySimulation
from scene_builder.backends.unity.studio import Studio, scenes_of
from scene_builder.errors import SceneInputError, UnusableHomeError
from scene_builder.homes.resolving import joined
from scene_builder.world.home import Home

_SCENES_KEPT = 160  # All of iTHOR fits.


class UnityBackend:
    name = "ai2thor"
    capabilities = Capabilities(carries_between_rooms=False, chooses_colours=False, repeats_frames=False)

    def __init__(self, settings: UnitySettings) -> None:
        require_client()
        self._settings, self._studio = settings, Studio(settings)
        self._adapted = lru_cache(_SCENES_KEPT)(partial(adapted, self._studio))
        self._latest: UnitySimulation | None = None

    @property
    def renderer(self) -> str:
        return self._settings.renderer

    def prepare(self, *, frames: bool) -> None:
        """Downloads the build. A driver that cannot, having no Vulkan perhaps, leaves that to its workers."""
        try:
            self._studio.unity.fetch()
        except UnityFault as fault:
            logging.getLogger(__name__).warning("%s\nSee `emem-bench doctor --backend ai2thor`.", fault)

    def adapt(self, home: Home, origins: Sequence[str] = ()) -> Adapted:
        self._studio.look_in(origins)
        parts, scenes = [], scenes_of(home)
        inventory: dict[str, Mapping[str, Supply]] = {}
        for name, rooms in scenes.items():
            fixtures = tuple(one for one in home.fixtures if home.room[one.room] in rooms)
            part, supplies = self._adapted(name, rooms, fixtures)
            parts.append(part)
            inventory |= {room.name: supplies for room in rooms}
        sealed = len(scenes) > 1 and not self.capabilities.carries_between_rooms
        whole = replace(joined(home.name, parts), sealed=sealed)
        if not whole.receptacles:
            raise UnusableHomeError("Unity can show none of its furniture in use")
        return Adapted(whole, inventory)

    def load(self, home: Home) -> UnitySimulation:
        """The very same home again gets the same simulation, so that stored frames are those that were captioned."""
        if any(item.colour for item in home.items) or not all(one.source for one in home.receptacles):
            raise SceneInputError(
                "`backend=ai2thor`: this dataset has objects that Unity lacks. Generate one with `backend=ai2thor`, "
                "which runs on both back ends."
            )
        latest = self._latest
        if latest is None or latest.home is not home:
            latest = self._latest = UnitySimulation(self._studio, home)
        return latest

    def close(self) -> None:
        """Stops Unity now, rather than when this process ends. It starts again if it is needed."""
        self._studio.stop()
