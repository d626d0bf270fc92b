"""The z-buffer kernel.

Triangles are scanned in homogeneous coordinates, so one that crosses the near plane needs no cutting, and neighbours
share their edge to the last bit. A sample's value depends on where it lies in the frame and never on the rectangle
being drawn, which is what lets a frame be patched without changing a pixel.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.jit import kernel, part
from scene_builder.render.lanes import LANES, keep_nearer, stack_ints, where
from scene_builder.render.scene import Material

NEAR = 0.03
# Pixel centres are whole numbers. Four samples lie on four rows, a quarter apart, and the second is the centre.
SAMPLE_X = (0.5, 0.0, -0.25, 0.25)
SAMPLE_Y = (-0.25, 0.0, 0.25, 0.5)
CENTRE = 1
UPRIGHT = 1.3  # The grain of wood runs up a triangle that is this many times as tall as it is wide.
_ROWS = 256
_WOOD = int(Material.WOOD)

# What shading needs of a triangle that shows. `planes` has a row each for the normal's x, y, z, the texture's u, v
# and 1, all over depth: the value at pixel `x, y`, and its change with each step right and down.
FACET = np.dtype(
    [("planes", "f4", (6, 3)), ("x", "f4"), ("y", "f4"), ("colour", "u1", (3,)), ("material", "u1")], align=True
)

Triple = tuple[float, float, float]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


@part
def _project(view: Doubles, pose: Doubles, x: float, y: float, z: float) -> Triple:
    """`pose` starts with the sine and cosine of the yaw, then the position."""
    x, y, z = x * pose[1] + z * pose[0] + pose[2], y + pose[3], z * pose[1] - x * pose[0] + pose[4]
    return (
        view[0, 0] * x + view[0, 1] * y + view[0, 2] * z + view[0, 3],
        view[1, 0] * x + view[1, 1] * y + view[1, 2] * z + view[1, 3],
        view[2, 0] * x + view[2, 1] * y + view[2, 2] * z + view[2, 3],
    )


@part
def _least(a: float, b: float) -> float:
    return a if a < b else b


@part
def _most(a: float, b: float) -> float:
    return a if a > b else b


@kernel
def bound(view: Doubles, poses: Doubles, rects: NDArray[np.int64]) -> None:
    """The pixels that each box may touch, as left, top, right, bottom. A pose ends with its box's two corners."""
    for i in range(len(poses)):
        pose = poses[i]
        left, top, right, bottom = 1e6, 1e6, -1e6, -1e6
        for edge in range(24):
            a = edge & 7
            b = a ^ (1 << (edge >> 3))
            p = _project(view, pose, pose[5 + 3 * (a & 1)], pose[6 + 3 * (a >> 1 & 1)], pose[7 + 3 * (a >> 2)])
            x, y, z = p
            if z < NEAR:
                q = _project(view, pose, pose[5 + 3 * (b & 1)], pose[6 + 3 * (b >> 1 & 1)], pose[7 + 3 * (b >> 2)])
                if q[2] < NEAR:
                    continue
                along = (NEAR - z) / (q[2] - z)
                x, y, z = x + along * (q[0] - x), y + along * (q[1] - y), NEAR
            left, right = _least(left, x / z), _most(right, x / z)
            top, bottom = _least(top, y / z), _most(bottom, y / z)
        rects[i, 0], rects[i, 1] = np.floor(left) - 1, np.floor(top) - 1
        rects[i, 2], rects[i, 3] = np.floor(right) + 3, np.floor(bottom) + 3


@part
def _edge(points: Doubles, a: np.uint32, b: np.uint32) -> Triple:
    return (
        points[a, 1] * points[b, 2] - points[a, 2] * points[b, 1],
        points[a, 2] * points[b, 0] - points[a, 0] * points[b, 2],
        points[a, 0] * points[b, 1] - points[a, 1] * points[b, 0],
    )


@part
def _narrow(edge: Triple, reciprocal: float, y: float, start: float, stop: float) -> tuple[float, float]:
    """Cuts a row's span to the inner side of an edge."""
    level = edge[1] * y + edge[2]
    crossing = level * reciprocal
    # A level edge belongs to one of its two triangles. There are no branches here, so that rows are vectorised.
    shut = (edge[0] == 0) & ((level < 0) | ((level == 0) & (edge[1] <= 0)))
    start = crossing if (edge[0] > 0) & (crossing > start) else start
    stop = crossing if (edge[0] < 0) & (crossing < stop) else stop
    return start, -1e6 if shut else stop


