"""A stored retrieval run: reading it, summing it up, and pairing it with another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from emem_agent import InputError
from emem_agent.models import Usage
from emem_bench.storage.folder import differences, read_manifest
from emem_bench.storage.journal import Journal
from emem_eval.dialogue.job import BUDGETS, PoolResult, QueryResult
from emem_eval.dialogue.tasks import PROBLEMS, TaskSet

KIND = "retrieval"
_EXAMPLES = 10


def is_retrieval_run(folder: Path) -> bool:
    return (folder / f"{KIND}.json").is_file()


def read_pools(folder: Path) -> dict[str, PoolResult]:
    return {result.pool: result for result in Journal(folder / "pools.jsonl").read_as(PoolResult)}


def summarise(tasks: TaskSet, pools: Sequence[PoolResult]) -> dict[str, Any]:
    """`mean` weighs subsets equally, as LMEB does. `pooled` weighs queries equally."""
    queries = [query for pool in pools for query in pool.queries]
    counts = Counter(query.subset for query in queries)
    subsets = {name: _mean([query.scores for query in queries if query.subset == name]) for name in sorted(counts)}
    types = {
        kind: [name for name in subsets if tasks.memory_types[name] == kind] for kind in tasks.memory_types.values()
    }
    mean, seconds = _mean(list(subsets.values())), [query.seconds for query in queries]
    problems = tasks.problems.found | {"unknown_results": [id for pool in pools for id in pool.unknown_results]}
    usage = sum((Usage(**pool.usage) for pool in pools), Usage())  # type: ignore[arg-type]
    return {
        "queries": len(queries),
        "pools": len(pools),
        "mean": mean,
        "pooled": _mean([query.scores for query in queries]),
        "subsets": {name: {"queries": counts[name]} | scores for name, scores in subsets.items()},
        "memory_types": {
            kind: {"queries": sum(counts[name] for name in names)} | _mean([subsets[name] for name in names])
            for kind, names in sorted(types.items())
            if names
        },
        "curve": [{"tokens": budget, "recall": mean[f"evidence@{budget}"]} for budget in BUDGETS],
        "latency": {
            "search_median_ms": 1000 * float(np.median(seconds)),
            "search_p95_ms": 1000 * float(np.percentile(seconds, 95)),
            "search_seconds": sum(seconds),
            "write_seconds": sum(pool.write_seconds for pool in pools),
        },
        "usage": asdict(usage),
        "model_calls": usage.calls,
        "lost_writes": sum(pool.lost_writes for pool in pools),
        "failures": dict(Counter(query.failure for query in queries if query.failure)),
        "notes": list(dict.fromkeys(note for pool in pools for note in pool.notes)),
        "problems": {
            kind: {"count": len(ids), "meaning": PROBLEMS[kind], "examples": ids[:_EXAMPLES]}
            for kind, ids in sorted(problems.items())
            if ids
        },
    }


def _mean(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {metric: fmean(row[metric] for row in rows) for metric in rows[0]}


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
