"""The walls of a room, as boxes to stand against, hang things on and keep out of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely

from scene_builder.boxes import distance, edges, extent, gaps, part, rounded, shared, wall_behind
from scene_builder.geometry import Box, Point, Vector
from scene_builder.world.home import Room

THICKNESS = 0.5


def outline_of(floor: shapely.Polygon) -> tuple[Point, ...]:
    """The true corners of a floor, anticlockwise from the lowest, however the polygon was listed."""
    ring = shapely.Polygon(shapely.get_coordinates(floor.simplify(0.002))).exterior
    corners = [(x + 0.0, z + 0.0) for x, z in (ring if ring.is_ccw else ring.reverse()).coords[:-1]]
    first = corners.index(min(corners))
    return (*corners[first:], *corners[:first])


def walls_of(room: Room, thickness: float = THICKNESS, openings: bool = False) -> list[Box]:
    """Each wall lies outside the outline and faces in. With `openings`, open stretches count as walls too."""
    found = []
    for start, end in edges(room.outline):
        wall = wall_behind(start, end, room.height, thickness)
        ends = [[wall.to_local(*point) for point in opening] for opening in (() if openings else room.openings)]
        holes = [(min(a[0], b[0]), max(a[0], b[0])) for a, b in ends if _on_face(wall, a[1], b[1])]
        found += [part(wall, span) for span in gaps((-wall.width / 2, wall.width / 2), holes, 0.02)]
    return found


def doorways(room: Room) -> list[Box]:
    """Each door, with the floor before it that must stay clear."""
    return [part(door, z=(-door.depth / 2, 0.45)) for door in room.doors]


def gap_behind(box: Box, walls: Sequence[Box]) -> float:
    """From the back of a box to the nearest wall that it has its back to."""
    found = [9.0]
    for wall in walls:
        if abs((wall.yaw - box.yaw + 180) % 360 - 180) < 5:
            xs, zs = extent(wall, box)
            if shared(xs, (-wall.width / 2, wall.width / 2)) > box.width / 2 and zs[1] > wall.depth / 2:
                found.append(round(zs[0] - wall.depth / 2, 4))
    return min(found)


def against(wall: Box, along: float, y: float, size: Vector) -> Box:
    width, height, depth = size
    face = wall.depth / 2
    return part(wall, (along - width / 2, along + width / 2), (y, y + height), (face, face + depth))


def free_stretches(wall: Box, others: Sequence[Box], size: Vector, clearance: float) -> Iterator[tuple[float, float]]:
    """The stretches of a wall where a thing of this size could stand, with `clearance` in front of it."""
    width, height, depth = size
    strip = (wall.depth / 2, wall.depth / 2 + depth + clearance)
    spans = [extent(wall, other) for other in others if other.y < height]
    taken = [xs for xs, zs in spans if shared(zs, strip) > 0]
    yield from gaps((-wall.width / 2, wall.width / 2), taken, width + 0.1)


def with_door(room: Room, others: Sequence[Box], near: tuple[float, float]) -> Room:
    """The room with a door on the free stretch of wall that is nearest to a point, if there is one."""
    for width, clearance in ((0.95, 0.6), (0.8, 0.25), (0.7, 0.05)):
        size = (width, 2.08, 0.04)
        doors = [
            against(wall, min(max(wall.to_local(*near)[0], low + width / 2 + 0.05), high - width / 2 - 0.05), 0, size)
            for wall in walls_of(room)
            for low, high in free_stretches(wall, others, size, clearance)
        ]
        if doors:
            return replace(room, doors=(rounded(min(doors, key=lambda door: distance(door, *near))),))
    return room


def _on_face(wall: Box, *offsets: float) -> bool:
    return all(abs(offset - wall.depth / 2) < 0.02 for offset in offsets)
