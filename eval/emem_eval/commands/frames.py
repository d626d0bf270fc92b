"""The command that scores the choice of frames without a model."""

from typing import Annotated

import typer

from emem_bench.cli.options import DatasetArgument, Json, Noise, Workers, executor
from emem_bench.cli.output import percent, print_json, print_table, say
from emem_eval.commands.sample import OneTwin, SampleLimit, open_sample


def choose_frames(
    dataset: DatasetArgument,
    novelty: Annotated[
        float | None, typer.Option(min=0, max=255, metavar="N", help="As emem's option. A lower one sends more.")
    ] = None,
    noise: Noise = "none",
    limit: SampleLimit = None,
    one_twin: OneTwin = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Count the frames that EMem would send to a model, and the deciding sights among them."""
    from emem_agent.perception.choosing import NOVELTY
    from emem_bench.env.senses import Sensors
    from emem_eval.scoring.frame_choice import score_frame_choice

    opened, episodes = open_sample(dataset, limit, one_twin)
    sensors = Sensors(noise=noise)
    with executor(workers) as pool:
        scores = score_frame_choice(opened, episodes, pool, sensors, NOVELTY if novelty is None else novelty)
    if as_json:
        return print_json(scores)
    rows = [
        (name, row["sights"], row["kept"], percent(row["kept"] / row["sights"] if row["sights"] else None))
        for name, row in (scores["families"] | {"all": scores}).items()
    ]
    title = ", ".join([f"Deciding sights in {scores['episodes']} episodes", *sensors.phrases()])
    print_table(title, ["family", "sights", "kept", "%"], rows)
    return say(
        f"\nSent: {scores['sent']:,} of {scores['frames']:,} frames, which is {percent(scores['sent_share'])}%, and "
        f"{percent(scores['most_sent_share'])}% at most in one episode. "
        f"Choosing took {1000 * scores['seconds_a_frame']:.1f} ms a step."
    )
