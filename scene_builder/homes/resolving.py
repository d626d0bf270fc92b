"""Resolve a furnished room into places, receptacles and devices, and join rooms into a home."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import shapely

from scene_builder.boxes import distance, rounded
from scene_builder.geometry import Box, Camera
from scene_builder.homes.habits import habits
from scene_builder.homes.naming import compartment_words, fixture_names
from scene_builder.homes.survey import Survey, standing_room
from scene_builder.meshes.cabinetry_measures import APPLIANCES
from scene_builder.world.home import Device, Fixture, Front, Home, Place, Receptacle, Room

MOST_COMPARTMENTS = 4


@dataclass
class _Use:
    """What one fixture offers, before anything is named."""

    surface: Receptacle | None = None
    compartments: dict[Front, Receptacle] = field(default_factory=dict)
    place: Camera | None = None
    device: Camera | None = None


def resolved(room: Room, fixtures: Sequence[Fixture]) -> Home:
    """A home of this one room. Whatever cannot be framed stays as scenery."""
    survey = Survey(room, fixtures)
    uses, places = [], Counter[str]()
    for fixture in fixtures:
        use = _use(survey, fixture) if places[fixture.kind] < habits()[fixture.kind].places else _Use()
        places[fixture.kind] += use.place is not None
        uses.append(use)
    hosts = {index: _host(index, fixtures, uses) for index, use in enumerate(uses) if use.device}
    for index, host in hosts.items():
        if host == index:
            uses[index].place = uses[index].device
    names = fixture_names(room.name, fixtures, {index for index, use in enumerate(uses) if use.place or use.device})
    named, receptacles, devices = [], [], []
    for index, (fixture, use, name) in enumerate(zip(fixtures, uses, names, strict=True)):
        behind = {front: f"{name} {compartment_words(fixture, front)}".strip() for front in use.compartments}
        fronts = tuple(replace(front, name=behind.get(front, "")) for front in fixture.fronts)
        named.append(replace(fixture, name=name, room=room.name, fronts=fronts))
        receptacles += [replace(use.surface, name=name, place=name)] if use.surface else []
        receptacles += [replace(held, name=behind[front], place=name) for front, held in use.compartments.items()]
        devices += [Device(name, fixture.kind, names[hosts[index]], use.device)] if use.device else []
    spots = tuple(Place(name, room.name, use.place) for name, use in zip(names, uses, strict=True) if use.place)
    return Home(room.source, (room,), tuple(named), spots, tuple(receptacles), tuple(devices))


def joined(name: str, parts: Iterable[Home]) -> Home:
    homes = list(parts)
    return Home(
        name,
        tuple(room for home in homes for room in home.rooms),
        tuple(fixture for home in homes for fixture in home.fixtures),
        tuple(place for home in homes for place in home.places),
        tuple(receptacle for home in homes for receptacle in home.receptacles),
        tuple(device for home in homes for device in home.devices),
    )


def rug_for(room: Room, fixtures: Sequence[Fixture], source: str = "") -> list[Fixture]:
    """A rug in the middle of the widest clear floor, if there is room for one and to stand beside it."""
    clear = standing_room(room, fixtures)
    if clear.is_empty:
        return []
    west, south, east, north = clear.bounds
    xs, zs = (range(round(low * 10), round(high * 10), 2) for low, high in ((west, east), (south, north)))
    points = shapely.points([(x / 10, z / 10) for x in xs for z in zs] or [(west, south)])
    points = points[shapely.contains(clear, points)]
    reaches = [round(float(reach), 3) for reach in shapely.distance(clear.boundary, points)]
    if not reaches or max(reaches) < 0.6:
        return []
    centre, width = points[reaches.index(max(reaches))], min(max(reaches) * 1.6, 1.6)
    box = Box(centre.x, 0, centre.y, width, 0.012, width * 0.66, 0 if east - west > north - south else 90)
    return [Fixture("", "Floor", room.name, rounded(box), room.variant, source)]


def _use(survey: Survey, fixture: Fixture) -> _Use:
    if habits()[fixture.kind].device:
        return _Use(device=survey.whole(fixture, 0.25 if fixture.kind == "FloorLamp" else 0.0))
    use = _Use(survey.surface(fixture))
    # The simulator's own compartments come first; the rest were added to fill the face, and serve if it has none.
    doors = [front for front in fixture.fronts if front.motion]
    real = [front for front in doors if front.source]
    most, taken = MOST_COMPARTMENTS if real or fixture.kind == "Dresser" else 2, set[str]()
    for front in doors[:1] if fixture.kind in APPLIANCES else real or doors:
        words = compartment_words(fixture, front)
        if len(taken) < most and words not in taken and (held := survey.compartment(fixture, front)):
            use.compartments[front] = held
            taken.add(words)
    if use.surface:
        use.place = use.surface.camera
    elif use.compartments:
        use.place = survey.whole(fixture, 0.35) or next(iter(use.compartments.values())).camera
    return use


def _host(index: int, fixtures: Sequence[Fixture], uses: Sequence[_Use]) -> int:
    """The place that a device is switched from: the one that it stands on, or else its own."""
    box = fixtures[index].box
    for other, (fixture, use) in enumerate(zip(fixtures, uses, strict=True)):
        if use.place and abs(fixture.box.top - box.y) < 0.01 and distance(fixture.box, box.x, box.z) == 0:
            return other
    return index
