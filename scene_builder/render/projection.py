"""From the world to pixels: camera matrices, and the rectangles that instances may touch."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera, Vector
from scene_builder.render import raster
from scene_builder.render.scene import Instance, Material, Mesh

Scalar = TypeVar("Scalar", bound=np.generic)
View = NDArray[np.float64]  # (3, 4): a point of the world to its column and row, each times its depth, and its depth.


class Rect(NamedTuple):
    """Pixels from `left, top` up to but without `right, bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def area(self) -> int:
        return math.prod(self.shape)

    def grown(self, margin: int) -> "Rect":
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def coarse(self, step: int) -> "Rect":
        """The squares of `step` pixels that this touches."""
        return Rect(self.left // step, self.top // step, -(-self.right // step), -(-self.bottom // step))

    def cut_to(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def within(self, outer: "Rect") -> tuple[slice, slice]:
        """Where this lies in an array that covers `outer`."""
        rows = slice(self.top - outer.top, self.bottom - outer.top)
        return rows, slice(self.left - outer.left, self.right - outer.left)


def hull(rects: Iterable[Rect]) -> Rect:
    """The least rectangle around all that are not empty."""
    sides = list(zip(*(rect for rect in rects if rect.area), strict=True))
    return Rect(min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])) if sides else Rect(0, 0, 0, 0)


def around(mask: NDArray[np.bool_]) -> Rect | None:
    """The least rectangle around all that is set, if anything is."""
    rows, columns = np.flatnonzero(mask.any(axis=1)).tolist(), np.flatnonzero(mask.any(axis=0)).tolist()
    return Rect(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if rows else None


@lru_cache(maxsize=4096)
def sin_cos(degrees: float) -> tuple[float, float]:
    # Rounded, since maths libraries differ in the last bit.
    return round(math.sin(math.radians(degrees)), 9) + 0.0, round(math.cos(math.radians(degrees)), 9) + 0.0


def axes(camera: Camera) -> tuple[Vector, Vector, Vector]:
    """The camera's right, up and ahead."""
    (sin, cos), (dip, level) = sin_cos(camera.yaw), sin_cos(camera.pitch)
    return (cos, 0.0, -sin), (sin * dip, level, cos * dip), (sin * level, -dip, cos * level)


def focal_length(camera: Camera, size: int) -> float:
    sin, cos = sin_cos(camera.fov / 2)
    return size / 2 * cos / sin


def view_of(camera: Camera, size: int) -> View:
    right, up, ahead = axes(camera)
    focal, middle = focal_length(camera, size), (size - 1) / 2
    rows = (
        [focal * r + middle * a for r, a in zip(right, ahead, strict=True)],
        [middle * a - focal * u for u, a in zip(up, ahead, strict=True)],
        ahead,
    )
    return np.array([(x, y, z, -(x * camera.x + y * camera.y + z * camera.z)) for x, y, z in rows])


def rays_of(camera: Camera, size: int) -> NDArray[np.float32]:
    """The eye, the ray through pixel 0, 0 to a depth of 1, and that ray's change with a step right and a step down."""
    right, up, ahead = np.array(axes(camera))
    focal, middle = focal_length(camera, size), (size - 1) / 2
    eye = camera.x, camera.y, camera.z
    return np.array([eye, ahead + (up - right) * (middle / focal), right / focal, -up / focal], np.float32)


def hand_camera(camera: Camera) -> Camera:
    """The camera as held things see it."""
    return Camera(0.0, 0.0, 0.0, 0.0, 0.0, camera.fov)


@dataclass(frozen=True, slots=True)
class Packed:
    """A mesh checked and laid out for the kernels, which check no index and compile anew for each type of array."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    triangles: NDArray[np.int32]
    colours: NDArray[np.uint8]
    materials: NDArray[np.uint8]
    glowing: NDArray[np.bool_]
    corners: tuple[float, ...]


_packed: WeakKeyDictionary[Mesh, Packed] = WeakKeyDictionary()


def pack(mesh: Mesh) -> Packed:
    if (known := _packed.get(mesh)) is not None:
        return known
    points, faces = len(mesh.vertices), len(mesh.triangles)
    shapes = mesh.vertices.shape, mesh.normals.shape, mesh.triangles.shape, mesh.colours.shape, mesh.materials.shape
    if shapes != ((points, 3), (points, 3), (faces, 3), (faces, 3), (faces,)):
        raise ValueError(f"A mesh's arrays do not match in shape: {shapes}.")
    if faces and (mesh.triangles.min() < 0 or mesh.triangles.max() >= points or mesh.materials.max() >= len(Material)):
        raise ValueError("A mesh names a vertex or a material that does not exist.")
    if not (np.isfinite(mesh.vertices).all() and np.isfinite(mesh.normals).all()):
        raise ValueError("A mesh has a vertex or a normal that is not finite.")
    packed = _packed[mesh] = Packed(
        _frozen(mesh.vertices, np.float32),
        _frozen(mesh.normals, np.float32),
        _frozen(mesh.triangles, np.int32),
        _frozen(mesh.colours, np.uint8),
        _frozen(mesh.materials, np.uint8),
        mesh.materials == Material.GLOW,
        (*mesh.vertices.min(axis=0).tolist(), *mesh.vertices.max(axis=0).tolist()) if points else (0.0,) * 6,
    )
    return packed


def _frozen(array: NDArray[np.generic], dtype: type[Scalar]) -> NDArray[Scalar]:
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


class Group:
    """Instances in the order in which they are drawn."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self.ids = [int(instance.id) for instance in instances]
        if not all(0 <= number < 1 << 16 for number in self.ids):
            raise ValueError("An id must be from 0 to 65,535.")
        self.meshes = [pack(instance.mesh) for instance in instances]
        poses = [(*sin_cos(i.yaw), *i.position, *mesh.corners) for i, mesh in zip(instances, self.meshes, strict=True)]
        self.poses = np.array(poses, np.float64).reshape(-1, 11)

    def bounds(self, view: View) -> NDArray[np.int64]:
        rects = np.empty((len(self.poses), 4), np.int64)
        raster.bound(view, self.poses, rects)
        return rects

    def rects(self, view: View) -> list[Rect]:
        return [Rect(*sides) for sides in self.bounds(view).tolist()]

    def touching(self, view: View, rect: Rect) -> list[tuple[int, list[int]]]:
        """The index and the bounds of each instance that may touch `rect`."""
        rects = self.bounds(view)
        found = np.flatnonzero(((rects[:, :2] < rect[2:]) & (rects[:, 2:] > rect[:2])).all(axis=1))
        return list(zip(found.tolist(), rects[found].tolist(), strict=True))

    def corners(self) -> NDArray[np.float64]:
        """The corners of every instance's box, in the world."""
        sin, cos, *origin = self.poses[:, :5].T
        points = [
            (x * cos + z * sin + origin[0], y + origin[1], z * cos - x * sin + origin[2])
            for x, y, z in itertools.product(*(self.poses[:, axis::3].T for axis in (5, 6, 7)))
        ]
        return np.concatenate(points, axis=1).T
