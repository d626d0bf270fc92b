"""Turn a snapshot of a home into a scene for a renderer."""

import math
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from scene_builder.geometry import Box, Camera, Sway
from scene_builder.meshes.primitives import applied, moved, rotation, transformed
from scene_builder.meshes.shapes import build
from scene_builder.meshes.stage_sets import IDS_PER_ZONE, StageSet, Zone, zones_of
from scene_builder.render.scene import Instance, Mesh, Scene
from scene_builder.snapshot import Snapshot, Spot
from scene_builder.world.home import Home, Item, Receptacle
from scene_builder.world.kinds import CONTAINER_FLOOR

MOST_SETS = 160  # All of iTHOR fits.
# The held item's middle, and its greatest width and height, in halves of the frame from the frame's centre.
HELD_AT = (0.66, -0.79)
HELD_SIZE = (0.56, 0.36)
HELD_SCALE = 0.5  # Metres to a half frame at the distance where it is drawn.

_sets: OrderedDict[Zone, StageSet] = OrderedDict()
_lock = threading.Lock()


class Staging:
    """Scenes of one home. The same room gives the same stage, meshes and ids in any home."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._zones = zones_of(home)
        self._sets: dict[int, StageSet] = {}
        zoned = (max(self._zones) + 1) * IDS_PER_ZONE
        self._item_ids = {item.name: n + zoned * (n >= IDS_PER_ZONE) for n, item in enumerate(home.items, 1)}
        labels = {index: name for name, index in self._item_ids.items()}
        for zone in self._zones.values():
            labels |= {index: name for name, index in zone.ids().items()}
        self.labels: Mapping[int, str] = labels

    def scene(self, snapshot: Snapshot) -> Scene:
        if snapshot.zone not in self._sets:
            self._sets[snapshot.zone] = _set_of(self._zones[snapshot.zone])
        stage_set = self._sets[snapshot.zone]
        ajar = stage_set.in_the_way(snapshot.camera, snapshot.opened)
        movers = stage_set.movers(snapshot.opened, ajar, snapshot.lit)
        spots, shown = dict(snapshot.items), snapshot.opened - ajar
        for name in spots:
            if box := self._rest(name, spots, shown):
                movers.append(
                    Instance(_shape(self._home.item[name]), (box.x, box.y, box.z), box.yaw, self._item_ids[name])
                )
        camera = self.swayed(snapshot.camera, snapshot.zone, snapshot.sway)
        return Scene(stage_set.stage, tuple(movers), tuple(self._held(snapshot)), camera)

    def swayed(self, camera: Camera, zone: int, sway: Sway | None) -> Camera:
        """This builds no mesh."""
        return sway.of(camera, self._zones[zone].distance(camera)) if sway else camera

    def _rest(self, name: str, spots: Mapping[str, Spot], opened: frozenset[str]) -> Box | None:
        """Where an item is in the room, unless it is in the hand or out of sight."""
        spot = spots[name]
        if receptacle := self._home.receptacle.get(spot.support):
            if receptacle.door and receptacle.name not in opened:
                return None
            area = receptacle.area
            x, z = area.to_world(spot.right, spot.forward + _travel(receptacle))
            return Box(x, area.y, z, 0, 0, 0, (area.yaw + spot.turn) % 360)
        box = self._rest(spot.support, spots, opened) if spot.support in spots else None
        return box and Box(box.x, box.y + CONTAINER_FLOOR, box.z, 0, 0, 0, (box.yaw + spot.turn) % 360)

    def _held(self, snapshot: Snapshot) -> Iterator[Instance]:
        if snapshot.held is None:
            return
        item = self._home.item
        inside = tuple((item[name], spot.turn) for name, spot in snapshot.items if spot.support == snapshot.held)
        depth = HELD_SCALE / math.tan(math.radians(snapshot.camera.fov / 2))
        position = (HELD_AT[0] * HELD_SCALE, HELD_AT[1] * HELD_SCALE, round(depth, 4))
        for name, mesh in _in_hand(item[snapshot.held], inside, round(snapshot.camera.fov, -1)):
            yield Instance(mesh, position, 0.0, self._item_ids[name])


def _set_of(zone: Zone) -> StageSet:
    with _lock:
        if zone not in _sets:
            _sets[zone] = StageSet(zone)
            if len(_sets) > MOST_SETS:
                _sets.popitem(last=False)
        _sets.move_to_end(zone)
        return _sets[zone]


def _travel(receptacle: Receptacle) -> float:
    return receptacle.door.travel if receptacle.door and receptacle.door.motion == "slide" else 0.0


def _shape(item: Item) -> Mesh:
    return build(item.kind, item.size, item.colour, item.variant)


@lru_cache(maxsize=512)
def _in_hand(held: Item, inside: tuple[tuple[Item, float], ...], fov: float) -> tuple[tuple[str, Mesh], ...]:
    """The item and what it holds, turned to face the camera, tipped to show their tops, and shrunk to the corner."""
    meshes = [(held.name, _shape(held))]
    meshes += [(item.name, moved(_shape(item), (0, CONTAINER_FLOOR, 0), turn)) for item, turn in inside]
    width, height, depth = held.size
    yaw = 200 if width >= depth else 250
    tip = 55 if height < 0.5 * max(width, depth) else 22
    turn = applied(rotation(0, -tip), rotation(1, yaw).T).T
    points = applied(turn, np.vstack([mesh.vertices for _, mesh in meshes]))
    low, high = points.min(axis=0), points.max(axis=0)
    spans = (high - low)[:2] + (high - low)[2] * 0.15  # Its near side looks larger.
    scale = HELD_SCALE * float((np.array(HELD_SIZE) / spans).min())
    # Slanted along the line of sight, it looks as it would in the middle of the frame.
    slant = np.eye(3) * scale
    slant[:2, 2] = np.array(HELD_AT) * round(math.tan(math.radians(fov / 2)), 4) * scale
    matrix, offset = applied(slant, turn.T).T, applied(slant, -(low + high)[None] / 2)[0]
    return tuple((name, transformed(mesh, matrix, offset)) for name, mesh in meshes)
