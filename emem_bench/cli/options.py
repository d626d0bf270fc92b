"""Arguments and options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emem_agent import InputError

if TYPE_CHECKING:
    from emem_bench.executor.jobs import Executor

DatasetArgument = Annotated[str, typer.Argument(metavar="DATASET", help="A dataset's folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings in YAML. Options override them.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one a core, up to 8.")]

_MOST_DEFAULT_WORKERS = 8  # Each may take a gigabyte.


def executor(workers: int | None, *, threads: int = 1, patience: float = 900.0) -> "Executor":
    from emem_bench.executor.local import LocalExecutor, usable_cores

    return LocalExecutor(workers or min(usable_cores(), _MOST_DEFAULT_WORKERS), threads, patience)


def key_values(pairs: list[str] | None) -> dict[str, str]:
    options = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--option: give KEY=VALUE, not {pair!r}")
        options[key.strip()] = value
    return options
