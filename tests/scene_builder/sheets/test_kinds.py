import numpy as np

from scene_builder.meshes.shapes import known_kinds, switches
from scene_builder.sheets.kinds import CAPTION, COLUMNS, draw_types


def test_the_sheet_has_a_captioned_picture_of_each_type_and_state():
    tile = 32
    cells = np.array(draw_types(tile)).reshape(-1, tile + CAPTION, COLUMNS, tile, 3).swapaxes(1, 2)
    drawn = [cell for row in cells for cell in row if cell[:tile].min() < 255]
    expected = len(known_kinds()) + sum(map(switches, known_kinds()))
    assert len(drawn) == len({cell[:tile].tobytes() for cell in drawn}) == expected
    assert all(cell[tile:].min() < 128 for cell in drawn)
