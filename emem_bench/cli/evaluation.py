"""Commands that run agents."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from emem_bench.cli.options import Config, DatasetArgument, Json, Workers, executor, key_values
from emem_bench.cli.output import percent, print_json, print_table, say, warn

_MESSAGES_SHOWN = 3
_THREADS_FOR_A_SERVER = 4


def evaluate(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Option(metavar="RUN", help="Where the run goes. The same command resumes there.")],
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="emem, full-context, retrieve, no-memory, random, oracle, module:Class or file.py:Class.",
        ),
    ] = None,
    track: Annotated[
        str | None,
        typer.Option(metavar="vision|captioned", help="Default: vision, or captioned for emem with no model."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
    memory: Annotated[str | None, typer.Option(metavar="NAME", help="The memory of --agent retrieve.")] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="For the agent, or model.KEY for the model; repeatable."),
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="At most N episodes: whole pairs, balanced.")] = None,
    task_steps: Annotated[int | None, typer.Option(metavar="N", help="Steps allowed for the task. Default: 8.")] = None,
    renderer: Annotated[str | None, typer.Option(metavar="auto|cpu|gpu", help="Default: auto.")] = None,
    config: Config = None,
    workers: Workers = None,
    threads: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Episodes at once in a worker. Default: 4 for a server, else 1."),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(min=1, metavar="SECONDS", help="Silence that ends an agent. Default: 300, or 1800 with a model."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run an agent on a dataset, and score it. Exits with 1 if the run has to be resumed."""
    from emem_bench.dataset import open_dataset
    from emem_bench.storage.config import settle
    from emem_eval import evaluation
    from emem_eval.settings import Evaluation

    given: dict[str, Any] = {"agent": agent, "track": track, "model": model, "base_url": base_url, "memory": memory}
    given |= {"options": key_values(option) or None, "limit": limit, "task_steps": task_steps, "renderer": renderer}
    asked, opened = settle(Evaluation, config, given), open_dataset(dataset)
    provider = (asked.model or "").partition("/")[0]
    pool = executor(
        workers or (1 if provider == "hf" else None),  # Each worker would load the weights.
        threads=threads or (_THREADS_FOR_A_SERVER if provider == "openai" else 1),
        patience=timeout or (1800 if asked.model else 300),
    )
    summary = evaluation.evaluate(opened, asked, out, pool)
    print_json(summary) if as_json else _print_scores(summary)
    _report_trouble(summary, out)
    raise typer.Exit(0 if summary["complete"] else 1)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("demo"), workers: Workers = None, as_json: Json = False
) -> None:
    """Generate a small dataset, run the reference agents and EMem on it, and draw an episode."""
    from emem_eval.demo import run_demo

    made = run_demo(out, executor(workers))
    runs = list(made["runs"].values())
    if as_json:
        print_json(made)
    else:
        families = list(runs[0]["families"])
        rows = [
            (
                run["agent"],
                *(percent(run["families"][family]["success"]) for family in families),
                *(percent(run["mean"][metric]) for metric in ("success", "goal_reached", "pair_success")),
            )
            for run in runs
        ]
        title = f"Success in %, on {runs[0]['episodes']} episodes of the captioned track"
        print_table(title, ["agent", *families, "mean", "goal reached", "pair success"], rows)
        say(f"\nOne episode as a picture: {made['picture']}")
    for name, run in made["runs"].items():
        _report_trouble(run, out / "runs" / name)
    raise typer.Exit(0 if all(run["complete"] for run in runs) else 1)


def _print_scores(summary: dict[str, Any]) -> None:
    metrics = list(summary["mean"])
    groups = {**summary["families"], "mean": summary["mean"] | {"episodes": summary["episodes"]}}
    rows = [(name, row["episodes"], *(percent(row[metric]) for metric in metrics)) for name, row in groups.items()]
    title = f"{summary['agent']}, in %: {summary['track']} track, {summary['backend']} back end, {summary['renderer']}"
    print_table(title, ["family", "episodes", *(metric.replace("_", " ") for metric in metrics)], rows)
    say("\nEndings: " + ", ".join(f"{name} {count}" for name, count in summary["endings"].items() if count))
    if (evidence := summary["evidence"])["recall"] is not None:
        say(f"Evidence: recall {percent(evidence['recall'])}%, precision {percent(evidence['precision'])}%")
    if (usage := summary["usage"])["calls"]:
        say(
            f"Model: {usage['calls']:,} calls, {usage['prompt_tokens']:,} tokens in, "
            f"{usage['completion_tokens']:,} out, "
            f"{usage['seconds'] / usage['calls']:.2f} s a call, {usage['unreadable']} unreadable replies"
            + ("" if summary["cost"] is None else f", cost {summary['cost']:.2f}")
        )


def _report_trouble(summary: dict[str, Any], out: Path) -> None:
    from emem_eval.run import Run

    troubled = [result for result in Run(out).results().values() if result.message and result.ending != "gave_up"]
    for (ending, message), count in Counter((r.ending, r.message) for r in troubled).most_common(_MESSAGES_SHOWN):
        warn(f"{count} of {summary['episodes']} episodes ended in {ending}: {message}")
    if troubled:
        warn(f"They count as failures. Their traces are in {out / 'traces'}.")
    if not summary["complete"]:
        reason = f": {summary['stopped']}" if summary["stopped"] else ""
        warn(f"The run is incomplete{reason}. What was finished is kept: run the same command again to resume.")
