"""A digest of a plug-in's code, so that a run is not resumed by an edited agent or memory.

Code in a file counts as that file, the files that it imports from its own package or folder, and the prompt templates
beside them. A base class of ours counts in the same way. Code from a prompt, a notebook or the main script counts as
its bytecode, with the functions, classes, strings and upper-case constants that it names. Other values are left out,
since they may be state that changes as the agent runs.
"""

import ast
import dis
import hashlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

_OURS = ("emem_agent.", "emem_bench.")
_TARGET = re.compile(r"([\w.]+):\w+")  # As in a table of built-in classes.


def fingerprint(maker: Any, source: str | None = None) -> str:
    """`source` is the text that the maker's file was loaded from, where that is known."""
    parts = _of_object(maker, [], source)
    return hashlib.sha256(b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)).hexdigest()


def _of_object(thing: Any, met: list[Any], source: str | None = None) -> Iterator[str | bytes]:
    """`met` holds the code and the files that have been counted."""
    thing = getattr(thing, "__func__", thing.fget if isinstance(thing, property) else thing)
    if isinstance(thing, str | bytes | int | float | Path | None):
        yield repr(thing)
    elif isinstance(thing, frozenset):
        yield repr(sorted(map(repr, thing)))
    elif isinstance(thing, tuple | partial | CodeType):
        for part in _parts(thing):
            yield from _of_object(part, met)
    elif (inspect.isclass(thing) or inspect.isfunction(thing)) and not any(thing is other for other in met):
        met.append(thing)
        file = getattr(sys.modules.get(thing.__module__), "__file__", None)
        if thing.__module__ == "__main__" or "<" in thing.__qualname__ or not file:
            for name, value in _named_by(thing):
                if isinstance(value, str | property | classmethod) or callable(value) or name.isupper():
                    yield from _of_object(value, met)
        elif thing is met[0] or thing.__module__.startswith(_OURS) or not _is_installed(Path(file)):
            yield from _of_file(Path(file).resolve(), thing.__module__, met, source)
        for base in getattr(thing, "__bases__", ()):
            yield from _of_object(base, met)


def _parts(thing: tuple[Any, ...] | partial[Any] | CodeType) -> tuple[Any, ...]:
    if isinstance(thing, partial):
        return thing.func, thing.args, tuple(sorted(thing.keywords.items()))
    return (thing.co_code, thing.co_names, thing.co_consts) if isinstance(thing, CodeType) else thing


def _named_by(thing: Any) -> list[tuple[str, Any]]:
    if inspect.isclass(thing):
        return sorted(vars(thing).items())
    codes = [thing.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = [one.argval for code in codes for one in dis.get_instructions(code) if one.opname == "LOAD_GLOBAL"]
    named = [(name, thing.__globals__.get(name)) for name in names]
    own = thing.__code__, thing.__defaults__, tuple((thing.__kwdefaults__ or {}).items())
    return [("CODE", own), *named, *inspect.getclosurevars(thing).nonlocals.items()]


def _is_installed(file: Path) -> bool:
    return file.is_relative_to(sysconfig.get_path("stdlib")) or bool({"site-packages", "dist-packages"} & {*file.parts})


def _of_file(file: Path, module: str, met: list[Any], source: str | None = None) -> Iterator[bytes]:
    if file in met or not (source or file.is_file()):
        return
    met.append(file)
    yield (content := source.encode() if source else file.read_bytes())
    package = module.split(".")[: None if file.stem == "__init__" else -1]
    if package:
        yield from (template.read_bytes() for template in sorted(file.parent.glob("[!.]*.jinja")))
    root = file.parents[len(package)]
    for level, name in _imports(content) if file.suffix == ".py" else ():
        parts = [*(package[: len(package) + 1 - level] if level else ()), *filter(None, name.split("."))]
        if parts and (parts[0] == package[0] if package else not _is_installed(file)):
            for path in root.joinpath(*parts[:-1], f"{parts[-1]}.py"), root.joinpath(*parts, "__init__.py"):
                yield from _of_file(path, ".".join(parts), met)


@cache
def _imports(source: bytes) -> list[tuple[int, str]]:
    """The names that may be modules, each with the number of dots before it."""
    found = []
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # Imported only on some condition, or it would have failed to load.
        return []
    for node in nodes:
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            found += [(node.level, f"{node.module or ''}.{name}") for name in ("", *(one.name for one in node.names))]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and (one := _TARGET.fullmatch(node.value)):
            found.append((0, one[1]))
    return found
