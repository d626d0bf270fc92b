"""The contract suite: what the benchmark relies on, as checks that any back end can be put through."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from scene_builder.backends.contract import Backend, Supply
from scene_builder.homes.ithor import home_of
from scene_builder.render.scene import FRAME_SIZE
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Item, Receptacle
from scene_builder.world.kinds import item_kinds, noun
from scene_builder.world.placing import find_spot
from scene_builder.world.rules import Event, apply, happen
from scene_builder.world.state import State

ROOMS = ("FloorPlan322", "FloorPlan222")
_KINDS = ("AlarmClock", "Book", "CellPhone")  # The first room has these in Unity.
_SEEN = 100  # Pixels.


class BrokenContract(AssertionError):
    """A back end did something that episodes cannot rest on."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BrokenContract(otherwise)


class Trial:
    """A home of two rooms in a back end, with a few items in the first. Checks may share one."""

    def __init__(self, backend: Backend) -> None:
        self.backend, adapted = backend, backend.adapt(home_of(ROOMS))
        self.room, self.other_room = (room.name for room in adapted.home.rooms)
        usual = {kind: Supply(item_kinds()[kind].size, True) for kind in _KINDS}
        supplies = usual if adapted.inventory is None else adapted.inventory[self.room]
        _require(set(supplies).issuperset(_KINDS), f"{ROOMS[0]} should have {', '.join(_KINDS)}")
        items = tuple(Item(noun(kind), kind, None, supplies[kind].size) for kind in _KINDS)
        self.home = replace(adapted.home, items=items)
        self.large, self.flat, self.small = (item.name for item in items)
        self.simulation = backend.load(self.home)

    def receptacle(self, item: str, *, shuts: bool, besides: str = "") -> Receptacle:
        """The roomiest in the first room that holds `item`."""
        here = [r for r in self.home.receptacles if self.home.place[r.place].room == self.room and r.name != besides]
        fit = [r for r in here if bool(r.door) == shuts and find_spot(self.home, {}, item, r.name)]
        _require(fit, f"{ROOMS[0]} has no usable {'compartment' if shuts else 'surface'} for the {item}")
        return max(fit, key=lambda r: r.area.width * r.area.depth)

    @cached_property
    def table(self) -> Receptacle:
        return self.receptacle(self.large, shuts=False)

    @cached_property
    def start(self) -> State:
        """At the table, on which two items lie."""
        state = State(self.table.place)
        for item in (self.large, self.flat):
            state = happen(self.home, state, Event("move", item, self.table.name))
        return state

    def act(self, state: State, verb: Verb, target: str) -> State:
        """Takes a step as an agent would, in the back end too."""
        outcome = apply(self.home, state, Action(verb, target))
        _require(outcome.ok, f"the rules refused `{verb} {target}`: {outcome.feedback}")
        self.simulation.pixels(outcome.state)
        return outcome.state

    def shows(self, state: State, name: str) -> bool:
        return self.simulation.pixels(state).get(name, 0) >= _SEEN

    def frame(self, state: State) -> np.ndarray:
        return np.asarray(self.simulation.picture(state)())


def draws_a_frame(trial: Trial) -> None:
    frame = trial.frame(trial.start)
    _require(frame.shape == (FRAME_SIZE, FRAME_SIZE, 3), f"a frame has the shape {frame.shape}")
    _require(frame.reshape(-1, 3).std(axis=0).max() > 2, "a frame is blank")


def names_only_what_the_home_has(trial: Trial) -> None:
    home, seen = trial.home, trial.simulation.pixels(trial.start)
    strangers = set(seen) - {*home.item, *home.fixture, *home.receptacle}
    _require(not strangers, f"it sees things that the home lacks: {sorted(strangers)}")
    _require(trial.shows(trial.start, trial.table.place), f"the {trial.table.place} is not seen from its own place")


def shows_a_resting_item_legibly(trial: Trial) -> None:
    shown = trial.simulation.legibility(trial.start, trial.large)
    _require(shown.pixels == trial.simulation.pixels(trial.start).get(trial.large), "two counts of pixels differ")
    _require(shown.pixels >= _SEEN and 0.5 < shown.unhidden <= 1 and shown.contrast > 0, f"an item shows as {shown}")


