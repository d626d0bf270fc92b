from contextlib import nullcontext
from copy import copy
from dataclasses import replace

import pytest
from PIL import Image

from scene_builder.backends import conformance, open_backend
from scene_builder.backends.conformance import CHECKS, BrokenContract, Trial
from scene_builder.errors import SceneInputError
from stand_in.launcher import StandIn


@pytest.mark.parametrize(
    ("name", "build"),
    [("embedded", {}), ("ai2thor", {}), ("ai2thor", {"forget_disabled": True})],
    ids=["embedded", "a Unity that lists disabled objects", "a Unity that does not"],
)
def test_the_back_end_keeps_the_contract(name, build, tmp_path):
    with nullcontext(open_backend()) if name == "embedded" else StandIn(tmp_path, **build).backend() as backend:
        trial = Trial(backend)
        for check in CHECKS:
            check(trial)
        assert trial.backend.name == name


class Warped:
    """A simulation that shows each state as `warp` makes it."""

    def __init__(self, inner, warp=lambda state: state, **overrides):
        self.pixels = lambda state: inner.pixels(warp(state))
        self.legibility = lambda state, name: inner.legibility(warp(state), name)
        self.picture = lambda state: inner.picture(warp(state))
        self.anew = lambda: self
        vars(self).update(overrides)


@pytest.fixture(scope="module")
def sound():
    return Trial(open_backend())


def breakages(trial):
    inner, start = trial.simulation, trial.start
    doors = frozenset(one.name for one in trial.home.receptacles if one.door)
    empty, live = Warped(inner, lambda state: replace(state, spots={})), inner.picture(start)()
    return {
        "draws_a_frame": Warped(inner, picture=lambda _: lambda: Image.new("RGB", (500, 500), "red")),
        "names_only_what_the_home_has": Warped(inner, pixels=lambda state: {**inner.pixels(state), "Mug|+00.1": 900}),
        "shows_a_resting_item_legibly": empty,
        "carries_an_item_to_another_surface": empty,
        "hides_what_is_shut_away": Warped(inner, lambda state: replace(state, opened=doors)),
        "shows_a_device_switched": Warped(inner, lambda state: replace(state, lit=frozenset())),
        "hides_faults": Warped(inner, lambda state: replace(state, spots={}) if state.faults else state),
        "restores_a_room_on_return": Warped(inner, lambda state: replace(state, spots=start.spots)),
        "shows_the_same_when_loaded_anew": Warped(inner, anew=lambda: empty),
        "keeps_a_picture_as_it_was": Warped(inner, picture=lambda _: lambda: live),
    }


@pytest.mark.parametrize("name", [check.__name__ for check in CHECKS])
def test_each_check_fails_on_a_back_end_that_breaks_it(name, sound):
    broken = copy(sound)
    broken.simulation = breakages(sound)[name]
    with pytest.raises(BrokenContract):
        getattr(conformance, name)(broken)


def test_an_unknown_back_end_is_refused():
    with pytest.raises(SceneInputError, match="embedded or ai2thor"):
        open_backend("habitat")
