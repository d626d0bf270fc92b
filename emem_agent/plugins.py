"""Finding an agent or a memory by name: built in, by entry point, `module:Class` or `file.py:Class`."""

import difflib
import hashlib
import importlib
import inspect
import pickle
import sys
import threading
import types
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from emem_agent.contracts import Context
from emem_agent.errors import InputError
from emem_agent.fingerprints import fingerprint
from emem_agent.limits import MB, as_text, read_within

_LOADING = threading.Lock()
_LARGEST_SOURCE = 16 * MB
_RECEIVED: ContextVar["Plugin | None"] = ContextVar("received", default=None)


@dataclass(frozen=True)
class Plugin:
    """A class, or a function that makes an instance, which any worker can load.

    A file travels as its `source`, so workers need no shared disk. One that was given as an object is kept as `maker`.
    """

    name: str
    target: str
    source: str | None = None
    maker: Callable[..., Any] | None = None

    @classmethod
    def of(cls, maker: Callable[..., Any]) -> "Plugin":
        named = maker.func if isinstance(maker, partial) else maker
        module, name = getattr(named, "__module__", ""), getattr(named, "__name__", type(named).__name__)
        return cls(name if module == "__main__" else f"{module}:{name}", f"{module}:{name}", None, maker)

    @property
    def digest(self) -> str | None:
        return None if self.source is None else hashlib.sha256(self.source.encode()).hexdigest()

    def source_digest(self) -> str:
        """Changes when its code does. `emem_agent.fingerprints` says how far that is followed."""
        return fingerprint(self.load(), self.source)

    def load(self) -> Any:
        if self.maker is not None:
            return self.maker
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

    @contextmanager
    def received(self) -> Iterator[None]:
        """Inside it, `find_plugin` answers this name with this source, whatever a worker's disk holds."""
        token = _RECEIVED.set(self)
        try:
            yield
        finally:
            _RECEIVED.reset(token)

    def build(self, context: Context) -> Any:
        make = self.load()
        return make(context) if _takes_an_argument(make) else make()

    def member(self, name: str, *parameters: str) -> Callable[..., Any] | None:
        """An optional static method. One with other parameters is the class's own affair, and is left alone.

        So is one that is inherited past a new constructor, which may take other options than its base's.
        """
        made = self.load()
        for base in made.__mro__ if inspect.isclass(made) else ():
            if isinstance(vars(base).get(name), staticmethod | classmethod):
                found: Callable[..., Any] = getattr(made, name)
                return found if tuple(inspect.signature(found).parameters) == parameters else None
            if name in vars(base) or "__init__" in vars(base):
                break
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain pickling would send only the name of a class from a prompt or a notebook."""
        if self.maker is None:
            return type(self), (self.name, self.target, self.source)
        import cloudpickle

        try:
            return _with_maker, (self.name, self.target, cloudpickle.dumps(self.maker))
        except Exception as error:
            raise InputError(f"{self.name} cannot be sent to a worker ({error}). Use `workers=0`.") from error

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


def _with_maker(name: str, target: str, pickled: bytes) -> Plugin:
    return Plugin(name, target, None, pickle.loads(pickled))


def _takes_an_argument(make: Callable[..., Any]) -> bool:
    if inspect.isclass(make) and getattr(make.__init__, "__module__", None) == "typing":
        # A protocol lends its subclasses a constructor that seems to take anything, and passes it to the next one.
        inits = (vars(base).get("__init__") for base in make.__mro__)
        init = next(init for init in inits if init and getattr(init, "__module__", None) != "typing")
        return init is not object.__init__ and _takes_an_argument(partial(init, None))
    return any(one.kind < one.KEYWORD_ONLY for one in inspect.signature(make).parameters.values())


def suggest(word: str, known: list[str]) -> str:
    """A sentence to append to a message about a misspelt `word`, or nothing."""
    close = (
        difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.8)
        or [part for part in reversed(word.lower().split("_")) if part in known]  # `steps` for `max_steps`.
        or difflib.get_close_matches(word.lower(), known, n=1)
        or difflib.get_close_matches(word, known, n=1)
    )
    return f" Did you mean {close[0]!r}?" if close else ""


def find_plugin(
    name: str,
    *,
    option: str,
    built_in: Mapping[str, str],
    group: str,
    methods: tuple[str, ...],
    outranked: Collection[str] = (),
) -> Plugin:
    """Resolves `name`, given as `option`, and checks that it loads and, if it is a class, has `methods`.

    An entry point takes the place of a built-in name only if that is among the `outranked`.
    """
    origin, colon, _ = name.rpartition(":")
    if (received := _RECEIVED.get()) and received.name == name:
        plugin = received
    elif origin.endswith(".py"):
        try:
            plugin = Plugin(name, name, as_text(read_within(Path(origin), _LARGEST_SOURCE), origin))
        except InputError as error:
            raise InputError(f"{option}: cannot read {error}") from error
    elif colon:
        plugin = Plugin(name, name)
    elif name.endswith(".py"):
        raise InputError(f"{option}: name the class too, as in {name}:MyClass")
    else:
        known = dict(built_in)
        if name not in built_in or name in outranked:
            known |= {point.name: point.value for point in entry_points(group=group)}
        if name not in known:
            raise InputError(
                f"{option}: {name!r} is unknown.{suggest(name, list(known))} "
                f"Give one of {', '.join(known)}, or module:Class, or file.py:Class."
            )
        plugin = Plugin(name, known[name])
    return checked(plugin, option, methods)


def checked(plugin: Plugin, option: str, methods: tuple[str, ...]) -> Plugin:
    """What a function makes cannot be known until it is called."""
    made = plugin.load()
    if not callable(made):
        raise InputError(f"{option}: {plugin.name} is neither a class nor a function")
    if inspect.isclass(made) and (missing := [one for one in methods if not callable(getattr(made, one, None))]):
        raise InputError(f"{option}: {plugin.name} has no {' or '.join(missing)} method")
    return plugin
