"""32 captioned EMem episodes at once, against a loopback server that takes 200 ms a call.

Run `python eval/speed/concurrency.py` in a clone. It exits with 1 if they take more than 1.25 times the ideal, which is
the latency times the calls of the longest episode: an episode's calls cannot overlap. Workers are started beforehand,
as they are for all but the first episodes of a run; the time from a cold start is shown too.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import emem_eval
from emem_bench.jobs.local import LocalExecutor, default_workers
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run

EPISODES, LATENCY, LIMIT, ROUNDS = 32, 0.2, 1.25, 3


def serve(pipe: Connection) -> None:
    """In a process of its own, as a real server is. Its replies are scripted, and their scores mean nothing."""
    sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
    with import_module("model_server").ModelServer(latency=LATENCY) as server:
        pipe.send(server.url)
        while pipe.recv():
            pipe.send(server.peak)
            server.requests.clear()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8, help="steps a write call: 8 by default, 1 as published")
    batch, workers = parser.parse_args().batch, default_workers()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    asked = Evaluation(
        agent="emem", track="captioned", model="openai/test", base_url=ours.recv(), options={"batch": str(batch)}
    )
    with tempfile.TemporaryDirectory() as scratch, LocalExecutor(workers, -(-EPISODES // workers)) as executor:
        dataset, times = emem_eval.generate(Path(scratch, "data"), episodes=EPISODES), []
        for number in range(1 + ROUNDS):
            start, out = time.perf_counter(), Path(scratch, str(number))
            summary = evaluate(dataset, asked, out, executor)
            times.append(time.perf_counter() - start - LATENCY)  # Less the preflight's one call.
            assert summary["endings"]["gave_up"] == EPISODES, summary["endings"]
        longest = max(result.usage.calls for result in Run(out).results().values())
    ours.send(True)
    ideal, (cold, *warm) = longest * LATENCY, times
    median = sorted(warm)[ROUNDS // 2]
    print(f"{EPISODES} episodes, {summary['model_calls']} calls, up to {ours.recv()} at once, on {workers} workers")
    print(f"ideal       {ideal:6.2f} s  ({longest} calls in the longest episode)")
    print(f"warm        {median:6.2f} s  {median / ideal:.2f} times the ideal (median of {ROUNDS}; limit {LIMIT})")
    print(f"cold start  {cold:6.2f} s  {cold / ideal:.2f} times")
    return int(median > LIMIT * ideal)


if __name__ == "__main__":
    sys.exit(main())
