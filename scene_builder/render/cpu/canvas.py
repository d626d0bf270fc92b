"""What lies nearest at each sample of a rectangle: its id, its depth alone, or all that shading needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu import raster, triangles
from scene_builder.render.cpu.lanes import WORD
from scene_builder.render.cpu.workspace import Workspace, workspace
from scene_builder.render.projection import Group, Rect, View


@dataclass(frozen=True, slots=True)
class Canvas:
    rect: Rect  # What the arrays cover, which is more than was drawn.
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


def scan_ids(groups: Sequence[Group], view: View, rect: Rect) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """The id and the nearness at each pixel's centre."""
    with workspace() as space:
        canvas, where = _scan(space, groups, view, rect, 1, rect, "ids"), rect.within(rect)
        return canvas.marks[where].astype(np.uint16), canvas.nearness[where]


def scan_casters(groups: Sequence[Group], view: View, rect: Rect) -> NDArray[np.float32]:
    """The nearness of what casts shadows."""
    with workspace() as space:
        return _scan(space, groups, view, rect, 1, rect, "casters").nearness[rect.within(rect)]


def scan_surfaces(
    space: Workspace, groups: Sequence[Group], view: View, rect: Rect, samples: int, room: Rect
) -> Canvas:
    """The canvas lies in the workspace. It covers at least `room`, and holds nothing of use outside `rect`."""
    return _scan(space, groups, view, rect, samples, room, "surfaces")


def _scan(
    space: Workspace,
    groups: Sequence[Group],
    view: View,
    rect: Rect,
    samples: int,
    room: Rect,
    keep: Literal["ids", "casters", "surfaces"],
) -> Canvas:
    casting, surfaces, sides = keep == "casters", keep == "surfaces", (*rect,)
    most = 1 + sum(group.faces for group in groups)
    points = space.array("points", np.float64, max(group.most_points for group in groups), 5)
    outlines, rows = space.array("outlines", triangles.OUTLINE, most), space.array("rows", np.int32, 2, most + WORD)
    facets = space.array("facets", triangles.FACET, most * surfaces)
    owners = space.array("owners", np.uint16, most * surfaces)
    outlines[:1].view(np.uint8)[:] = facets[:1].view(np.uint8)[:] = owners[:1] = 0
    count = 1
    # What hides comes first, so that what is hidden can be skipped: doors for the camera, and worktops for the lamp.
    for group in groups if casting else reversed(groups):
        given = group.layouts, group.poses, group.ids, view, sides, samples, casting
        count = triangles.outline(*given, points, outlines, rows, facets, owners, count)

    height, width = (-(-side // raster.BAND) * raster.BAND for side in rect.shape)
    room = room.joined(Rect(rect.left, rect.top, rect.left + width, rect.top + height))
    fresh = np.zeros if casting else np.empty
    nearness = space.array("nearness", np.float32, *room.shape) if surfaces else fresh(room.shape, np.float32)
    marks = space.array("marks", np.int32, *((0, 0) if casting else room.shape))
    mixed = space.array("mixed", np.int32, height * width * (samples > 1), 4)
    depths, band, farthest, fillers = space.array("band", np.int32, 4, width * raster.BAND)
    scratch = depths.view(np.float32), band, farthest.view(np.float32), fillers
    inset = rect.left - room.left, rect.top - room.top
    raster.scan(outlines[:count], rows, sides, samples, *scratch, inset, nearness, marks, mixed)
    return Canvas(room, nearness, marks, mixed, facets[:count], owners[:count])
