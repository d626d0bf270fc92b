"""Commands that draw contact sheets."""

from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer

from emem_agent import InputError
from emem_bench.cli.output import say

if TYPE_CHECKING:
    from PIL.Image import Image

Out = Annotated[Path, typer.Option(metavar="FILE.png")]


def types(out: Out = Path("types.png")) -> None:
    """Draw every object type."""
    from scene_builder.sheets.kinds import draw_types

    _save(draw_types(), out)


def home(
    source: Annotated[
        list[str], typer.Argument(metavar="ROOM...|PATH", help="iTHOR rooms, such as FloorPlan21, or a file of houses.")
    ],
    number: Annotated[int, typer.Option(min=1, metavar="N", help="Which of the file's houses.")] = 1,
    seed: Annotated[int, typer.Option(metavar="N", help="Places the items.")] = 0,
    out: Out = Path("home.png"),
) -> None:
    """Draw a home: its plan from above, and the view from each place."""
    from scene_builder.errors import UnusableHomeError
    from scene_builder.homes import ithor, procthor
    from scene_builder.sheets.homes import draw_home
    from scene_builder.world.furnishing import Furnisher

    if source[0].startswith("FloorPlan") and not Path(source[0]).exists():
        empty = ithor.home_of(source)
    else:
        houses = [house for path in source for house in procthor.read_houses(path)]
        if number > len(houses):
            raise InputError(f"--number: {', '.join(source)} holds {len(houses)} houses, not {number}")
        try:
            empty = procthor.house_home(houses[number - 1])
        except UnusableHomeError as reason:
            raise InputError(f"{houses[number - 1].name}: this house cannot be used: {reason}") from None
    furnisher = Furnisher(empty, Random(seed))
    furnisher.fill()
    _save(draw_home(furnisher.home, furnisher.spots), out)


def _save(image: "Image", out: Path) -> None:
    from emem_bench.storage.files import replacing

    if out.suffix.lower() != ".png":
        raise InputError(f"--out: {out} must end in .png")
    with replacing(out) as file:
        image.save(file, "PNG")
    say(str(out))
