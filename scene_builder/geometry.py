"""Boxes and cameras in AI2-THOR's frame: metres, y up, left-handed, angles in degrees.

Yaw turns clockwise seen from above: at yaw 0 a thing faces +z with +x on its right, at yaw 90 it faces +x.
"""

import math
from dataclasses import dataclass

Point = tuple[float, float]
Vector = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Box:
    """An upright box. `x, y, z` is the centre of its bottom face, and its front is its own +z side."""

    x: float
    y: float
    z: float
    width: float
    height: float
    depth: float
    yaw: float = 0.0

    @property
    def size(self) -> Vector:
        return self.width, self.height, self.depth

    @property
    def top(self) -> float:
        return self.y + self.height

    def to_world(self, right: float, forward: float) -> Point:
        """The world's x and z of a point given from the box's centre along its own axes."""
        sin, cos = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        return self.x + right * cos + forward * sin, self.z - right * sin + forward * cos

    def to_local(self, x: float, z: float) -> Point:
        sin, cos = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        return (x - self.x) * cos - (z - self.z) * sin, (x - self.x) * sin + (z - self.z) * cos

    def footprint(self) -> tuple[Point, ...]:
        corners = (-1, -1), (1, -1), (1, 1), (-1, 1)
        return tuple(self.to_world(u * self.width / 2, v * self.depth / 2) for u, v in corners)


@dataclass(frozen=True, slots=True)
class Camera:
    """A square pinhole camera. A positive pitch looks down, as AI2-THOR's horizon does."""

    x: float
    y: float
    z: float
    yaw: float
    pitch: float
    fov: float = 60.0


@dataclass(frozen=True, slots=True)
class Sway:
    """How a robot misses its usual pose: by degrees around and above what it looks at, a step back, and a poor aim."""

    around: float
    above: float
    back: float  # As a share of the distance.
    yaw: float
    pitch: float

    def of(self, camera: Camera, distance: float) -> Camera:
        """The pose that results for a camera that is `distance` from what it looks at."""
        yaw, pitch = camera.yaw + self.around, camera.pitch + self.above
        usual, now = _ahead(camera.yaw, camera.pitch), _ahead(yaw, pitch)
        eye = camera.x, camera.y, camera.z
        x, y, z = (
            round(at + distance * (a - b * (1 + self.back)), 3) for at, a, b in zip(eye, usual, now, strict=True)
        )
        return Camera(x, y, z, round(yaw + self.yaw, 2) % 360, round(pitch + self.pitch, 2), camera.fov)


def _ahead(yaw: float, pitch: float) -> Vector:
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)
