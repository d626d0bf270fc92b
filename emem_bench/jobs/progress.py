"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(
    label: str, total: int, done: int = 0, note: Callable[[], str] = str, ticks: bool = True
) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes how many more are done. With 0 it only shows the latest `note`.

    Unless it `ticks`, the bar is drawn only when that function is called.
    """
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
    said = -float("inf")

    def advance(more: int) -> None:
        nonlocal done, said
        done += more
        if (more and done == total) or time.monotonic() - said >= _SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            print(f"{label}: {done}/{total} {note()}".rstrip(), file=sys.stderr, flush=True)

    advance(0)
    yield advance
