"""From the world to pixels: camera matrices, and the rectangles that instances may touch."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera, Vector
from scene_builder.render.jit import kernel, part
from scene_builder.render.scene import Instance, Material, Mesh

NEAR = 0.03
# The addresses of a mesh's arrays, their lengths, and the two corners of its box. With these, one call of a kernel
# takes in any number of meshes.
LAYOUT = np.dtype(
    [(name, "i8") for name in ("vertices", "normals", "triangles", "colours", "materials", "points", "faces")]
    + [("box", "f8", (2, 3))]
)

Triple = tuple[float, float, float]
Doubles = NDArray[np.float64]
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


@part
def project(view: Doubles, pose: Doubles, x: float, y: float, z: float) -> Triple:
    """`pose` is the sine and cosine of the yaw, then the position."""
    x, y, z = x * pose[1] + z * pose[0] + pose[2], y + pose[3], z * pose[1] - x * pose[0] + pose[4]
    return (
        view[0, 0] * x + view[0, 1] * y + view[0, 2] * z + view[0, 3],
        view[1, 0] * x + view[1, 1] * y + view[1, 2] * z + view[1, 3],
        view[2, 0] * x + view[2, 1] * y + view[2, 2] * z + view[2, 3],
    )


@part
def lesser(a: float, b: float) -> float:
    return a if a < b else b


@part
def greater(a: float, b: float) -> float:
    return a if a > b else b


@part
def bound(view: Doubles, mesh: np.void, pose: Doubles) -> tuple[int, int, int, int]:
    """The pixels that a mesh's box may touch, as left, top, right, bottom."""
    left, top, right, bottom, box = 1e6, 1e6, -1e6, -1e6, mesh["box"]
    for a in range(8):
        p = project(view, pose, box[a & 1, 0], box[a >> 1 & 1, 1], box[a >> 2, 2])
        # A corner behind the near plane stands for the points where its three edges cross that plane.
        for axis in range(3 if p[2] < NEAR else 1):
            x, y, z = p
            if z < NEAR:
                b = a ^ 1 << axis
                q = project(view, pose, box[b & 1, 0], box[b >> 1 & 1, 1], box[b >> 2, 2])
                if q[2] < NEAR:
                    continue
                along = (NEAR - z) / (q[2] - z)
                x, y, z = x + along * (q[0] - x), y + along * (q[1] - y), NEAR
            left, right = lesser(left, x / z), greater(right, x / z)
            top, bottom = lesser(top, y / z), greater(bottom, y / z)
    return int(np.floor(left) - 1), int(np.floor(top) - 1), int(np.floor(right) + 3), int(np.floor(bottom) + 3)


@kernel
def _bound_all(view: Doubles, meshes: NDArray[np.void], poses: Doubles, rects: NDArray[np.int64]) -> None:
    for i in range(len(poses)):
        rects[i, 0], rects[i, 1], rects[i, 2], rects[i, 3] = bound(view, meshes[i], poses[i])


@dataclass(frozen=True, slots=True)
class Packed:
    """A mesh checked and laid out for the kernels, which check no index."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    triangles: NDArray[np.int32]
    colours: NDArray[np.uint8]
    materials: NDArray[np.uint8]
    layout: bytes  # A LAYOUT. It holds for as long as this object keeps the arrays alive.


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
    arrays = (
        np.ascontiguousarray(mesh.vertices, np.float32),
        np.ascontiguousarray(mesh.normals, np.float32),
        np.ascontiguousarray(mesh.triangles, np.int32),
        np.ascontiguousarray(mesh.colours, np.uint8),
        np.ascontiguousarray(mesh.materials, np.uint8),
    )
    box = (mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)) if points else np.zeros((2, 3))
    layout = np.array((*(array.ctypes.data for array in arrays), points, faces, box), LAYOUT).tobytes()
    packed = _packed[mesh] = Packed(*arrays, layout)
    return packed


class Group:
    """Instances in the order in which they are drawn."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        ids = [instance.id for instance in instances]
        if ids and not 0 <= min(ids) <= max(ids) < 1 << 16:
            raise ValueError("An id must be from 0 to 65,535.")
        self.ids = np.array(ids, np.uint16)
        self._meshes = [pack(instance.mesh) for instance in instances]
        self.layouts = np.frombuffer(b"".join([mesh.layout for mesh in self._meshes]), LAYOUT)
        self.poses = np.array([(*sin_cos(i.yaw), *i.position) for i in instances], np.float64).reshape(-1, 5)
        self.faces, self.most_points = (
            sum(self.layouts["faces"].tolist()),
            max(self.layouts["points"].tolist(), default=0),
        )

    def rects(self, view: View) -> list[Rect]:
        """The pixels that each instance may touch."""
        rects = np.empty((len(self.poses), 4), np.int64)
        _bound_all(view, self.layouts, self.poses, rects)
        return [Rect(*sides) for sides in rects.tolist()]

    def corners(self) -> NDArray[np.float64]:
        """The corners of every instance's box, in the world."""
        sin, cos, *origin = self.poses.T
        points = [
            (x * cos + z * sin + origin[0], y + origin[1], z * cos - x * sin + origin[2])
            for x, y, z in itertools.product(*self.layouts["box"].T)
        ]
        return np.concatenate(points, axis=1).T
