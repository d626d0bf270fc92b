"""Reporting a run to TensorBoard and to Weights & Biases.

transformers' own callbacks begin a new curve whenever a run is resumed, and put all runs of one process on one curve.
"""

import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from emem_agent import InputError
from emem_agent.extras import require
from emem_bench.storage.files import write_atomically
from emem_train.data.rows import KINDS
from emem_train.sft.config import Training

Report = Callable[[int, Mapping[str, float]], None]
"""Takes a step, and figures by their names."""

_NAMES = {name: f"train/{name}" for name in ("loss", "grad_norm", "learning_rate")}
_NAMES |= {f"eval_{kind}_loss": f"validation/{kind}_loss" for kind in KINDS} | {"success": "validation/success"}


def require_trackers(config: Training) -> None:
    for name in config.report_to:
        require(name, f"report_to: {name}", name)


@contextmanager
def tracking(config: Training, done: int) -> Iterator[Report]:
    """`done` is the step that the run goes on from. Figures go by the trainer's names, and others are left out."""
    with ExitStack() as held:
        opening = {"tensorboard": _tensorboard, "wandb": _wandb}
        trackers = [held.enter_context(opening[name](config, done)) for name in config.report_to]

        def report(step: int, figures: Mapping[str, float]) -> None:
            if named := {_NAMES[name]: value for name, value in figures.items() if name in _NAMES}:
                for tracker in trackers:
                    tracker(step, named)

        yield report


@contextmanager
def _tensorboard(config: Training, done: int) -> Iterator[Report]:
    from torch.utils import tensorboard

    # The steps that a killed run took after its last checkpoint are taken again, so TensorBoard is told to drop them.
    writer_class: Any = tensorboard.SummaryWriter
    with writer_class(config.out / "tensorboard", purge_step=done and done + 1) as writer:

        def report(step: int, figures: Mapping[str, float]) -> None:
            for name, value in figures.items():
                writer.add_scalar(name, value, step)
            writer.flush()

        yield report


@contextmanager
def _wandb(config: Training, done: int) -> Iterator[Report]:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    if not (stored_id := config.out / "wandb" / "run-id").exists():
        write_atomically(stored_id, secrets.token_hex(8).encode())
    try:
        run = wandb.init(
            project=os.environ.get("WANDB_PROJECT") or "emem-bench",
            name=os.environ.get("WANDB_NAME") or "/".join(config.out.resolve().parts[-2:]),
            id=stored_id.read_text().strip(),
            resume="allow",
            reinit="create_new",
            dir=config.out,
            config=config.identity(),
            settings=wandb.Settings(console="off"),
        )
    except wandb.Error as error:
        raise InputError(
            f"report_to: wandb could not start: {error}\nRun `wandb login`, or set WANDB_MODE=offline."
        ) from error
    with run:
        run.define_metric("*", step_metric="step")  # Its own step may not go back, as that of a resumed run does.
        yield lambda step, figures: run.log({**figures, "step": step})
