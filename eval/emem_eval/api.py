"""`generate` and `eval` as Python functions. Their arguments are the commands' options, with the same defaults."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from emem_agent import InputError, Track
from emem_bench.datasets import generation
from emem_bench.datasets.dataset import Dataset, open_dataset
from emem_bench.jobs.choice import RENDERING_SHARE, open_executor
from emem_bench.storage.config import settle
from emem_bench.suites.standard.recipe import Recipe
from emem_eval.runner import evaluation
from emem_eval.runner.campaign import read_campaign
from emem_eval.runner.resources import Resources

__all__ = ["evaluate", "generate", "open_dataset"]


def generate(
    out: Path | str,
    *,
    episodes: int | None = None,
    families: Sequence[str] | None = None,
    seed: int | None = None,
    split: str | None = None,
    homes: Sequence[Path | str] | Path | str | None = None,
    history_steps: int | None = None,
    backend: str | None = None,
    frames: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
) -> Dataset:
    """Makes a dataset in `out`, or finishes it there. Raises `InputError` for a wrong argument."""
    sources = [homes] if isinstance(homes, Path | str) else homes
    given = {"episodes": episodes, "families": families, "seed": seed, "split": split, "history_steps": history_steps}
    recipe = settle(
        Recipe, None, given | {"homes": sources and list(map(str, sources)), "backend": backend, "frames": frames}
    )
    gpus = 0 if recipe.backend == "embedded" else RENDERING_SHARE
    return generation.generate(recipe, out, open_executor(workers, ray=_address(ray), gpus=gpus))


def evaluate(
    dataset: Dataset | Path | str,
    agent: str,
    out: Path | str,
    *,
    track: Track | None = None,
    model: str | None = None,
    base_url: str | None = None,
    memory: str | None = None,
    options: Mapping[str, str | float | bool] | None = None,
    limit: int | None = None,
    episodes: Sequence[str] = (),
    families: Sequence[str] = (),
    token_cap: int | None = None,
    task_steps: int | None = None,
    backend: str | None = None,
    renderer: str | None = None,
    workers: int | None = None,
    threads: int | None = None,
    ray: bool | str = False,
    gpu_share: float | None = None,
    timeout: float | None = None,
) -> dict[str, Any]:
    """Runs `agent` on what `out` still lacks, and gives what `eval --json` prints.

    Check `complete` in it: a run that has stopped short is resumed by the same call. Raises `InputError` for a wrong
    argument.
    """
    if not isinstance(agent, str):
        raise InputError('agent: workers load it by name, so give "module:Class" or "file.py:Class", not the class')
    given: dict[str, Any] = {"agent": agent, "track": track, "model": model, "base_url": base_url, "memory": memory}
    given |= {"options": dict(options or {}), "limit": limit, "episodes": episodes, "families": families}
    given |= {"token_cap": token_cap, "task_steps": task_steps, "backend": backend, "renderer": renderer}
    (asked,) = read_campaign(None, given).values()
    opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    executor = Resources(workers, threads, _address(ray), gpu_share, timeout).executor(opened, asked)
    return evaluation.evaluate(opened, asked, out, executor)


def _address(ray: bool | str) -> str | None:
    return ray if isinstance(ray, str) else "" if ray else None
