"""What lies nearest at each sample of a rectangle: its id, its depth alone, or all that shading needs."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene_builder.render import raster
from scene_builder.render.lanes import LANES
from scene_builder.render.projection import Group, Packed, Rect, Scalar, View

BAND = 1 << 17  # Samples that are finished before the next are begun, so that they stay in the processor's cache.

_Job = tuple[Packed, NDArray[np.float64], int]  # A mesh, its pose and its id.


@dataclass(frozen=True, slots=True)
class Canvas:
    rect: Rect
    nearness: NDArray[np.float32]  # (rows, columns): 1 / depth at each centre, and 0 where there is nothing.
    marks: NDArray[np.int32]  # (rows, columns): an index into `facets` and `owners`, or 0 for nothing.
    mixed: NDArray[np.int32]  # (pixels, 4): the marks of the samples where they differ. The pixel's mark is `~row`.
    facets: NDArray[np.void]
    owners: NDArray[np.uint16]

    def coverage(self, rect: Rect) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
        """For each pixel, how many samples are covered, and whether the centre is."""
        marks = self.marks[rect.within(self.rect)]
        centres, edges = marks > 0, marks < 0
        counts, samples = centres * np.uint16(4), self.mixed[~marks[edges]] > 0
        counts[edges], centres[edges] = samples.sum(axis=1), samples[:, raster.CENTRE]
        return counts, centres


class _Scanner:
    """Iterating clears each band of rows in turn, and gives the instances to scan into it."""

    def __init__(self, groups: Iterable[Group], view: View, rect: Rect, samples: int, *, marked: bool = True) -> None:
        self._view, self._rect = view, rect
        touching = [(g, i, sides) for g in groups for i, sides in g.touching(view, rect)]
        touching.reverse()  # Doors before what they hide, and walls last, so that few samples are written twice.
        rows, columns = rect.shape
        self._height = max(BAND // max(columns * samples, 1) if samples > 1 else rows, 1)
        jobs = [((g.meshes[i], g.poses[i], g.ids[i]), sides[1], sides[3]) for g, i, sides in touching]
        self.bands = {
            start: [job for job, top, bottom in jobs if top < start + self._height and bottom > start]
            for start in range(rect.top, rect.bottom, self._height)
        }
        # Samples do not outlive their band: only the depths at centres do, and the marks, folded.
        self._depths = padded((min(self._height, rows), samples, columns), np.float32)
        self._marks = padded(self._depths.shape, np.int32) if marked else self._depths.view(np.int32)
        self.nearness = np.empty((rows, columns), np.float32) if samples > 1 else self._depths[:, 0]
        self.marks = np.empty((rows, columns), np.int32) if samples > 1 else self._marks[:, 0]
        self.mixed = np.empty((rows * columns * (samples > 1), 4), np.int32)
        self.points = np.empty((max((len(job[0].vertices) for job, _, _ in jobs), default=0), 5))
        self.shown = np.empty(max((len(job[0].triangles) for job, _, _ in jobs), default=0), np.int32)
        self._none = np.zeros(len(self.shown), np.bool_)

    def __iter__(self) -> Iterator[_Job]:
        used = 0
        for start, jobs in self.bands.items():
            rows = slice(start - self._rect.top, start - self._rect.top + self._height)
            depths, marks = self._depths[: self._rect.bottom - start], self._marks[: self._rect.bottom - start]
            self._band = self._rect.left, start, depths, marks
            depths[:] = marks[:] = 0
            yield from jobs
            if depths.shape[1] > 1:
                self.nearness[rows] = depths[:, raster.CENTRE]
                used = raster.fold(marks, self.marks[rows], self.mixed, used)

    def scan(self, mesh: Packed, pose: NDArray[np.float64], mark: int, step: int, *, glowing: bool = True) -> int:
        given = mesh.vertices, mesh.triangles, self._none if glowing else mesh.glowing, self._view, pose, *self._band
        return raster.scan(*given, mark, step, self.points, self.shown)


def padded(shape: tuple[int, ...], kind: type[Scalar]) -> NDArray[Scalar]:
    """With the room after its end that a kernel's last vector touches."""
    return np.empty(math.prod(shape) + LANES, kind)[:-LANES].reshape(shape)


def scan_ids(groups: Iterable[Group], view: View, rect: Rect) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """The id and the nearness at each pixel's centre."""
    scanner = _Scanner(groups, view, rect, 1)
    for mesh, pose, owner in scanner:
        scanner.scan(mesh, pose, owner, 0)
    return scanner.marks.astype(np.uint16), scanner.nearness


def scan_casters(groups: Iterable[Group], view: View, rect: Rect) -> NDArray[np.float32]:
    """The nearness of what casts shadows."""
    scanner = _Scanner(groups, view, rect, 1, marked=False)
    for mesh, pose, owner in scanner:
        if owner:
            scanner.scan(mesh, pose, 0, 0, glowing=False)
    return scanner.nearness


def scan_surfaces(groups: Iterable[Group], view: View, rect: Rect, samples: int) -> Canvas:
    scanner = _Scanner(groups, view, rect, samples)
    most = 1 + sum(len(job[0].triangles) for jobs in scanner.bands.values() for job in jobs)
    facets, owners = np.empty(most, raster.FACET), np.empty(most, np.uint16)
    facets[0], owners[0], used = 0, 0, 1
    for mesh, pose, owner in scanner:
        if count := scanner.scan(mesh, pose, used, 1):
            surface = mesh.vertices, mesh.normals, mesh.triangles, mesh.colours, mesh.materials
            raster.describe(*surface, pose, scanner.points, scanner.shown[:count], facets[used:])
            owners[used : used + count] = owner
            used += count
    return Canvas(rect, scanner.nearness, scanner.marks, scanner.mixed, facets[:used], owners[:used])
