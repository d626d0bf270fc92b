"""The one loop that takes jobs to their end."""

from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from typing import Any, NoReturn

from emem_agent import InputError
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Done, Executor, Failed, Job, Sent
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.jobs.progress import progress


def stop_for(failure: Failed) -> NoReturn:
    """For work that needs every one of its jobs."""
    if failure.how == "refused":
        raise InputError(failure.message)
    raise IncompleteError(f"{failure.key} failed: {failure.message}")


def drain(
    executor: Executor,
    keys: Sequence[str],
    make: Callable[[str], Job],
    done: Callable[[str, Any], object],
    *,
    sent: Callable[[str, Any], object] = lambda key, payload: None,
    failed: Callable[[Failed], object] = stop_for,
    label: str = "",
    total: int | None = None,
    each: int = 1,
    note: Callable[[], str] = str,
    until: Callable[[], object] = bool,
    kin: Callable[[str], str] = str,
) -> None:
    """Runs a job for each key. `done` takes a key and its result, and `sent` a key and whatever its job sends.

    The handlers run on the calling thread, one at a time, and the workers stop if one raises. `until` and `kin` are
    those of `Executor.run`.

    With a `label`, progress is shown. `total` also counts the jobs that were finished earlier, and a job stands for
    `each` things. A job is not counted if its handler returns False.
    """
    total = len(keys) if total is None else total
    ticks = not isinstance(executor, InProcessExecutor)  # A bar that redraws itself would erase a debugger's prompt.
    bar = progress(label, each * total, each * (total - len(keys)), note, ticks) if label else nullcontext(bool)
    with bar as advance:

        def keep(message: Sent) -> None:
            sent(message.key, message.payload)
            advance(0)

        with closing(executor.run(keys, make, until, kin, keep)) as reports:
            for report in reports:
                assert not isinstance(report, Sent)
                handled = done(report.key, report.result) if isinstance(report, Done) else failed(report)
                advance(0 if handled is False else each)