def carries_an_item_to_another_surface(trial: Trial) -> None:
    other = trial.receptacle(trial.large, shuts=False, besides=trial.table.name)
    state = trial.act(trial.act(trial.start, "pick", trial.large), "goto", other.place)
    state = trial.act(state, "put", other.name)
    _require(trial.shows(state, trial.large), f"an item that was put on the {other.name} is not seen there")


def hides_what_is_shut_away(trial: Trial) -> None:
    drawer = trial.receptacle(trial.small, shuts=True)
    state = trial.act(State(drawer.place, held=trial.small), "open", drawer.name)
    state = trial.act(state, "put", drawer.name)
    _require(trial.shows(state, trial.small), f"an item that was put in the {drawer.name} is not seen there")
    state = trial.act(state, "close", drawer.name)
    _require(trial.small not in trial.simulation.pixels(state), "an item is seen in a closed compartment")
    _require(np.array_equal(trial.frame(state), trial.frame(replace(state, spots={}))), "a shut item changes the frame")


def shows_a_device_switched(trial: Trial) -> None:
    _require(trial.home.devices, "no device can be switched")
    device = trial.home.devices[0]
    on = trial.act(State(device.place), "turn on", device.name)
    off = trial.act(on, "turn off", device.name)
    _require(trial.shows(on, device.name), f"the {device.name} is not seen while it is switched")
    _require(np.abs(trial.frame(on).astype(int) - trial.frame(off)).max() > 20, f"the {device.name} looks the same on")


def hides_faults(trial: Trial) -> None:
    faulty = replace(trial.start, faults={one.name: "locked" for one in trial.home.receptacles if one.door})
    _require(np.array_equal(trial.frame(trial.start), trial.frame(faulty)), "a fault changes the frame")


def restores_a_room_on_return(trial: Trial) -> None:
    trial = _afresh(trial)
    before = trial.simulation.pixels(trial.start)
    elsewhere = [place.name for place in trial.home.places if place.room == trial.other_room]
    _require(elsewhere, f"{ROOMS[1]} has no usable place")
    away = trial.act(trial.start, "goto", elsewhere[0])
    _require(set(trial.home.item).isdisjoint(trial.simulation.pixels(away)), "an item is seen from another room")
    back = replace(happen(trial.home, away, Event("take away", trial.flat)), at=trial.table.place)
    after = trial.simulation.pixels(back)
    _require(trial.flat not in after, "an item that was taken away is back")
    _require(_alike(before, after, trial.large), "an item has moved while the agent was away")


def shows_the_same_when_loaded_anew(trial: Trial) -> None:
    first, second = trial.simulation.pixels(trial.start), _afresh(trial).simulation.pixels(trial.start)
    _require(all(_alike(first, second, name) for name in {*first, *second}), f"it saw {first}, and then {second}")
    if trial.backend.capabilities.repeats_frames:
        _require(np.array_equal(trial.frame(trial.start), _afresh(trial).frame(trial.start)), "a frame differs")


def keeps_a_picture_as_it_was(trial: Trial) -> None:
    picture, before = trial.simulation.picture(trial.start), trial.frame(trial.start)
    picture().paste("black", (0, 0, FRAME_SIZE, FRAME_SIZE))
    _require(
        not np.array_equal(trial.frame(trial.act(trial.start, "pick", trial.flat)), before), "picking shows nothing"
    )
    _require(np.array_equal(np.asarray(picture()), before), "a picture changed after it was taken")


def _afresh(trial: Trial) -> Trial:
    other = copy(trial)
    other.simulation = trial.simulation.anew()
    return other


def _alike(one: Mapping[str, int], other: Mapping[str, int], name: str) -> bool:
    return abs(one.get(name, 0) - other.get(name, 0)) <= max(_SEEN, one.get(name, 0) // 5)


CHECKS: tuple[Callable[[Trial], None], ...] = (
    draws_a_frame,
    names_only_what_the_home_has,
    shows_a_resting_item_legibly,
    carries_an_item_to_another_surface,
    hides_what_is_shut_away,
    shows_a_device_switched,
    hides_faults,
    restores_a_room_on_return,
    shows_the_same_when_loaded_anew,
    keeps_a_picture_as_it_was,
)