@part
def _offset(row: int, samples: int) -> float:
    lower = SAMPLE_X[3] if row & 1 else SAMPLE_X[2]
    upper = SAMPLE_X[1] if row & 1 else SAMPLE_X[0]
    return (lower if row & 2 else upper) if samples == 4 else 0.0


@kernel
def scan(
    vertices: Floats,
    triangles: NDArray[np.int32],
    skipped: NDArray[np.bool_],
    view: Doubles,
    pose: Doubles,
    left: int,
    top: int,
    nearness: Floats,
    marks: NDArray[np.int32],
    mark: int,
    step: int,
    points: Doubles,
    shown: NDArray[np.int32],
) -> int:
    """Draws a mesh into `nearness` (1 / depth) and `marks`, both (rows, samples, columns) with LANES spare.

    The first triangle that shows leaves `mark`, and each later one `step` more. They are listed in `shown` and counted.
    """
    height, samples, width = nearness.shape
    for v in range(len(vertices)):
        x, y, z = _project(
            view, pose, np.float64(vertices[v, 0]), np.float64(vertices[v, 1]), np.float64(vertices[v, 2])
        )
        points[v, 0], points[v, 1], points[v, 2], points[v, 3], points[v, 4] = x, y, z, x / z, y / z
    centre = CENTRE if samples == 4 else 0
    spacing = 1 / samples
    begins, ends, count = stack_ints(_ROWS), stack_ints(_ROWS), 0
    for t in range(len(triangles)):
        a, b, c = np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])
        x0, x1, y0, y1 = left - 1.0, left + width + 1.0, top - 1.0, top + height + 1.0
        crosses = _least(points[a, 2], _least(points[b, 2], points[c, 2])) < NEAR
        if not crosses:
            x0 = _most(x0, _least(points[a, 3], _least(points[b, 3], points[c, 3])) - 1e-6)
            x1 = _least(x1, _most(points[a, 3], _most(points[b, 3], points[c, 3])) + 1e-6)
            y0 = _most(y0, _least(points[a, 4], _least(points[b, 4], points[c, 4])) - 1e-6)
            y1 = _least(y1, _most(points[a, 4], _most(points[b, 4], points[c, 4])) + 1e-6)
        elif _most(points[a, 2], _most(points[b, 2], points[c, 2])) < NEAR:
            continue
        if not (np.ceil(x0 * samples) <= x1 * samples and np.ceil(y0 * samples) <= y1 * samples) or skipped[t]:
            continue
        e0 = _edge(points, b, c)
        volume = e0[0] * points[a, 0] + e0[1] * points[a, 1] + e0[2] * points[a, 2]
        if not volume > 1e-12:
            continue
        e1, e2 = _edge(points, c, a), _edge(points, a, b)
        r0, r1, r2, scale = -1 / e0[0], -1 / e1[0], -1 / e2[0], 1 / volume
        wx, wy, w0 = (e0[0] + e1[0] + e2[0]) * scale, (e0[1] + e1[1] + e2[1]) * scale, (e0[2] + e1[2] + e2[2]) * scale
        first = int(_most(np.ceil(y0 * samples) + centre - top * samples, 0.0))
        last = int(_least(np.floor(y1 * samples) + centre - top * samples, height * samples - 1.0))
        own = np.int32(mark + step * count)
        hits = False
        near, r3 = ((-wx, -wy, 1 / NEAR - w0), 1 / wx) if crosses else ((0.0, 0.0, 1.0), 0.0)
        while first <= last:
            rows = min(last + 1 - first, _ROWS)
            for i in range(rows):
                y, offset = top + np.int32(first + i - centre) * spacing, _offset(first + i, samples)
                start, stop = _narrow(e0, r0, y, x0, x1)
                start, stop = _narrow(e1, r1, y, start, stop)
                start, stop = _narrow(e2, r2, y, start, stop)
                start, stop = _narrow(near, r3, y, start, stop)
                begins[i] = np.int32(_least(_most(np.ceil(start - offset) - left, 0.0), float(width)))
                ends[i] = np.int32(_most(_least(np.ceil(stop - offset) - left, float(width)), 0.0))
            for i in range(rows):
                row, begin, end = first + i, int(begins[i]), int(ends[i])
                if begin < end:
                    line = wy * (top + (row - centre) * spacing) + w0 + wx * _offset(row, samples), wx
                    while begin < end:
                        hits |= keep_nearer(nearness, marks, row * width + begin, end - begin, left + begin, line, own)
                        begin += LANES
            first += rows
        if hits:
            shown[count] = t
            count += 1
    return count


