"""Commands that make supervision data and train on it."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from emem_agent import InfrastructureError, InputError
from emem_agent.extras import require
from emem_bench.cli.options import DatasetArgument, Json, Ray, Workers, executor, key_values
from emem_bench.cli.output import percent, print_json, print_table, say, warn

if TYPE_CHECKING:
    from emem_bench.jobs.contract import Executor

_FOR_TRAINING = ("torch", "transformers", "accelerate", "peft", "trl", "datasets", "pyarrow", "matplotlib")
Decides = Annotated[
    list[str] | None,
    typer.Option(metavar="write|query|act", help="What the student decides; repeatable. The rules do the rest."),
]
Threads = Annotated[int, typer.Option(min=1, metavar="N", help="Pairs at once in each process, for a student.")]


def export_sft(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the rows go. The same command resumes there.")],
    track: Annotated[
        str | None, typer.Option(metavar="vision|captioned", help="What the student is shown. Default: vision.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="For EMem, as you will give it to eval; repeatable.")
    ] = None,
    teacher: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="A run of EMem with a model, on this dataset. Default: the rules teach."),
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="This model decides, and its mistakes are labelled."),
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The student's server.")] = None,
    decides: Decides = None,
    threads: Threads = 1,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write EMem's prompts and a teacher's replies as Parquet rows, for `train`."""
    require("train", "export sft", "pyarrow")
    from emem_bench.datasets.opening import open_dataset
    from emem_train.data import export

    shown: Any = track and track.strip().lower()
    if shown not in (None, "vision", "captioned"):
        raise InputError(f"--track: give vision or captioned, not {track!r}")
    counts = export.export_sft(
        open_dataset(dataset),
        out,
        track=shown,
        options=key_values(option),
        teacher=teacher,
        executor=_executor_for(student, workers, threads, ray),
        student=student,
        base_url=base_url,
        decides=decides or (),
    )
    if as_json:
        return print_json(counts)
    for kind, cases in counts["kinds"].items():
        say(f"{kind:6}{sum(cases.values()):8,}   " + ", ".join(f"{case} {count:,}" for case, count in cases.items()))
    return say(
        f"{counts['rows']:,} rows of the {counts['track']} track in {out}. "
        f"{counts['successful']:,} of {counts['rollouts']:,} rollouts succeeded."
    )


def _executor_for(student: str | None, workers: int | None, threads: int, ray: str | None) -> "Executor":
    """Each worker loads its own copy of an hf/ model."""
    local = (student or "").strip().startswith("hf/")
    workers = 1 if local and workers is None and ray is None else workers
    return executor(workers, ray=ray, threads=threads, gpus=float(local))


def describe_rows(folder: Path, as_json: bool) -> None:
    """What `stats` prints for the folder that `export sft` wrote."""
    require("train", "stats on rows", "pyarrow")
    from emem_train.data.statistics import row_statistics
    from emem_train.data.supervision import Supervision

    figures = row_statistics(Supervision(folder))
    if as_json:
        return print_json(figures)
    say(f"{figures['rows']:,} rows of the {figures['track']} track, from {figures['pairs']:,} pairs of twins.")
    kinds, counts = figures["kinds"].items(), ("rows", "distinct_replies", "median_prompt", "median_reply", "frames")
    lines = [(kind, *(f"{some[key]:,.0f}" for key in counts), percent(some["commonest_share"])) for kind, some in kinds]
    heads = [*(key.replace("_", " ") for key in counts), "commonest reply %"]
    print_table("Decisions, with lengths in characters", ["decision", *heads], lines)
    for key, title in ("cases", "Cases"), ("fields", "Rows whose reply has each field"):
        rows = [(f"{kind}: {name}", f"{count:,}") for kind, some in kinds for name, count in some[key].items()]
        print_table(title, [key[:-1], "rows"], rows)
    return None


