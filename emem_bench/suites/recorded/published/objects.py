"""Unity's objects: their types, the labels that agents see in place of ids, and the receptacles of a scene."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from emem_bench.storage.files import inside
from emem_bench.suites.recorded.published.schema import PublishedSession, SceneMetadata, read_file
from scene_builder.homes.habits import table

STORAGE = frozenset({"Cabinet", "Drawer", "Dresser", "Fridge", "Microwave", "Safe"})
BASINS = ("SinkBasin", "BathtubBasin")
# AI2-THOR's types that are receptacles and cannot be picked up, less the floor.
_RECEPTACLES = STORAGE.union(
    BASINS,
    ("ArmChair", "Bathtub", "Bed", "Chair", "CoffeeMachine", "CoffeeTable", "CounterTop", "Desk", "DiningTable"),
    ("DogBed", "GarbageCan", "HandTowelHolder", "LaundryHamper", "Ottoman", "Shelf", "ShelvingUnit", "SideTable"),
    ("Sink", "Sofa", "Stool", "StoveBurner", "TVStand", "Toaster", "Toilet", "ToiletPaperHanger", "TowelHolder"),
)
_GROUPS = {0: "kitchens", 2: "living_rooms", 3: "bedrooms", 4: "bathrooms"}
_ID = re.compile(r"(?<![\w|])\w+(?:\|[\w+.-]*\w)+", re.ASCII)

Types = dict[str, str]
"""Each object's type, by its id."""


def type_of(name: str, known: Types) -> str:
    """
    >>> type_of("Sink|-01.90|+00.97|SinkBasin", {}), type_of("Desk|2|1___0", {"Desk|2|1___0": "Drawer"})
    ('SinkBasin', 'Drawer')
    """
    first, last = name.partition("|")[0], name.rpartition("|")[2]
    return known.get(name) or (last if last in BASINS else first)


def whole(name: str) -> str:
    """A ProcTHOR shelf or drawer has the id of its furniture, and a number."""
    return re.sub(r"___\d+$", "", name)


def objects_in(sessions: Iterable[PublishedSession]) -> Types:
    """All that the sessions show or act on."""
    given, named = Types(), list[str]()
    for step in (step for session in sessions for step in session.context_trajectory.steps):
        given |= {thing.object_id: thing.object_type for thing in step.visible_objects if thing.object_type}
        named += [thing.object_id for thing in step.visible_objects]
        named += [name for name in (step.action.target, step.agent_state.holding) if "|" in name]
    return {name: type_of(name, given) for name in named}


class Labels:
    """An object's type, or `Type_N` in order of id where a scene has several. An id would give coordinates away."""

    def __init__(self, objects: Types) -> None:
        self._objects, by_type = objects, defaultdict[str, list[str]](list)
        for name in sorted(objects):
            by_type[objects[name]].append(name)
        self._labels = {
            name: f"{kind}_{n}" if names[1:] else kind
            for kind, names in by_type.items()
            for n, name in enumerate(names, 1)
        }

    def kind(self, name: str) -> str:
        return type_of(name, self._objects)

    def of(self, name: str) -> str:
        return self._labels.get(name) or self.kind(name)

    def put_in(self, text: str) -> str:
        """
        >>> Labels({"Cup|1|2": "Cup", "Cup|1|20": "Cup"}).put_in("Cup|1|20 is in Safe|-0.5|+1.0.")
        'Cup_2 is in Safe.'
        """
        return " ".join(_ID.sub(lambda found: self.of(found[0]), text).split())


def receptacles(root: Path, scene: str, sessions: Sequence[PublishedSession], *, habit: bool) -> tuple[str, Types]:
    """Where the list came from, and the list. The answer has no part in it."""
    number = scene.removeprefix("FloorPlan")
    group = _GROUPS.get(int(number) // 100, "") if number.isdigit() else f"procthor/{scene.split('-')[1]}"
    path = inside(root, f"data_engine/assets/scene_metadata/{group}/{scene}/metadata.json")
    if path.is_file():
        things = (one for one in read_file(path, SceneMetadata).objects if one.receptacle and not one.pickupable)
        found = {thing.id: thing.kind or type_of(thing.id, {}) for thing in things}
        return "scene metadata", {name: kind for name, kind in found.items() if kind != "Floor"}
    if found := _ithor().get(scene, {}):
        return "our iTHOR rooms", found
    near = [session for session in sessions if habit or session.scene == scene]
    used, met = set(_used(near)), objects_in(near)
    return "the history", {name: kind for name, kind in met.items() if kind in _RECEPTACLES or name in used}


def _used(sessions: Iterable[PublishedSession]) -> Iterator[str]:
    for step in (step for session in sessions for step in session.context_trajectory.steps):
        if (
            step.action.action_type == "PutObject"
            and step.feedback.success
            and type_of(step.action.target, {}) != "Floor"
        ):
            yield step.action.target


@cache
def _ithor() -> dict[str, Types]:
    rooms = defaultdict[str, Types](dict)
    for number, kind, *_, name in table("ithor_rooms.csv"):
        if kind in _RECEPTACLES:
            rooms[f"FloorPlan{number}"][name] = kind
    return dict(rooms)
