"""Printing results. Text from files and models is printed as text, never as markup or terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROLS.sub("?", text)


def say(text: str) -> None:
    print(plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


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
