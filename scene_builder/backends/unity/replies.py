"""What Unity reports after an action, cut down to what is used."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Vector


def vector(xyz: Mapping[str, float]) -> Vector:
    return xyz["x"], xyz["y"], xyz["z"]


def xyz(point: Vector) -> dict[str, float]:
    return dict(zip("xyz", point, strict=True))


@dataclass(frozen=True)
class UnityObject:
    """One of Unity's objects. `is_open` and `is_on` are None where it cannot be opened or switched."""

    id: str
    name: str  # Differs between builds, so it is never stored.
    kind: str
    position: Vector
    rotation: Vector
    centre: Vector
    extent: Vector  # Along the world's axes.
    size: Vector  # Along its own.
    parents: tuple[str, ...]
    pickupable: bool
    moveable: bool
    is_open: bool | None
    is_on: bool | None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        bounds = row["axisAlignedBoundingBox"]
        size = extent = vector(bounds["size"])
        if corners := (row["objectOrientedBoundingBox"] or {}).get("cornerPoints"):
            width, height, depth = (math.dist(corners[0], corners[n]) for n in (1, 4, 3))
            size = width, height, depth
        return cls(
            row["objectId"],
            row["name"],
            row["objectType"],
            vector(row["position"]),
            vector(row["rotation"]),
            vector(bounds["center"]),
            extent,
            size,
            tuple(row["parentReceptacles"] or ()),
            row["pickupable"],
            row["moveable"],
            row["isOpen"] if row["openable"] else None,
            row["isToggled"] if row["toggleable"] else None,
        )


@dataclass(frozen=True)
class Shot:
    """A frame, and for each of its pixels the colour that stands for an object there."""

    rgb: NDArray[np.uint8]
    instances: NDArray[np.uint8]
    colours: Mapping[str, tuple[int, int, int]]  # By object id.
    depth: NDArray[np.float32] | None = None  # Metres along the optical axis, if the scene was loaded with depth.

    def code(self, id: str) -> int:
        """An object's colour as one number."""
        red, green, blue = self.colours[id]
        return red << 16 | green << 8 | blue

    @cached_property
    def runs(self) -> tuple[list[int], NDArray[np.intp]]:
        """The code and the length of each run of one colour. Runs are a hundred times fewer than pixels."""
        red, green, blue = (self.instances[..., channel].astype(np.int32) for channel in range(3))
        codes = (red << 16 | green << 8 | blue).ravel()
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        return codes[starts].tolist(), np.diff(starts, append=codes.size)

    def showing(self, ids: Iterable[str]) -> list[str]:
        """Those of the objects that have a pixel in the frame."""
        present = set(self.runs[0])
        return sorted(id for id in ids if id in self.colours and self.code(id) in present)


@dataclass(frozen=True)
class UnityReply:
    ok: bool
    message: str  # For people only: its wording varies between builds.
    returned: Any
    things: Mapping[str, UnityObject]
    held: str | None
    agent: Vector
    shot: Shot | None = field(default=None, repr=False)

    @classmethod
    def of(cls, metadata: Mapping[str, Any], shot: Shot | None = None) -> Self:
        return cls(
            metadata["lastActionSuccess"],
            (metadata["errorMessage"] or "").strip().partition("\n")[0][:200],
            metadata["actionReturn"],
            {row["objectId"]: UnityObject.of(row) for row in metadata["objects"]},
            next((row["objectId"] for row in metadata["inventoryObjects"]), None),
            vector(metadata["agent"]["position"]),
            shot,
        )
