from collections import Counter
from random import Random

import pytest

from scene_builder.homes import ithor
from scene_builder.world.furnishing import Furnisher, likelihood
from scene_builder.world.kinds import item_kinds
from scene_builder.world.placing import footprint


@pytest.fixture(scope="module")
def home():
    return ithor.compose(Random(0), "test")


def furnished(home, seed, **options):
    furnisher = Furnisher(home, Random(seed), **options)
    furnisher.fill()
    return furnisher.home, furnisher.spots


def test_each_seed_places_items_anew(home):
    assert furnished(home, 1) == furnished(home, 1)
    assert furnished(home, 1)[1] != furnished(home, 2)[1]


def test_items_lie_within_their_areas_and_cannot_be_confused(home):
    full, spots = furnished(home, 3)
    assert len(spots) > 30
    assert max(Counter((item_kinds()[item.kind].resembles, item.colour) for item in full.items).values()) == 1
    for name, spot in spots.items():
        area, own = home.receptacle[spot.support].area, footprint(spot, full.item[name].size)
        assert abs(own.right) + own.half_width <= area.width / 2 + 1e-9
        assert abs(own.forward) + own.half_depth <= area.depth / 2 + 1e-9 and own.height <= area.height


def test_placement_follows_the_statistics(home):
    placed = Counter()
    for seed in range(10):
        full, spots = furnished(home, seed)
        placed.update((full.item[name].kind, spot.support) for name, spot in spots.items())
    assert all(likelihood(home, kind, home.receptacle[support]) > 0 for kind, support in placed)
    in_fridge = Counter({kind: n for (kind, support), n in placed.items() if "fridge" in support})
    assert sum(in_fridge[kind] for kind in ("Apple", "Egg", "Lettuce", "Potato", "Tomato")) > in_fridge.total() / 3


def test_a_room_seldom_has_many_of_one_kind(home):
    counts = Counter()
    for seed in range(10):
        full, spots = furnished(home, seed)
        rooms = {name: home.place[home.receptacle[spot.support].place].room for name, spot in spots.items()}
        counts.update((seed, room, full.item[name].kind) for name, room in rooms.items())
    assert sum(count > 3 for count in counts.values()) <= 3
