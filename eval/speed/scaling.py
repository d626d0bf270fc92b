"""Two workers against one on rendering work, locally and on Ray: an agent looks at every frame of 16 episodes.

Run `python eval/speed/scaling.py`, on two idle cores or more. It exits with 1 if a speed-up is under 1.7. Starting Ray
and the workers is not timed, and the workers have drawn none of the timed homes before.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import emem_eval
from emem_agent import Step, Task
from emem_bench.datasets.dataset import Dataset
from emem_bench.jobs.choice import open_executor
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation

TARGET = 1.7


class Looker:
    def observe(self, step: Step) -> None:
        assert step.image

    def act(self, task: Task) -> str:
        return "done"


def seconds(warm_up: Dataset, dataset: Dataset, out: Path, workers: int, ray: str | None) -> float:
    asked = Evaluation(agent=f"{__file__}:Looker", renderer="cpu")
    with open_executor(workers, ray=ray) as executor:
        evaluate(warm_up, asked, out / "warm-up", executor)
        start = time.perf_counter()
        summary = evaluate(dataset, asked, out / "timed", executor)
        taken = time.perf_counter() - start
    assert summary["endings"]["gave_up"] == summary["wanted"], summary["endings"]
    return taken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=16)
    parser.add_argument("--only", choices=("local", "ray"))
    arguments, missed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        warm_up = emem_eval.generate(folder / "warm-up", episodes=8, families=["passive"], history_steps=32, seed=1)
        dataset = emem_eval.generate(folder / "data", episodes=arguments.episodes)
        for name, ray in ("local", None), ("ray", "local"):
            if arguments.only in (None, name):
                one, two = (seconds(warm_up, dataset, folder / f"{name}-{n}", n, ray) for n in (1, 2))
                print(f"{name:6} one worker {one:6.1f} s   two {two:6.1f} s   speed-up {one / two:.2f}", flush=True)
                missed |= one / two < TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
