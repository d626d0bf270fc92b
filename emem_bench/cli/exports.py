"""Commands that write a dataset in another form."""

from pathlib import Path
from typing import Annotated

import typer

from emem_agent.extras import require
from emem_bench.cli.options import DatasetArgument, Json, Ray, Workers, executor
from emem_bench.cli.output import print_json, say

Out = Annotated[Path, typer.Option(metavar="DIR")]


def hf(
    dataset: DatasetArgument,
    out: Out,
    rejected: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A review saved by `view`, or ids of episodes. Their pairs go.")
    ] = None,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write Parquet tables with embedded frames, and a dataset card, for the Hugging Face Hub."""
    require("parquet", "export hf", "pyarrow")
    from emem_bench.datasets.dataset import open_dataset
    from emem_bench.datasets.hub.export import export_hf
    from emem_bench.datasets.review import read_review

    opened = open_dataset(dataset)
    exported = export_hf(opened, out, executor(workers, ray=ray), read_review(rejected, opened) if rejected else None)
    count, dropped = 2 * len(exported.listings), 2 * (len(opened.listings) - len(exported.listings))
    if as_json:
        print_json({"dataset": str(out), "episodes": count, "dropped": dropped, "digest": exported.digest})
    else:
        say(f"{count} episodes in {out} ({dropped} dropped). Its README.md has the upload command.")


def lmeb(dataset: DatasetArgument, out: Out, as_json: Json = False) -> None:
    """Write the episodes as an LMEB retrieval task set, with the deciding steps as the relevant records."""
    from emem_eval.dialogue.export import export_lmeb

    counts = export_lmeb(dataset, out)
    print_json({"out": str(out), **counts}) if as_json else say(f"{counts['queries']} queries in {out}")
