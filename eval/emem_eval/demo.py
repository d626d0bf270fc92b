"""The demo: for each suite a small dataset, the reference agents and EMem on it, and a picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.generation import generate
from emem_bench.jobs.contract import Executor
from emem_bench.storage.files import replacing
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.recipe import LifeRecipe
from emem_bench.suites.standard.episode import StandardEpisode
from emem_bench.suites.standard.recipe import Recipe
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from emem_eval.viewer.picture import draw_episode, draw_thread, task_to_draw
from scene_builder.backends import open_backend

_EPISODES, _DAYS = 32, 3
_AGENTS = ("oracle", "random", "no-memory", "emem")
_LIFE_AGENTS = ("oracle", "no-memory", "emem")


def run_demo(out: Path, executor: Executor) -> dict[str, Any]:
    return _standard(out, executor) | {"life": _life(out, executor)}


def _standard(out: Path, executor: Executor) -> dict[str, Any]:
    dataset = generate(Recipe(episodes=_EPISODES), out / "dataset", executor)
    runs = _run(dataset, _AGENTS, out / "runs", executor)
    episode, picture = next(dataset.episodes(StandardEpisode)), out / "episode.png"
    result = Run(out / "runs/emem").results()[episode.id]
    with replacing(picture) as file:
        draw_episode(episode, open_backend(), result, runs["emem"]["agent"]).save(file, "PNG")
    return {"dataset": str(dataset.folder), "picture": str(picture), "runs": runs}


def _life(out: Path, executor: Executor) -> dict[str, Any]:
    dataset = generate(LifeRecipe(lives=2, days=_DAYS), out / "life", executor)
    runs = _run(dataset, _LIFE_AGENTS, out / "life-runs", executor)
    twins, pictures = list(dataset.episodes(Life)), {"picture": out / "life.png", "twin": out / "twin.png"}
    played = {run["agent"]: Run(out / "life-runs" / agent).results() for agent, run in runs.items()}
    number = task_to_draw(twins[0])
    for life, picture in zip(twins, pictures.values(), strict=True):
        results = {agent: own[life.tasks[number].id] for agent, own in played.items()}
        with replacing(picture) as file:
            draw_thread(life, number, open_backend(), results).save(file, "PNG")
    return {"dataset": str(dataset.folder), "runs": runs} | {name: str(path) for name, path in pictures.items()}


def _run(dataset: Dataset, agents: Sequence[str], out: Path, executor: Executor) -> dict[str, Any]:
    return {
        agent: evaluate(dataset, Evaluation(agent=agent, track="vision", renderer="cpu"), out / agent, executor)
        for agent in agents
    }
