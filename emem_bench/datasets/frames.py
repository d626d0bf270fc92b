"""Stored history frames: a ZIP of PNGs for each pair. The second twin's are left out where they are the first's."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

from PIL import Image

from emem_bench.env.replay import replay
from emem_bench.suites.standard.episode import Pair
from scene_builder.backends.contract import Simulation
from scene_builder.world.state import snapshot


def file_of(pair: str) -> str:
    return f"frames/{pair}.zip"


def frame_name(twin: int, step: int) -> str:
    return f"{'ab'[twin]}/{step:05d}.png"


def draw_frames(pair: Pair, simulation: Simulation) -> Iterator[tuple[str, bytes]]:
    """Each frame's name and PNG, one at a time."""
    home = pair.twins[0].home
    for step, (one, other) in enumerate(zip(*map(replay, pair.twins), strict=True)):
        alike = snapshot(home, one.state) == snapshot(home, other.state)
        for twin, outcome in enumerate((one,) if alike else (one, other)):
            png = io.BytesIO()
            simulation.picture(outcome.state)().save(png, "PNG", compress_level=3)
            yield frame_name(twin, step), png.getvalue()


def stored_frames(archive: bytes, twin: int) -> Callable[[int], Callable[[], Image.Image]]:
    """For each step of that twin, a function that decodes its frame."""
    frames = zipfile.ZipFile(io.BytesIO(archive))
    names = set(frames.namelist())

    def picture(step: int) -> Callable[[], Image.Image]:
        own = frame_name(twin, step)
        return partial(_decode, frames.read(own if own in names else frame_name(0, step)))

    return picture


def _decode(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
