"""Run folders written by hand, for testing what reads them. Their figures mean nothing."""

from emem_bench.env.contract import Move
from emem_bench.storage.folder import write_manifest
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import Run

TERMS = {"dataset": "d" * 64, "track": "vision", "backend": "embedded", "renderer": "reference-1", "task_steps": 8}


def result(number, won, family="passive", **fields):
    """Episodes 2n and 2n + 1 are twins, in a home of their own. A loss reaches the goal, with a memory error."""
    usual = {"variants": ("surface",), "home": f"{family} {number // 2}", "history": 80, "gap": 40 + number}
    usual |= {"candidates": 4, "shortest": 1, "ending": "goal", "moves": [Move("goto sofa", True, "", True, not won)]}
    return Result(episode=f"{family}-{number // 2:05d}-{'ab'[number % 2]}", family=family, **(usual | fields))


def results(wins, family="passive", **fields):
    return [result(number, won, family, **fields) for number, won in enumerate(wins)]


def write_run(folder, found, label="agent", missing=(), model=None, **settings):
    episodes = [*(each.episode for each in found), *missing]
    more = {"label": label, "dataset": str(folder / "gone"), "model": model, "episodes": episodes}
    write_manifest(folder, "run", TERMS | settings, **more)
    (folder / "results.jsonl").write_text("".join(each.model_dump_json() + "\n" for each in found))
    return Run(folder).folder
