"""A stored retrieval run: reading it, summing it up, and pairing it with another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from emem_agent import InputError
from emem_agent.models import Usage
from emem_bench.storage.folder import differences, read_manifest
from emem_eval.dialogue.job import BUDGETS, PoolResult, QueryResult
from emem_eval.dialogue.stages import read_rows
from emem_eval.dialogue.tasks import PROBLEMS, TaskSet

KIND = "retrieval"
POOLS = "pools.jsonl"
_EXAMPLES = 10
KeyT = TypeVar("KeyT", str, tuple[str, str])


def is_retrieval_run(folder: Path) -> bool:
    return (folder / f"{KIND}.json").is_file()


def read_pools(folder: Path) -> dict[str, PoolResult]:
    return read_rows(folder / POOLS, PoolResult)


def summarise(tasks: TaskSet, pools: Sequence[PoolResult]) -> dict[str, Any]:
    """As in LMEB, a task's score is the mean of its subsets, and `mean` and a memory type's are means of tasks."""
    queries = [query for pool in pools for query in pool.queries]
    subsets = _grouped((query.subset, {"queries": 1} | query.scores) for query in queries)
    by_task = _grouped((tasks.subsets[name].task, scores) for name, scores in subsets.items())
    typed = _grouped(((tasks.subsets[name].memory_type, tasks.subsets[name].task), s) for name, s in subsets.items())
    types = _grouped((kind, scores) for (kind, _), scores in typed.items())
    mean, seconds = _mean(list(by_task.values())), [query.seconds for query in queries]
    usage = total_usage(pool.usage for pool in pools)
    return {
        "queries": len(queries),
        "pools": len(pools),
        "mean": mean,
        "mean_of_types": _mean(list(types.values())),
        "pooled": _mean([query.scores for query in queries]),
        "subsets": subsets,
        "tasks": by_task,
        "memory_types": types,
        "curve": [{"tokens": budget, "recall": mean[f"evidence@{budget}"]} for budget in BUDGETS],
        "latency": {
            "search_median_ms": 1000 * float(np.median(seconds)),
            "search_p95_ms": 1000 * float(np.percentile(seconds, 95)),
            "search_seconds": sum(seconds),
            "write_seconds": sum(pool.write_seconds for pool in pools),
        },
        "usage": asdict(usage),
        "model_calls": usage.calls,
        "failures": dict(Counter(query.failure for query in queries if query.failure)),
        **troubles(tasks, pools),
    }


def total_usage(usages: Iterable[Mapping[str, Any]]) -> Usage:
    return sum((Usage(**usage) for usage in usages), Usage())


def troubles(tasks: TaskSet, pools: Sequence[PoolResult]) -> dict[str, Any]:
    """What was odd in the data, and what the memory said of itself."""
    problems = tasks.problems.found | {
        "unknown_results": [id for pool in pools for id in pool.unknown_results],
        "shortened": [id for pool in pools for id in pool.shortened],
    }
    return {
        "lost_writes": sum(pool.lost_writes for pool in pools),
        "notes": list(dict.fromkeys(note for pool in pools for note in pool.notes)),
        "problems": {
            kind: {"count": len(ids), "meaning": PROBLEMS[kind], "examples": ids[:_EXAMPLES]}
            for kind, ids in sorted(problems.items())
            if ids
        },
    }


def _grouped(rows: Iterable[tuple[KeyT, Mapping[str, float]]]) -> dict[KeyT, dict[str, float]]:
    """For each key, the total of its rows' `queries` and the mean of their scores."""
    groups = defaultdict[KeyT, list[Mapping[str, float]]](list)
    for key, row in rows:
        groups[key].append(row)
    return {key: {"queries": sum(row["queries"] for row in groups[key])} | _mean(groups[key]) for key in sorted(groups)}


def _mean(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {metric: fmean(row[metric] for row in rows) for metric in rows[0] if metric != "queries"}


@dataclass(frozen=True)
class PairedQuery:
    """One query's scores in two runs. Queries of one `pool` share a memory, so they are not independent."""

    pool: str
    subset: str
    id: str
    first: Mapping[str, float]
    second: Mapping[str, float]


def pair_runs(first: Path, second: Path) -> list[PairedQuery]:
    """Refuses runs that are unfinished, or that differ in their data, level or pools."""
    terms, results = [], list[dict[tuple[str, str, str], QueryResult]]()
    for folder in first, second:
        manifest, pools = read_manifest(folder, KIND), read_pools(folder)
        if len(pools) != manifest.get("pools"):
            raise InputError(f"{folder}: this run is unfinished. Run the same command again to finish it.")
        terms.append({name: manifest["settings"].get(name) for name in ("data", "level", "pools")})
        results.append({(id, query.subset, query.id): query for id, pool in pools.items() for query in pool.queries})
    if (changed := differences(terms[0], terms[1])) or results[0].keys() != results[1].keys():
        raise InputError(f"{first} and {second} cannot be compared: {'; '.join(changed) or 'their queries differ'}")
    return [PairedQuery(*key, results[0][key].scores, results[1][key].scores) for key in sorted(results[0])]
