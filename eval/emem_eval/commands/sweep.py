"""The command that runs a grid of evaluations."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from emem_agent import InputError
from emem_bench.cli.options import Json, Ray, UnityBuild, Workers, key_values
from emem_bench.cli.output import as_flags, percent, print_json, print_table, say, warn
from emem_eval.commands import evaluation as single


def _axis(metavar: str) -> Any:
    return typer.Option(metavar=metavar, help="Only this one of the config's, or this in their place; repeatable.")


def sweep(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="The grid, in YAML. Options override it.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the runs go; needed unless --dry-run. The same command resumes there."),
    ] = None,
    dataset: Annotated[list[str] | None, _axis("DATASET")] = None,
    track: Annotated[list[str] | None, _axis("vision|captioned")] = None,
    agent: Annotated[list[str] | None, _axis("NAME")] = None,
    model: Annotated[list[str] | None, _axis("openai/NAME|hf/NAME_OR_PATH")] = None,
    seed: Annotated[list[int] | None, _axis("N")] = None,
    base_url: single.BaseUrl = None,
    option: single.AgentOptions = None,
    limit: single.Limit = None,
    one_twin: single.OneTwin = False,
    token_cap: Annotated[
        int | None, typer.Option(metavar="N", help="Stop each run once it has spent N tokens.")
    ] = None,
    dry_run: single.DryRun = False,
    unity_build: UnityBuild = None,
    workers: Workers = None,
    threads: single.Threads = None,
    ray: Ray = None,
    gpu_share: single.GpuShare = None,
    timeout: single.Timeout = None,
    as_json: Json = False,
) -> None:
    """Run a grid of agents, models, options, tracks, datasets and seeds. Exits with 1 if a run failed."""
    from emem_eval.runner.grid import read_sweep
    from emem_eval.runner.resources import Resources
    from emem_eval.runner.sweep import sweep

    if out is None and not dry_run:
        raise InputError("--out: name a folder for the runs, or give --dry-run")
    given: dict[str, Any] = {"dataset": dataset, "track": track, "agent": agent, "model": model, "seeds": seed}
    given |= {"base_url": base_url, "options": key_values(option), "limit": limit, "one_twin": one_twin or None}
    cells = read_sweep(config, given | {"token_cap": token_cap})
    numbers = {name: number for number, name in enumerate(cells, 1)}

    def ended(name: str, run: dict[str, Any]) -> None:
        if dry_run or out is None:
            for warning in run["warnings"]:
                warn(f"{name}: the estimate may be too low, since {warning}")
        else:
            warn(f"Run {numbers[name]} of {len(cells)}, {name}: {run['episodes']:,} of {run['wanted']:,} tasks")
            single.report_trouble(run, out / name)

    swept = sweep(cells, out, Resources(workers, threads, ray, gpu_share, timeout), dry_run=dry_run, ended=ended)
    swept["failed"] = {name: as_flags(reason) for name, reason in swept["failed"].items()}
    if as_json:
        print_json(swept)
    elif dry_run or out is None:
        _print_estimates(swept)
    else:
        _print_runs(swept, list(cells), out)
    if swept["failed"]:
        warn(f"\n{len(swept['failed'])} of {len(cells)} runs {'cannot start' if dry_run else 'failed'}:")
        for name, reason in swept["failed"].items():
            warn(f"  {name}: {reason}")
        if not dry_run:
            warn("What was finished is kept: run the same command again to resume.")
    raise typer.Exit(0 if swept["complete"] else 1)


def _print_estimates(swept: dict[str, Any]) -> None:
    runs, columns = swept["runs"], single.ESTIMATE_COLUMNS
    rows = [
        (name, f"{run['episodes']:,}", run["basis"], *single.estimate_cells(run["likely"]))
        for name, run in runs.items()
    ]
    print_table("What each run still needs, by the likely estimate", ["run", "tasks", "basis", *columns], rows)
    totals = [(level, *single.estimate_cells(total)) for level, total in swept["total"].items()]
    print_table(f"These {len(runs)} runs, one after another", ["estimate", *columns], totals)
    if any(run["basis"] == "assumed" and run["most"]["calls"] for run in runs.values()):
        say("\nWhere the basis is assumed, so are reply lengths and the speed: a hosted model's.")
        say("To measure both, first run the sweep with a small --limit into --out.")
    _say_unpriced(swept)


def _print_runs(swept: dict[str, Any], names: list[str], out: Path) -> None:
    def cells(name: str) -> list[object]:
        state = "FAILED" if name in swept["failed"] else "done"
        if not (run := swept["runs"].get(name)):
            return [state, *"----"]
        state = state if run["complete"] else "INCOMPLETE"
        tokens = run["spent"]["prompt_tokens"] + run["spent"]["completion_tokens"]
        return [state, f"{run['episodes']:,}", *(percent(run["mean"][n]) for n in ("success", "chance")), f"{tokens:,}"]

    columns = ["run", "state", "tasks", "success, %", "chance, %", "tokens"]
    print_table(f"The runs in {out}", columns, [(name, *cells(name)) for name in names])
    if (cost := swept["total"]["cost"]) is not None:
        say(f"\nCost: {cost:,.2f}")
        _say_unpriced(swept)
    if others := swept["others"]:
        say(f"\n{out} also holds {len(others)} runs that this command did not ask for, such as {others[0]}.")
    say(f"\nFor a table: emem-bench report {shlex.quote(str(out))} --table mean")


def _say_unpriced(swept: dict[str, Any]) -> None:
    if unpriced := swept["unpriced"]:
        say(f"The cost leaves out {len(unpriced)} runs whose models have no prices, such as {unpriced[0]}.")
        say("Give each model the options model.input_price and model.output_price, per million tokens.")
