"""The robot's errands, drawn before any thread, so that no answer can decide where it goes or what it does there."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from emem_bench.suites.life.slots import Slot, apart
from emem_bench.suites.life.stock import item_of
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home

PARTS = ("morning", "midday", "afternoon", "evening")
STEPS_A_PART = 35
_DAWN, _HOURS_A_PART = 6, 4
_HAUNTS = 5  # The most surfaces of a room that the robot looks at in every part of the day.
_CHORES: tuple[Verb, ...] = ("open", "turn on", "goto", "open", "goto", "turn on", "open", "goto")
_HANDOVERS, _CARRIES = 3, 1  # In each part of the day.
_UNDOING: dict[Verb, Verb] = {"open": "close", "turn on": "turn off"}


@dataclass(frozen=True)
class Handover:
    """A resident hands the robot something at step `given`, and it puts that in `slot` at step `put`."""

    given: int
    put: int
    slot: Slot

    def takes(self, home: Home, item: str) -> bool:
        """A low shelf does not take a tall item."""
        return item_of(item).size[1] <= home.receptacle[self.slot.receptacle].area.height


class Itinerary:
    """Half of the rooms rest at a time: the robot keeps out of each for `rest` parts of a day.

    `visits` gives the steps that look at a surface, open a compartment, or turn on a device. `spares` are the slots
    that errands use, one on each larger surface. `loose` are those that start with an item.
    """

    def __init__(self, home: Home, slots: dict[str, list[Slot]], days: int, rest: int, rng: Random) -> None:
        self._home, self._rng, self._rest = home, rng, rest
        surfaces = [name for name in slots if not home.receptacle[name].door]
        self.spares = {name: slots[name][-1] for name in surfaces if len(slots[name]) >= 4}
        self.loose = rng.sample(list(self.spares.values()), len(self.spares) // 3)
        self._filled = {slot.receptacle: number for number, slot in enumerate(self.loose)}
        self.haunts: list[str] = []
        for name in sorted(surfaces, key=lambda name: -len(slots[name]) * rng.uniform(0.7, 1.3)):
            near = [other for other in self.haunts if self.zone(other) == self.zone(name)]
            if len(near) < _HAUNTS and apart(home, name, near):
                self.haunts.append(name)
        zones = sorted({self.zone(name) for name in slots})
        self._chores: dict[Verb, list[str]] = {
            "goto": [name for name in surfaces if name not in self.haunts],
            "open": [name for name in slots if home.receptacle[name].door],
            "turn on": [device.name for device in home.devices if home.zone_of(device.place) in zones],
        }
        self.zones = rng.sample(zones, len(zones))
        # Stories that take days need a room that has many haunts and is open from the start, so the best rests late.
        best = max(self.zones, key=lambda zone: sum(self.zone(name) == zone for name in self.haunts))
        self.zones.remove(best)
        self.zones.insert(len(zones) // 2, best)

        self.actions: list[Action] = []
        self.places: list[str] = []
        self.times: list[datetime] = []
        self.parts: list[range] = []
        self.visits: dict[str, list[int]] = defaultdict(list)
        self.entries: dict[int, list[int]] = defaultdict(list)  # The steps spent in each zone.
        self.handovers: list[Handover] = []
        self.picks: dict[int, int] = {}  # Which of the loose items each pick takes.
        self.puts: dict[int, Slot] = {}
        self.pauses: list[int] = []  # After so many steps the hand is empty, and nothing is open or on.
        monday = datetime(2025, 1, 6, _DAWN) + timedelta(days=rng.randrange(300))
        for part in range(len(PARTS) * days):
            first = len(self.actions)
            self._do(self._stops(part, STEPS_A_PART * (part + 1) - first - _HANDOVERS - 2 * _CARRIES))
            self.parts.append(steps := range(first, len(self.actions)))
            begun = monday + timedelta(days=part // len(PARTS), hours=part % len(PARTS) * _HOURS_A_PART)
            minutes = (int((n + rng.uniform(0.1, 0.9)) * 60 * _HOURS_A_PART / len(steps)) for n in range(len(steps)))
            self.times += [begun + timedelta(minutes=minute) for minute in minutes]

    def place(self, name: str) -> str:
        """Of a receptacle or a device."""
        return (self._home.receptacle.get(name) or self._home.device[name]).place

    def zone(self, name: str) -> int:
        return self._home.zone_of(self.place(name))

    def _resting(self, zone: int, part: int) -> bool:
        turn = -(-2 * self._rest // len(self.zones))
        since = part - 2 - self.zones.index(zone) * turn
        return len(self.zones) > 1 and since >= 0 and since % (turn * len(self.zones)) < self._rest

    def _stops(self, part: int, steps: int) -> dict[str, list[Action]]:
        """The places of one part of a day, room by room, with the chores there that have waited longest."""
        rng, open_zones = self._rng, [zone for zone in self.zones if not self._resting(zone, part)]
        stops: dict[str, list[Action]] = {self.place(n): [] for n in self.haunts if self.zone(n) in open_zones}
        # Residents want a room seen to before they take it over.
        closing = [zone for zone in open_zones if self._resting(zone, part + 2)]
        due = {
            verb: sorted(
                (name for name in names if self.zone(name) in open_zones),
                key=lambda name: (
                    (self.visits[name] or [0])[-1] + rng.uniform(0, 50) - 40 * (self.zone(name) in closing)
                ),
            )
            for verb, names in self._chores.items()
        }
        for verb in _CHORES * 6:
            if due[verb] and len(stops) + sum(map(len, stops.values())) < steps:
                name = due[verb].pop(0)
                there = stops.setdefault(self.place(name), [])
                there += [Action(verb, name), Action(_UNDOING[verb], name)] if verb in _UNDOING else []
        rng.shuffle(open_zones)
        order = sorted(stops, key=lambda place: (open_zones.index(self._home.zone_of(place)), rng.random()))
        return {place: stops[place] for place in (order[::-1] if self.places[-1:] == order[:1] else order)}

    def _do(self, stops: dict[str, list[Action]]) -> None:
        places, rng = list(stops), self._rng
        errands = ["hand"] * _HANDOVERS + ["carry"] * _CARRIES
        surfaces = {self.place(name): name for name in self.spares}
        for number, place in enumerate(places):
            here, before = surfaces.get(place), surfaces.get(self.places[-1]) if self.places else None
            errand = None
            free = number and here and here not in self._filled and self.actions[-1].verb != "put"
            if free and rng.random() < 4 * len(errands) / (len(places) - number):
                possible = ["carry"] * (before in self._filled) + ["hand"]
                errand = next((one for one in possible if one in errands), None)
            if errand == "carry" and before and here:
                self._filled[here] = self.picks[len(self.actions)] = self._filled.pop(before)
                self._add(Action("pick"), self.places[-1])
            elif errand is None and self.actions:
                self.pauses.append(len(self.actions))
            self._add(Action("goto", place), place)
            if errand and here:
                errands.remove(errand)
                self.puts[len(self.actions)] = self.spares[here]
                if errand == "hand":
                    self.handovers.append(Handover(len(self.actions) - 2, len(self.actions), self.spares[here]))
                self._add(Action("put", here), place)
            for action in stops[place]:
                self._add(action, place)

    def _add(self, action: Action, place: str) -> None:
        if action.verb in _UNDOING:
            self.visits[action.target].append(len(self.actions))
        elif action.verb == "goto":
            for surface in self._home.receptacles:
                if surface.place == place and not surface.door:
                    self.visits[surface.name].append(len(self.actions))
        self.entries[self._home.zone_of(place)].append(len(self.actions))
        self.actions.append(action)
        self.places.append(place)
