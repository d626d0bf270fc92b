"""The command that scores a perceiver without an agent."""

from typing import Annotated

import typer

from emem_bench.cli.options import DatasetArgument, Json, Noise, Workers, executor, key_values
from emem_bench.cli.output import percent, print_json, print_table, say
from emem_eval.commands.sample import OneTwin, SampleLimit, open_sample

_ROWS = (
    ("clue_kind", "Fair clues found, with the right kind", "clues"),
    ("clue_recall", "  and the right colour", "clues"),
    ("clue_support", "  and the right support, named in full", "clues"),
    ("device_state", "Devices that are clues, with the right state", "device_clues"),
    ("precision_kind", "Reports that have the right kind", "reports"),
    ("precision", "  and the right colour (precision)", "reports"),
    ("item_precision", "The same, of items alone", "item_reports"),
)


def perceive(
    dataset: DatasetArgument,
    perceiver: Annotated[
        str, typer.Option(metavar="NAME", help="builtin, hf/NAME, module:Class or file.py:Class.")
    ] = "builtin",
    option: Annotated[
        list[str] | None, typer.Option(metavar="perceiver.KEY=VALUE", help="For the perceiver; repeatable.")
    ] = None,
    noise: Noise = "none",
    every: Annotated[
        int, typer.Option(min=1, metavar="N", help="Show the frames of the clues, and of one step in N.")
    ] = 10,
    limit: SampleLimit = None,
    one_twin: OneTwin = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Score a perceiver on a dataset's histories: the clues that it finds, and its precision."""
    from emem_bench.env.senses import Sensors
    from emem_eval.scoring.perception import score_perceiver

    opened, episodes = open_sample(dataset, limit, one_twin)
    sensors = Sensors(noise=noise)
    with executor(workers) as pool:
        scores = score_perceiver(opened, perceiver, episodes, pool, sensors, every, key_values(option))
    if as_json:
        return print_json(scores)
    rows = [(label, percent(scores[rate]), scores[count]) for rate, label, count in _ROWS]
    print_table(f"{perceiver} on {scores['frames']} frames of {scores['episodes']} episodes", ["", "%", "of"], rows)
    if scores["clue_overlap"]:
        say(f"\nThe boxes of the clues that were found overlap the true ones by {scores['clue_overlap']:.2f}.")
    return None
