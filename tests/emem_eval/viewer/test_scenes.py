import io
from dataclasses import replace
from random import Random

import pytest
from PIL import Image

from emem_eval.viewer.scenes import plan_of
from scene_builder.homes import ithor
from scene_builder.sheets.homes import ACCENT


@pytest.mark.parametrize("rooms", [1, 4])
def test_marks_fall_on_the_plans_own_dots_in_a_narrow_home_and_a_wide_one(rooms):
    home = ithor.compose(Random(0), "test")
    kept = {room.name for room in home.rooms[:rooms]}
    home = replace(
        home,
        rooms=home.rooms[:rooms],
        fixtures=tuple(fixture for fixture in home.fixtures if fixture.room in kept),
        places=tuple(place for place in home.places if place.room in kept),
    )
    png, places = plan_of(home)
    plan = Image.open(io.BytesIO(png))
    found = [plan.getpixel((int(x * plan.width), int(y * plan.height))) for x, y in (p["stand"] for p in places)]
    assert found.count(ACCENT) >= 0.8 * len(places) > 0  # A number may lie over a dot.
