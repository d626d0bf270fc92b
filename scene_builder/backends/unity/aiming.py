"""Where Unity's agent stands, and where an item goes, given our cameras and spots and Unity's own points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.replies import UnityObject
from scene_builder.backends.unity.scene import Stance, UnityScene
from scene_builder.backends.unity.settings import FIELD_OF_VIEW
from scene_builder.boxes import shifted
from scene_builder.geometry import Box, Camera, Vector
from scene_builder.snapshot import Spot
from scene_builder.world.home import Device, Fixture, Home, Receptacle, Room

_EYE = 0.675  # Above the agent's position, when it stands. Crouching puts the eye at that position.
_HORIZONS = (-30.0, 60.0)
_CROUCH_BELOW = 1.2
_NEAREST = 0.7
_NEAR_A_POINT = 0.2  # Unity's points over a long counter are this far from some of it.
_FARTHEST_SHIFT = 0.45
_POINTS_TRIED = 10


@dataclass(frozen=True)
class UnityLayout:
    """A scene as Unity first loaded it, with the points that its agent can reach. Stances follow from it alone."""

    scene: UnityScene
    floor: Sequence[Vector]

    def stance(self, home: Home, zone: int, camera: Camera) -> Stance:
        subject = subject_of(home, zone, camera)
        room = home.room[home.place[subject.place].room]
        if isinstance(subject, Receptacle):
            return facing_receptacle(subject, room, self.floor)
        return facing_device(
            subject.camera, home.fixture[subject.name], counterpart(self.scene, home, subject), room, self.floor
        )

    def camera(self, home: Home, zone: int, ours: Camera) -> Camera:
        """The one that Unity uses in place of ours."""
        stance, room = self.stance(home, zone, ours), next(room for room in home.rooms if room.zone == zone)
        x, y, z = stance.position
        return Camera(x, y + _EYE * stance.standing - room.elevation, z, stance.yaw, stance.horizon, FIELD_OF_VIEW)


def subject_of(home: Home, zone: int, camera: Camera) -> Receptacle | Device:
    """What that camera is for. A place with no surface is looked at by way of its first compartment or device."""
    usable: list[Receptacle | Device] = [*home.receptacles, *home.devices]
    usable = sorted((one for one in usable if home.zone_of(one.place) == zone), key=lambda one: one.camera != camera)
    return next(one for one in usable if camera in (one.camera, home.place[one.place].camera))


def counterpart(scene: UnityScene, home: Home, ours: Receptacle | Device) -> UnityObject:
    source = ours.source if isinstance(ours, Receptacle) else home.fixture[ours.name].source
    if thing := scene.find(source):
        return thing
    raise Disagreement("Unity lacks part of the home", f"{ours.name} ({source})")


def facing_receptacle(receptacle: Receptacle, room: Room, floor: Sequence[Vector]) -> Stance:
    area, door = _open_area(receptacle), receptacle.door
    target = area.x, area.y + room.elevation + 0.05, area.z
    clearance = door.box.width + 0.3 if door and door.motion != "slide" else 0.0
    return _stance(receptacle.camera, target, area, clearance, room, floor)


def facing_device(camera: Camera, fixture: Fixture, real: UnityObject, room: Room, floor: Sequence[Vector]) -> Stance:
    """A home may have moved a device to where it can be framed. Unity's has stayed."""
    x, y, z = real.centre
    return _stance(camera, (x, y + real.extent[1] / 5, z), fixture.box, real.extent[1] * 0.7, room, floor)


def _stance(camera: Camera, target: Vector, ours: Box, clearance: float, room: Room, floor: Sequence[Vector]) -> Stance:
    """The reachable pose from which `target` looks most as `ours` does through our camera, which can zoom."""
    points = np.array(floor)
    inside = shapely.contains_xy(shapely.Polygon(room.outline), points[:, 0], points[:, 2])
    points = points[inside] if inside.any() else points
    standing = camera.y >= _CROUCH_BELOW
    drop = float(points[0, 1]) + _EYE * standing - target[1]
    back = np.array([camera.x - ours.x, camera.z - ours.z])
    reach = max(math.hypot(*back), 0.01)
    zoom = math.tan(math.radians(camera.fov / 2)) / math.tan(math.radians(FIELD_OF_VIEW / 2))
    least = max(_NEAREST, clearance, *(drop / math.tan(math.radians(limit)) * 0.8 for limit in _HORIZONS))
    offsets = points[:, ::2] - np.array(target[::2])
    costs = np.hypot(*(offsets - back / reach * max(reach * zoom, least)).T)
    costs += 2 * np.maximum(least - np.hypot(*offsets.T), 0)
    x, y, z = map(float, points[costs.round(3).argmin()])
    yaw = math.degrees(math.atan2(target[0] - x, target[2] - z)) % 360
    pitch = math.degrees(math.atan2(drop, math.hypot(target[0] - x, target[2] - z)))
    return Stance((x, y, z), round(yaw, 1), round(min(max(pitch, _HORIZONS[0]), _HORIZONS[1]), 1), standing)


def points_for(receptacle: Receptacle, spot: Spot, room: Room, offered: Sequence[Vector]) -> list[Vector]:
    """Points to drop an item from, best first: above our spot, then the nearest of those that Unity `offered`."""
    if not offered:
        return []
    area = _open_area(receptacle)
    height = min((point[1] for point in offered), key=lambda y: abs(y - (area.y + room.elevation + 0.15)))
    level = [point for point in offered if abs(point[1] - height) < 0.1]
    right, forward = spot.right, spot.forward
    if receptacle.door:  # Unity's drawers come out a different way from ours, so measure from their front.
        rights, forwards = zip(*(area.to_local(x, z) for x, _, z in level), strict=True)
        right += min(max(0.0, min(rights) + area.width / 2), max(rights) - area.width / 2)
        forward += max(forwards) - area.depth / 2 - 0.02
    x, z = area.to_world(right, forward)
    gaps = sorted((round(math.hypot(point[0] - x, point[2] - z), 3), point) for point in level)
    near = [point for gap, point in gaps if gap <= _FARTHEST_SHIFT]
    ours = [(round(x, 3), gaps[0][1][1], round(z, 3))] if gaps[0][0] <= _NEAR_A_POINT else []
    # Neighbouring points mostly fail together, so the later tries stride outwards.
    return ours + near[:3] + near[3 :: max(1, len(near) // (_POINTS_TRIED - 3))]


def _open_area(receptacle: Receptacle) -> Box:
    door = receptacle.door
    return shifted(receptacle.area, forward=door.travel) if door and door.motion == "slide" else receptacle.area
