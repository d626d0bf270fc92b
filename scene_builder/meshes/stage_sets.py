"""The meshes of one zone: its stage, and each door and device in each of its states."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scene_builder.boxes import escapes, part, shifted
from scene_builder.framing import area_points, hidden
from scene_builder.geometry import Box, Camera
from scene_builder.meshes.cabinetry import body, door_leaf, lining, made_to_measure
from scene_builder.meshes.cabinetry_measures import opened
from scene_builder.meshes.shapes import build
from scene_builder.meshes.shell import light_of, partition, shell
from scene_builder.render.scene import Instance, Mesh, Stage
from scene_builder.world.home import Door, Fixture, Home, Receptacle, Room

IDS_PER_ZONE = 512  # The first block is the items', and any more follow the last zone's.
AJAR = 0.12  # The share of its way that a door stands open, when it has been pushed aside.
_ORIGIN = Box(0, 0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Zone:
    """All of a home that decides how one zone looks."""

    rooms: tuple[Room, ...]
    fixtures: tuple[Fixture, ...]
    receptacles: tuple[Receptacle, ...]
    devices: tuple[tuple[str, Camera], ...]

    def ids(self) -> dict[str, int]:
        names = [fixture.name for fixture in self.fixtures] + [one.name for one in self.receptacles if one.door]
        first = (self.rooms[0].zone + 1) * IDS_PER_ZONE
        return {name: index for index, name in enumerate(dict.fromkeys(names), first)}

    @cached_property
    def subjects(self) -> dict[Camera, tuple[str, Box]]:
        """What each camera is for, and the part of it that the camera looks at."""
        cameras = dict(self.devices)
        subjects = {
            cameras[one.name]: (one.name, part(one.box, y=(one.box.height * 0.3, one.box.height)))
            for one in self.fixtures
            if one.name in cameras
        }
        for one in self.receptacles:
            travel = one.door.travel if one.door and one.door.motion == "slide" else 0.0
            subjects[one.camera] = one.name, shifted(one.area, forward=travel)
        return subjects

    def distance(self, camera: Camera) -> float:
        """How far a camera is from what it is for."""
        if camera not in self.subjects:
            return 1.0
        area = self.subjects[camera][1]
        return math.dist((camera.x, camera.y, camera.z), (area.x, area.y, area.z))


def zones_of(home: Home) -> dict[int, Zone]:
    return {
        zone: Zone(
            tuple(room for room in home.rooms if room.zone == zone),
            tuple(fixture for fixture in home.fixtures if home.room[fixture.room].zone == zone),
            tuple(one for one in home.receptacles if home.zone_of(one.place) == zone),
            tuple((device.name, device.camera) for device in home.devices if home.zone_of(device.place) == zone),
        )
        for zone in dict.fromkeys(room.zone for room in home.rooms)
    }


class StageSet:
    def __init__(self, zone: Zone) -> None:
        ids, devices = zone.ids(), dict(zone.devices)
        self._doors = {one.name: one.door for one in zone.receptacles if one.door}
        self._states: dict[str, tuple[Instance, ...]] = {}  # Shut or off, open or on, and for doors ajar.
        self._subjects = zone.subjects
        self._blockers: dict[tuple[Camera, str], bool] = {}
        rooms = {room.name: room for room in zone.rooms}
        fixed = [
            _placed(shell(room, [f for f in zone.fixtures if f.room == room.name]), _ORIGIN, 0) for room in zone.rooms
        ]
        for fixture in zone.fixtures:
            box, own = fixture.box, ids[fixture.name]
            if fixture.name in devices:
                shapes = (build(fixture.kind, box.size, None, fixture.variant, on) for on in (False, True))
                self._states[fixture.name] = tuple(_placed(shape, box, own) for shape in shapes)
            elif fixture.kind == "Wall":
                fixed.append(_placed(partition(rooms[fixture.room], fixture), _ORIGIN, 0))
            elif made_to_measure(fixture):
                fixed.append(_placed(body(fixture), box, own))
            else:
                fixed.append(_placed(build(fixture.kind, box.size, None, fixture.variant), box, own))
            for front in (front for front in fixture.fronts if front.name):
                fixed.append(_placed(lining(fixture, front), box, ids[front.name]))
                self._states[front.name] = _door_states(fixture, self._doors[front.name], ids[front.name])
        self.stage = Stage(tuple(fixed), tuple(light_of(room) for room in zone.rooms))

    def movers(self, open_doors: frozenset[str], ajar: frozenset[str], lit: frozenset[str]) -> list[Instance]:
        return [
            states[2 if name in ajar else name in open_doors or name in lit] for name, states in self._states.items()
        ]

    def in_the_way(self, camera: Camera, open_doors: frozenset[str]) -> frozenset[str]:
        """The open doors that would hide what this camera is for, as an open drawer hides the one below it."""
        if camera not in self._subjects:
            return frozenset()
        return frozenset(name for name in open_doors if name in self._doors and self._blocks(camera, name))

    def _blocks(self, camera: Camera, name: str) -> bool:
        if (camera, name) not in self._blockers:
            subject, area = self._subjects[camera]
            swept = _swept(self._doors[name])
            eye = np.array([(camera.x, camera.y, camera.z)])
            points = np.vstack([area_points(area), area_points(replace(area, y=area.y + min(area.height, 0.15)))])
            clash = subject in self._doors and bool(escapes(_swept(self._doors[subject]), swept, 0.01))
            self._blockers[camera, name] = name != subject and (clash or bool(hidden(eye, points, [swept]).any()))
        return self._blockers[camera, name]


def _swept(door: Door) -> Box:
    """What an open door fills. For a drawer that is its tray, and the items that stand in it."""
    if door.motion == "slide":
        return part(door.box, None, (0, door.box.height + 0.09), (0, door.travel + 0.04))
    return opened(door)


def _door_states(fixture: Fixture, door: Door, own: int) -> tuple[Instance, ...]:
    shut = door_leaf(fixture, door)
    out = door_leaf(fixture, door, with_tray=True) if door.motion == "slide" else shut
    return _placed(shut, door.box, own), _placed(out, opened(door), own), _placed(out, opened(door, AJAR), own)


def _placed(mesh: Mesh, box: Box, own: int) -> Instance:
    return Instance(mesh, (round(box.x, 4), round(box.y, 4), round(box.z, 4)), box.yaw, own)
