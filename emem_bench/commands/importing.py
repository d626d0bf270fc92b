"""Commands that make a dataset of recorded episodes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emem_bench.cli.options import Json, Workers, executor
from emem_bench.cli.output import print_json, say, warn

if TYPE_CHECKING:
    from emem_bench.suites.recorded.drafts import Recording

_Source = Annotated[Path, typer.Argument(metavar="PATH")]
_Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the dataset goes. The same command resumes there.")]


def log(path: _Source, out: _Out, workers: Workers = None, as_json: Json = False) -> None:
    """A robot's own steps and questions, from a CSV or JSON Lines file beside its pictures."""
    from emem_bench.suites.recorded.log import read_log

    _import(read_log(path), out, workers, as_json)


def tidybot(path: _Source, out: _Out, workers: Workers = None, as_json: Json = False) -> None:
    """TidyBot's scenarios.yml: example placements are the history, and each unseen object is a task."""
    from emem_bench.suites.recorded.tidybot import read_tidybot

    _import(read_tidybot(path), out, workers, as_json)


def published(
    path: _Source,
    out: _Out,
    no_frames: Annotated[bool, typer.Option("--no-frames", help="Take the text alone, for captioned runs.")] = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """The published EMem-Bench episodes, from their folder or one of its manifests. One choice a task is scored."""
    from emem_bench.suites.recorded.published.reading import read_published

    _import(read_published(path, frames=not no_frames), out, workers, as_json)


def _import(recording: "Recording", out: Path, workers: int | None, as_json: bool) -> None:
    from emem_bench.datasets.importing import import_episodes

    dataset = import_episodes(recording, out, executor(workers))
    histories, tasks = len(dataset.listings), sum(len(episode.tasks) for episode in dataset.episodes())
    for reason, count in recording.skipped.items():
        warn(f"Tasks skipped: {count}, since {reason}.")
    if recording.note:
        warn(recording.note)
    if as_json:
        counts = {"episodes": tasks, "histories": histories, "skipped": dict(recording.skipped)}
        print_json({"dataset": str(out), **counts, "digest": dataset.digest})
    else:
        held = f"{tasks} task{'s' * (tasks > 1)} of {histories} episode{'s' * (histories > 1)}"
        say(f"{held} in {out}, digest {dataset.digest}")
