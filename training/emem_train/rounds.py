"""Learning from a student's own mistakes, after DAgger (Ross, Gordon and Bagnell, 2011). The same call resumes."""

import os
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.opening import open_dataset
from emem_bench.jobs.contract import Executor
from emem_bench.storage.folder import claim
from emem_train.data.export import export_sft
from emem_train.data.leakage import refuse_test_content, refuse_unfit
from emem_train.data.lessons import kinds_named
from emem_train.data.supervision import Supervision
from emem_train.sft.checkpoints import ADAPTER
from emem_train.sft.config import Training
from emem_train.sft.course import divide
from emem_train.sft.training import train

MANIFEST = "rounds"
_GENTLER = 0.25  # A round is short, and at the first run's rate it would undo more than it has time to mend.


def run_rounds(
    config: Training,
    dataset: Dataset,
    out: Path,
    executor: Callable[[], Executor],
    *,
    rounds: int = 1,
    episodes: int = 64,
    decides: Sequence[str] = (),
    learning_rate: float | None = None,
) -> dict[str, Any]:
    """Finishes `config`'s own run first. Each round plays the next `episodes` of `dataset`, and trains on."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError(
            "rounds run in one process. On several GPUs, take turns at `emem-bench export sft --student` and `train`."
        )
    if episodes < 2 or episodes % 2:
        raise InputError(f"`episodes`: they come as twins, so give an even number from 2, not {episodes}")
    if learning_rate is not None and not 0 < learning_rate < float("inf"):
        raise InputError(f"`learning_rate`: give a number above 0, not {learning_rate:g}")
    taught, kinds = Supervision(config.data), kinds_named(decides)
    pairs, rate = _pairs_to_play(config, taught, dataset), learning_rate or _GENTLER * config.learning_rate
    shown: dict[str, Any] = {name: taught.settings[name] for name in ("track", "options")}
    settings: dict[str, Any] = {"training": config.identity(), "data": taught.digest, "dataset": dataset.digest}
    settings |= {"episodes": episodes, "decides": kinds, "learning_rate": rate}
    turns, student, mistakes, done = cycle(pairs), config.out, list(config.mistakes), []
    with claim(out, MANIFEST, settings, format=2):
        train(config)
        for number in range(1, rounds + 1):
            folder, chosen = out / f"round-{number}", list(islice(turns, min(episodes // 2, len(pairs))))
            played: dict[str, Any] = {"student": f"hf/{student.resolve()}", "decides": kinds, "pairs": chosen}
            counts = export_sft(dataset, folder / "rows", executor=executor(), **shown, **played)
            done.append(
                {"round": number} | {name: counts[name] for name in ("rollouts", "successful", "rows", "kinds")}
            )
            if not counts["rows"]:
                continue
            mistakes.append(folder / "rows")
            adapted = (student / ADAPTER).exists()
            changes: dict[str, Any] = {"adapter": student} if adapted else {"model": str(student.resolve())}
            changes |= {"mistakes": tuple(mistakes), "steps": None, "learning_rate": rate, "seed": config.seed + number}
            summary = train(config.model_copy(update=changes | {"out": (student := folder / "model")}))
            assert summary
            done[-1] |= {name: summary[name] for name in ("steps", "validation")}
    return {"model": str(student), "rounds": done}


def _pairs_to_play(config: Training, taught: Supervision, dataset: Dataset) -> list[str]:
    """All are checked before anything is trained. Those that give the validation loss are left out."""
    refuse_unfit(dataset)
    if config.validation and Supervision(config.validation).settings.get("dataset") == dataset.digest:
        raise InputError(f"{dataset.folder} gave the validation rows {config.validation}, so it cannot be trained on")
    if config.validation_dataset and open_dataset(config.validation_dataset).digest == dataset.digest:
        raise InputError(f"{dataset.folder} is the config's validation_dataset, so it cannot be trained on")
    for episode in dataset.episodes():
        refuse_test_content(episode)
    same = taught.settings.get("dataset") == dataset.digest
    held_out = {row.path.stem for row in divide(config, taught)[1]} if same and not config.validation else set()
    return [pair for pair in dataset.listings if pair not in held_out]
