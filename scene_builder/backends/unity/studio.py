"""A worker's one Unity, shared by its simulations. It shows one scene of one of them at a time."""

import threading
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, TypeVar

from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.aiming import UnityLayout
from scene_builder.backends.unity.houses import house_file, stocked
from scene_builder.backends.unity.process import Unity, UnityFault
from scene_builder.backends.unity.replies import vector
from scene_builder.backends.unity.scene import Stance, UnityScene
from scene_builder.backends.unity.settings import UnitySettings
from scene_builder.backends.unity.stagehand import ItemPoses, Stagehand
from scene_builder.errors import BackendError, UnusableHomeError
from scene_builder.geometry import Camera
from scene_builder.homes.ithor import ROOM_KINDS
from scene_builder.snapshot import Snapshot
from scene_builder.world.home import Home, Room

_Result = TypeVar("_Result")
_SCHEMA = "1.0.0"


class UnbuildableHouseError(UnusableHomeError, BackendError):
    """Generation skips such a house. In evaluation it is the back end's failure."""


def scenes_of(home: Home) -> dict[str, tuple[Room, ...]]:
    """Each iTHOR room is a scene, and a ProcTHOR house is one."""
    if all(room.source in ROOM_KINDS for room in home.rooms):
        return {room.source: (room,) for room in home.rooms}
    return {home.name: home.rooms}


def _scene_of(home: Home, zone: int) -> tuple[str, tuple[Room, ...]]:
    return next(one for one in scenes_of(home).items() if zone in {room.zone for room in one[1]})


class Studio:
    def __init__(self, settings: UnitySettings) -> None:
        self.unity, self._origins = Unity(settings), list(settings.houses)
        self._lock = threading.Lock()
        self._layouts: dict[str, UnityLayout] = {}
        self.has_depth = False
        self._current: tuple[ItemPoses, str, Stagehand] | None = None

    def look_in(self, origins: Sequence[str]) -> None:
        self._origins += [origin for origin in origins if origin not in self._origins]

    def untouched(self, name: str) -> UnityScene:
        """The scene as Unity loads it, to be read only."""
        return self._supervised(lambda: self._load(name))

    def camera(self, home: Home, moment: Snapshot) -> Camera:
        """Loads the snapshot's scene only if this process has never done so."""
        name, _ = _scene_of(home, moment.zone)
        if name not in self._layouts:
            self.untouched(name)
        return self._layouts[name].camera(home, moment.zone, moment.camera)

    def add_depth(self) -> None:
        """Depth slows every frame, so Unity draws it only from the first time that it is asked for."""
        if not self.has_depth:
            with self._lock:
                self.has_depth, self._current = True, None

    def work(self, home: Home, record: ItemPoses, moment: Snapshot, job: Callable[[Stagehand], _Result]) -> _Result:
        """Runs `job` in the snapshot's scene, which is loaded and restored unless `record`'s owner has it already."""
        name, rooms = _scene_of(home, moment.zone)

        def attempt() -> _Result:
            current, self._current = self._current, None
            if current is None or current[0] is not record or current[1] != name:
                scene = self._load(name)
                current = record, name, Stagehand(scene, self._layouts[name], home, rooms, record)
                current[2].clear(moment, by_poses=name in ROOM_KINDS)
            result = job(current[2])
            self._current = current
            return result

        return self._supervised(attempt)

    def stop(self) -> None:
        with self._lock:
            self._current = None
            self.unity.stop()

    def _supervised(self, attempt: Callable[[], _Result]) -> _Result:
        """Our state is the authority, so nothing is lost with Unity: a fresh one gets one more try."""
        with self._lock:
            try:
                return attempt()
            except UnityFault:
                return attempt()

    def _load(self, name: str) -> UnityScene:
        self._current = None
        scene = self._reset(name) if name in ROOM_KINDS else self._build(name)
        scene.make_unbreakable()
        if name not in self._layouts:
            try:
                self._layouts[name] = UnityLayout(copy(scene), scene.reachable())
            except Disagreement as error:  # Unity refuses if the agent could walk out of the scene's bounds.
                raise UnbuildableHouseError(error.reason) from error
        return scene

    def _reset(self, scene: str | dict[str, Any]) -> UnityScene:
        return UnityScene(self.unity, self.unity.reset(scene, depth=self.has_depth))

    def _build(self, name: str) -> UnityScene:
        house = house_file(name, self._origins)
        start = _start_of(house)
        scene = self._reset(stocked(house))
        if not scene.last.ok:  # The client raises nothing.
            raise UnbuildableHouseError("Unity could not build it")
        scene.stand(start)
        return scene


def _start_of(house: dict[str, Any]) -> Stance:
    metadata = house.get("metadata") or {}
    if metadata.get("schema") != _SCHEMA:
        raise UnbuildableHouseError(f"Unity builds only houses of schema {_SCHEMA}")
    try:
        x, y, z = map(float, vector(metadata["agent"]["position"]))
    except (KeyError, TypeError, ValueError):
        raise UnbuildableHouseError("its metadata does not say where the agent starts") from None
    return Stance((x, y, z), 0.0, 0.0)
