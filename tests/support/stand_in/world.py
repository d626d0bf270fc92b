"""The stand-in's state, and the actions that it takes. Methods and arguments are named as requests name them."""

import math
import random
from itertools import product

from stand_in import rooms

SCENES = [f"FloorPlan{first + n}_physics" for first in (1, 201, 301, 401) for n in range(30)]
TRAVEL = 0.75  # Of a drawer's depth.


class Refusal(Exception):
    pass


def xyz(values):
    return dict(zip("xyz", values, strict=True))


def triple(point):
    return [point["x"], point["y"], point["z"]]


class World:
    def __init__(self, objects):
        self.objects, self.segmenting, self.ranging, self.fov = objects, False, False, 90
        self.lists_disabled = True
        self.Reset("Procedural")

    def metadata(self):
        return {
            "sceneName": self.scene,
            "objects": [self.row(body) for body in self.bodies if body.active or self.lists_disabled],
            "inventoryObjects": [{"objectId": self.held.id, "objectType": self.held.kind}] if self.held else [],
            "agent": {"position": xyz(self.agent)},
            "colors": None,
            "depthFormat": "Meters",
            "thirdPartyCameras": [],
        }

    def row(self, body):
        width, height, depth = body.size
        corners = [[x, y, z] for y in (0, height) for x, z in ((0, 0), (width, 0), (width, depth), (0, depth))]
        return {
            "objectId": body.id,
            "name": body.name,
            "objectType": body.kind,
            "position": xyz(body.position),
            "rotation": xyz((0, body.yaw, 0)),
            "axisAlignedBoundingBox": {"center": xyz(body.centre), "size": xyz(body.extent)},
            "objectOrientedBoundingBox": {"cornerPoints": corners} if body.pickupable else None,
            "parentReceptacles": [body.parent.id] if body.parent and body.active else None,
            "pickupable": body.pickupable,
            "moveable": body.kind in rooms.MOVES,
            "openable": body.kind in rooms.OPENS,
            "isOpen": body.is_open,
            "toggleable": body.kind in rooms.SWITCHES,
            "isToggled": body.is_on,
        }

    def body(self, id, active=True):
        for body in self.bodies:
            if body.id == id and (body.active or not active):
                return body
        raise Refusal(f"Object ID {id} appears to be invalid.")

    def GetScenesInBuild(self):
        return [*SCENES, "Procedural"]

    def Reset(self, sceneName):
        self.scene, self.held, self.bodies, self.floors = sceneName, None, [], []
        self.agent, self.yaw, self.horizon, self.standing = [0, -38.9, 0], 0, 0, True
        if sceneName in SCENES:
            self.bodies, self.floors = rooms.ithor(int(sceneName[9:-8]), self.objects)
            self.agent = [self.floors[0].centre[0], 0.9, self.floors[0].centre[2]]

    def Initialize(self, fieldOfView=90, renderInstanceSegmentation=False, snapToGrid=True, renderDepthImage=False):
        self.fov, self.segmenting, self.ranging = fieldOfView, renderInstanceSegmentation, renderDepthImage

    def CreateHouse(self, house):
        if house["metadata"].get("schema") != "1.0.0" or "proceduralParameters" not in house:
            raise Refusal("House metadata schema not specified, or no proceduralParameters.")
        self.bodies, self.floors = rooms.house(house)

    def MakeAllObjectsUnbreakable(self):
        pass

    def GetReachablePositions(self):
        if self.agent[1] < 0:
            raise Refusal("Too many steps taken in GetReachablePositions.")
        # The box of an L-shaped counter covers walkable floor.
        blocks = [
            body
            for body in self.bodies
            if body.kind in rooms.HOLDS
            and body.centre[1] < 1.2
            and (body.kind != "CounterTop" or min(body.extent[::2]) < 1.3)
        ]
        points = set()
        for floor in self.floors:
            spans = [
                range(int((floor.centre[n] - floor.extent[n]) * 4), int((floor.centre[n] + floor.extent[n]) * 4))
                for n in (0, 2)
            ]
            points |= {(x / 4, z / 4) for x, z in product(*spans) if floor.covers(x / 4, z / 4, -0.2)}
        return [xyz((x, 0.9, z)) for x, z in points if not any(body.covers(x, z, 0.2) for body in blocks)]

    def TeleportFull(self, position, rotation, horizon, standing, forceAction=False):
        if not -30 <= horizon <= 60 or (self.held and not forceAction):
            raise Refusal("The horizon is out of range, or the hand object collides.")
        self.agent, self.yaw, self.horizon, self.standing = triple(position), rotation["y"], horizon, standing

    def PickupObject(self, objectId, forceAction):
        body = self.body(objectId)
        if self.held or not body.pickupable:
            raise Refusal("Agent hand has something in it already, or the object cannot be picked up.")
        self.held, body.parent, body.carrier = body, None, None

    def DropHandObject(self, forceAction):
        if not self.held:
            raise Refusal("Nothing in hand to drop.")
        self.held.centre, self.held = [self.agent[0], 0.05, self.agent[2]], None

    def PutObject(self, objectId, forceAction):
        """It puts things anywhere, which may be out of sight, and attaches them to the receptacle."""
        target, points = self.body(objectId), self.GetSpawnCoordinatesAboveReceptacle(objectId, True)
        if not self.held or (target.kind in rooms.OPENS and not target.is_open):
            raise Refusal("Nothing is held, or the receptacle is CLOSED.")
        for point in random.sample(points, 6):
            if self.is_clear(self.held, point["x"], point["z"], target, self.held.size):
                self.held.carrier = target
                return self.rest(self.held, point["x"], point["z"], target, self.held.size)
        raise Refusal("No valid positions to place object found")

    def OpenObject(self, objectId, forceAction):
        self.swing(self.body(objectId), True)

    def CloseObject(self, objectId, forceAction):
        self.swing(self.body(objectId), False)

    def swing(self, body, is_open):
        if body.kind not in rooms.OPENS or (body.kind != "Drawer" and body.covers(*self.agent[::2], 0.45)):
            raise Refusal("Object failed to open/close successfully.")
        reach = (is_open - body.is_open) * TRAVEL
        for moved in (body, *(one for one in self.bodies if one.carrier is body)):
            moved.centre[0] += reach * body.slide[0] * body.extent[0]
            moved.centre[2] += reach * body.slide[1] * body.extent[2]
        body.is_open = is_open

    def ToggleObjectOn(self, objectId, forceAction):
        self.toggle(self.body(objectId), True)

    def ToggleObjectOff(self, objectId, forceAction):
        self.toggle(self.body(objectId), False)

    def toggle(self, body, is_on):
        if body.kind not in rooms.SWITCHES or body.is_on == is_on:
            raise Refusal("can't toggle object: it is already so, or has no switch")
        body.is_on = is_on

    def DisableObject(self, objectId):
        self.body(objectId, active=False).active = False

    def EnableObject(self, objectId):
        self.body(objectId, active=False).active = True

    def HideObject(self, objectId, hideContained=True):
        self.draw(objectId, False)

    def UnhideObject(self, objectId, unhideContained=True):
        self.draw(objectId, True)

    def draw(self, id, drawn):
        """The renderers of a disabled object are not found, and stay as they were."""
        if (body := self.body(id, active=False)).active:
            body.drawn = drawn

    def GetSpawnCoordinatesAboveReceptacle(self, objectId, anywhere=False):
        body = self.body(objectId)
        if body.kind not in rooms.HOLDS or not anywhere:
            raise Refusal("No valid Receptacle found in view")
        (x, _, z), (width, _, depth) = body.centre, body.extent
        steps = [n / 11 for n in range(-5, 6)]
        return [xyz((x + u * width, body.level + 0.1, z + v * depth)) for u, v in product(steps, steps)]

    def PlaceObjectAtPoint(self, objectId, position, rotation, forceKinematic=False):
        body, (x, y, z) = self.body(objectId), triple(position)
        support, extent = self.below(x, y, z), rooms.upright(*body.size, rotation["y"])
        if support and not self.is_clear(body, x, z, support, extent):
            raise Refusal("Spawn area not clear, can't place object at that point")
        body.yaw = rotation["y"]
        self.rest(body, x, z, support, extent)

    def SetObjectPoses(self, objectPoses, placeStationary=True):
        movable = {
            body.name: body for body in self.bodies if body.active and (body.pickupable or body.kind in rooms.MOVES)
        }
        poses = {pose["objectName"]: (triple(pose["position"]), pose["rotation"]["y"]) for pose in objectPoses}
        if not movable.keys() >= poses.keys():
            raise Refusal("No Pickupable or Moveable object of that name found in scene.")
        self.bodies = [body for body in self.bodies if body.name in poses or body.name not in movable]
        for name, (position, yaw) in poses.items():
            body = movable[name]
            if yaw != body.yaw:
                body.yaw, body.extent = yaw, rooms.upright(*body.size, yaw)
            body.centre = [a - b for a, b in zip(position, body.pivot, strict=True)]
            body.id = rooms.id_at(body.kind, [value + 0.011 for value in position])  # Things have settled a little.
            body.parent = self.below(*body.centre) if body.pickupable else None

    def below(self, x, y, z):
        holders = [one for one in self.bodies if one.kind in rooms.HOLDS and one.level <= y and one.covers(x, z)]
        return max(holders, key=lambda one: one.level, default=None)

    def is_clear(self, body, x, z, support, extent):
        others = [one for one in self.bodies if one.parent is support and one.active and one is not body]
        top = support.level + 0.1
        others += [
            one for one in self.bodies if one.kind in rooms.SWITCHES and abs(one.centre[1] - top) < one.extent[1] / 2
        ]
        fits = math.hypot(*extent[::2]) < math.hypot(*support.extent[::2])
        return fits and not any(
            abs(one.centre[0] - x) < (one.extent[0] + extent[0]) / 2
            and abs(one.centre[2] - z) < (one.extent[2] + extent[2]) / 2
            for one in others
        )

    def rest(self, body, x, z, support, extent):
        body.centre, body.extent = [x, (support.level if support else 0) + extent[1] / 2, z], list(extent)
        body.parent, self.held = support, None if self.held is body else self.held
