"""The rooms of a ProcTHOR house that can be walked between, with their doors, windows and open walls."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import networkx as nx
import shapely

from scene_builder.boxes import distance, rounded
from scene_builder.errors import UnusableHomeError
from scene_builder.geometry import Box, Point
from scene_builder.homes.habits import variant_of
from scene_builder.homes.naming import room_names
from scene_builder.homes.procthor_schema import HoleRecord, HouseRecord, RoomRecord, WallRecord
from scene_builder.world.home import Room, RoomKind
from scene_builder.world.walls import against, outline_of, walls_of

# Halls, offices and whatever else later generators have added are furnished as living rooms.
ROOM_KINDS: dict[str, RoomKind] = {"kitchen": "kitchen", "bedroom": "bedroom", "bathroom": "bathroom"}
HEIGHTS = (2.5, 3.0)  # ProcTHOR's ceilings go up to 7 m, where a lamp would light little.
ROOM_AREAS = (1.0, 400.0)
LONGEST_ROOM = 60.0
MOST_ROOMS = 30
TOUCHING = 0.02


def walkable_rooms(record: HouseRecord, house: str) -> dict[str, Room]:
    """The largest set of connected rooms, by their ids in the file."""
    blocked = _blocked(record)
    kept = [room for room in record.rooms if room.id.rpartition("|")[2] not in blocked]
    floors = {room.id: _floor(room) for room in kept}
    if len(floors) < len(kept):
        raise UnusableHomeError("two rooms have one id")
    if not floors:
        raise UnusableHomeError("no room can be walked")
    openings = list(_openings(record, floors))
    open_plan: nx.Graph[str] = nx.Graph()
    open_plan.add_nodes_from(floors)
    open_plan.add_edges_from((one, other) for one, other, _ in openings)
    passages = open_plan.copy()
    passages.add_edges_from((d.room0, d.room1) for d in record.doors or () if d.room0 in floors and d.room1 in floors)
    walked = max(nx.connected_components(passages), key=lambda ids: round(sum(floors[one].area for one in ids), 3))
    kept = [room for room in kept if room.id in walked]
    if len(kept) > MOST_ROOMS:
        raise UnusableHomeError("too many rooms")
    plans = [ids for ids in nx.connected_components(open_plan) if ids <= walked]
    zones = {one: zone for zone, ids in enumerate(plans) for one in ids}
    kinds = [ROOM_KINDS.get(room.room_type.strip().lower(), "living room") for room in kept]
    height = round(min(max([HEIGHTS[0], *(p.y for wall in record.walls for p in wall.polygon)]), HEIGHTS[1]), 2)
    rooms = {}
    for one, kind, name in zip(kept, kinds, room_names(kinds), strict=True):
        source, outline = f"{house}/{one.id}", tuple((x, z) for x, z in floors[one.id].exterior.coords[:-1])
        own = tuple(dict.fromkeys(ends for first, second, ends in openings if one.id in (first, second)))
        room = Room(name, kind, source, zones[one.id], outline, height, variant_of(source), openings=own)
        holes = (hole_box(record, door) for door in record.doors or () if one.id in (door.room0, door.room1))
        rooms[one.id] = replace(room, doors=tuple(door for hole in holes if (door := _door(room, hole))))
    return rooms


def hole_box(record: HouseRecord, hole: HoleRecord) -> Box:
    """A door's or window's hole, as a box of no depth in its wall."""
    wall = next((wall for wall in record.walls if wall.id == hole.wall0), None)
    corners = hole.hole_polygon or (hole.bounding_box and [hole.bounding_box.min, hole.bounding_box.max])
    if wall is None or not corners:
        raise UnusableHomeError("a door or window has no place in a wall")
    (x, z), (end_x, end_z) = _ends(wall)
    frame = Box(x, 0, z, 0, 0, 0, round(math.degrees(math.atan2(z - end_z, end_x - x)), 3) % 360)
    xs, ys = [corner.x for corner in corners], [corner.y for corner in corners]
    x, z = frame.to_world((min(xs) + max(xs)) / 2, 0)
    return Box(x, min(ys), z, max(xs) - min(xs), max(ys) - min(ys), 0, frame.yaw)


def _blocked(record: HouseRecord) -> set[str]:
    """The numbers of the rooms that ProcTHOR itself could not walk into, from `Rooms [5, 7] / 8 are not navigable.`"""
    warnings = (record.metadata and record.metadata.warnings) or {}
    listed = re.search(r"\[([\d, ]*)\]", warnings.get("RoomsNotNavigable", ""))
    return set(re.findall(r"\d+", listed[1])) if listed else set()


def _floor(room: RoomRecord) -> shapely.Polygon:
    floor = shapely.Polygon([(round(point.x, 3), round(point.z, 3)) for point in room.floor_polygon])
    if not floor.is_valid:
        raise UnusableHomeError("a room's outline crosses itself")
    west, south, east, north = floor.bounds
    if not ROOM_AREAS[0] <= floor.area <= ROOM_AREAS[1] or max(east - west, north - south) > LONGEST_ROOM:
        raise UnusableHomeError("a room is too small or too large")
    return shapely.Polygon(outline_of(floor))


def _ends(wall: WallRecord) -> tuple[Point, Point]:
    first, second = sorted(wall.polygon, key=lambda point: point.y)[:2]
    return (round(first.x, 3), round(first.z, 3)), (round(second.x, 3), round(second.z, 3))


def _openings(
    record: HouseRecord, floors: dict[str, shapely.Polygon]
) -> Iterator[tuple[str, str, tuple[Point, Point]]]:
    """Each empty wall that has a room on both sides. One that gives onto a room left out stays a wall."""
    for wall in record.walls:
        if wall.empty and wall.room_id in floors:
            start, end = sorted(_ends(wall))
            middle = shapely.Point((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
            for other, floor in floors.items():
                if other != wall.room_id and floor.exterior.distance(middle) < TOUCHING:
                    yield wall.room_id, other, (start, end)


def _door(room: Room, hole: Box) -> Box | None:
    for wall in walls_of(room):
        if distance(wall, hole.x, hole.z) < TOUCHING and 0.5 < hole.width <= wall.width:
            limit = (wall.width - hole.width) / 2
            along = min(max(wall.to_local(hole.x, hole.z)[0], -limit), limit)
            return rounded(against(wall, along, 0, (hole.width, 2.08, 0.04)))
    return None
