"""What a renderer is given, and what it gives back."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera, Vector

FRAME_SIZE = 500


class Material(IntEnum):
    """How a triangle's colour is textured and lit. Textures are projected in the mesh's own frame."""

    MATTE = 0
    GLOSS = 1
    METAL = 2
    WOOD = 3
    TILE = 4
    FABRIC = 5
    STONE = 6
    PLANKS = 7
    PLASTER = 8
    GLOW = 9  # Shines by itself, and casts no shadow.


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in metres, never changed once made, so equal only to itself.

    `cross(b - a, c - a)` points out of a triangle `a, b, c`, and its other side is not drawn.
    """

    vertices: NDArray[np.float32]  # (n, 3)
    normals: NDArray[np.float32]  # (n, 3)
    triangles: NDArray[np.int32]  # (m, 3)
    colours: NDArray[np.uint8]  # (m, 3), sRGB
    materials: NDArray[np.uint8]  # (m,)


@dataclass(frozen=True, slots=True)
class Instance:
    """A mesh turned by `yaw`, then moved to `position`. Several may share an id; id 0 is walls, floor and ceiling."""

    mesh: Mesh
    position: Vector
    yaw: float
    id: int


@dataclass(frozen=True, eq=False)
class Stage:
    """The part of a zone that never changes. Renderers reuse their work for as long as they get the same object."""

    instances: tuple[Instance, ...]
    lights: tuple[Vector, ...]  # Ceiling lights, one for each room.


@dataclass(frozen=True, slots=True)
class Scene:
    """`movers` are items, doors, drawers and devices. `held` is in the camera's frame (x right, y up, z ahead), is
    drawn over all else, and neither casts nor takes shadows."""

    stage: Stage
    movers: tuple[Instance, ...]
    held: tuple[Instance, ...]
    camera: Camera


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: NDArray[np.uint8]  # (size, size, 3), top row first
    ids: NDArray[np.uint16]  # (size, size)


@dataclass(frozen=True, slots=True)
class Legibility:
    """How well one id shows in a frame."""

    pixels: int
    unhidden: float  # Its share of the pixels that it would cover alone, in a frame with no edges.
    contrast: float  # Mean CIELAB distance from its pixels' unlit colours to the mean unlit colour around it.


@dataclass(frozen=True, slots=True)
class Extent:
    pixels: int
    box: tuple[int, int, int, int]  # Left, top, right and bottom. The last two lie just outside.


class Renderer(Protocol):
    name: str  # With a version that changes whenever pixels do.

    def draw(self, scene: Scene) -> Frame: ...