@part
def _extent(vertices: Floats, a: np.uint32, b: np.uint32, c: np.uint32, axis: int) -> float:
    p, q, r = vertices[a, axis], vertices[b, axis], vertices[c, axis]
    return _most(abs(p - q), _most(abs(q - r), abs(r - p)))


@kernel
def describe(
    vertices: Floats,
    normals: Floats,
    triangles: NDArray[np.int32],
    colours: NDArray[np.uint8],
    materials: NDArray[np.uint8],
    pose: Doubles,
    points: Doubles,
    shown: NDArray[np.int32],
    facets: NDArray[np.void],
) -> None:
    """Fills in a facet for each triangle that `scan` has just listed."""
    for i in range(len(shown)):
        t, facet = shown[i], facets[i]
        a, b, c = np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])
        edges = _edge(points, b, c), _edge(points, c, a), _edge(points, a, b)
        scale = 1 / (edges[0][0] * points[a, 0] + edges[0][1] * points[a, 1] + edges[0][2] * points[a, 2])
        # Planes are kept about a nearby pixel, or single precision would ruin those of small triangles.
        x, y = 0.0, 0.0
        if points[a, 2] >= NEAR and abs(points[a, 3]) < 4096 and abs(points[a, 4]) < 4096:
            x, y = np.floor(points[a, 3]), np.floor(points[a, 4])
        facet["x"], facet["y"], facet["material"] = x, y, materials[t]
        for channel in range(3):
            facet["colour"][channel] = colours[t, channel]
        px, py, pz = vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]
        qx, qy, qz = vertices[c, 0] - vertices[a, 0], vertices[c, 1] - vertices[a, 1], vertices[c, 2] - vertices[a, 2]
        nx, ny, nz = abs(py * qz - pz * qy), abs(pz * qx - px * qz), abs(px * qy - py * qx)
        level = ny >= nx and ny >= nz
        u, v = 2 if nx > nz and not level else 0, 2 if level else 1
        if (
            materials[t] == _WOOD
            and not level
            and _extent(vertices, a, b, c, v) > np.float32(UPRIGHT) * _extent(vertices, a, b, c, u)
        ):
            u, v = v, u
        for k in range(6):
            value, across, down = 0.0, 0.0, 0.0
            for corner in range(3):
                vertex, edge = triangles[t, corner], edges[corner]
                sx, sy, sz = (
                    np.float64(normals[vertex, 0]),
                    np.float64(normals[vertex, 1]),
                    np.float64(normals[vertex, 2]),
                )
                tu, tv = np.float64(vertices[vertex, u]), np.float64(vertices[vertex, v])
                weight = (sx * pose[1] + sz * pose[0], sy, sz * pose[1] - sx * pose[0], tu, tv, 1.0)[k] * scale
                value += weight * (edge[0] * x + edge[1] * y + edge[2])
                across += weight * edge[0]
                down += weight * edge[1]
            facet["planes"][k, 0], facet["planes"][k, 1], facet["planes"][k, 2] = value, across, down


@kernel
def fold(samples: NDArray[np.int32], marks: NDArray[np.int32], mixed: NDArray[np.int32], used: int) -> int:
    """Gives each pixel its samples' mark, or if they differ, `~row` for the row of `mixed` that they are copied to."""
    flags, listed = stack_ints(_ROWS), stack_ints(_ROWS)
    for row in range(len(samples)):
        for start in range(0, marks.shape[1], _ROWS):
            count = min(marks.shape[1] - start, _ROWS)
            for i in range(count):
                at = np.uint64(start + i)
                own = marks[row, at] = samples[row, CENTRE, at]
                flags[i] = (samples[row, 0, at] ^ own) | (samples[row, 2, at] ^ own) | (samples[row, 3, at] ^ own)
            for k in range(where(flags, count, listed)):
                at = np.uint64(start + listed[k])
                for sample in range(4):
                    mixed[np.uint64(used), sample] = samples[row, sample, at]
                marks[row, at] = ~used
                used += 1
    return used


@kernel
def tally(ids: NDArray[np.uint16], counts: NDArray[np.int32]) -> None:
    """Adds each id's pixels to `counts`, a run at a time."""
    current, since = ids[0], 0
    for i in range(len(ids)):
        if ids[i] != current:
            counts[current] += i - since
            current, since = ids[i], i
    counts[current] += len(ids) - since
