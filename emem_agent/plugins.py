"""Finding an agent or a memory by name: built in, by entry point, `module:Class` or `file.py:Class`."""

import difflib
import hashlib
import importlib
import inspect
import sys
import threading
import types
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from emem_agent.contracts import Context
from emem_agent.errors import InputError

_LOADING = threading.Lock()
_RECEIVED: dict[str, "Plugin"] = {}


@dataclass(frozen=True)
class Plugin:
    """A class that any worker can load. A file travels as its `source`, so workers need no shared disk."""

    name: str
    target: str
    source: str | None = None

    @property
    def digest(self) -> str | None:
        return None if self.source is None else hashlib.sha256(self.source.encode()).hexdigest()

    def load(self) -> Any:
        origin, _, attribute = self.target.rpartition(":")
        try:
            module = importlib.import_module(origin) if self.source is None else self._run(origin, self.source)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name}: cannot import {origin}: {type(error).__name__}: {error}") from error
        if not hasattr(module, attribute):
            classes = [name for name, value in vars(module).items() if inspect.isclass(value)]
            raise InputError(f"{self.name}: {origin} has no class {attribute!r}.{suggest(attribute, classes)}")
        return getattr(module, attribute)

    def receive(self) -> None:
        """In a worker: makes `find_plugin` answer this name with this source, whatever the disk holds."""
        _RECEIVED[self.name] = self

    def build(self, context: Context) -> Any:
        cls = self.load()
        return cls(context) if inspect.signature(cls).parameters else cls()

    def _run(self, filename: str, source: str) -> types.ModuleType:
        name = f"emem_plugin_{self.digest}"
        with _LOADING:
            if name not in sys.modules:
                # Dataclasses look their module up while it is still running.
                module = sys.modules[name] = types.ModuleType(name)
                module.__file__ = filename
                try:
                    exec(compile(source, filename, "exec"), vars(module))
                except BaseException:
                    del sys.modules[name]
                    raise
            return sys.modules[name]


def suggest(word: str, known: list[str]) -> str:
    """A sentence to append to a message about a misspelt `word`, or nothing."""
    close = (
        difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.8)
        or [part for part in reversed(word.lower().split("_")) if part in known]  # `steps` for `max_steps`.
        or difflib.get_close_matches(word.lower(), known, n=1)
        or difflib.get_close_matches(word, known, n=1)
    )
    return f" Did you mean {close[0]!r}?" if close else ""


def find_plugin(name: str, *, option: str, built_in: Mapping[str, str], group: str, methods: tuple[str, ...]) -> Plugin:
    """Resolves `name`, given as `option`, and checks that the class loads and has `methods`."""
    origin, colon, _ = name.rpartition(":")
    if name in _RECEIVED:
        plugin = _RECEIVED[name]
    elif origin.endswith(".py"):
        try:
            plugin = Plugin(name, name, Path(origin).read_text("utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise InputError(f"{option}: cannot read {origin}: {getattr(error, 'strerror', error)}") from error
    elif colon:
        plugin = Plugin(name, name)
    elif name.endswith(".py"):
        raise InputError(f"{option}: name the class too, as in {name}:MyClass")
    else:
        known = {point.name: point.value for point in entry_points(group=group)} | dict(built_in)
        if name not in known:
            raise InputError(
                f"{option}: {name!r} is unknown.{suggest(name, list(known))} "
                f"Give one of {', '.join(known)}, or module:Class, or file.py:Class."
            )
        plugin = Plugin(name, known[name])
    missing = [method for method in methods if not callable(getattr(plugin.load(), method, None))]
    if missing:
        raise InputError(f"{option}: {name} has no {' or '.join(missing)} method")
    return plugin
