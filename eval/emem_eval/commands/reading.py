"""Commands that read runs and episodes."""

import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from emem_agent import InputError
from emem_bench.cli.options import DatasetArgument, Json, Ray, Workers, executor
from emem_bench.cli.output import as_flags, print_json, print_table, say, warn

Format = Annotated[
    str, typer.Option("--format", metavar="text|markdown|latex|csv|json", help="What goes to standard output.")
]
MovedDataset = Annotated[
    str | None, typer.Option("--dataset", metavar="DATASET", help="The run's dataset, if it has moved.")
]
Families = Annotated[list[str] | None, typer.Option("--family", metavar="NAME", help="Only this family; repeatable.")]
Backend = Annotated[str | None, typer.Option(metavar="embedded|ai2thor", help="Default: the run's or the dataset's.")]
Renderer = Annotated[str, typer.Option(metavar="auto|cpu|gpu")]

_ALIASES = {"md": "markdown", "tex": "latex"}


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders, or folders of them.")],
    form: Format = "text",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the report there in every format, with plots.")
    ] = None,
    no_plots: Annotated[bool, typer.Option("--no-plots", help="Leave the plots out of --out.")] = False,
    shared: Annotated[bool, typer.Option("--shared", help="Score only the episodes that all the runs have.")] = False,
    dataset: MovedDataset = None,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="mean|family|sense|gap", help="One table: seeds averaged, and a column for each suite and track."
        ),
    ] = None,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="That of --table. Default: success.")] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Renames a RUN's rows: one for each RUN, in order.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Tabulate runs, with intervals, causes of failure and cost. Exits with 1 if a run is incomplete."""
    from emem_eval.reports.overview import overview
    from emem_eval.reports.report import report

    form = _format(form, as_json)
    if table is not None:
        figures = overview(runs, table.lower(), metric or "success", shared=shared, labels=label or ())
    elif metric:
        raise InputError("--metric needs --table. Without it, a report gives every metric.")
    else:
        figures = report(runs, dataset=dataset, shared=shared, labels=label or ())
    figures["notes"] = list(map(as_flags, figures["notes"]))
    if out:
        _write(figures, out, plots=not no_plots)
    _show(figures, form)


def compare(
    first: Annotated[Path, typer.Argument(metavar="RUN_A", help="A run of `eval`, `play`, `retrieval` or `answer`.")],
    second: Annotated[Path, typer.Argument(metavar="RUN_B", help="Another, on the same data.")],
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="To give by family or subset. Default: the main one.")
    ] = None,
    form: Format = "text",
    as_json: Json = False,
) -> None:
    """Give the paired difference of two runs, its interval, and an exact McNemar test."""
    from emem_eval.reports.comparison import compare

    form = _format(form, as_json)
    _show(compare(first, second, metric), form)


