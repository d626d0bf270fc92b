"""Running a sweep's cells one after another. Each is an evaluation like any other, and its failure stops no other."""

import logging
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.errors import IncompleteError
from emem_eval.runner.estimate import estimate
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.grid import SweepCell
from emem_eval.runner.preparation import setup_of
from emem_eval.runner.resources import Resources
from emem_eval.runner.selection import select
from emem_eval.scoring.run import Run
from emem_eval.scoring.sweep_list import check_sweep_folder, list_runs
from scene_builder.errors import BackendError, SceneInputError

_LOG = logging.getLogger(__name__)
_EXPLAINED = (InputError, SceneInputError, IncompleteError, BackendError, OSError)
_SUMMED = ("calls", "prompt_tokens", "completion_tokens")


def sweep(
    cells: Mapping[str, SweepCell],
    out: Path | None,
    resources: Resources,
    *,
    dry_run: bool = False,
    ended: Callable[[str, dict[str, Any]], None] = lambda name, summary: None,
) -> dict[str, Any]:
    """Runs what `out` still lacks, or with `dry_run` estimates it and writes nothing.

    Gives the summary or estimate of each of the `runs`, their `total`, and why each that `failed` did so. A run that
    has to be resumed is among both.
    """
    opened, runs = cache(open_dataset), dict[str, dict[str, Any]]()
    if out:
        check_sweep_folder(out)
    failed, greedy = {}, set()
    for name, cell in cells.items():  # A mistake in the last run is told at once, and not when the others have ended.
        try:
            model = setup_of(opened(cell.dataset), cell.evaluation).entrant.model
            select(opened(cell.dataset), cell.evaluation)
        except Exception as error:
            failed[name] = _reason(error)
        else:
            greedy.update([model.name] if model and cell.evaluation.seed and not model.temperature else [])
    if len(failed) == len(cells):
        raise InputError("no run of the sweep can start. {}: {}".format(*next(iter(failed.items()))))
    for name, reason in failed.items():
        _LOG.warning("%s cannot start, and is left out: %s", name, reason)
    for name in sorted(greedy):
        _LOG.warning("%s is at temperature 0, so its seeds will differ little. Set model.temperature.", name)
    others = list_runs(out, list(cells)) if out and not dry_run else []
    for name, cell in cells.items():
        if name in failed:
            continue
        dataset, asked, reason = opened(cell.dataset), cell.evaluation, ""
        try:
            if dry_run or out is None:
                runs[name] = estimate(dataset, asked, out and out / name, resources)
            else:
                runs[name] = evaluate(dataset, asked, out / name, resources.executor(dataset, asked))
                reason = _shortfall(runs[name], out / name)
        except Exception as error:
            reason = _reason(error)
        else:
            ended(name, runs[name])
        if reason:
            failed[name] = reason
            _LOG.warning("%s failed: %s", name, reason)
    return {
        "complete": not failed,
        "runs": runs,
        "failed": {name: failed[name] for name in cells if name in failed},
        **_totals(runs, dry_run or out is None),
        "others": others,
    }


def _reason(error: Exception) -> str:
    """An error that is not one of ours comes from a user's code, or is a bug, and so keeps its traceback."""
    if isinstance(error, _EXPLAINED):
        return str(error)
    _LOG.warning("An unexpected error:", exc_info=error)
    return f"{type(error).__name__}: {error}"


def _shortfall(summary: Mapping[str, Any], folder: Path) -> str:
    """An agent that never got through a task has a score, of 0, but hardly one that anybody meant to measure."""
    broken = summary["endings"]["agent_error"] + summary["endings"]["request_refused"]  # An overflow is a finding.
    if summary["complete"] and broken < summary["episodes"]:
        return ""
    message = next((result.message for result in Run(folder).results().values() if result.message), "")
    if summary["complete"]:
        return f"every task ended in an error, such as: {message}. Delete {folder} to run it again"
    return f"it is incomplete: {summary['stopped'] or message}"


def _totals(runs: Mapping[str, Mapping[str, Any]], estimated: bool) -> dict[str, Any]:
    """A cost is that of the runs that have prices. The others that call a model are `unpriced`."""

    def total(parts: list[Mapping[str, Any]], *more: str) -> dict[str, Any]:
        costs = [part["cost"] for part in parts if part["cost"] is not None]
        sums = {name: sum(part[name] for part in parts) for name in (*_SUMMED, *more)}
        return sums | {"cost": sum(costs) if costs else None}

    used = {name: run["most"] if estimated else run["spent"] | {"cost": run["cost"]} for name, run in runs.items()}
    levels = ("least", "likely", "most") if estimated else ()
    return {
        "total": {level: total([run[level] for run in runs.values()], "seconds") for level in levels}
        or total(list(used.values())),
        "unpriced": [name for name, use in used.items() if use["calls"] and use["cost"] is None],
    }
