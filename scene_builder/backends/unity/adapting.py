"""Cutting a home down to what Unity has, and then to what Unity is seen to do."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from scene_builder.backends.contract import Disagreement, Supply
from scene_builder.backends.unity.replies import UnityObject
from scene_builder.backends.unity.scene import UnityScene
from scene_builder.backends.unity.simulation import UnitySimulation
from scene_builder.backends.unity.stagehand import exemplars
from scene_builder.backends.unity.studio import Studio
from scene_builder.boxes import distance
from scene_builder.errors import UnusableHomeError
from scene_builder.geometry import Box
from scene_builder.homes.fronts import FITTED, fitted, measured
from scene_builder.homes.resolving import joined, resolved
from scene_builder.snapshot import Spot
from scene_builder.world.home import Fixture, Home, Item, Room
from scene_builder.world.kinds import CONTAINER, item_kinds, noun
from scene_builder.world.state import State

_NOT_IN_UNITY = ("Floor",)  # Our rugs.
_ONLY_POTS = ("StoveBurner",)
_PROMINENT = 0.004  # Square metres of outline: 300 pixels at 1.5 m.
_SHOWS = 150  # Pixels.
_PROBE = 0.1  # The side of the object that receptacles are best tried with.


def adapted(
    studio: Studio, name: str, rooms: Sequence[Room], fixtures: Sequence[Fixture]
) -> tuple[Home, dict[str, Supply]]:
    """The part of a home that is the scene called `name`, and that scene's objects by kind."""
    scene = studio.untouched(name)
    supplies = {
        kind: _supply(thing)
        for kind, thing in sorted(exemplars(scene.things.values()).items())
        if kind in item_kinds() and kind != CONTAINER  # Putting things in a box is not carried out.
    }
    probes = [kind for kind, supply in supplies.items() if supply.prominent]
    if not probes:
        raise UnusableHomeError("it has no objects to pick up in Unity")
    kind = min(probes, key=lambda kind: math.dist(supplies[kind].size, (_PROBE,) * 3))
    parts = (resolved(room, _real(scene, room, [one for one in fixtures if one.room == room.name])) for room in rooms)
    home = joined(name, parts)
    real = {r.name for r in home.receptacles if r.kind not in _ONLY_POTS and _works(scene.find(r.source), bool(r.door))}
    real |= {d.name for d in home.devices if (t := scene.find(home.fixture[d.name].source)) and t.is_on is not None}
    home = _keeping(home, real)
    probe = Item(noun(kind), kind, None, supplies[kind].size)
    return _keeping(home, _proved(studio, replace(home, items=(probe,)))), supplies


def _works(thing: UnityObject | None, must_open: bool) -> bool:
    return thing is not None and not (must_open and thing.is_open is None)


def _supply(thing: UnityObject) -> Supply:
    """No smaller than our drawing of it, which must fit the same spot on the embedded back end."""
    (width, height, depth), (short, long) = item_kinds()[thing.kind].size, sorted(thing.size[::2])
    real = (long, thing.size[1], short) if width > depth else (short, thing.size[1], long)
    width, height, depth = (round(max(pair), 3) for pair in zip((width, height, depth), real, strict=True))
    return Supply((width, height, depth), long * max(short * 0.7, thing.size[1]) >= _PROMINENT)


def _real(scene: UnityScene, room: Room, fixtures: Sequence[Fixture]) -> list[Fixture]:
    """The fixtures that Unity has, with no door or drawer that it lacks, so that `left` and `top` are true there."""
    kept = []
    for fixture in fixtures:
        if fixture.kind == "Wall" or (fixture.kind not in _NOT_IN_UNITY and scene.find(fixture.source)):
            if parts := _parts(scene.things, room, fixture):
                fixture = fitted(replace(fixture, fronts=measured(fixture.box, parts)))
            fronts = (front for front in fixture.fronts if front.motion is None or scene.find(front.source))
            kept.append(replace(fixture, fronts=tuple(fronts)))
    return kept


def _parts(things: Mapping[str, UnityObject], room: Room, fixture: Fixture) -> list[Fixture]:
    """A ProcTHOR asset's drawers and cabinets, which no house file lists."""
    parts = []
    for id, thing in sorted(things.items()) if fixture.kind in FITTED else ():
        (x, y, z), size = thing.centre, thing.extent
        own = id.startswith(f"{fixture.source}___") and distance(fixture.box, x, z) < 0.05
        if own and thing.kind in ("Drawer", "Cabinet"):
            parts.append(Fixture("", thing.kind, room.name, Box(x, y - size[1] / 2 - room.elevation, z, *size), 0, id))
    return parts


def _proved(studio: Studio, home: Home) -> set[str]:
    """The receptacles on which the home's one item can be set down and seen, and the devices that switch in view."""
    (probe,), simulation = home.item, UnitySimulation(studio, home)
    trials = [
        (r.name, probe, State(r.place, {probe: Spot(r.name)}, None, r.name, frozenset([r.name] if r.door else ())))
        for r in home.receptacles
    ]
    trials += [(d.name, d.name, State(d.place, facing=d.name, lit=frozenset([d.name]))) for d in home.devices]
    proved = set()
    for name, shown, state in trials:
        try:
            if simulation.pixels(state).get(shown, 0) >= _SHOWS:
                proved.add(name)
        except Disagreement:
            continue
    return proved


def _keeping(home: Home, names: Collection[str]) -> Home:
    """The home with only those receptacles and devices, and the places that they are at. The rest is scenery."""
    receptacles = tuple(one for one in home.receptacles if one.name in names)
    devices = tuple(one for one in home.devices if one.name in names)
    used = {one.place for one in receptacles} | {one.place for one in devices}
    fixtures = tuple(
        replace(one, fronts=tuple(front if front.name in names else replace(front, name="") for front in one.fronts))
        for one in home.fixtures
    )
    places = tuple(place for place in home.places if place.name in used)
    return replace(home, fixtures=fixtures, places=places, receptacles=receptacles, devices=devices)
