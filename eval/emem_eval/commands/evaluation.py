"""Commands that run agents."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from emem_agent import InputError
from emem_bench.cli.options import Config, DatasetArgument, Json, Ray, UnityBuild, Workers, executor, key_values
from emem_bench.cli.output import percent, print_json, print_table, say, warn

BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")]
AgentOptions = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="For the agent, or model.KEY or perceiver.KEY for those; repeatable."),
]
Limit = Annotated[int | None, typer.Option(metavar="N", help="At most N episodes: whole pairs, balanced.")]
OneTwin = Annotated[
    bool, typer.Option("--one-twin", help="Play one twin of each pair, drawn by lot. There is no pair success.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Estimate calls, tokens, time and cost. Calls no model, writes nothing.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Episodes at once in a worker. Default: 4 for a server, else 1.")
]
GpuShare = Annotated[
    float | None,
    typer.Option(metavar="F", help="GPUs for each Ray worker. Default: 1 for an hf/ model, 0.25 to draw frames."),
]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Silence that ends an agent, its model's time apart. Default: 600."),
]
ESTIMATE_COLUMNS = ("calls", "tokens in", "tokens out", "time", "cost")

_MESSAGES_SHOWN = 3


def evaluate(
    dataset: DatasetArgument,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN", help="Where the run goes; needed unless --dry-run. The same command resumes there."
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="emem, full-context, retrieve, last-seen, text-only, no-memory, random, informed, oracle, "
            "module:Class, file.py:Class, or http://HOST:PORT.",
        ),
    ] = None,
    track: Annotated[
        str | None,
        typer.Option(metavar="vision|captioned", help="Default: vision, or captioned for emem with no model."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH")] = None,
    base_url: BaseUrl = None,
    memory: Annotated[str | None, typer.Option(metavar="NAME", help="The memory of --agent retrieve.")] = None,
    perceiver: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Captions the vision track: builtin, hf/NAME, module:Class, file.py:Class."),
    ] = None,
    sense: Annotated[list[str] | None, typer.Option(metavar="depth", help="Give each step its depth too.")] = None,
    noise: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="Blur, grain, exposure and pose error: none, mild, moderate or severe."),
    ] = None,
    option: AgentOptions = None,
    limit: Limit = None,
    episode: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this episode and its twin; repeatable.")
    ] = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this family; repeatable.")] = None,
    one_twin: OneTwin = False,
    token_cap: Annotated[
        int | None, typer.Option(metavar="N", help="Stop once the run has spent N tokens. A higher cap resumes it.")
    ] = None,
    dry_run: DryRun = False,
    backend: Annotated[str | None, typer.Option(metavar="embedded|ai2thor", help="Default: the dataset's.")] = None,
    unity_build: UnityBuild = None,
    task_steps: Annotated[int | None, typer.Option(metavar="N", help="Steps allowed for the task. Default: 8.")] = None,
    renderer: Annotated[str | None, typer.Option(metavar="auto|cpu|gpu", help="Default: auto.")] = None,
    config: Config = None,
    workers: Workers = None,
    threads: Threads = None,
    ray: Ray = None,
    gpu_share: GpuShare = None,
    timeout: Timeout = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Varies the agent's and the model's chance choices. Default: 0.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The run's name in reports. It may change on resuming.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run an agent on a dataset, and score it. Exits with 1 if the run has to be resumed."""
    from emem_bench.datasets.opening import open_dataset
    from emem_eval.runner import evaluation
    from emem_eval.runner.campaign import read_campaign
    from emem_eval.runner.estimate import estimate
    from emem_eval.runner.preparation import setup_of
    from emem_eval.runner.resources import Resources
    from emem_eval.runner.selection import select

    if out is None and not dry_run:
        raise InputError("--out: name a folder for the run, or give --dry-run")
    given: dict[str, Any] = {"agent": agent, "track": track, "model": model, "base_url": base_url, "memory": memory}
    given |= {"options": key_values(option), "limit": limit, "episodes": episode, "families": family}
    given |= {"token_cap": token_cap, "backend": backend, "task_steps": task_steps, "renderer": renderer}
    given |= {"one_twin": one_twin or None, "perceiver": perceiver, "senses": sense, "noise": noise}
    given |= {"seed": seed, "label": label}
    campaign, resources = read_campaign(config, given), Resources(workers, threads, ray, gpu_share, timeout)
    opened, runs = open_dataset(dataset), {}
    for name, asked in campaign.items():  # A mistake in the last run must not wait for the others to end.
        with _naming(name):
            entrant = setup_of(opened, asked).entrant
            select(opened, asked)
        if entrant.needs_frames and not (asked.track or entrant.model or entrant.perceiver):
            warn("On the vision track, which is the default, `step.seen` is empty. --track captioned fills it.")
    if out and "" not in campaign and (out / "run.json").exists():
        raise InputError(f"--out: {out} holds a run, and {config} lists several. Choose a new folder.")
    for name, asked in campaign.items():
        with _naming(name):
            if dry_run or out is None:
                runs[name] = estimate(opened, asked, out and out / name, resources)
            else:
                runs[name] = evaluation.evaluate(opened, asked, out / name, resources.executor(opened, asked))
        if not as_json:
            (_print_estimate if dry_run else _print_scores)(runs[name], name)
        if dry_run or out is None:
            for warning in runs[name]["warnings"]:
                warn(f"The estimate may be too low, since {warning}")
        else:
            report_trouble(runs[name], out / name)
    if as_json:
        print_json(runs.get("") or {"runs": runs})
    raise typer.Exit(0 if dry_run or all(run["complete"] for run in runs.values()) else 1)


