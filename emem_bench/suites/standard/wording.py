"""The words of instructions and speech. The test split has wordings of its own, which no other split uses."""

from functools import cache
from importlib.resources import files
from random import Random

import yaml

from scene_builder.world.home import Receptacle, Split


@cache
def wordings(split: Split) -> dict[str, list[str]]:
    table = yaml.safe_load(files("emem_bench.suites.standard").joinpath("wordings.yaml").read_text("utf-8"))
    return {purpose: rows["test" if split == "test" else "train"] for purpose, rows in table.items()}


def choose(rng: Random, split: Split, purpose: str) -> str:
    """A template, to be filled in alike for both twins."""
    return rng.choice(wordings(split)[purpose])


def where(receptacle: Receptacle) -> str:
    return f"{receptacle.relation} the {receptacle.name}"


def either(names: list[str]) -> str:
    """Alphabetical, so that the order says nothing.

    >>> either(["sofa", "bed", "desk"])
    'the bed, the desk or the sofa'
    """
    *first, last = (f"the {name}" for name in sorted(names))
    return f"{', '.join(first)} or {last}"
