"""How fast episodes are generated, and how time and memory grow with the history.

python eval/speed/generate.py --json

Each measure is a whole `emem-bench generate` command. Growth is of CPU time and of the largest process's memory.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Run apart for each measure, since a process's record of its children's memory only ever rises.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def measure(*options: object) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "emem_bench",
            "generate",
            "--out",
            str(Path(folder, "out")),
            *map(str, options),
        ]
        start = time.perf_counter()
        cpu, megabytes = map(float, subprocess.check_output([sys.executable, "-c", _METER, *command]).split())
        return {"seconds": time.perf_counter() - start, "cpu_seconds": cpu, "megabytes": megabytes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--episodes", type=int, default=200, help="for the rate")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    measure("--episodes", 2)  # Compiles the kernels.
    rate = options.episodes / measure("--episodes", options.episodes, "--workers", 2)["seconds"]
    runs = {steps: measure("--episodes", 8, "--workers", 1, "--history-steps", steps) for steps in (100, 1000, 10_000)}
    figures = {"episodes_a_second": rate}
    for short, long in ((100, 1000), (1000, 10_000)):
        for name in ("cpu_seconds", "megabytes"):
            figures[f"{name}_ratio_{long}_to_{short}"] = runs[long][name] / runs[short][name]
    lines = "\n".join(f"{name}: {value:.2f}" for name, value in figures.items())
    print(json.dumps(figures | {"by_steps": runs}, indent=1) if options.json else lines)


if __name__ == "__main__":
    main()
