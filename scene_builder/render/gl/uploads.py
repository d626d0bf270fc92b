"""Meshes as OpenGL takes them: each triangle with three vertices of its own, since it has its own colour."""

from collections.abc import Sequence

import moderngl
import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.triangles import UPRIGHT
from scene_builder.render.projection import pack, sin_cos
from scene_builder.render.scene import Instance, Material

_VERTEX = np.dtype(
    [("vertex", "f4", 3), ("direction", "f4", 3), ("chart", "f4", 2), ("paint", "u1", 4), ("owner", "f4")]
)
_FORMATS = {"vertex": "3f", "direction": "3f", "chart": "2f", "paint": "4u1", "owner": "1f"}


class Upload:
    """Instances joined in one buffer, ready for each program. The last is drawn first, as in the reference."""

    def __init__(
        self, context: moderngl.Context, programs: Sequence[moderngl.Program], instances: Sequence[Instance]
    ) -> None:
        spare = np.zeros(3, _VERTEX)  # A buffer cannot be empty.
        vertices = np.concatenate([*map(_vertices, reversed(instances)), spare])
        self.nbytes = vertices.nbytes
        buffer = context.buffer(vertices.view(np.uint8))
        self.arrays = {}
        for program in programs:
            # A driver may drop the inputs that a program does not use.
            used = [name for name in _FORMATS if program.get(name, None) is not None]
            layout = " ".join(_FORMATS[name] if name in used else f"{_VERTEX[name].itemsize}x" for name in _FORMATS)
            self.arrays[program] = context.vertex_array(program, [(buffer, layout, *used)])


def _vertices(instance: Instance) -> NDArray[np.void]:
    mesh = pack(instance.mesh)
    sin, cos = sin_cos(instance.yaw)
    corners = mesh.vertices[mesh.triangles]
    vertices = np.empty(mesh.triangles.shape, _VERTEX)
    for name, vectors in ("vertex", corners), ("direction", mesh.normals[mesh.triangles]):
        x, y, z = np.moveaxis(vectors, -1, 0)
        vertices[name] = np.stack([x * cos + z * sin, y, z * cos - x * sin], axis=-1)
    vertices["vertex"] += instance.position
    x, y, z = abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).T
    level = (y >= x) & (y >= z)
    axes = np.stack([np.where((x > z) & ~level, 2, 0), np.where(level, 2, 1)], axis=-1)
    chart = np.take_along_axis(corners, axes[:, None], axis=2)
    width, height = np.ptp(chart, axis=1).T
    upright = (mesh.materials == Material.WOOD) & ~level & (height > np.float32(UPRIGHT) * width)
    vertices["chart"] = np.where(upright[:, None, None], chart[..., ::-1], chart)
    vertices["paint"] = np.column_stack([mesh.colours, mesh.materials])[:, None]
    vertices["owner"] = instance.id
    return vertices.reshape(-1)
