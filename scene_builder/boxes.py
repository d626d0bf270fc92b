"""Cutting, turning and comparing upright boxes."""

import math
from collections.abc import Iterable, Sequence

from scene_builder.geometry import Box, Point

Span = tuple[float, float]


def rounded(box: Box) -> Box:
    """To the millimetre, so that stored figures do not depend on a machine's last bits."""
    x, y, z, width, height, depth = (round(value, 3) + 0.0 for value in (box.x, box.y, box.z, *box.size))
    return Box(x, y, z, width, height, depth, round(box.yaw, 1) % 360 + 0.0)


def part(box: Box, x: Span | None = None, y: Span | None = None, z: Span | None = None) -> Box:
    """The box between bounds given in `box`'s own frame. An axis left out is kept whole."""
    left, right = x or (-box.width / 2, box.width / 2)
    bottom, top = y or (0.0, box.height)
    back, front = z or (-box.depth / 2, box.depth / 2)
    centre = box.to_world((left + right) / 2, (back + front) / 2)
    return Box(centre[0], box.y + bottom, centre[1], right - left, top - bottom, front - back, box.yaw)


def shifted(box: Box, right: float = 0.0, forward: float = 0.0) -> Box:
    x, z = box.to_world(right, forward)
    return Box(x, box.y, z, box.width, box.height, box.depth, box.yaw)


def turned(box: Box, quarters: int) -> Box:
    """The same volume, with another side for its front."""
    width, depth = (box.depth, box.width) if quarters % 2 else (box.width, box.depth)
    return Box(box.x, box.y, box.z, width, box.height, depth, (box.yaw + 90 * quarters) % 360)


def facing(box: Box, yaw: float) -> Box:
    """The same volume, with the side that is nearest to `yaw` for its front."""
    return turned(box, round((yaw - box.yaw) / 90))


def extent(frame: Box, other: Box) -> tuple[Span, Span]:
    """The bounds of `other` along `frame`'s own x and z."""
    x, z = frame.to_local(other.x, other.z)
    angle = math.radians(other.yaw - frame.yaw)
    sin, cos = abs(math.sin(angle)), abs(math.cos(angle))
    across, along = (other.width * cos + other.depth * sin) / 2, (other.width * sin + other.depth * cos) / 2
    return (round(x - across, 6), round(x + across, 6)), (round(z - along, 6), round(z + along, 6))


def shared(one: Span, other: Span) -> float:
    """The length that two spans have in common, or minus the gap between them."""
    return round(min(one[1], other[1]) - max(one[0], other[0]), 6)


def distance(box: Box, x: float, z: float) -> float:
    """From a point to the box's footprint."""
    right, forward = box.to_local(x, z)
    return round(math.hypot(max(abs(right) - box.width / 2, 0), max(abs(forward) - box.depth / 2, 0)), 6)


def escapes(box: Box, other: Box, slack: float = 0.004) -> list[Point]:
    """The shifts in x and z that take `box` out of `other`, shortest first. Empty unless they overlap by `slack`."""
    reach = (box.width + box.depth + other.width + other.depth) / 2
    if abs(box.x - other.x) > reach or abs(box.z - other.z) > reach:
        return []
    if min(box.top, other.top) - max(box.y, other.y) <= slack:
        return []
    ways = []
    for frame, body, sign in ((other, box, 1), (box, other, -1)):
        xs, zs = extent(frame, body)
        for (low, high), half, (u, v) in ((xs, frame.width / 2, (1, 0)), (zs, frame.depth / 2, (0, 1))):
            if half - low <= slack or half + high <= slack:
                return []
            ways += [(round(length, 6), frame, sign * u, sign * v) for length in (half - low, -half - high)]
    ways.sort(key=lambda way: abs(way[0]))
    points = ((frame, frame.to_world(u * length, v * length)) for length, frame, u, v in ways)
    return [(x - frame.x, z - frame.z) for frame, (x, z) in points]


def collides(box: Box, others: Iterable[Box], slack: float = 0.004) -> bool:
    return any(escapes(box, other, slack) for other in others)


def gaps(whole: Span, taken: Iterable[Span], least: float = 0.0) -> list[Span]:
    """What is left of a span, in pieces longer than `least`."""
    found, start = [], whole[0]
    for low, high in [*sorted(taken), (whole[1], whole[1])]:
        end = min(low, whole[1])
        if round(end - start, 6) > least:
            found.append((start, end))
        start = max(start, high)
    return found


def divided(span: Span, most: float) -> list[Span]:
    """A span in equal pieces, none longer than `most`."""
    count = max(1, math.ceil(round((span[1] - span[0]) / most, 6)))
    step = (span[1] - span[0]) / count
    return [(span[0] + index * step, span[0] + (index + 1) * step) for index in range(count)]


def wall_behind(start: Point, end: Point, height: float, thickness: float) -> Box:
    """The wall outside one edge of an anticlockwise outline. Its front faces into the room."""
    dx, dz = end[0] - start[0], end[1] - start[1]
    length, yaw = round(math.hypot(dx, dz), 6), round(math.degrees(math.atan2(-dz, dx)), 3) % 360
    edge = Box((start[0] + end[0]) / 2, 0, (start[1] + end[1]) / 2, length, height, thickness, yaw)
    return shifted(edge, forward=-thickness / 2)


def edges(outline: Sequence[Point]) -> list[tuple[Point, Point]]:
    return list(zip(outline, [*outline[1:], outline[0]], strict=True))
