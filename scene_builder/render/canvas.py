"""What lies nearest at each sample of a rectangle: its id, its depth alone, or all that shading needs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene_builder.render import raster
from scene_builder.render.projection import Group, Packed, Rect, View


@dataclass(frozen=True, slots=True)
class Canvas:
    rect: Rect
    nearness: NDArray[np.float32]  # (rows, samples, columns): 1 / depth, and 0 where there is nothing.
    marks: NDArray[np.int32]  # The same shape: an index into `facets` and `owners`, and 0 where there is nothing.
    facets: NDArray[np.void]
    owners: NDArray[np.uint16]


class _Scanner:
    def __init__(self, groups: Iterable[Group], view: View, rect: Rect, samples: int) -> None:
        self.view, self.rect = view, rect
        self.queue = [(g.meshes[i], g.poses[i], g.ids[i]) for g in groups for i in g.touching(view, rect)]
        rows, columns = rect.shape
        self.nearness = np.zeros((rows, samples, columns), np.float32)
        self.marks = np.zeros((rows, samples, columns), np.int32)
        self.points = np.empty((max((len(mesh.vertices) for mesh, _, _ in self.queue), default=0), 5))
        self.shown = np.empty(max((len(mesh.triangles) for mesh, _, _ in self.queue), default=0), np.int32)
        self.none = np.zeros(len(self.shown), np.bool_)

    def scan(self, mesh: Packed, pose: NDArray[np.float64], mark: int, step: int, *, glowing: bool = True) -> int:
        skipped = self.none if glowing else mesh.glowing
        target = self.rect.left, self.rect.top, self.nearness, self.marks, mark, step, self.points, self.shown
        return raster.scan(mesh.vertices, mesh.triangles, skipped, self.view, pose, *target)


def scan_ids(groups: Iterable[Group], view: View, rect: Rect) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """The id and the nearness at each pixel's centre."""
    scanner = _Scanner(groups, view, rect, 1)
    for mesh, pose, owner in scanner.queue:
        scanner.scan(mesh, pose, int(owner), 0)
    return scanner.marks[:, 0].astype(np.uint16), scanner.nearness[:, 0]


def scan_casters(groups: Iterable[Group], view: View, rect: Rect) -> NDArray[np.float32]:
    """The nearness of what casts shadows."""
    scanner = _Scanner(groups, view, rect, 1)
    for mesh, pose, owner in scanner.queue:
        if owner:
            scanner.scan(mesh, pose, 0, 0, glowing=False)
    return scanner.nearness[:, 0]


def scan_surfaces(groups: Iterable[Group], view: View, rect: Rect, samples: int) -> Canvas:
    scanner = _Scanner(groups, view, rect, samples)
    facets = np.empty(1 + sum(len(mesh.triangles) for mesh, _, _ in scanner.queue), raster.FACET)
    owners = np.empty(len(facets), np.uint16)
    facets[0], owners[0], used = 0, 0, 1
    for mesh, pose, owner in scanner.queue:
        if count := scanner.scan(mesh, pose, used, 1):
            surface = mesh.vertices, mesh.normals, mesh.triangles, mesh.colours, mesh.materials
            raster.describe(*surface, pose, scanner.points, scanner.shown[:count], facets[used:])
            owners[used : used + count] = owner
            used += count
    return Canvas(rect, scanner.nearness, scanner.marks, facets[:used], owners[:used])
