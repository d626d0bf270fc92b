"""What must hold of any home, measured apart from the code that made it. Each check yields its complaints."""

import itertools
import math
from dataclasses import replace

import numpy as np
import shapely

from scene_builder.snapshot import Snapshot, Spot
from scene_builder.staging import Staging
from scene_builder.world.home import Item
from scene_builder.world.kinds import item_kinds

OVER_WINDOWS = {"Blinds", "Curtains"}


def footprint(box):
    return shapely.Polygon(box.footprint())


def misnamed(home):
    for things in (home.rooms, home.fixtures, home.places, home.receptacles, home.devices):
        names = [thing.name for thing in things]
        yield from (name for name in names if names.count(name) > 1 or name != " ".join(name.lower().split()))
    yield from (place.name for place in home.places if place.name not in home.fixture)
    yield from (one.name for one in home.receptacles if not one.name.startswith(home.place[one.place].name))
    yield from (one.name for one in home.devices if one.name not in home.fixture or one.place not in home.place)


def overlapping(home):
    for one, other in itertools.combinations(home.fixtures, 2):
        kinds = {one.kind, other.kind}
        if one.room != other.room or min(one.box.top, other.box.top) - max(one.box.y, other.box.y) < 0.03:
            continue
        both = footprint(one.box) & footprint(other.box)
        tucked_in = "Chair" in kinds and kinds & {"DiningTable", "Desk"} and both.area < 0.15
        if not (both.buffer(-0.015).is_empty or tucked_in or ("Window" in kinds and kinds & OVER_WINDOWS)):
            yield one.name, other.name


def adrift(home):
    """Fixtures that are out of their room, or are neither on the floor, on another fixture nor on a wall."""
    for fixture in home.fixtures:
        box, room, base = fixture.box, home.room[fixture.room], footprint(fixture.box)
        floor = shapely.Polygon(room.outline)
        others = [one for one in home.fixtures if one.room == room.name and one is not fixture]
        resting = any(abs(o.box.top - box.y) < 0.003 and footprint(o.box).buffer(0.01).covers(base) for o in others)
        walls = [floor.exterior, *(footprint(one.box) for one in others if one.kind == "Wall")]
        hung = any(wall.distance(shapely.Point(box.to_world(0, -box.depth / 2))) < 0.015 for wall in walls)
        inside = floor.buffer(0.015).covers(base) and 0 <= box.y < box.top <= room.height
        if not (inside and (box.y == 0 or resting or hung)):
            yield fixture.name


def cameras_astray(home):
    for thing in (*home.places, *home.receptacles, *home.devices):
        camera, room = thing.camera, home.place[getattr(thing, "place", thing.name)].room
        eye = shapely.Point(camera.x, camera.z)
        solid = [footprint(f.box) for f in home.fixtures if f.room == room and f.kind != "Floor" and f.box.y < 2]
        clear = shapely.Polygon(home.room[room].outline).buffer(-0.1).contains(eye)
        if not (clear and all(shapely.distance(solid, eye) > 0.1) and 0.7 <= camera.y <= 1.9 and camera.fov <= 75):
            yield thing.name


def view(home, thing, items=(), held=None, opened=(), lit=()):
    return Snapshot(home.zone_of(thing.place), thing.camera, tuple(items), held, frozenset(opened), frozenset(lit))


def forks_in_corners(home, renderer):
    """For each corner of each area: the receptacle, and how well a fork shows there with a box in the hand."""
    fork, box = (Item(kind.lower(), kind, "red", item_kinds()[kind].size) for kind in ("Fork", "Box"))
    staging = Staging(replace(home, items=(fork, box)))
    number = next(number for number, name in staging.labels.items() if name == "fork")
    for receptacle in home.receptacles:
        area = receptacle.area
        turn = 0 if area.width >= area.depth else 90
        width, depth = fork.size[::2] if turn == 0 else fork.size[::-2]
        right, forward = (area.width - width) / 2, (area.depth - depth) / 2
        for u, v in itertools.product((-1, 1), repeat=2) if min(right, forward) >= 0 else ():
            spot = Spot(receptacle.name, u * right, v * forward, turn)
            scene = staging.scene(view(home, receptacle, [("fork", spot)], "box", [receptacle.name]))
            yield receptacle, renderer.legibility(scene, number)


def drops(home):
    """For each receptacle, how far its floor is above the drawn surface, near its corners and at its middle."""
    staging = Staging(home)
    for receptacle in home.receptacles:
        area, door = receptacle.area, receptacle.door
        scene = staging.scene(view(home, receptacle, opened=[receptacle.name]))
        out = door.travel if door and door.motion == "slide" else 0
        own = [one for one in (*scene.stage.instances, *scene.movers) if staging.labels.get(one.id) == receptacle.name]
        shares = [(0, 0), *itertools.product((-0.35, 0.35), repeat=2)]
        points = [area.to_world(u * area.width, v * area.depth + out) for u, v in shares]
        yield receptacle, [area.y - max(_height(one, x, area.y + 0.1, z) for one in own) for x, z in points]


def _height(instance, x, below, z):
    """The highest point of an instance that is straight beneath a point."""
    sin, cos = math.sin(math.radians(instance.yaw)), math.cos(math.radians(instance.yaw))
    x, z = x - instance.position[0] + 1e-4, z - instance.position[2] + 2e-4
    a, b, c = (instance.mesh.vertices[instance.mesh.triangles] - (x * cos - z * sin, 0, x * sin + z * cos)).swapaxes(
        0, 1
    )
    weights = np.array([p[:, 2] * q[:, 0] - p[:, 0] * q[:, 2] for p, q in ((b, c), (c, a), (a, b))])
    hit = (weights > 0).all(axis=0)
    heights = (weights * [a[:, 1], b[:, 1], c[:, 1]]).sum(axis=0)[hit] / weights.sum(axis=0)[hit] + instance.position[1]
    return heights[heights < below].max(initial=-1.0)