@contextmanager
def _naming(run: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise (InputError(f"{run}: {error}") if run else error) from None


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("demo"), workers: Workers = None, as_json: Json = False
) -> None:
    """Generate a few episodes and a short life, run the reference agents and EMem on them, and draw one of each."""
    from emem_eval.demo import run_demo

    with executor(workers) as pool:
        made = run_demo(out, pool)
    runs, lived = list(made["runs"].values()), list(made["life"]["runs"].values())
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
        title = f"Success in %, on {runs[0]['episodes']} episodes of the vision track"
        print_table(title, ["agent", *families, "mean", "goal reached", "pair success"], rows)
        say(f"\nOne episode as a picture: {made['picture']}")
        columns = ("mean", "seen", "told")
        rows = [(run["agent"], *(percent(run[column]["success"]) for column in columns)) for run in lived]
        title = f"Success in %, on the {lived[0]['episodes']} tasks of two short lives, on the vision track"
        print_table(title, ["agent", *columns], rows)
        say(f"\nA blind pick scores {percent(lived[0]['mean']['chance'])}. So few tasks cannot rank close agents.")
        say(f"One thread of a life as a picture: {made['life']['picture']}")
        say(f"The same thread in its twin, which has another answer: {made['life']['twin']}")
    for folder, own in (("runs", made["runs"]), ("life-runs", made["life"]["runs"])):
        for name, run in own.items():
            report_trouble(run, out / folder / name)
    raise typer.Exit(0 if all(run["complete"] for run in (*runs, *lived)) else 1)


def estimate_cells(level: dict[str, Any]) -> list[object]:
    return [
        *(f"{level[figure]:,}" for figure in ("calls", "prompt_tokens", "completion_tokens")),
        timedelta(seconds=round(level["seconds"])),
        "-" if level["cost"] is None else f"{level['cost']:,.2f}",
    ]


def _print_estimate(estimate: dict[str, Any], name: str) -> None:
    if not estimate["episodes"]:
        say(f"{name and name + ': '}All {estimate['finished']} episodes are finished. Nothing is left to run.")
        return
    rows = [(level, *estimate_cells(estimate[level])) for level in ("least", "likely", "most")]
    size = f"{estimate['histories']} episodes"
    size += f" with {estimate['episodes']} tasks" if estimate["episodes"] != estimate["histories"] else ""
    title = f"{name and name + ': '}{estimate['agent']}: {size}, {estimate['at_once']} at once"
    print_table(title, ["estimate", *ESTIMATE_COLUMNS], rows)
    if estimate["finished"]:
        say(f"\n`likely` is scaled from the {estimate['finished']} episodes that are finished.")
    elif estimate["most"]["calls"]:
        say("\nReply lengths are assumed, and so is the speed: a hosted model's, which a CPU is far from.")
        say("To measure both, first run --limit 8 into --out.")
    if estimate["most"]["calls"] and estimate["most"]["cost"] is None:
        say("For a cost, give --option model.input_price=P --option model.output_price=P, per million tokens.")


