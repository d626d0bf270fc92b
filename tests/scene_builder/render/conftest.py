from random import Random

import pytest

from scene_builder.homes import ithor
from scene_builder.staging import Staging
from scene_builder.world.furnishing import Furnisher
from scene_builder.world.state import State, snapshot


@pytest.fixture(scope="session")
def kitchen_scenes():
    """In a real kitchen, receptacles are faced, opened, and robbed of an item."""
    furnisher = Furnisher(ithor.home_of(["FloorPlan1"]), Random(0))
    furnisher.fill()
    home, spots, states = furnisher.home, furnisher.spots, []
    for item, spot in Random(0).sample(sorted(spots.items()), 5):
        faced = home.receptacle[spot.support]
        opened = frozenset([faced.name] if faced.door else [])
        rest = {name: other for name, other in spots.items() if name != item}
        for lying, held, doors in (spots, None, frozenset()), (spots, None, opened), (rest, item, opened):
            states.append(State(faced.place, lying, held, faced.name, doors))
    staging = Staging(home)
    return [staging.scene(snapshot(home, state)) for state in states]
