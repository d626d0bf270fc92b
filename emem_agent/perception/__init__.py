"""Perceivers, which turn a step's frame into `Seen`s, and finding one by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from emem_agent.contracts import Context, Perceiver
from emem_agent.plugins import Plugin, checked, find_plugin

BUILT_IN = {"builtin": "emem_agent.perception.builtin:Builtin"}
PERCEIVER_PREFIX = "perceiver."
_METHODS = ("see",)


def find_perceiver(name: str | Callable[..., Any]) -> Plugin:
    """Resolves `builtin`, `hf/NAME`, an entry point, `module:Class`, `file.py:Class`, a class or a function.

    `build(context)` makes one for an episode. A class may say what else moves its score in `equipment(options)`.
    """
    if not isinstance(name, str):
        return checked(Plugin.of(name), "`perceiver`", _METHODS)
    if name.startswith("hf/") and ".py:" not in name:
        return _HubPlugin(name, "emem_agent.perception.hub:HubDetector")
    return find_plugin(name, option="`perceiver`", built_in=BUILT_IN, group="emem_bench.perceivers", methods=_METHODS)


def made_perceiver(given: Perceiver | str | Callable[..., Any]) -> Perceiver:
    """One that is made already, or a new one of anything that `find_perceiver` takes."""
    if isinstance(given, Perceiver) and not isinstance(given, type):
        return given
    made: Perceiver = find_perceiver(given).build(Context(track="vision"))
    return made


class _HubPlugin(Plugin):
    """Hands the class the model's name."""

    def build(self, context: Context) -> Any:
        return self.load()(self.name.removeprefix("hf/"), context)

    def member(self, name: str, *parameters: str) -> Callable[..., Any] | None:
        found = super().member(name, "source", *parameters)
        return found and partial(found, self.name.removeprefix("hf/"))
