"""How each material looks: its shine, and a texture made in code that brightens and darkens the triangle's colour.

Textures use whole numbers and plain arithmetic only, which give the same bits on every machine.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.scene import Material

SIDE = 512
TEXELS = 2 * SIDE * (SIDE + 1)  # For each material, in `texel_pairs`.
Field = NDArray[np.float32]  # (SIDE, SIDE), repeating. The grain runs along the rows.

_STEPS = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE


def _random(seed: int, rows: int, columns: int) -> Field:
    """Values from -1 to 1, by hashing."""
    bits = np.arange(rows * columns, dtype=np.uint32) + np.uint32(seed << 20)
    for odd in 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D:
        bits = bits * np.uint32(odd)
        bits ^= bits >> 15
    return (bits >> 16).astype(np.float32).reshape(rows, columns) / np.float32(32768) - np.float32(1)


def _noise(seed: int, rows: int, columns: int) -> Field:
    field = _random(seed, rows, columns)
    for cells in rows, columns:
        cell, along = (_STEPS * cells).astype(int), (_STEPS * cells % 1)[:, None]
        field = (field[cell] + (field[(cell + 1) % cells] - field[cell]) * (along * along * (3 - 2 * along))).T
    return field


def _joints(count: int, width: float, shift: Field | float = 0.0) -> Field:
    """1 on each of `count` lines, and 0 from `width` texels away."""
    distance = abs((_STEPS * count + shift + 0.5) % 1 - 0.5) * (SIDE / count)
    return np.asarray(np.clip(width - distance, 0, 1), np.float32)


def _grain(lines: int) -> Field:
    rings = (_STEPS[:, None] * lines + 1.5 * _noise(1, 7, 2) + 0.25 * _noise(2, 24, 5)) % 1
    late = np.minimum(rings * 1.25, (1 - rings) * 5)
    return np.asarray(
        0.03 - 0.09 * late * late + 0.04 * _noise(3, 200, 9) + 0.04 * _noise(4, 20, 2) + 0.02 * _noise(5, 256, 60),
        np.float32,
    )


def _wood() -> Field:
    return _grain(28)


def _planks() -> Field:
    board = (_STEPS * 12).astype(int)
    start = (_random(6, 12, 1) * SIDE).astype(int)[board]
    grain = np.take_along_axis(_grain(60), (np.arange(SIDE) + start) % SIDE, axis=1)
    along = (_STEPS + start.astype(np.float32) / SIDE) % 1
    tone = 0.085 * _random(7, 12, 1)[board] * (1.3 - 0.6 * along)
    gaps = np.maximum(_joints(12, 1.2)[:, None], _joints(1, 1.2, start.astype(np.float32) / SIDE))
    return np.asarray((grain + tone - 0.4 * gaps), np.float32)


def _tile() -> Field:
    cell = (_STEPS * 4).astype(int)
    glaze = 0.025 * _random(8, 4, 4)[cell][:, cell] + 0.018 * _noise(9, 14, 14) + 0.01 * _noise(10, 50, 50)
    grout = np.maximum(_joints(4, 2.0)[:, None], _joints(4, 2.0))
    return np.asarray(0.01 + glaze - 0.24 * grout, np.float32)


def _fabric() -> Field:
    threads = _noise(11, 256, 48) + _noise(12, 48, 256)
    return np.asarray(0.055 * threads + 0.04 * _noise(13, 170, 170) + 0.02 * _noise(14, 10, 10), np.float32)


def _stone() -> Field:
    clouds = _noise(15, 5, 5) + 0.5 * _noise(16, 12, 12) + 0.25 * _noise(17, 30, 30) + 0.12 * _noise(18, 80, 80)
    veins = np.clip(1 - 9 * abs(clouds), 0, 1) * (0.6 + 0.4 * _noise(19, 7, 7))
    return np.asarray(
        0.01 + 0.035 * clouds - 0.1 * veins + 0.035 * _noise(20, 256, 256) + 0.015 * _noise(21, 110, 110), np.float32
    )


def _plaster() -> Field:
    return np.asarray(0.008 * _noise(22, 6, 6) + 0.007 * _noise(23, 40, 40) + 0.016 * _noise(24, 240, 240), np.float32)


def _brushed() -> Field:
    return np.asarray(0.02 * _noise(25, 256, 4), np.float32)


class Finish(NamedTuple):
    shine: float = 0.0  # The brightness of a highlight.
    tightness: float = 10.0  # The greater, the smaller a highlight.
    mirror: float = 0.0  # How much it reflects the room, in its own colour.
    glow: float = 0.0
    warmth: float = 0.0  # How much more the texture acts on blue than on red.
    repeat: float = 1.0  # Metres.
    texture: Callable[[], Field] | None = None


FINISHES = {
    Material.MATTE: Finish(shine=0.03, tightness=8),
    Material.GLOSS: Finish(shine=0.34, tightness=70, mirror=0.1),
    Material.METAL: Finish(shine=0.45, tightness=28, mirror=0.7, repeat=0.5, texture=_brushed),
    Material.WOOD: Finish(shine=0.06, tightness=16, warmth=0.3, repeat=0.9, texture=_wood),
    Material.TILE: Finish(shine=0.16, tightness=50, repeat=1.0, texture=_tile),
    Material.FABRIC: Finish(repeat=0.6, texture=_fabric),
    Material.STONE: Finish(shine=0.1, tightness=45, warmth=0.1, repeat=1.1, texture=_stone),
    Material.PLANKS: Finish(shine=0.09, tightness=26, warmth=0.25, repeat=1.5, texture=_planks),
    Material.PLASTER: Finish(shine=0.025, tightness=8, repeat=1.2, texture=_plaster),
    Material.GLOW: Finish(glow=1.0),
}


@cache
def finish_table() -> NDArray[np.float32]:
    """A row for each material: the numbers of its finish, with texels a metre for `repeat`."""
    rows = [
        (*finish[:5], SIDE / finish.repeat if finish.texture else 0) for finish in map(FINISHES.__getitem__, Material)
    ]
    return np.array(rows, np.float32)


@cache
def mipmaps() -> list[NDArray[np.uint8]]:
    """Each material's texture at every size from SIDE down to 1, as (material, row, column). 128 changes nothing."""
    plain = np.zeros((SIDE, SIDE), np.float32)
    fields = np.stack([make() if (make := FINISHES[material].texture) else plain for material in Material])
    sums = np.clip(fields * 256 + 128.5, 0, 255).astype(np.uint32)
    levels = [sums.astype(np.uint8)]
    while sums.shape[1] > 1:
        sums = sums[:, ::2, ::2] + sums[:, 1::2, ::2] + sums[:, ::2, 1::2] + sums[:, 1::2, 1::2]
        texels = 4 ** len(levels)
        levels.append(((sums + texels // 2) // texels).astype(np.uint8))
    return levels


@cache
def texel_pairs() -> NDArray[np.uint16]:
    """Each texel packed with the one below it, so that one load gives the four that are blended.

    The mipmap that is n wide starts at n * (n + 1), and each of its rows ends with its first texel again.
    """
    pairs = np.zeros((len(Material), TEXELS), np.uint16)
    for level in mipmaps():
        count, packed = level.shape[1] * (level.shape[1] + 1), level | np.roll(level, -1, axis=1).astype(np.uint16) << 8
        pairs[:, count : 2 * count] = np.concatenate([packed, packed[..., :1]], axis=2).reshape(len(Material), -1)
    return pairs.reshape(-1)
