"""How fast episodes are generated, and how time and memory grow with the history, or with the days of a life.

python eval/speed/generate.py --json

Each measure is a whole `emem-bench generate` command. Growth is of CPU time and of the largest process's memory.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import TaskKey

# Run apart for each measure, since a process's record of its children's memory only ever rises.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def measure(*options: object) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        command = [sys.executable, "-m", "emem_bench", "generate", "--out", str(out), *map(str, options)]
        start = time.perf_counter()
        cpu, megabytes = map(float, subprocess.check_output([sys.executable, "-c", _METER, *command]).split())
        used = {"seconds": time.perf_counter() - start, "cpu_seconds": cpu, "megabytes": megabytes}
        dataset = Dataset(out)
        tasks, steps = list[TaskKey](), 0
        for episode in dataset.episodes():
            tasks += episode.tasks
            steps += len(episode.history.steps)
        gap, families = median(task.gap for task in tasks), Counter(task.family for task in tasks)
        return used | {"steps": steps, "median_gap": gap, "tasks": dict(sorted(families.items()))}


def standard(episodes: int) -> dict[str, Any]:
    figures = {"episodes_a_second": episodes / measure("--episodes", episodes, "--workers", 2)["seconds"]}
    runs = {steps: measure("--episodes", 8, "--workers", 1, "--history-steps", steps) for steps in (100, 1000, 10_000)}
    for short, long in ((100, 1000), (1000, 10_000)):
        for name in ("cpu_seconds", "megabytes"):
            figures[f"{name}_ratio_{long}_to_{short}"] = runs[long][name] / runs[short][name]
    return figures | {"by_steps": runs}


def life(episodes: int) -> dict[str, Any]:
    """The cost of the smallest dataset is taken off each time, since start-up would flatter both ratios."""
    least, usual = (measure("--episodes", count, "--workers", 1) for count in (2, episodes))
    runs = {days: measure("--suite", "life", "--lives", 2, "--days", days, "--workers", 1) for days in (6, 60)}
    cpu = {days: run["cpu_seconds"] - least["cpu_seconds"] for days, run in runs.items()}
    standard_step = (usual["cpu_seconds"] - least["cpu_seconds"]) / (usual["steps"] - least["steps"])
    return {
        "life_step_to_standard_step": cpu[6] / runs[6]["steps"] / standard_step,
        "cpu_seconds_ratio_60_to_6_days": cpu[60] / cpu[6],
        "megabytes_ratio_60_to_6_days": runs[60]["megabytes"] / runs[6]["megabytes"],
        "by_days": runs,
        "by_episodes": {2: least, episodes: usual},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--episodes", type=int, default=200, help="for the rate, and the cost of a standard step")
    parser.add_argument("--suite", choices=("standard", "life"), help="default: both")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    measure("--episodes", 2)  # Compiles the kernels.
    figures: dict[str, Any] = {}
    for suite in (standard, life):
        if options.suite in (None, suite.__name__):
            figures |= suite(options.episodes)
    lines = "\n".join(f"{name}: {value:.2f}" for name, value in figures.items() if not isinstance(value, dict))
    print(json.dumps(figures, indent=1) if options.json else lines)


if __name__ == "__main__":
    main()