def rounds(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="That of `train`. Its run is finished first.")],
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the rounds go. The same command resumes there.")],
    count: Annotated[int, typer.Option("--rounds", min=1, metavar="N", help="A larger number goes on.")] = 1,
    episodes: Annotated[int, typer.Option(metavar="N", help="How many the student plays in a round.")] = 64,
    decides: Decides = None,
    learning_rate: Annotated[float | None, typer.Option(help="Default: a quarter of the config's.")] = None,
    threads: Threads = 16,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Let a trained model play training homes, label its mistakes, and train on."""
    require("train", "rounds", *_FOR_TRAINING)
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.storage.config import settle
    from emem_train.sft.config import Training

    asked, opened = settle(Training, config, {}), open_dataset(dataset)
    given: dict[str, Any] = {"episodes": episodes, "decides": decides or (), "learning_rate": learning_rate}
    with redirect_stdout(sys.stderr):
        from emem_train.rounds import run_rounds

        done = run_rounds(
            asked, opened, out, lambda: _executor_for("hf/", workers, threads, ray), rounds=count, **given
        )
    if as_json:
        return print_json(done)
    lines = [
        (str(one["round"]), f"{one['successful']} of {one['rollouts']}", f"{one['rows']:,}", str(one.get("steps", 0)))
        for one in done["rounds"]
    ]
    print_table("Rounds", ["round", "tasks won before it", "rows added", "steps"], lines)
    return say(f"\nThe latest model is in {done['model']}. Its README.md gives the command that evaluates it.")


def train(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="Settings in YAML. Options override them.")],
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that `export sft` wrote.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the model goes. The same command resumes there.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="The model to start from.")] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="Train for N steps, in place of epochs.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check and count the rows, and estimate memory. Loads no weights.")
    ] = False,
    time_steps: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Time N steps with random weights, and keep nothing."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fine-tune a model on EMem's three decisions, with LoRA or in full."""
    require("train", "train", *_FOR_TRAINING)
    from emem_bench.storage.config import settle
    from emem_train.sft.config import Training

    if dry_run and time_steps:
        raise InputError("--dry-run and --time-steps: give one or the other")
    asked = settle(Training, config, {"data": data, "out": out, "model": model, "steps": steps})
    show: Callable[[dict[str, Any]], None]
    with redirect_stdout(sys.stderr):  # transformers prints notices, which would spoil the JSON.
        from emem_train.sft import sizing, training

        if dry_run:
            figures, show = sizing.dry_run(asked), _print_plan
        elif time_steps:
            figures, show = sizing.time_steps(asked, time_steps), _print_timing
        else:
            figures, show = training.train(asked), _print_losses
    if figures:  # Of several processes, the first speaks.
        if asked.validation_rows and figures.get("validation_rows") == 0:
            warn(f"There is no validation: a pair of twins is more than a quarter of {asked.data}.")
        print_json(figures) if as_json else show(figures)


def _print_plan(plan: dict[str, Any]) -> None:
    columns = ("rows", "tokens", "supervised", "longest")
    rows = [(name, *(f"{some[key]:,}" for key in columns)) for name, some in (plan["kinds"] | {"all": plan}).items()]
    print_table("Training rows", ["decision", *columns], rows)
    say(f"\n{plan['steps']:,} steps, and {plan['validation_rows']:,} rows for validation.")
    say(f"{plan['trained_parameters']:,} parameters are trained. The base model has {plan['parameters']:,}.")
    parts = [(name, f"{size:.1f}") for name, size in plan["memory_gib"].items()]
    print_table("Estimated memory of one device, without FSDP. --time-steps measures it.", ["part", "GiB"], parts)


def _print_timing(timing: dict[str, Any]) -> None:
    say(
        f"{timing['processes']} x {timing['device']}: {timing['seconds_per_step']:.2f} s a step, "
        f"{timing['tokens_per_second']:,.0f} tokens/s, and a peak of {timing['peak_gib']:.1f} GiB in the first process."
    )
    say(f"At that pace the {timing['steps']:,} steps take {timing['hours']:.1f} hours, less validation.")


