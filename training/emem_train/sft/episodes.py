"""Success on validation episodes, which each checkpoint plays as `eval` would have it."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.errors import IncompleteError
from emem_bench.storage.folder import differences, read_manifest, write_manifest
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.preparation import setup_of
from emem_eval.runner.resources import Resources
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.intervals import rate
from emem_eval.scoring.run import Run
from emem_eval.scoring.scores import scores_of
from emem_train.data.supervision import Supervision
from emem_train.sft import checkpoints
from emem_train.sft.config import Training

MANIFEST = "validation"
_THREADS = 16
_DEVICE = "model.device"

Successes = dict[int, dict[str, float]]
"""By step: the rate's `value`, the `low` and `high` ends of its 95% interval, and the number `n` of tasks."""


class ValidationEpisodes:
    """Making one checks all that can be checked before there is a checkpoint, and writes nothing."""

    def __init__(self, config: Training, rows: Supervision, device: torch.device) -> None:
        assert config.validation_dataset
        self._dataset, self._folder = open_dataset(config.validation_dataset), config.out / "episodes"
        if self._dataset.settings.get("split") not in ("val", "train"):
            raise InputError(
                f"validation_dataset: {config.validation_dataset} is not of the val or train split, so it may not "
                "guide training. Make one with `emem-bench generate --split val`."
            )
        for taught in (rows, *map(Supervision, config.mistakes)):
            if taught.settings.get("dataset") == self._dataset.digest:
                raise InputError(f"validation_dataset: the rows {taught.folder} are made from {self._dataset.folder}")
        here = {_DEVICE: "cpu" if device.type == "cpu" else str(device)}
        self._asked = Evaluation(
            agent="emem",
            model=f"hf/{config.out}",
            track=rows.settings["track"],
            options=here | rows.settings["options"] | config.validation_options,
            limit=config.validation_episodes,
        )
        try:
            setup_of(self._dataset, self._asked)
        except InputError as error:
            raise InputError(f"validation_options: {str(error).removeprefix('`options` ')}") from error
        self._settings = {
            "validation_dataset": self._dataset.digest,
            "validation_episodes": len(select(self._dataset, self._asked)),
            "validation_options": {key: value for key, value in self._asked.options.items() if key != _DEVICE},
        }
        stored = _manifest(self._folder)
        if stored and (changed := differences(stored["settings"], self._settings)):
            raise InputError(
                f"{self._folder} was played otherwise: {'; '.join(changed)}. Delete it to begin another curve."
            )

    def unplayed(self) -> Path | None:
        """The latest checkpoint, unless its success is known."""
        latest = checkpoints.latest(self._folder.parent)
        return None if not latest or checkpoints.step_of(latest) in successes(self._folder.parent) else latest

    def play(self) -> None:
        """Plays the latest checkpoint, or goes on with it. A failure is a warning, since it need not end training."""
        if not (checkpoint := self.unplayed()):
            return
        asked = self._asked.model_copy(update={"model": f"hf/{checkpoint.resolve()}"})
        run = self._folder / checkpoint.name
        write_manifest(self._folder, MANIFEST, self._settings, success=(known := successes(self._folder.parent)))
        torch.cuda.empty_cache()  # A worker loads its own copy of the model, which goes when the worker does.
        try:
            summary = evaluate(self._dataset, asked, run, Resources(threads=_THREADS).executor(self._dataset, asked))
            if not summary["complete"]:
                raise IncompleteError(summary["stopped"] or f"some episodes failed, as {run} shows")
        except (IncompleteError, InputError) as error:
            logging.getLogger(__name__).warning("%s has no success rate: %s", checkpoint, error)
            return
        success = rate(scores_of(list(Run(run).results().values()), "success"))
        known[checkpoints.step_of(checkpoint)] = asdict(success)
        write_manifest(self._folder, MANIFEST, self._settings, success=known)


def successes(out: Path) -> Successes:
    stored = _manifest(out / "episodes")
    return dict(sorted((int(step), success) for step, success in stored.get("success", {}).items()))


def _manifest(folder: Path) -> dict[str, Any]:
    return read_manifest(folder, MANIFEST) if (folder / f"{MANIFEST}.json").exists() else {}
