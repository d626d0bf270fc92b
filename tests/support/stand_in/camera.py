"""The stand-in's frames: rays cast at boxes, at a quarter of the size asked for."""

import math
import random
import zlib
from functools import cache
from itertools import product

import numpy as np

from stand_in import rooms

SHRINK = 4
HAND = (0, -0.16, 0.38)  # To the right of the camera, above it and ahead of it, in metres.
CORNERS = np.array(list(product((0, 1), repeat=3)), bool)


def colour(text):
    return list(zlib.crc32(text.encode()).to_bytes(4)[:3])


def solid(body):
    """What of a body stops rays. Whatever has things on or in it is only the board that they rest on."""
    low, high = ([c + sign * e / 2 for c, e in zip(body.centre, body.extent, strict=True)] for sign in (-1, 1))
    if body.kind in rooms.HOLDS | rooms.BASINS and (body.is_open or body.kind not in rooms.OPENS):
        low[1], high[1] = body.level - 0.03, body.level
    return low, high


@cache
def screen(size, fov):
    steps = ((np.arange(size) + 0.5) / size * 2 - 1) * math.tan(math.radians(fov / 2))
    return np.stack([*np.meshgrid(steps, steps), np.ones((size, size))]).astype(np.float32)  # The bottom row first.


def photograph(world, size):
    """The frame, instance segmentation, depth, and key. Like Unity, it seldom gives the same frame twice."""
    small, yaw, pitch = size // SHRINK, math.radians(world.yaw), math.radians(world.horizon)
    eye = np.array(world.agent) + np.array([0, 0.675 * world.standing, 0])
    ahead = np.array([math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
    axes = np.array([right, np.cross(ahead, right), ahead], np.float32)
    if world.held:
        world.held.centre = (eye + HAND @ axes).tolist()
    bodies = [body for body in world.bodies if body.active and body.drawn and body.kind != "Floor"]
    inverse = 1 / (np.einsum("ai,ayx->iyx", axes, screen(small, world.fov)) + np.float32(1e-9))
    owners, depths = np.zeros((small, small), np.intp), np.full((small, small), np.inf, np.float32)
    bounds = (np.array([solid(body) for body in bodies]).reshape(-1, 2, 3) - eye).astype(np.float32)
    seen = np.where(CORNERS, bounds[:, 1:], bounds[:, :1]) @ axes.T
    flat = (seen[..., :2] / np.maximum(seen[..., 2:], 1e-3) / math.tan(math.radians(world.fov / 2)) + 1) * small / 2
    rects = np.clip(np.hstack([flat.min(axis=1), flat.max(axis=1) + 1]), 0, small).astype(int).tolist()
    for n in np.flatnonzero(seen[..., 2].max(axis=1) > 0):
        left, bottom, end, top = rects[n]
        if left < end and bottom < top:
            window = np.s_[bottom:top, left:end]
            one, other = bounds[n][..., None, None] * inverse[:, bottom:top, left:end]
            enters, leaves = np.minimum(one, other).max(axis=0), np.maximum(one, other).min(axis=0)
            hit = (enters > 0) & (enters < leaves) & (enters < depths[window])
            owners[window][hit], depths[window][hit] = n + 1, enters[hit]
    paints = np.array([[120, 120, 120], *(colour(f"{body.kind}{body.is_on}") for body in bodies)], np.uint8)
    keys = np.array([[0, 0, 0], *(colour(body.id) for body in bodies)], np.uint8)
    rgb, instances = (
        np.take(table, owners, axis=0).repeat(SHRINK, axis=1).repeat(SHRINK, axis=0).tobytes()
        for table in (paints ^ np.uint8(random.randrange(4)), keys)
    )
    return (
        rgb,
        instances,
        np.minimum(depths, 20).repeat(SHRINK, axis=1).repeat(SHRINK, axis=0).tobytes() if world.ranging else b"",
        [{"name": body.id, "color": colour(body.id)} for body in world.bodies],
    )