def _print_losses(summary: dict[str, Any]) -> None:
    groups = {"training": summary["loss"]} | {f"validation: {k}": ends for k, ends in summary["validation"].items()}
    rows = [(name, f"{ends['first']:.4f}", f"{ends['last']:.4f}") for name, ends in groups.items()]
    print_table(f"Loss, over {summary['steps']:,} steps", ["rows", "first", "last"], rows)
    if success := summary.get("success"):
        ends = "{:.1f} to {:.1f}"
        lines = [
            (str(one["step"]), str(one["n"]), percent(one["value"]), ends.format(100 * one["low"], 100 * one["high"]))
            for one in success
        ]
        print_table("Validation episodes", ["step", "tasks", "success %", "95% interval"], lines)
    made = "model" if summary["method"] == "full" else "adapter"
    say(f"\nThe {made} is in {summary['out']}. Its README.md gives the command that evaluates it.")
    if summary["merged"]:
        say(f"The merged model is in {summary['merged']}.")


def grade(
    rows: Annotated[Path, typer.Argument(metavar="ROWS", help="The folder that `export sft` wrote.")],
    model: Annotated[str, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="The model to ask.")],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most N rows. Default: all.")] = None,
    threads: Annotated[int, typer.Option(min=1, metavar="N", help="Requests at once.")] = 1,
    option: Annotated[
        list[str] | None, typer.Option(metavar="model.KEY=VALUE", help="For the model, as in eval; repeatable.")
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="write|query|act", help="Only these decisions; repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say how often a model's replies to exported rows are valid, and how often they are the teacher's."""
    require("train", "grade", "pyarrow")
    from emem_agent.models import ModelSpec, connect, preflight
    from emem_bench.errors import IncompleteError
    from emem_train import grading
    from emem_train.data.lessons import kinds_named
    from emem_train.data.supervision import Supervision

    kinds = kinds_named(kind or (), "kind")
    try:
        supervision, client = Supervision(rows), connect(ModelSpec.parse(model, base_url, key_values(option)))
        preflight(client, supervision.vision)
        rates = grading.grade(supervision, client, limit=limit, threads=threads, kinds=kinds)
    except InfrastructureError as error:
        raise IncompleteError(str(error)) from error
    print_json(rates) if as_json else _print_grades(rates)


def _print_grades(rates: dict[str, Any]) -> None:
    def between(ends: list[float] | None, scale: int, places: int) -> str:
        return " to ".join(f"{scale * end:.{places}f}" for end in ends) if ends else "-"

    def cases(some: dict[str, Any]) -> dict[str, Any]:
        return dict(some["cases"]) | ({"all under way": some["under_way"]} if "under_way" in some else {})

    lines = [
        (name, f"{few['rows']:,}", percent(few["valid"]), percent(few["correct"]), between(few["interval"], 100, 1))
        for kind, some in rates.items()
        for name, few in [(kind, some), *((f"  {case}", few) for case, few in cases(some).items())]
    ]
    print_table("Replies, decoded freely", ["decision", "rows", "valid %", "correct %", "95% interval"], lines)
    sights = [
        (name, f"{some['count']:,}", f"{some['f1']:.2f}", between(some["interval"], 1, 2))
        for key, name in (("objects", "all"), ("new_objects", "not named in the prompt"))
        if (some := rates.get("write", {}).get(key))
    ]
    if sights:
        print_table("Objects with their supports", ["objects", "in the labels", "F1", "95% interval"], sights)


def train_detector(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where it all goes. The same command resumes there.")],
    frames: Annotated[int, typer.Option(help="How many to draw. A thousand take 260 MB of disk.")] = 20000,
    finder_steps: Annotated[int, typer.Option(help="In all. A larger number in the same folder goes on.")] = 5500,
    namer_steps: Annotated[int, typer.Option(help="Likewise, for the network that names crops.")] = 9000,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    as_json: Json = False,
) -> None:
    """Train the `builtin` perceiver from scratch, on frames of the train split's rooms."""
    require("train", "train-detector", "torch", "onnx")
    from emem_train.detector import training

    weights = training.train_detector(out, training.DetectorRecipe(frames, finder_steps, namer_steps, seed), warn)
    if as_json:
        return print_json({"weights": str(weights)})
    return say(f"The weights and their card are in {weights}. To use them, set EMEM_DETECTOR to that folder.")


COMMANDS = {
    "train": train,
    "rounds": rounds,
    "grade": grade,
    "train-detector": train_detector,
    "export sft": export_sft,
}