def _print_scores(summary: dict[str, Any], run: str) -> None:
    from emem_bench.env.senses import Sensors

    recorded = summary["backend"] == "none"
    metrics = ["success", "chance"] if recorded else list(summary["mean"])
    columns = ["choice accuracy", "chance"] if recorded else [metric.replace("_", " ") for metric in metrics]
    senses = {sense: summary[sense] for sense in ("seen", "told") if sense in summary}
    groups = {**summary["families"], **senses, "mean": summary["mean"] | {"episodes": summary["episodes"]}}
    rows = [(name, row.get("episodes", ""), *(percent(row[one]) for one in metrics)) for name, row in groups.items()]
    drawn = "recorded episodes" if recorded else f"{summary['backend']} back end, {summary['renderer']}"
    title = f"{summary['label']}, in %: {summary['track']} track, {drawn}"
    title = ", ".join([title, *Sensors(summary["senses"], summary["noise"]).phrases()])
    print_table(
        f"{run}: {title}" if run else title,
        ["family", "tasks" if senses or recorded else "episodes", *columns],
        rows,
    )
    if "note" in summary:
        say(f"\n{summary['note']}")
    for family, marks in summary.get("marks", {}).items():
        say(f"Choices in {family}: " + ", ".join(f"{percent(share)}% {name}" for name, share in marks.items()))
    say("\nEndings: " + ", ".join(f"{name} {count}" for name, count in summary["endings"].items() if count))
    if (evidence := summary["evidence"])["recall"] is not None:
        say(f"Evidence: recall {percent(evidence['recall'])}%, precision {percent(evidence['precision'])}%")
    if summary["respelled_actions"]:
        say(f"Respelled actions: {summary['respelled_actions']:,}")
    if summary["lost_writes"]:
        say(f"Lost writes: {summary['lost_writes']:,}")
    if (kept := summary["kept_bytes"])["most"] is not None:
        say(f"Kept: {kept['mean']:,.0f} bytes at a task on average, {kept['most']:,} at most")
    if (usage := summary["usage"])["calls"]:
        say(
            f"Model: {usage['calls']:,} calls, {usage['prompt_tokens']:,} tokens in, "
            f"{usage['completion_tokens']:,} out, {summary['frames_sent']:,} frames, "
            f"{usage['seconds'] / usage['calls']:.2f} s a call, {usage['unreadable']} unreadable replies"
        )
    if (spent := summary["spent"])["calls"] != usage["calls"]:
        tokens = spent["prompt_tokens"] + spent["completion_tokens"]
        say(f"With unfinished episodes and earlier attempts: {spent['calls']:,} calls, {tokens:,} tokens")
    if summary["cost"] is not None:
        say(f"Cost: {summary['cost']:,.2f}")


def report_trouble(summary: dict[str, Any], out: Path) -> None:
    from emem_eval.scoring.run import Run

    troubled = [result for result in Run(out).results().values() if result.message and result.ending != "gave_up"]
    for (ending, message), count in Counter((r.ending, r.message) for r in troubled).most_common(_MESSAGES_SHOWN):
        unit = "tasks" if summary["episodes"] > summary["histories"] else "episodes"
        warn(f"{count} of {summary['episodes']} {unit} ended in {ending}: {message}")
    if troubled:
        warn(f"They count as failures. Their traces are in {out / 'traces'}.")
    if summary["lost_writes"]:
        warn(f"{summary['lost_writes']:,} writes to memory were lost. The `lost_write` events in the traces say why.")
    if summary["dropped"]:
        warn(f"The server refused these fields, so they were dropped: {', '.join(summary['dropped'])}.")
    if not summary["complete"]:
        reason = f": {summary['stopped']}" if summary["stopped"] else ""
        warn(f"The run is incomplete{reason}. What was finished is kept: run the same command again to resume.")
