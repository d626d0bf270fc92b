"""The shell of a room, in world coordinates: floor, ceiling, walls, skirting, tiling and shut doors."""

from collections.abc import Iterator, Sequence

import shapely

from scene_builder.boxes import extent, gaps, part, shared
from scene_builder.geometry import Box, Vector
from scene_builder.meshes.cabinetry_boards import STEEL, WHITE, Finish, bar, board, carved, chosen, grown, shaded
from scene_builder.meshes.primitives import extrusion, merged, moved
from scene_builder.render.scene import Material, Mesh
from scene_builder.world.home import Fixture, Room
from scene_builder.world.walls import walls_of

# Walls are a skin inside the outline, so that two rooms of one zone each show their own side.
SKIN = 0.003
WAINSCOT = 1.35
SPLASHBACK = 0.5


def shell(room: Room, fixtures: Sequence[Fixture]) -> Mesh:
    tiled = room.kind == "bathroom" or (room.kind == "kitchen" and room.variant % 3 > 0)
    floor = chosen("tiled_floors" if tiled else "planks", room.variant, Material.TILE if tiled else Material.PLANKS)
    meshes = [
        extrusion(room.outline, -0.05, 0.0, *floor),
        extrusion(room.outline, room.height, room.height + 0.05, *WHITE),
    ]
    for wall in walls_of(room):
        meshes += _wall(room, wall, fixtures)
    for door in room.doors:
        finish = chosen("woods", room.variant, Material.WOOD) if room.variant % 2 else shaded(WHITE, 0.95)
        meshes.append(moved(_door(Box(0, 0, 0, *door.size), finish), (door.x, door.y, door.z), door.yaw))
    return merged(meshes)


def partition(room: Room, fixture: Fixture) -> Mesh:
    """A free-standing wall, which carries cabinets."""
    return board(fixture.box, _plaster(room))


def light_of(room: Room) -> Vector:
    """Below the ceiling, where the room is most open."""
    outline = shapely.Polygon(room.outline)
    convex = outline.area > 0.99 * outline.convex_hull.area
    x, z = outline.centroid.coords[0] if convex else shapely.maximum_inscribed_circle(outline, 0.05).coords[0]
    return round(x, 2), round(room.height - 0.15, 2), round(z, 2)


def _plaster(room: Room) -> Finish:
    return chosen("walls", room.variant, Material.PLASTER)


def _wall(room: Room, wall: Box, fixtures: Sequence[Fixture]) -> Iterator[Mesh]:
    face, whole = wall.depth / 2, (-wall.width / 2, wall.width / 2)
    tiles = chosen("tiles", room.variant, Material.TILE)

    def spans(boxes: Sequence[Box]) -> list[tuple[float, float]]:
        return [xs for xs, zs in (extent(wall, box) for box in boxes) if shared(zs, (face, face + 0.06)) > 0]

    yield board(part(wall, z=(face, face + SKIN)), _plaster(room))
    yield board(part(wall, None, (room.height - 0.06, room.height), (face, face + 0.02)), WHITE)
    for span in gaps(whole, spans(room.doors), 0.02):
        yield board(part(wall, span, (0, 0.09), (face, face + 0.012)), WHITE)
        if room.kind == "bathroom":
            yield board(part(wall, span, (0.09, WAINSCOT), (face, face + 2 * SKIN)), tiles)
    if room.kind == "kitchen":
        worktops = [fixture.box for fixture in fixtures if fixture.kind in ("CounterTop", "Sink", "Stove")]
        for span in gaps(whole, gaps(whole, spans(worktops), 0.1), 0.1):
            yield board(part(wall, span, (0.7, 0.92 + SPLASHBACK), (face, face + 2 * SKIN)), tiles)


def _door(box: Box, finish: Finish) -> Mesh:
    """A frame with one panelled leaf, or two if it is wide."""
    opening = part(grown(box, -0.06), y=(0, box.height - 0.06))
    meshes = carved(box, [grown(opening, z=0.1)], WHITE)
    x = opening.width / 2
    for span, side in [((-x, x), 1)] if box.width < 1.4 else [((-x, -0.003), 1), ((0.003, x), -1)]:
        leaf = part(opening, span, None, (-box.depth / 2, box.depth / 2 - 0.012))
        inner, front = grown(leaf, -0.12), leaf.depth / 2
        panels = [
            part(inner, None, ys, (front - 0.008, front + 0.1)) for ys in ((0.18, 0.85), (1.02, leaf.height - 0.14))
        ]
        meshes += carved(leaf, panels, finish) + bar(leaf, side * (leaf.width / 2 - 0.1), 0.95, 0.12, False, STEEL)
    return merged(meshes)
