"""Which id shows at each pixel, and how well. Episodes depend on this alone, and never on lighting or on a driver."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu import raster
from scene_builder.render.cpu.canvas import scan_ids, scan_surfaces
from scene_builder.render.cpu.workspace import workspace
from scene_builder.render.projection import Group, Rect, around, hand_camera, hull, view_of
from scene_builder.render.reuse import MEGABYTE, ByteBoundedCache, changes, in_order, patches
from scene_builder.render.scene import Instance, Legibility, Scene, Stage

SURROUND = 4  # Pixels around an object that it is seen against.
_SRGB_TO_XYZ = ((0.43395, 0.37621, 0.18984), (0.21267, 0.71515, 0.07218), (0.01776, 0.10948, 0.87276))  # Over D65.

_fixed: WeakKeyDictionary[Stage, Group] = WeakKeyDictionary()


def fixed_part(stage: Stage) -> Group:
    if (group := _fixed.get(stage)) is None:
        group = _fixed[stage] = Group(stage.instances)
    return group


@dataclass(frozen=True, slots=True)
class _Seen:
    movers: tuple[Instance, ...]
    ids: NDArray[np.uint16]

    @property
    def nbytes(self) -> int:
        return self.ids.nbytes


@dataclass(frozen=True, slots=True)
class _Hand:
    rect: Rect
    ids: NDArray[np.uint16]
    covered: NDArray[np.bool_]

    @property
    def nbytes(self) -> int:
        return self.ids.nbytes + self.covered.nbytes + 4096


class Visibility:
    """Keeps the last ids of each view, and scans again only where movers have changed."""

    def __init__(self, size: int) -> None:
        self._size, self._frame = size, Rect(0, 0, size, size)
        self._views: ByteBoundedCache[_Seen] = ByteBoundedCache(64 * MEGABYTE)
        self._hands: ByteBoundedCache[_Hand] = ByteBoundedCache(4 * MEGABYTE)

    def ids(self, scene: Scene) -> NDArray[np.uint16]:
        ids = self._room(scene).copy()
        if scene.held:
            hand = self._hands.fetch((scene.held, scene.camera.fov), lambda: self._hand(scene))
            np.copyto(ids[hand.rect.within(self._frame)], hand.ids, where=hand.covered)
        return ids

    def pixels(self, scene: Scene) -> dict[int, int]:
        most = max((i.id for i in (*scene.stage.instances, *scene.movers, *scene.held)), default=0)
        counts = np.zeros(most + 1, np.int32)
        raster.tally(self.ids(scene).reshape(-1), counts)
        present = np.flatnonzero(counts)
        return dict(zip(present.tolist(), counts[present].tolist(), strict=True))

    def legibility(self, scene: Scene, id: int) -> Legibility:
        own = self.ids(scene) == id
        if (rect := around(own)) is None:
            return Legibility(0, 0.0, 0.0)
        rect = rect.grown(SURROUND).cut_to(self._frame)
        own = own[rect.within(self._frame)]
        colours, rim, pixels = self._unlit(scene, rect), _widen(own) & ~own, int(own.sum())
        contrast = 0.0
        if rim.any():
            gaps = _lab(colours[own]) - _lab(colours[rim].mean(axis=0))
            contrast = round(float(np.sqrt((gaps * gaps).sum(axis=-1)).mean()), 3)  # The last bits vary by machine.
        return Legibility(pixels, min(pixels / max(self._alone(scene, id), 1), 1.0), contrast)

    def _room(self, scene: Scene) -> NDArray[np.uint16]:
        key, movers = (scene.stage, scene.camera), in_order(scene.movers)
        last = self._views.get(key)
        if last is not None and last.movers == movers:
            return last.ids
        view = view_of(scene.camera, self._size)
        if last is None:
            ids, stale = np.empty(self._frame.shape, np.uint16), [self._frame]
        else:
            stale = patches(Group(changes(last.movers, movers)).rects(view), self._frame)
            ids = last.ids.copy() if stale else last.ids
        groups = (fixed_part(scene.stage), Group(movers)) if stale else ()
        for rect in stale:
            ids[rect.within(self._frame)] = scan_ids(groups, view, rect)[0]
        return self._views.put(key, _Seen(movers, ids)).ids

    def _hand(self, scene: Scene) -> _Hand:
        group, view = Group(scene.held), view_of(hand_camera(scene.camera), self._size)
        rect = hull(rect.cut_to(self._frame) for rect in group.rects(view))
        ids, nearness = scan_ids([group], view, rect)
        return _Hand(rect, ids, nearness > 0)

    def _unlit(self, scene: Scene, rect: Rect) -> NDArray[np.uint8]:
        room = fixed_part(scene.stage), Group(in_order(scene.movers))
        colours = np.zeros((*rect.shape, 3), np.uint8)
        for groups, camera in (room, scene.camera), ([Group(scene.held)], hand_camera(scene.camera)):
            with workspace() as space:
                canvas = scan_surfaces(space, groups, view_of(camera, self._size), rect, 1, rect)
                marks = canvas.marks[rect.within(canvas.rect)]
                np.copyto(colours, canvas.facets["colour"][marks], where=(marks > 0)[..., None])
        return colours

    def _alone(self, scene: Scene, id: int) -> int:
        """The pixels that an id covers with nothing in front, up to a frame's width beyond each edge."""
        total = 0
        room = *scene.stage.instances, *scene.movers
        for instances, camera in (room, scene.camera), (scene.held, hand_camera(scene.camera)):
            group, view = Group([i for i in instances if i.id == id]), view_of(camera, self._size)
            rect = hull(rect.cut_to(self._frame.grown(self._size)) for rect in group.rects(view))
            total += int(np.count_nonzero(scan_ids([group], view, rect)[1]))
        return total


def _widen(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    wide = mask.copy()
    for lines in (wide, wide.T) * SURROUND:
        lines[1:] |= lines[:-1].copy()
        lines[:-1] |= lines[1:].copy()
    return wide


def _lab(srgb: NDArray[np.uint8] | NDArray[np.float64]) -> NDArray[np.float64]:
    level = srgb.astype(np.float64) / 255
    linear = np.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)
    xyz = (linear[..., None, :] * _SRGB_TO_XYZ).sum(axis=-1)
    x, y, z = np.moveaxis(np.where(xyz > 216 / 24389, np.cbrt(xyz), (xyz * 24389 / 27 + 16) / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)
