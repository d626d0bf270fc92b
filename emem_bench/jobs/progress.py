"""Progress on standard error: a bar on a terminal or in a notebook, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_BARS, _BAR = 10, 0.5, 20


@contextmanager
def progress(
    label: str, total: int, done: int = 0, note: Callable[[], str] = str, ticks: bool = True
) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes how many more are done. With 0 it only shows the latest `note`.

    Unless it `ticks`, the bar is drawn only when that function is called.
    """
    label = "".join(letter if letter.isprintable() else "?" for letter in label)  # It has a name that a user gave.
    if sys.stderr.isatty():
        text, after = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[note]}"))
        columns = text, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn(), after
        console = Console(file=sys.stderr)
        with Progress(
            *columns, console=console, auto_refresh=ticks, redirect_stdout=False, redirect_stderr=ticks
        ) as bar:
            task = bar.add_task(label, total=total, completed=done, note=note())
            yield lambda more: bar.update(task, advance=more, note=note(), refresh=not ticks)
        return
    said, notebook = -float("inf"), "ipykernel" in sys.modules  # A cell is no terminal, but can redraw its last line.
    pause = _SECONDS_BETWEEN_BARS if notebook else _SECONDS_BETWEEN_LINES

    def advance(more: int) -> None:
        nonlocal done, said
        done += more
        if (more and done == total) or time.monotonic() - said >= pause:
            said = time.monotonic()
            line, filled = f"{label}: {done}/{total} {note()}".rstrip(), "#" * (_BAR * done // max(total, 1))
            sys.stderr.write(f"\r[{filled:{_BAR}}] {line}" if notebook else f"{line}\n")
            sys.stderr.flush()

    advance(0)
    try:
        yield advance
    finally:
        sys.stderr.write("\n" * notebook)
