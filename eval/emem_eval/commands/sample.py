"""Choosing the episodes of a command that scores without an agent."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from emem_bench.datasets.dataset import Dataset

SampleLimit = Annotated[int | None, typer.Option(metavar="N", help="At most N episodes, balanced.")]
OneTwin = Annotated[bool, typer.Option("--one-twin", help="Take one twin of each pair, drawn by lot.")]


def open_sample(dataset: str, limit: int | None, one_twin: bool) -> tuple["Dataset", list[str]]:
    """The dataset, and the episodes that `eval` would take of it."""
    from emem_agent.settings import read_settings
    from emem_bench.datasets.opening import open_dataset
    from emem_eval.runner.selection import select
    from emem_eval.runner.settings import Scope

    opened = open_dataset(dataset)
    return opened, list(select(opened, read_settings(Scope, [(None, {"limit": limit, "one_twin": one_twin})])))
