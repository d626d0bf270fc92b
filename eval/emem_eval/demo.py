"""The demo: a small dataset, the reference agents and EMem on it, and a picture."""

from pathlib import Path
from typing import Any

from emem_bench.datasets.generation import generate
from emem_bench.jobs.contract import Executor
from emem_bench.storage.files import replacing
from emem_bench.suites.standard.recipe import Recipe
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from emem_eval.viewer.picture import draw_episode
from scene_builder.backends import open_backend

_EPISODES = 32
_AGENTS = ("oracle", "random", "no-memory", "emem")


def run_demo(out: Path, executor: Executor) -> dict[str, Any]:
    dataset = generate(Recipe(episodes=_EPISODES), out / "dataset", executor)
    runs = {
        agent: evaluate(
            dataset, Evaluation(agent=agent, track="captioned", renderer="cpu"), out / "runs" / agent, executor
        )
        for agent in _AGENTS
    }
    episode, picture = next(dataset.episodes()), out / "episode.png"
    result = Run(out / "runs/emem").results()[episode.id]
    with replacing(picture) as file:
        draw_episode(episode, open_backend(), result, runs["emem"]["agent"]).save(file, "PNG")
    return {"dataset": str(dataset.folder), "picture": str(picture), "runs": runs}