def view(
    source: Annotated[str, typer.Argument(metavar="DATASET_OR_RUN")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A second command adds to it. Default: views/NAME.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Draw N episodes, as whole pairs. Default: 16, or 4 lives.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Draw every episode.")] = False,
    episode: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this episode and its twin, or this life; repeatable.")
    ] = None,
    family: Families = None,
    failed: Annotated[bool, typer.Option("--failed", help="Only pairs or lives in which a run failed.")] = False,
    against: Annotated[
        Path | None, typer.Option(metavar="RUN", help="A second run on the same dataset, to show beside the first.")
    ] = None,
    all_frames: Annotated[
        bool, typer.Option("--all-frames", help="Draw every frame of a life, and not only those that bear on a task.")
    ] = False,
    dataset: MovedDataset = None,
    backend: Backend = None,
    renderer: Renderer = "auto",
    browse: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write a page on which to inspect and review episodes. It opens with no server or network."""
    import webbrowser

    from emem_bench.storage.config import settle
    from emem_eval.viewer.site import ViewSettings, write_site

    if every and limit is not None:
        raise InputError("--all and --limit contradict each other")
    given: dict[str, Any] = {"limit": limit, "every": every, "episodes": episode, "families": family, "failed": failed}
    given |= {"against": against and str(against), "all_frames": all_frames}
    asked = settle(ViewSettings, None, given | {"dataset": dataset, "backend": backend, "renderer": renderer})
    name = "-against-".join(Path(one).resolve().name for one in (source, against) if one)
    made = write_site(source, asked, out or Path("views", name), executor(workers, ray=ray))
    address = Path(made["page"]).resolve().as_uri()
    if as_json:
        print_json(made)
    else:
        say(f"{made['episodes']} {'episode' if made['episodes'] == 1 else 'episodes'}: {address}")
    for note in made["notes"]:
        warn(note)
    if browse:
        webbrowser.open(address)


def play(
    dataset: DatasetArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The same command resumes there. Default: runs/play-PLAYER.")
    ] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Labels the run. Default: person.")] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Episodes, each of another pair. Default: 4, or 1 life.")
    ] = None,
    episode: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this pair; repeatable. The twin is drawn by lot.")
    ] = None,
    family: Families = None,
    track: Annotated[str, typer.Option(metavar="vision|captioned")] = "vision",
    from_memory: Annotated[
        bool, typer.Option("--from-memory", help="Close the history once the task is shown, or in a life each step.")
    ] = False,
    task_steps: Annotated[int | None, typer.Option(metavar="N", help="Steps allowed for the task. Default: 8.")] = None,
    backend: Backend = None,
    renderer: Renderer = "auto",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1. Default: a free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    as_json: Json = False,
) -> None:
    """Do episodes or live a life yourself, in a browser, and be scored like any agent."""
    import threading
    import webbrowser

    from emem_bench.datasets.opening import open_dataset
    from emem_bench.storage.config import settle
    from emem_eval.reports.report import report
    from emem_eval.viewer.play import PlaySettings, open_session
    from emem_eval.viewer.play_server import serve

    def announce(address: str) -> None:
        warn(f"Play at {address}\nEvery move is kept. Ctrl-C stops, and the same command resumes.")
        if not no_browser:  # Opening a text browser returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    given = {"player": player, "limit": limit, "episodes": episode, "families": family, "track": track}
    given |= {"from_memory": from_memory, "task_steps": task_steps, "backend": backend, "renderer": renderer}
    asked = settle(PlaySettings, None, given)
    out = out or Path("runs", f"play-{asked.player}")
    with open_session(open_dataset(dataset), asked, out) as session:
        if not session.finished:
            serve(session, port, announce)
    warn(f"The run is in {out}. To play more, raise --limit.")
    _show(report([out]), "json" if as_json else "text")


def _format(form: str, as_json: bool) -> str:
    from emem_eval.reports.formats import SUFFIXES

    form = _ALIASES.get(form.lower(), form.lower())
    if form != "text" and form not in SUFFIXES:
        raise InputError(f"--format: give text, {', '.join(SUFFIXES)}, not {form!r}")
    if as_json and form not in ("text", "json"):
        raise InputError(f"--json and --format {form} contradict each other")
    return "json" if as_json else form


def _show(figures: Mapping[str, Any], form: str) -> None:
    from emem_eval.reports.formats import document_of, render
    from emem_eval.reports.tables import one_line

    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(encoding=None if form == "text" else "utf-8", errors="backslashreplace")
    if form == "text":
        document = document_of(figures)
        if document.heading:
            say(one_line(document.heading))
        for table in document.tables:
            rows = [list(map(one_line, row)) for row in table.rows]
            print_table(one_line(table.title), list(map(one_line, table.headings)), rows)
        for note in document.notes:
            say(f"\n{one_line(note)}")
    else:
        print(render(figures, form), end="")
        for note in figures["notes"]:
            warn(one_line(note))
    raise typer.Exit(0 if figures["complete"] else 1)


def _write(figures: Mapping[str, Any], out: Path, *, plots: bool) -> None:
    from emem_agent.extras import require
    from emem_bench.storage.files import write_atomically
    from emem_eval.reports.formats import SUFFIXES, render

    written = [out / f"{'table' if 'columns' in figures else 'report'}.{suffix}" for suffix in SUFFIXES.values()]
    try:
        for form, path in zip(SUFFIXES, written, strict=True):
            write_atomically(path, render(figures, form).encode())
    except OSError as error:
        raise InputError(f"--out: cannot write to {out}: {error.strerror}") from error
    if plots:
        try:
            require("plots", "Plotting", "matplotlib")
        except InputError as missing:
            warn(f"The plots are left out. {missing}")
        else:
            from emem_eval.reports.plots import draw_plots

            written += draw_plots(figures, out)
    warn(f"Wrote to {out}: {', '.join(path.name for path in written)}")
