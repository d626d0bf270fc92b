"""Commands that make and inspect datasets."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from emem_agent.extras import require
from emem_bench.cli.options import Config, DatasetArgument, Json, Noise, Ray, UnityBuild, Workers, executor, key_values
from emem_bench.cli.output import print_json, print_table, say, warn

_HOUSES_SHOWN = 30
_LABELS = {"episodes": "tasks", "seen_share": "seen", "short_gap_share": "gaps under 100"}


def generate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the dataset goes. The same command resumes there.")],
    config: Config = None,
    suite: Annotated[str | None, typer.Option(metavar="standard|life", help="Default: standard.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Standard: an even number. Default: 40.")] = None,
    lives: Annotated[int | None, typer.Option(metavar="N", help="Life: an even number. Default: 8.")] = None,
    days: Annotated[int | None, typer.Option(metavar="N", help="Life: from 2 to 60. Default: 7.")] = None,
    family: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeatable. A life also takes file.py:Class. Default: all of the suite's."),
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="Life: candidates, changes, gap, clutter, decoys, tasks_a_day, wordings, categories; repeatable.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: 0.")] = None,
    split: Annotated[str | None, typer.Option(metavar="test|val|train", help="Default: test.")] = None,
    homes: Annotated[
        list[str] | None, typer.Option(metavar="ithor|procthor-10k|PATH", help="Repeatable. Default: ithor.")
    ] = None,
    history_steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Standard: up to 10,000. Default: about 80, or 110 for generalization."),
    ] = None,
    backend: Annotated[str | None, typer.Option(metavar="embedded|ai2thor", help="Default: embedded.")] = None,
    unity_build: UnityBuild = None,
    frames: Annotated[
        bool, typer.Option("--frames", help="Store history frames, rather than draw them later.")
    ] = False,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Generate episodes, as twins."""
    from emem_bench.datasets import generation
    from emem_bench.jobs.choice import RENDERING_SHARE

    given: dict[str, Any] = {"episodes": episodes, "families": family, "seed": seed, "split": split, "homes": homes}
    given |= {"history_steps": history_steps, "backend": backend, "frames": frames or None}
    given |= {"suite": suite, "lives": lives, "days": days, "options": key_values(option)}
    recipe = generation.read_recipe(config, given)
    gpus = RENDERING_SHARE if recipe.backend == "ai2thor" else 0
    dataset = generation.generate(recipe, out, executor(workers, ray=ray, gpus=gpus))
    count, rejections = 2 * len(dataset.listings), dataset.rejections()
    for reason, times in rejections.items():
        if reason.startswith(("house skipped", "home skipped")):
            warn(f"{reason} ({times} times)")
    if as_json:
        print_json({"dataset": str(out), "episodes": count, "digest": dataset.digest, "rejections": rejections})
    else:
        say(f"{count} {_noun(dataset.suite)} in {out}, digest {dataset.digest}")


def validate(dataset: DatasetArgument, workers: Workers = None, ray: Ray = None, as_json: Json = False) -> None:
    """Check every file, then replay and solve every episode. Exits with 1 on any problem."""
    from emem_bench.datasets import validation
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.env.contract import episode_ids

    opened = open_dataset(dataset, strict=False)
    problems = validation.validate(opened, executor(workers, ray=ray))
    count = sum(len(episode_ids(pair)) for pair in opened.listings)
    if as_json:
        print_json({"valid": not problems, "episodes": count, "problems": problems})
    else:
        say(
            "\n".join(problems) or f"All {count} {_noun(opened.suite)} are whole, replay, and are solved by the oracle."
        )
    raise typer.Exit(1 if problems else 0)


def stats(dataset: DatasetArgument, as_json: Json = False) -> None:
    """Count what a dataset holds, or the rows that `export sft` wrote."""
    from importlib.metadata import entry_points

    from emem_bench.datasets.opening import open_dataset
    from emem_bench.datasets.statistics import statistics

    for other in entry_points(group="emem_bench.describers"):  # Packages above this one make folders of their own.
        if (folder := Path(dataset).expanduser()).joinpath(f"{other.name}.json").is_file():
            other.load()(folder, as_json)
            return None
    figures = statistics(open_dataset(dataset))
    if as_json:
        return print_json(figures)
    labels = {} if figures["suite"] == "standard" else _LABELS

    def label(name: str) -> str:
        return labels.get(name, name.replace("_", " "))

    totals = {label(name): _figure(name, value) for name, value in figures.items() if not isinstance(value, dict)}
    for name, text in totals.items():
        say(f"{name:{max(map(len, totals)) + 2}}{text}")
    families = figures["families"].items()
    columns = [name for name, value in next(iter(families))[1].items() if not isinstance(value, dict)]
    rows = [(name, *(_figure(column, row[column]) for column in columns)) for name, row in families]
    print_table("Families", ["family", *map(label, columns)], rows)
    variants = [(f"{name}: {variant}", count) for name, row in families for variant, count in row["variants"].items()]
    if houses := list(figures["houses"].items()):
        more = f", the first {_HOUSES_SHOWN} of {len(houses)}: --json has all" * (len(houses) > _HOUSES_SHOWN)
        print_table(f"Houses{more}", ["house", _noun(figures["suite"])], houses[:_HOUSES_SHOWN])
    for reason, count in figures.get("skipped", {}).items():
        say(f"\nTasks skipped: {count}, since {reason}.")
    return print_table("Variants", ["variant", label("episodes")], variants) if variants else None


def _figure(name: str, value: Any) -> str:
    if name.endswith(("_share", "chance")):
        return f"{value:.0%}"
    return "-" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _noun(suite: str) -> str:
    return "lives" if suite == "life" else "episodes"


def export_hf(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Option(metavar="DIR")],
    rejected: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A review saved by `view`, or ids of episodes. Their pairs go."),
    ] = None,
    workers: Workers = None,
    ray: Ray = None,
    no_frames: Annotated[
        bool, typer.Option("--no-frames", help="Leave the frames out. `eval` then draws them as it runs.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write Parquet tables of episodes and frames, and a dataset card, for the Hugging Face Hub."""
    require("parquet", "export hf", "pyarrow")
    from emem_bench.datasets.hub import export
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.datasets.review import read_review

    opened = open_dataset(dataset)
    review = read_review(rejected, opened) if rejected else None
    exported = export.export_hf(opened, out, executor(workers, ray=ray), review, no_frames)
    count, dropped = 2 * len(exported.listings), 2 * (len(opened.listings) - len(exported.listings))
    if as_json:
        print_json({"dataset": str(out), "episodes": count, "dropped": dropped, "digest": exported.digest})
    else:
        say(f"{count} {_noun(opened.suite)} in {out} ({dropped} dropped). Its README.md has the upload command.")


def export_coco(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The same command resumes there.")],
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take one step in N.")] = 1,
    sense: Annotated[Literal["depth"] | None, typer.Option(help="Write each frame's depth too.")] = None,
    noise: Noise = "none",
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write the frames of a train or val dataset, with boxes and masks in COCO's format."""
    from emem_bench.datasets import coco
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.env.senses import Sensors

    sensors = Sensors((sense,) if sense else (), noise)
    counts = coco.export_coco(open_dataset(dataset), out, executor(workers, ray=ray), every=every, sensors=sensors)
    if as_json:
        print_json({"annotations_file": str(out / coco.ANNOTATIONS), **counts})
    else:
        say(f"{counts['images']:,} frames with {counts['annotations']:,} objects in {out / coco.ANNOTATIONS}")
