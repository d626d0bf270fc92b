"""From meshes to the triangles that face the camera: an outline of each to scan, and a facet to shade.

Triangles stay in homogeneous coordinates, so one that crosses the near plane needs no cutting, and neighbours share
their edge to the last bit.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.lanes import pointer
from scene_builder.render.jit import kernel, part
from scene_builder.render.projection import NEAR, Doubles, Triple, bound, greater, lesser, project
from scene_builder.render.scene import Material

UPRIGHT = 1.3  # The grain of wood runs up a triangle that is this many times as tall as it is wide.
_WOOD, _GLOW = int(Material.WOOD), int(Material.GLOW)

# A row `y` meets each of the `edges` at `(edge[0] * y + edge[1]) * edge[2]`. The triangle lies right of those whose
# last number is negative, and left of those where it is positive. It is NaN for an edge that is level. A fourth edge is
# the near plane's. `depth` gives 1 / depth from `x`, `y` and 1.
OUTLINE = np.dtype(
    [("edges", "f8", (4, 3)), ("depth", "f8", (3,)), ("left", "f8"), ("right", "f8"), ("sides", "i4"), ("mark", "i4")],
    align=True,
)
# What shading needs of a triangle that shows. `planes` has a row each for the normal's x, y, z, the texture's u, v
# and 1, all over depth: the value at pixel `x, y`, and its change with each step right and down.
FACET = np.dtype(
    [("planes", "f4", (6, 3)), ("x", "f4"), ("y", "f4"), ("colour", "u1", (3,)), ("material", "u1")], align=True
)

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


@part
def _edge(points: Doubles, a: np.uint32, b: np.uint32) -> Triple:
    return (
        points[a, 1] * points[b, 2] - points[a, 2] * points[b, 1],
        points[a, 2] * points[b, 0] - points[a, 0] * points[b, 2],
        points[a, 0] * points[b, 1] - points[a, 1] * points[b, 0],
    )


@part
def _shuts(edge: Triple, y: float) -> bool:
    """Whether a row lies outside a level edge, which belongs to only one of its two triangles."""
    level = edge[1] * y + edge[2]
    return level < 0 or (level == 0 and edge[1] <= 0)


@part
def _extent(vertices: Floats, a: np.uint32, b: np.uint32, c: np.uint32, axis: int) -> float:
    p, q, r = vertices[3 * a + axis], vertices[3 * b + axis], vertices[3 * c + axis]
    return greater(abs(p - q), greater(abs(q - r), abs(r - p)))


@part
def _describe(mesh: np.void, t: int, pose: Doubles, points: Doubles, scale: float, facet: np.void) -> None:
    vertices, normals = pointer(mesh["vertices"], np.float32), pointer(mesh["normals"], np.float32)
    triangles = pointer(mesh["triangles"], np.int32)
    colours, material = pointer(mesh["colours"], np.uint8), pointer(mesh["materials"], np.uint8)[t]
    a, b, c = np.uint32(triangles[3 * t]), np.uint32(triangles[3 * t + 1]), np.uint32(triangles[3 * t + 2])
    edges = _edge(points, b, c), _edge(points, c, a), _edge(points, a, b)
    # Planes are kept about a nearby pixel, or single precision would ruin those of small triangles.
    x, y = 0.0, 0.0
    if points[a, 2] >= NEAR and abs(points[a, 3]) < 4096 and abs(points[a, 4]) < 4096:
        x, y = np.floor(points[a, 3]), np.floor(points[a, 4])
    facet["x"], facet["y"], facet["material"] = x, y, material
    for channel in range(3):
        facet["colour"][channel] = colours[3 * t + channel]
    px, py, pz = (
        vertices[3 * b] - vertices[3 * a],
        vertices[3 * b + 1] - vertices[3 * a + 1],
        vertices[3 * b + 2] - vertices[3 * a + 2],
    )
    qx, qy, qz = (
        vertices[3 * c] - vertices[3 * a],
        vertices[3 * c + 1] - vertices[3 * a + 1],
        vertices[3 * c + 2] - vertices[3 * a + 2],
    )
    nx, ny, nz = abs(py * qz - pz * qy), abs(pz * qx - px * qz), abs(px * qy - py * qx)
    level = ny >= nx and ny >= nz
    u, v = 2 if nx > nz and not level else 0, 2 if level else 1
    if (
        material == _WOOD
        and not level
        and _extent(vertices, a, b, c, v) > np.float32(UPRIGHT) * _extent(vertices, a, b, c, u)
    ):
        u, v = v, u
    for k in range(6):
        value, across, down = 0.0, 0.0, 0.0
        for corner in range(3):
            vertex, edge = np.uint32(triangles[3 * t + corner]), edges[corner]
            sx, sy, sz = (
                np.float64(normals[3 * vertex]),
                np.float64(normals[3 * vertex + 1]),
                np.float64(normals[3 * vertex + 2]),
            )
            tu, tv = np.float64(vertices[3 * vertex + u]), np.float64(vertices[3 * vertex + v])
            weight = (sx * pose[1] + sz * pose[0], sy, sz * pose[1] - sx * pose[0], tu, tv, 1.0)[k] * scale
            value += weight * (edge[0] * x + edge[1] * y + edge[2])
            across += weight * edge[0]
            down += weight * edge[1]
        facet["planes"][k, 0], facet["planes"][k, 1], facet["planes"][k, 2] = value, across, down


@kernel
def outline(
    meshes: NDArray[np.void],
    poses: Doubles,
    ids: NDArray[np.uint16],
    view: Doubles,
    rect: tuple[int, int, int, int],
    samples: int,
    casting: bool,
    points: Doubles,
    outlines: NDArray[np.void],
    rows: Ints,
    facets: NDArray[np.void],
    owners: NDArray[np.uint16],
    count: int,
) -> int:
    """Adds the triangles that may cover a sample of `rect` to the `count` that are listed, and gives the new count.

    The last instance comes first. With `casting`, those of id 0 and the triangles that glow are left out.
    `rows` gets the first row of samples of each, and below that the last, where row `samples * y` runs through the
    centres of the pixels at `y`. If there is room for `facets`, a triangle's mark is the index of its facet and its
    owner. Otherwise it is its id.
    """
    spacing = 1 / samples
    left, top, right, bottom = rect[0] - 1.0, rect[1] - 1.0, rect[2] + 1.0, rect[3] + 1.0
    for i in range(len(meshes) - 1, -1, -1):
        mesh, pose = meshes[i], poses[i]
        box = bound(view, mesh, pose)
        if box[0] >= rect[2] or box[1] >= rect[3] or box[2] <= rect[0] or box[3] <= rect[1] or (casting and not ids[i]):
            continue
        vertices, triangles = pointer(mesh["vertices"], np.float32), pointer(mesh["triangles"], np.int32)
        for v in range(mesh["points"]):
            own = np.float64(vertices[3 * v]), np.float64(vertices[3 * v + 1]), np.float64(vertices[3 * v + 2])
            x, y, z = project(view, pose, own[0], own[1], own[2])
            points[v, 0], points[v, 1], points[v, 2], points[v, 3], points[v, 4] = x, y, z, x / z, y / z
        for t in range(mesh["faces"]):
            a, b, c = np.uint32(triangles[3 * t]), np.uint32(triangles[3 * t + 1]), np.uint32(triangles[3 * t + 2])
            e0 = _edge(points, b, c)
            volume = e0[0] * points[a, 0] + e0[1] * points[a, 1] + e0[2] * points[a, 2]
            if not volume > 1e-12:
                continue
            x0, x1, y0, y1 = left, right, top, bottom
            crosses = lesser(points[a, 2], lesser(points[b, 2], points[c, 2])) < NEAR
            if not crosses:
                x0 = greater(x0, lesser(points[a, 3], lesser(points[b, 3], points[c, 3])) - 1e-6)
                x1 = lesser(x1, greater(points[a, 3], greater(points[b, 3], points[c, 3])) + 1e-6)
                y0 = greater(y0, lesser(points[a, 4], lesser(points[b, 4], points[c, 4])) - 1e-6)
                y1 = lesser(y1, greater(points[a, 4], greater(points[b, 4], points[c, 4])) + 1e-6)
            elif greater(points[a, 2], greater(points[b, 2], points[c, 2])) < NEAR:
                continue
            if not (np.ceil(x0 * samples) <= x1 * samples and np.ceil(y0 * samples) <= y1 * samples):
                continue
            if casting and pointer(mesh["materials"], np.uint8)[t] == _GLOW:
                continue
            e1, e2, scale = _edge(points, c, a), _edge(points, a, b), 1 / volume
            wx, wy = (e0[0] + e1[0] + e2[0]) * scale, (e0[1] + e1[1] + e2[1]) * scale
            w0 = (e0[2] + e1[2] + e2[2]) * scale
            first, last, made = int(np.ceil(y0 * samples)), int(np.floor(y1 * samples)), outlines[count]
            made["sides"] = 3 + crosses
            for side in range(3 + crosses):
                edge = (e0, e1, e2, (-wx, -wy, 1 / NEAR - w0))[side]
                made["edges"][side, 0], made["edges"][side, 1], made["edges"][side, 2] = edge[1], edge[2], -1 / edge[0]
                if edge[0] == 0:
                    made["edges"][side, 2] = np.nan
                    while first <= last and _shuts(edge, first * spacing):
                        first += 1
                    while first <= last and _shuts(edge, last * spacing):
                        last -= 1
            made["depth"][0], made["depth"][1], made["depth"][2], made["left"], made["right"] = wx, wy, w0, x0, x1
            rows[0, count], rows[1, count], made["mark"] = first, last, ids[i]
            if len(facets):
                made["mark"], owners[count] = count, ids[i]
                _describe(mesh, t, pose, points, scale, facets[count])
            count += 1
    return count
