"""Printing results. Text from files and models is printed as text, never as markup or terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FLAGS: dict[str, str] = {}  # Of the command that is running, by the name of the setting.


def plain(text: str) -> str:
    return _CONTROLS.sub("?", text)


def say(text: str) -> None:
    print(plain(text))


def speak_for(options: Mapping[str, str | None]) -> None:
    """From now on, messages name these flags. Each comes with the name of its parameter."""
    import logging

    class _Warner(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warn(self.format(record))

    logging.basicConfig(format="%(message)s", handlers=[_Warner()])
    _FLAGS.clear()
    for flag in options:  # A repeatable flag names one value, and its setting all of them.
        _FLAGS[re.sub("y$", "ie", _setting(flag)) + "s"] = flag
    _FLAGS.update({name: flag for flag, name in options.items() if name})
    _FLAGS.update({_setting(flag): flag for flag in options})


def _setting(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


def as_flags(message: str) -> str:
    """The library writes `token_cap` or `track=vision`. Where the running command has such a flag, this names it."""

    def rewrite(quoted: re.Match[str]) -> str:
        name, _, value = quoted[1].partition("=")
        return f"{_FLAGS[name]} {value}".rstrip() if name in _FLAGS else quoted[0]

    return re.sub(r"`([^`\n]*)`", rewrite, message)


def warn(text: str) -> None:
    print(plain(as_flags(text)), file=sys.stderr)


def print_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(content, indent=1))


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.1f}"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is names, and the others figures. Nothing is cut to fit a narrow terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for n, column in enumerate(columns):
        table.add_column(Text(plain(column)), justify="right" if n else "left")
    for row in rows:
        table.add_row(*(Text(plain(str(cell))) for cell in row))
    say(f"\n{title}\n")
    Console(width=240).print(table)
