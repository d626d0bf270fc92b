"""Running a memory on a task set, resumably."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.embedders import OPTIONS, embedder_from
from emem_agent.memories import BUILT_IN, find_memory
from emem_agent.models import ModelSpec
from emem_agent.options import MEMORY_PREFIX
from emem_agent.plugins import suggest
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Executor, Failed
from emem_bench.jobs.draining import drain
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim, write_manifest
from emem_bench.storage.journal import Journal
from emem_eval.dialogue.job import PoolJob
from emem_eval.dialogue.reading import read_tasks
from emem_eval.dialogue.results import KIND, read_pools, summarise
from emem_eval.dialogue.selection import Level, read_instructions, select
from emem_eval.dialogue.tasks import TaskSet


@dataclass(frozen=True)
class Retrieval:
    """What a user asks of a retrieval run. `instructions` is one text for every query, or a file of them."""

    memory: str
    level: Level = "turn"
    options: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    base_url: str | None = None
    instructions: str | Path | None = None
    pools: str | None = None


def run_retrieval(data: Path, asked: Retrieval, out: Path, executor: Executor) -> dict[str, Any]:
    """Runs the pools that `out` still lacks, and gives the summary."""
    memory, (options, model) = find_memory(asked.memory), _split_options(asked)
    whole = read_tasks(data)
    instructions = _instructions(asked.instructions, list(whole.memory_types))
    tasks = select(whole, asked.level, asked.pools, instructions)
    if not tasks.pools:
        hint = " Try --level session." if any(query.sessions for query in whole.queries()) else ""
        raise InputError(f"{data}: no query has anything marked as relevant to it.{hint}")
    settings = {
        "data": whole.digest(),
        "level": asked.level,
        "pools": asked.pools,
        "instructions": instructions,
        "memory": memory.name,
        "memory_source": memory.digest,
        "embedder": embedder_from(options).identity if "embedder" in options else None,
        "options": options,
        "model": model and model.score_settings(),
        "version": version("emem-bench"),
    }

    def job(key: str) -> PoolJob:
        return PoolJob(key, tasks.pools[int(key)], asked.level, memory, options, model, _replies(out, key).read())

    with claim(out, KIND, settings):
        write_manifest(out, KIND, settings, data=str(data.resolve()), pools=len(tasks.pools))
        try:
            _run_pending(tasks, out, executor, job, memory.name)
        finally:
            # A wrong option shows only now, and must not keep the folder from the corrected command.
            if not any(out.rglob("*.jsonl")):
                (out / f"{KIND}.json").unlink()
        results = read_pools(out)
        summary = {
            "memory": memory.name,
            "embedder": options.get("embedder"),
            "model": model and model.name,
            "format": tasks.format,
            "level": asked.level,
            "instructions": bool(instructions),
            **summarise(tasks, [results[pool.id] for pool in tasks.pools]),
        }
        write_atomically(out / "summary.json", json.dumps(summary, indent=1).encode() + b"\n")
    return summary


def _split_options(asked: Retrieval) -> tuple[dict[str, str], ModelSpec | None]:
    for_model = {key: value for key, value in asked.options.items() if key.startswith("model.")}
    options = {key: value for key, value in asked.options.items() if key not in for_model}
    if not asked.model and (for_model or asked.base_url):
        raise InputError(f"{'--base-url' if asked.base_url else f'--option {next(iter(for_model))}'} needs --model")
    for key in options if asked.memory in BUILT_IN else ():
        if key not in OPTIONS and not key.startswith(MEMORY_PREFIX):
            close = (
                suggest(key, list(OPTIONS))
                or f" A memory's own begin with {MEMORY_PREFIX!r}, as in {MEMORY_PREFIX}{key}."
            )
            raise InputError(f"--option {key} is unknown.{close}")
    if asked.memory == "bm25" and "embedder" in options:
        raise InputError("--embedder: bm25 uses none. To test an embedder, give --memory dense.")
    return options, ModelSpec.parse(asked.model, asked.base_url, for_model) if asked.model else None


def _instructions(given: str | Path | None, subsets: list[str]) -> dict[str, str]:
    if isinstance(given, Path):
        return read_instructions(given, subsets)
    return dict.fromkeys(subsets, given) if given else {}


def _replies(out: Path, key: str) -> Journal:
    return Journal(out / "replies" / f"{key}.jsonl")


def _run_pending(tasks: TaskSet, out: Path, executor: Executor, job: Callable[[str], PoolJob], label: str) -> None:
    finished = read_pools(out)
    pending = [str(place) for place, pool in enumerate(tasks.pools) if pool.id not in finished]

    def failed(failure: Failed) -> None:
        if failure.how == "refused":
            raise InputError(failure.message)
        raise IncompleteError(
            f"{label} stopped on {tasks.pools[int(failure.key)].id}: {failure.cause}\n"
            "With `out`, what was finished is kept, and the same command resumes."
        )

    drain(
        executor,
        pending,
        job,
        lambda key, result: Journal(out / "pools.jsonl").append(result.model_dump()),
        sent=lambda key, reply: _replies(out, key).append(reply),
        failed=failed,
        label=label,
        total=len(tasks.pools),
    )
