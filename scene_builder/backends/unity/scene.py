"""One scene loaded in Unity, and the requests that are made of it. Each checks what Unity reports afterwards."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.replies import Shot, UnityObject, UnityReply, vector, xyz
from scene_builder.geometry import Vector

_DRIFT = 0.06  # How far an id's position may differ between builds, in metres.


class UnityLink(Protocol):
    def step(self, action: dict[str, Any], *, look: bool = False) -> UnityReply: ...


@dataclass(frozen=True)
class Stance:
    position: Vector
    yaw: float
    horizon: float
    standing: bool = True


class UnityScene:
    """Interactions are forced, since our rules have already decided what is within reach."""

    def __init__(self, link: UnityLink, first: UnityReply) -> None:
        self._link, self.last = link, first
        self._disabled: frozenset[str] = frozenset()

    @property
    def things(self) -> Mapping[str, UnityObject]:
        """Those that are not disabled."""
        return self.last.things

    def find(self, source: str) -> UnityObject | None:
        """The object that had that id. An iTHOR id holds a position, which varies a little by build and reset."""
        if source in self.things or not (wanted := _parsed(source)):
            return self.things.get(source)
        alike = [
            (math.dist(wanted[1], parsed[1]), name)
            for name in self.things
            if (parsed := _parsed(name)) and parsed[0] == wanted[0]
        ]
        return self.things[min(alike)[1]] if alike and min(alike)[0] <= _DRIFT else None

    def pick(self, item: str) -> None:
        self._interact("PickupObject", item)
        self._expect(self.last.held == item, "Unity did not pick an item up", item)

    def put(self, receptacle: str) -> bool:
        """Whether the held item is now there. Unity may find no room."""
        item = self.last.held
        self._interact("PutObject", receptacle)
        return item is not None and self.rests(item, receptacle)

    def drop(self) -> None:
        self._step({"action": "DropHandObject", "forceAction": True})
        self._expect(self.last.held is None, "Unity did not let go of an item", self.last.held or "")

    def swing(self, door: str, is_open: bool) -> bool:
        """Whether it is now as asked. Unity undoes a swing that hits the agent."""
        self._interact("OpenObject" if is_open else "CloseObject", door)
        return door in self.things and self.things[door].is_open == is_open

    def switch(self, device: str, is_on: bool) -> None:
        self._interact("ToggleObjectOn" if is_on else "ToggleObjectOff", device)
        done = device in self.things and self.things[device].is_on == is_on
        self._expect(done, "Unity did not switch a device", device)

    def rests(self, item: str, receptacle: str) -> bool:
        return self.last.held != item and item in self.things and receptacle in self.things[item].parents

    def place(self, item: str, receptacle: str, point: Vector, yaw: float) -> bool:
        """Sets the item down below `point`, where physics leaves it alone. Whether it then rests there."""
        rotation = xyz((0.0, yaw, 0.0))
        placed = self._ask(
            "PlaceObjectAtPoint", objectId=item, position=xyz(point), rotation=rotation, forceKinematic=True
        )
        return placed and self.rests(item, receptacle)

    def exist(self, item: str, exists: bool) -> None:
        """Enables or disables it. `RemoveFromScene` cannot be undone, and can hang Unity."""
        if (item in self.things) != exists:
            self._disabled = self._disabled - {item} if exists else self._disabled | {item}
            done = self._ask("EnableObject" if exists else "DisableObject", objectId=item)
            self._expect(done and (item in self.things) == exists, "Unity did not show or hide an item", item)

    def draw(self, item: str, is_drawn: bool) -> None:
        """An item that is not drawn still exists, and can be held. Unity ignores this for a disabled one."""
        action, contents = ("UnhideObject", "unhideContained") if is_drawn else ("HideObject", "hideContained")
        self._expect(self._ask(action, objectId=item, **{contents: False}), "Unity did not show or hide an item", item)

    def set_poses(self, poses: Mapping[str, tuple[Vector, Vector]]) -> None:
        """By name. Every movable object that is not listed vanishes, and ids are made anew."""
        rows = [{"objectName": name, "position": xyz(at), "rotation": xyz(turn)} for name, (at, turn) in poses.items()]
        done = self._ask("SetObjectPoses", objectPoses=rows, placeStationary=True)
        missing = set(poses).difference(thing.name for thing in self.things.values())
        self._expect(done and not missing, "Unity did not restore a room", ", ".join(sorted(missing)))

    def make_unbreakable(self) -> None:
        self._expect(self._ask("MakeAllObjectsUnbreakable"), "Unity did not restore a room", "")

    def spawn_points(self, receptacle: str) -> list[Vector]:
        found = self._ask("GetSpawnCoordinatesAboveReceptacle", objectId=receptacle, anywhere=True)
        return sorted(map(vector, self.last.returned or ())) if found else []

    def reachable(self) -> list[Vector]:
        found = self._ask("GetReachablePositions")
        self._expect(found and bool(self.last.returned), "Unity found nowhere to stand", "")
        return sorted(map(vector, self.last.returned))

    def stand(self, stance: Stance) -> Shot:
        """Forced, or the held item's collisions would decide where the agent can go."""
        pose = {"position": xyz(stance.position), "rotation": xyz((0.0, stance.yaw, 0.0)), "horizon": stance.horizon}
        action = {"action": "TeleportFull", **pose, "standing": stance.standing, "forceAction": True}
        self._step(action, look=True)
        there = math.dist(self.last.agent[::2], stance.position[::2]) < 0.1
        self._expect(self.last.ok and there, "Unity did not move the agent", str(stance.position))
        assert self.last.shot
        strays = self.last.shot.showing(self._disabled)
        self._expect(not strays, "Unity draws an item that it has disabled", ", ".join(strays))
        return self.last.shot

    def _step(self, action: dict[str, Any], *, look: bool = False) -> None:
        """Some builds go on listing a disabled object, and no field tells it from the others."""
        reply = self._link.step(action, look=look)
        self.last = replace(reply, things={id: one for id, one in reply.things.items() if id not in self._disabled})

    def _interact(self, action: str, target: str) -> None:
        self._step({"action": action, "objectId": target, "forceAction": True})

    def _ask(self, action: str, **arguments: object) -> bool:
        self._step({"action": action, **arguments, "renderImage": False})
        return self.last.ok

    def _expect(self, holds: bool, reason: str, subject: str) -> None:
        if not holds:
            raise Disagreement(reason, f"{subject} {self.last.message}".strip())


def _parsed(source: str) -> tuple[tuple[str, ...], tuple[float, ...]] | None:
    """The words and the position in an iTHOR id.

    >>> _parsed("Sink|+00.75|00.00|-00.68|SinkBasin")
    (('Sink', 'SinkBasin'), (0.75, 0.0, -0.68))
    """
    parts = source.split("|")
    if len(parts) < 4 or not all("." in part for part in parts[1:4]):
        return None
    try:
        return (parts[0], *parts[4:]), tuple(map(float, parts[1:4]))
    except ValueError:
        return None
