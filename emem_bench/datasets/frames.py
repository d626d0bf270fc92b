"""Stored history frames: a ZIP of PNGs for each pair. The second twin's are left out where they are the first's."""

import io
from collections.abc import Iterator

from emem_bench.env.contract import Episode, Pair
from emem_bench.env.wrappers import frame_name
from scene_builder.backends.contract import Simulation
from scene_builder.world.state import snapshot


def file_of(pair: str) -> str:
    return f"frames/{pair}.zip"


def draw_frames(pair: Pair[Episode], simulation: Simulation) -> Iterator[tuple[str, bytes]]:
    """Each frame's name and PNG, one at a time."""
    first = pair.twins[0]
    one, other = (twin.begin(simulation) for twin in pair.twins)
    for _ in first.tasks:
        for steps in zip(one.history(), other.history(), strict=True):
            alike = snapshot(first.home, one.state) == snapshot(first.home, other.state)
            for twin, step in enumerate(steps[: 1 if alike else 2]):
                assert step.image
                step.image.save(png := io.BytesIO(), "PNG", compress_level=3)
                yield frame_name(twin, step.index), png.getvalue()
