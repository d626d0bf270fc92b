"""Arguments and options that several commands take."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from emem_agent import InputError

if TYPE_CHECKING:
    from emem_bench.jobs.contract import Executor

DatasetArgument = Annotated[str, typer.Argument(metavar="DATASET", help="A folder, or ORG/NAME@REVISION on the Hub.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings in YAML. Options override them.")]
Noise = Annotated[
    Literal["none", "mild", "moderate", "severe"],
    typer.Option(case_sensitive=False, help="Blur, grain, wrong exposure and pose error."),
]
Workers = Annotated[
    int | None,
    typer.Option(
        min=0,
        metavar="N",
        help="Processes, or 0 to work in this one. Default: one a core, up to 8; on a Ray cluster, all that fit.",
    ),
]
Ray = Annotated[
    str | None,
    typer.Option(
        "--ray", metavar="[ADDRESS]", help="Run on Ray: one started here, or the cluster at HOST:PORT or `auto`."
    ),
]


def _use_build(path: Path | None) -> None:
    if path:
        os.environ["EMEM_UNITY_BUILD"] = str(path.absolute())  # Local workers inherit it.


UnityBuild = Annotated[
    Path | None, typer.Option(metavar="PATH", callback=_use_build, help="A local build, for --backend ai2thor.")
]

_RAY_ADDRESS = re.compile(r"auto|local|\w+://.+|[^-/][^/]*:\d+")


def with_bare_ray(arguments: Sequence[str]) -> list[str]:
    """typer has no option whose value may be left out, so the command line goes through this first.

    >>> with_bare_ray(["validate", "--ray", "data"]), with_bare_ray(["--ray", "head:6379"])
    (['validate', '--ray=', 'data'], ['--ray', 'head:6379'])
    """
    return [
        "--ray=" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(following) else argument
        for argument, following in zip_longest(arguments, arguments[1:], fillvalue="")
    ]


def with_plain_numbers(arguments: Sequence[str], flags: Collection[str]) -> list[str]:
    """The `flags` take a whole number in any form that a config does.

    >>> with_plain_numbers(["--cap", "5e3", "--cap=2.0", "--out", "5e3", "--cap", "2.5"], ["--cap"])
    ['--cap', '5000', '--cap=2', '--out', '5e3', '--cap', '2.5']
    """
    plain = list(arguments)
    for n, argument in enumerate(arguments):
        flag, equals, _ = argument.partition("=")
        if flag in flags and (equals or n + 1 < len(plain)):
            from emem_agent.numerals import whole_number

            at, lead = (n, f"{flag}=") if equals else (n + 1, "")
            if (number := whole_number(plain[at].removeprefix(lead))) is not None:
                plain[at] = f"{lead}{number}"
    return plain


def executor(
    workers: int | None, *, ray: str | None = None, threads: int = 1, patience: float = 900.0, gpus: float = 0.0
) -> "Executor":
    """`gpus` is the share of a GPU that each Ray worker takes, if the cluster has any."""
    from emem_bench.jobs.choice import open_executor

    return open_executor(workers, ray=ray, threads=threads, patience=patience, gpus=gpus)


def key_values(pairs: list[str] | None) -> dict[str, str]:
    options = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--option: give KEY=VALUE, not {pair!r}")
        options[key.strip()] = value
    return options
