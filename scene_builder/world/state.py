"""The state of the world. It is the authority: back ends only follow it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import PlainSerializer

from scene_builder.geometry import Camera, Sway
from scene_builder.snapshot import Snapshot, Spot
from scene_builder.world.home import Home, Receptacle

Fault = Literal["locked", "jammed", "broken", "dead"]  # A dead device's switch moves, and nothing happens.
Names = Annotated[frozenset[str], PlainSerializer(sorted, return_type=list[str])]  # Sorted, so that digests repeat.


@dataclass(frozen=True)
class State:
    """An item that is neither held nor in `spots` is away with a resident."""

    at: str
    spots: Mapping[str, Spot] = field(default_factory=dict)
    held: str | None = None
    facing: str | None = None  # The receptacle or device that the last action turned to.
    opened: Names = frozenset()
    lit: Names = frozenset()
    faults: Mapping[str, Fault] = field(default_factory=dict)
    sway: Sway | None = None
    hour: float | None = None  # Of the day. It decides the light, where the home has a clock.

    @property
    def running(self) -> frozenset[str]:
        """The devices that are switched on, and show it."""
        return frozenset(name for name in self.lit if self.faults.get(name) != "dead")

    def base_of(self, item: str) -> str | None:
        """What bears the item in the end: a receptacle, or the held item itself. None if it is away."""
        while item in self.spots:
            item = self.spots[item].support
            if item not in self.spots:
                return item
        return item if item == self.held else None

    def carries(self, item: str) -> bool:
        return self.held is not None and self.base_of(item) == self.held

    def shuts(self, receptacle: Receptacle) -> bool:
        return receptacle.door is not None and receptacle.name not in self.opened


def faced_camera(home: Home, state: State) -> Camera:
    """That of what the last action named, or else of the place. It has no sway yet."""
    facing = state.facing or ""
    return (home.receptacle.get(facing) or home.device.get(facing) or home.place[state.at]).camera


def snapshot(home: Home, state: State) -> Snapshot:
    zone = home.zone_of(state.at)
    here = {r.name: r for r in home.receptacles if home.zone_of(r.place) == zone}
    exposed = {name for name, receptacle in here.items() if not state.shuts(receptacle)} | {state.held}
    return Snapshot(
        zone,
        faced_camera(home, state),
        tuple(sorted((item, spot) for item, spot in state.spots.items() if state.base_of(item) in exposed)),
        state.held,
        state.opened.intersection(here),
        frozenset(name for name in state.running if home.zone_of(home.device[name].place) == zone),
        state.sway,
        state.hour,
    )
