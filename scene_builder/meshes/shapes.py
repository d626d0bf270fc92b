"""The shape of each object type."""

from functools import lru_cache

from scene_builder.geometry import Vector
from scene_builder.kinds import item_kinds, palette
from scene_builder.meshes.primitives import box
from scene_builder.render.scene import Material, Mesh


def known_kinds() -> tuple[str, ...]:
    return tuple(item_kinds())


@lru_cache(maxsize=1024)
def build(kind: str, size: Vector, colour: str | None = None, variant: int = 0, on: bool = False) -> Mesh:
    """A `kind` that fills `size`, with its origin at the centre of its bottom face and its front towards +z."""
    width, height, depth = size
    paint = palette()[colour] if colour else (150, 140, 130)
    material = Material.GLOW if on else Material.MATTE
    return box((-width / 2, 0, -depth / 2), (width / 2, height, depth / 2), paint, material)
