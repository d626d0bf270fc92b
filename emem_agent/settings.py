"""Turning what users give, in files, calls and options, into typed settings. An error says who gave what."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from emem_agent.errors import InputError
from emem_agent.numerals import whole_number
from emem_agent.plugins import suggest

Layer = tuple[str | None, Mapping[str, Any]]
"""Settings, after the words that say where they were written, such as `runs.yaml:`, or None for the caller's own."""

_Model = TypeVar("_Model", bound=BaseModel)


def read_settings(
    cls: type[_Model], layers: Sequence[Layer], *, also_known: Sequence[str] = (), none_unsets: bool = False
) -> _Model:
    """Later layers win, and their `options` merge by key. `also_known` are names that the caller has taken out."""
    merged: dict[str, Any] = {}
    origins: dict[str, str | None] = {}

    def blame(name: str) -> str:
        setting, _, key = name.partition(".")
        return f"{origins[name]} {name}" if origins.get(name) else f"`{setting}` {key}".rstrip()

    for origin, settings in layers:
        for name, value in settings.items():
            origins[name] = origin
            if name == "options" and name in cls.model_fields:
                if not isinstance(value, Mapping | None):
                    raise InputError(f"{blame(name)}: give a mapping, with lines such as `budget: 512`")
                options = flat(value or {}, blame(name))
                origins |= {f"options.{key}": origin for key in options}
                value = merged.get(name, {}) | options
            merged[name] = value
    values = {name: value for name, value in merged.items() if value is not None or not none_unsets}
    return _validate(
        cls, values, blame, lambda name: f"no such setting.{suggest(name, [*cls.model_fields, *also_known])}"
    )


def read_options(cls: type[_Model], options: Mapping[str, object], owner: str, prefix: str = "") -> _Model:
    """The options of `owner`, such as an agent. With a `prefix`, only the keys that begin with it are its own."""
    values = {key.removeprefix(prefix): value for key, value in options.items() if key.startswith(prefix)}

    def blame(name: str) -> str:
        return f"`options` {prefix}{name}" + (f"={values[name]}" if name in cls.model_fields and name in values else "")

    def unknown(name: str) -> str:
        known = ", ".join(prefix + field for field in cls.model_fields)
        close = suggest(name, list(cls.model_fields)).replace(" '", f" '{prefix}")
        return f"{owner} has no such option.{close} " + (f"Its options are {known}." if known else "It takes none.")

    return _validate(cls, values, blame, unknown)


def flat(options: Mapping[Any, Any], where: str = "`options`", prefix: str = "") -> dict[str, Any]:
    """
    >>> flat({"budget": 512, "model": {"temperature": 0.7}})
    {'budget': 512, 'model.temperature': 0.7}
    """
    found: dict[str, Any] = {}
    for key, value in options.items():
        inner = flat(value, where, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
        if twice := found.keys() & inner.keys():
            raise InputError(f"{where}: {min(twice)} is given twice")
        found |= inner
    return found


def _validate(
    cls: type[_Model], values: Mapping[str, Any], blame: Callable[[str], str], unknown: Callable[[str], str]
) -> _Model:
    try:
        return cls.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
    # pydantic reads `50000000` as a whole number, but not `5e7`.
    unread = {str(one["loc"][0]) for one in problems if one["type"] == "int_parsing" and one["loc"]}
    spelt = {name: whole_number(text) for name in unread if isinstance(text := values.get(name), str)}
    if numbers := {name: number for name, number in spelt.items() if number is not None}:
        return _validate(cls, {**values, **numbers}, blame, unknown)
    # A misspelt name comes first, since it often is why another is missing.
    first = max(problems, key=lambda problem: problem["type"] == "extra_forbidden")
    name = ".".join(map(str, first["loc"][: 2 if first["loc"][:1] == ("options",) else 1]))
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        problem = unknown(name)
    elif first["type"] == "missing":
        problem = cls.model_fields[name].description or "this setting is needed"
    elif first["input"] is None and len(first["loc"]) == 1 and first["type"] != "value_error":
        problem = "it is empty. Give it a value, or take it out."
    raise InputError(f"{blame(name)}: {problem}" if name else problem)
