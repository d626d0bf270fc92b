"""`generate` and `eval` as Python functions, with the commands' options and defaults, and one episode by itself."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from emem_agent import Agent, InputError, Perceiver, Track
from emem_agent.models import MeteredModel
from emem_bench.datasets import generation
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import Episode
from emem_bench.jobs.choice import RENDERING_SHARE, open_executor
from emem_bench.storage.config import settle
from emem_bench.suites.recorded.episode import RecordedEpisode
from emem_eval.runner import evaluation
from emem_eval.runner.job import play_episode
from emem_eval.runner.registry import resolve
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation
from emem_eval.runner.survey import RunSetup, client_of
from emem_eval.runner.tracing import TraceLog
from emem_eval.scoring.results import Result

__all__ = ["evaluate", "generate", "open_dataset", "run_episode"]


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
    suite: str | None = None,
    lives: int | None = None,
    days: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Dataset:
    """Makes a dataset in `out`, or finishes it there. Raises `InputError` for a wrong argument."""
    sources = [homes] if isinstance(homes, Path | str) else homes
    given: dict[str, Any] = {"episodes": episodes, "families": families, "seed": seed, "split": split}
    given |= {"history_steps": history_steps, "homes": sources and list(map(str, sources)), "backend": backend}
    given |= {"frames": frames, "suite": suite, "lives": lives, "days": days, "options": options}
    recipe = generation.read_recipe(None, given)
    gpus = 0 if recipe.backend == "embedded" else RENDERING_SHARE
    return generation.generate(recipe, out, open_executor(workers, ray=_address(ray), gpus=gpus))


def evaluate(
    dataset: Dataset | Path | str,
    agent: str | Callable[..., Agent],
    out: Path | str,
    *,
    track: Track | None = None,
    model: str | None = None,
    base_url: str | None = None,
    memory: str | None = None,
    options: Mapping[str, Any] | None = None,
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
    one_twin: bool = False,
    perceiver: str | Callable[..., Perceiver] | None = None,
    senses: Sequence[str] = (),
    noise: str | None = None,
    seed: int | None = None,
    label: str | None = None,
) -> dict[str, Any]:
    """Runs `agent` on what `out` still lacks, and gives what `emem-bench eval --json` prints.

    `agent` is a name, a class, or a function that makes an agent. The last two run in this process, unless `workers` or
    `ray` is given. Check `complete` in the summary: a run that has stopped short is resumed by the same call. Raises
    `InputError` for a wrong argument.
    """
    if _is_instance(agent):
        raise InputError(
            f"`agent`: each episode needs a new agent, so give the class {type(agent).__name__} or a function that "
            "makes one. `run_episode` takes an instance."
        )
    given: dict[str, Any] = {"agent": agent, "track": track, "model": model, "base_url": base_url, "memory": memory}
    given |= {"options": options, "limit": limit, "episodes": episodes, "families": families, "one_twin": one_twin}
    given |= {"token_cap": token_cap, "task_steps": task_steps, "backend": backend, "renderer": renderer}
    given |= {"perceiver": perceiver, "senses": senses, "noise": noise, "seed": seed, "label": label}
    asked, opened = settle(Evaluation, None, given), dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    executor = Resources(workers, threads, _address(ray), gpu_share, timeout).executor(opened, asked)
    return evaluation.evaluate(opened, asked, out, executor)


def run_episode(
    agent: Agent | str | Callable[..., Agent],
    episode: Episode,
    track: Track | None = None,
    *,
    reraise: bool = False,
    model: str | None = None,
    base_url: str | None = None,
    memory: str | None = None,
    options: Mapping[str, Any] | None = None,
    task_steps: int | None = None,
    backend: str | None = None,
    renderer: str | None = None,
    perceiver: Perceiver | str | Callable[..., Perceiver] | None = None,
    senses: Sequence[str] = (),
    noise: str | None = None,
) -> list[Result]:
    """Plays one episode in this process, and gives a result for each task. Nothing is stored.

    `agent` and `perceiver` are each an instance, or anything that `evaluate` takes. What they raise is scored as in a
    run, or with `reraise` is let out.
    """
    if not hasattr(episode, "begin"):
        raise InputError(f"`episode`: give one of `dataset.episodes()`, not a {type(episode).__name__}")
    if (made := _is_instance(agent)) and (model or memory or options):
        raise InputError("`agent`: an instance is already made, so give its class with `model`, `memory` or `options`")
    given: dict[str, Any] = {"agent": (lambda: agent) if made else agent, "track": track, "options": options}
    given |= {"model": model, "base_url": base_url, "memory": memory, "task_steps": task_steps}
    is_made = isinstance(perceiver, Perceiver) and not isinstance(perceiver, type)
    given |= {"perceiver": (lambda: perceiver) if is_made else perceiver, "senses": senses, "noise": noise}
    asked, trace = settle(Evaluation, None, given | {"backend": backend, "renderer": renderer}), TraceLog()
    recorded = episode if isinstance(episode, RecordedEpisode) else None
    frames = recorded.frames() if recorded and recorded.frames else None
    setup = RunSetup(
        resolve(asked),
        "none" if recorded else asked.backend or "embedded",
        asked.renderer,
        asked.task_steps,
        asked.sensors,
    )
    metered = MeteredModel(client_of(spec), trace=trace) if (spec := setup.entrant.model) else None
    return [result for result, _ in play_episode(setup, episode, metered, trace, frames=frames, reraise=reraise)]


def _is_instance(agent: object) -> bool:
    return isinstance(agent, Agent) and not isinstance(agent, type)


def _address(ray: bool | str) -> str | None:
    return ray if isinstance(ray, str) else "" if ray else None
