"""Perceivers, which turn a step's frame into `Seen`s, and finding one by name."""

from functools import partial

from emem_agent.plugins import Plugin, find_plugin

BUILT_IN = {"builtin": "emem_agent.perception.builtin:Builtin"}


def find_perceiver(name: str) -> Plugin:
    """Resolves `builtin`, `hf/NAME`, an entry point, `module:Class` or `file.py:Class`.

    `build(context)` makes one for an episode. A class may say what else moves its score in `equipment(options)`.
    """
    if name.startswith("hf/") and ".py:" not in name:
        from emem_agent.perception.hub import HubDetector

        return Plugin(name, f"{HubDetector.__module__}:HubDetector", None, partial(HubDetector, name[3:]))
    return find_plugin(name, option="`perceiver`", built_in=BUILT_IN, group="emem_bench.perceivers", methods=("see",))
