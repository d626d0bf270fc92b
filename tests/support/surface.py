"""Describing the public interface as plain data.

`python tests/support/surface.py > tests/release_surface.json` records the release that is first on PYTHONPATH.
"""

import dis
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

from typer.main import get_command

PAGE = Path(__file__).parents[2] / "docs/architecture.md"


def stable_names():
    """Each `module:name` in the table of the manual."""
    section = PAGE.read_text().partition("## What stays stable")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \|$", section, re.M)
    return [f"{module}:{name}" for module, names in rows for name in re.findall(r"`(\w+)`", names)]


def load(target):
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)


def parameters(function):
    """As text, such as `a b=1 * c=?`. A default that is not a plain value is `?`."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    words = []
    for one in found:
        if one.kind is one.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        plain = isinstance(one.default, str | int | float | None)
        default = "" if one.default is one.empty else f"={one.default!r}" if plain else "=?"
        words.append({one.VAR_POSITIONAL: "*args", one.VAR_KEYWORD: "**kwargs"}.get(one.kind, one.name + default))
    return words


def describe(thing):
    """The parameters of each public member, or None if it is no function. Calling the thing itself is `()`."""
    if not inspect.isclass(thing):
        return {"()": parameters(thing)} if inspect.isfunction(inspect.unwrap(thing)) else {}
    members = {} if getattr(thing, "_is_protocol", False) else {"()": parameters(thing)}
    for base in reversed(thing.__mro__):
        if base.__module__.startswith(("emem_", "scene_builder")):
            code = getattr(vars(base).get("__init__"), "__code__", None)
            stored = [one.argval for one in dis.get_instructions(code) if one.opname == "STORE_ATTR"] if code else []
            for name in [*stored, *inspect.get_annotations(base), *vars(base)]:
                if not name.startswith(("_", "model_")):
                    member = getattr(thing, name, None)
                    members[name] = parameters(member) if inspect.isroutine(member) else None
    return members


def commands(command, words=""):
    """For each command, its arguments, then its flags. `=` marks one that takes a value, and `!` one that is needed."""
    if hasattr(command, "commands"):
        return {k: v for name, one in command.commands.items() for k, v in commands(one, f"{words} {name}").items()}
    arguments = [f"ARGUMENT{'!' * one.required}" for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one.param_type_name == "option"]
    flags = [flag + "=" * (not one.is_flag) + "!" * one.required for one in options for flag in one.opts]
    return {words.strip(): arguments + flags}


if __name__ == "__main__":
    from emem_bench import cli

    names = {}
    for target in stable_names():
        try:
            names[target] = describe(load(target))
        except (ImportError, AttributeError):  # Added since that release.
            continue
    rows = commands(get_command(cli.app if hasattr(cli, "app") else cli.program()))
    for_json = {"commands": rows, "names": names}
    sections = (
        f'"{kind}": {{\n' + ",\n".join(f" {json.dumps(key)}: {json.dumps(row)}" for key, row in table.items()) + "\n}"
        for kind, table in for_json.items()
    )
    print("{" + ",\n".join(sections) + "}")
