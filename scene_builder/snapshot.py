"""All that decides a frame, and nothing else: equal snapshots of one home give equal frames and captions."""

from dataclasses import dataclass

from scene_builder.geometry import Camera, Sway


@dataclass(frozen=True, slots=True)
class Spot:
    """Where an item rests: on a receptacle, from the centre of its area along the area's axes, or in a box (an item).

    `turn` is the item's yaw relative to the area's, or to the box's.
    """

    support: str
    right: float = 0.0
    forward: float = 0.0
    turn: float = 0.0


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One zone of a home at one moment. It has no faults, and no items that are shut away or in another zone."""

    zone: int
    camera: Camera
    items: tuple[tuple[str, Spot], ...]
    held: str | None
    opened: frozenset[str]
    lit: frozenset[str]
    sway: Sway | None = None
    hour: float | None = None
