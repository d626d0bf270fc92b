"""What a family is, and finding families by name."""

import pkgutil
import re
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from emem_agent import InputError
from emem_agent.plugins import Plugin, find_plugin
from emem_bench.env.contract import Sense
from emem_bench.suites.life.plans import Question
from emem_bench.suites.life.stock import Stock
from emem_bench.suites.life.story import Story
from emem_bench.suites.life.wordings import Table

_PACKAGE = "emem_bench.suites.life.families"


class Family:
    """One kind of thread. It is made anew for each pair of lives, and its docstring is its entry in the manual."""

    sense: ClassVar[Sense] = "seen"
    hard: ClassVar[bool] = False
    """Whether the candidate that was first, last, most or least seen, held or mentioned is right only by chance."""
    least_days: ClassVar[int] = 2
    most_candidates: ClassVar[int] = 6
    wordings: ClassVar[Table] = {}

    class Options(BaseModel):
        """A subclass's fields are the family's own options."""

        model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    def __init__(self, options: Any, stock: Stock) -> None:
        """A family that needs particular kinds of item reserves them here."""
        self.options = options

    def write(self, story: Story) -> Question:
        """Tells one thread. It is called once for each draw of the answer, with the same `story.rng`.

        So all that it chooses must come from `story`, and only what `story.draw` returns may differ between the calls.
        It raises `Unfit`, or lets that out, if the thread cannot be told; the generator then tries again.
        """
        raise NotImplementedError


@cache
def built_in() -> dict[str, str]:
    """Each file of `families/` holds the family of its name."""
    names = (module.name for module in pkgutil.iter_modules([str(files(_PACKAGE))]))
    return {name: f"{_PACKAGE}.{name}:{name.capitalize()}" for name in sorted(names)}


def find_family(name: str) -> tuple[str, Plugin]:
    """A built-in name, an entry point's, `module:Class` or `file.py:Class`. A class gives the family its own name."""
    name = name.strip().lower() if name.strip().lower() in built_in() else name.strip()
    plugin = find_plugin(name, option="`families`", built_in=built_in(), group="emem_bench.families", methods=())
    if not (isinstance(made := plugin.load(), type) and issubclass(made, Family) and made.write is not Family.write):
        raise InputError(
            f"`families`: {name} must be a subclass of emem_bench.suites.life.Family with a `write` method"
        )
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition(":")[2]).lower(), plugin
