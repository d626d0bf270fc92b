"""Draws lit frames on the CPU. The last frame of each view is kept, and drawn again only where it can have changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera, Vector
from scene_builder.render import finishes
from scene_builder.render.cpu import occlusion, shading
from scene_builder.render.cpu.canvas import Canvas, scan_surfaces
from scene_builder.render.cpu.shadows import NO_SHADOWS, ShadowMap, Shadows
from scene_builder.render.cpu.visibility import fixed_part
from scene_builder.render.cpu.workspace import Workspace, workspace
from scene_builder.render.projection import Group, Rect, around, focal_length, hand_camera, hull, rays_of, view_of
from scene_builder.render.reuse import MEGABYTE, ByteBoundedCache, changes, in_order, patches
from scene_builder.render.scene import Frame, Instance, Scene

HAND_LIGHTS = ((-0.5, 1.3, -0.3),)  # In the camera's frame.


@dataclass(frozen=True, slots=True)
class _Picture:
    movers: tuple[Instance, ...]
    rgb: NDArray[np.uint8]
    ids: NDArray[np.uint16]
    reads: NDArray[np.int64]  # For each tile, a bit for each column and each row of cells read in the shadow map.
    editions: NDArray[np.int64]  # Those of the shadow map that it was lit with.

    @property
    def nbytes(self) -> int:
        return self.rgb.nbytes + self.ids.nbytes + self.reads.nbytes + self.editions.nbytes


@dataclass(frozen=True, slots=True)
class _Sprite:
    rect: Rect
    rgb: NDArray[np.uint8]  # Over black.
    clear: NDArray[np.uint16]  # How many of a pixel's four samples are not covered, for each channel.
    ids: NDArray[np.uint16]
    covered: NDArray[np.bool_]

    @property
    def nbytes(self) -> int:
        return self.rgb.nbytes + self.clear.nbytes + self.ids.nbytes + self.covered.nbytes + 4096


class Painter:
    def __init__(self, size: int) -> None:
        self._size, self._frame = size, Rect(0, 0, size, size)
        self._steps = occlusion.offsets(size)
        self._margin = int(abs(self._steps).max()) + 1  # How far away a change in depth can change a pixel.
        self._shadows = Shadows()
        self._pictures: ByteBoundedCache[_Picture] = ByteBoundedCache(64 * MEGABYTE)
        # Closing a door brings back a picture.
        self._recent: ByteBoundedCache[_Picture] = ByteBoundedCache(8 * MEGABYTE)
        self._sprites: ByteBoundedCache[_Sprite] = ByteBoundedCache(8 * MEGABYTE)

    def draw(self, scene: Scene) -> Frame:
        room = self._room(scene)
        rgb, ids = room.rgb.copy(), room.ids.copy()
        if scene.held:
            sprite = self._sprites.fetch((scene.held, scene.camera.fov), lambda: self._sprite(scene))
            where = sprite.rect.within(self._frame)
            rgb[where] = np.minimum((rgb[where] * sprite.clear >> 2) + sprite.rgb, 255)
            np.copyto(ids[where], sprite.ids, where=sprite.covered)
        return Frame(rgb, ids)

    def _room(self, scene: Scene) -> _Picture:
        key, movers = (scene.stage, scene.camera), in_order(scene.movers)
        last = self._pictures.get(key)
        if last is None:
            return self._pictures.put(key, self._updated(None, scene, movers))
        if last.movers == movers:
            return last
        picture = self._recent.take((key, movers)) or self._updated(last, scene, movers)
        self._recent.put((key, last.movers), last)
        return self._pictures.put(key, picture)

    def _updated(self, last: _Picture | None, scene: Scene, movers: tuple[Instance, ...]) -> _Picture:
        with self._shadows.cast(scene.stage, movers) as shadows, workspace() as space:
            if last is None:
                picture, stale = self._blank(movers, shadows), [self._frame]
            else:
                picture = _Picture(movers, last.rgb.copy(), last.ids.copy(), last.reads.copy(), shadows.editions)
                stale = patches(self._affected(last, scene.camera, shadows), self._frame)
            groups = fixed_part(scene.stage), shadows.group
            for rect in stale:
                self._paint(space, picture, rect, groups, scene.camera, scene.stage.lights, shadows)
        return picture

    def _affected(self, last: _Picture, camera: Camera, shadows: ShadowMap) -> Iterator[Rect]:
        """Where the changed movers are or were, darken their neighbours, or cast a shadow."""
        changed = Group(changes(last.movers, shadows.movers))
        for rect in changed.rects(view_of(camera, self._size)):
            if rect.cut_to(self._frame).area:
                yield rect.grown(self._margin)
        for rect in changed.rects(shadows.lamp.view):
            if texels := shadows.altered(rect, last.editions):
                # A read takes in the three texels that follow the one recorded.
                bits = _bits(texels.left - 3, texels.right), _bits(texels.top - 3, texels.bottom)
                hits = last.reads.view(np.uint64) & np.array(bits, np.uint64)
                if tiles := around(np.minimum(hits[..., 0], hits[..., 1]) > 0):
                    yield Rect(*(side * shading.TILE for side in tiles))

    def _sprite(self, scene: Scene) -> _Sprite:
        group, camera, picture = Group(scene.held), hand_camera(scene.camera), self._blank((), NO_SHADOWS)
        rect = hull(rect.cut_to(self._frame) for rect in group.rects(view_of(camera, self._size)))
        with workspace() as space:
            samples, covered = self._paint(space, picture, rect, [group], camera, HAND_LIGHTS, NO_SHADOWS).coverage(
                rect
            )
        clear, where = np.repeat(4 - samples[..., None], 3, axis=2), rect.within(self._frame)
        return _Sprite(rect, picture.rgb[where].copy(), clear, picture.ids[where].copy(), covered)

    def _blank(self, movers: tuple[Instance, ...], shadows: ShadowMap) -> _Picture:
        size, tiles = self._size, -(-self._size // shading.TILE)
        rgb, ids = np.empty((size, size, 3), np.uint8), np.empty((size, size), np.uint16)
        return _Picture(movers, rgb, ids, np.zeros((tiles, tiles, 2), np.int64), shadows.editions)

    def _paint(
        self,
        space: Workspace,
        picture: _Picture,
        rect: Rect,
        groups: Sequence[Group],
        camera: Camera,
        lights: tuple[Vector, ...],
        shadows: ShadowMap,
    ) -> Canvas:
        """Draws one rectangle just as a whole frame would have it."""
        wide = rect.grown(self._margin)
        room = wide._replace(right=wide.right + occlusion.STEP)
        canvas = scan_surfaces(space, groups, view_of(camera, self._size), wide.cut_to(self._frame.grown(1)), 4, room)
        ambience = self._ambience(space, canvas, rect.grown(1), camera)
        rows, columns = rect.within(canvas.rect)
        shading.shade(
            canvas.nearness,
            canvas.marks,
            canvas.mixed,
            canvas.facets,
            canvas.owners,
            (columns.start, rows.start),
            (rect.left, rect.top, rect.right, rect.bottom),
            ambience,
            rays_of(camera, self._size),
            np.array(lights, np.float32).reshape(-1, 3),
            np.array((*shadows.lamp.position, shadows.lamp.focal), np.float32),
            shadows.nearness,
            finishes.finish_table(),
            finishes.texel_pairs(),
            picture.rgb.reshape(self._size, -1),
            picture.ids,
            picture.reads,
        )
        return canvas

    def _ambience(self, space: Workspace, canvas: Canvas, rect: Rect, camera: Camera) -> NDArray[np.float32]:
        """Occlusion sees nothing beyond the frame, but shading looks one pixel further, so those are put back."""
        nearness, (height, width) = canvas.nearness, rect.shape
        rows, columns = self._frame.cut_to(canvas.rect).within(canvas.rect)
        outside = (
            nearness[: rows.start][::-1],
            nearness[rows.stop :],
            nearness[rows, : columns.start].T[::-1],
            nearness[rows, columns.stop :].T,
        )
        borders = [lines[:1].copy() for lines in outside]
        for lines in outside:
            lines[:] = occlusion.OUTSIDE
        ambience = space.array("ambience", np.float32, height, -(-width // occlusion.STEP) * occlusion.STEP)
        inset = rect.left - canvas.rect.left, rect.top - canvas.rect.top
        occlusion.openness(nearness, inset, self._steps, focal_length(camera, self._size), ambience)
        for lines, border in zip(outside, borders, strict=True):
            lines[:1] = border
        return ambience


def _bits(start: int, stop: int) -> int:
    """The bits that stand for a range of texels."""
    return sum({1 << cell % 64 for cell in range(start // shading.CELL, (stop - 1) // shading.CELL + 1)})
