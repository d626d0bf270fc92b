"""Running a memory on a task set, resumably."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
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
from emem_bench.storage.folder import claim, write_manifest
from emem_bench.storage.journal import Journal
from emem_eval.dialogue.job import PoolJob, PoolResult
from emem_eval.dialogue.reading import read_tasks
from emem_eval.dialogue.results import KIND, read_pools, summarise
from emem_eval.dialogue.selection import Level, read_instructions, select
from emem_eval.dialogue.tasks import TaskSet
from emem_eval.runner.driver import Driver
from emem_eval.runner.settings import split_model
from emem_eval.scoring.run import FORMAT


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
    token_cap: int | None = None


def run_retrieval(data: Path, asked: Retrieval, out: Path, executor: Executor) -> dict[str, Any]:
    """Runs the pools that `out` still lacks, and gives the summary."""
    memory, (options, model) = find_memory(asked.memory), _split_options(asked)
    whole = read_tasks(data)
    instructions = _instructions(asked.instructions, list(whole.memory_types))
    tasks = select(whole, asked.level, asked.pools, instructions)
    if not tasks.pools:
        hint = " Try `level=session`." if any(query.sessions for query in whole.queries()) else ""
        raise InputError(f"{data}: no query has anything marked as relevant to it.{hint}")
    settings = {
        "data": whole.digest(),
        "level": asked.level,
        "pools": asked.pools,
        "instructions": instructions,
        "memory": memory.name,
        "memory_source": memory.source_digest(),
        "embedder": embedder_from(options).identity if "embedder" in options else None,
        "options": options,
        "model": model and model.score_settings(),
        "version": version("emem-bench"),
    }
    job = partial(PoolJob, level=asked.level, memory=memory, options=options, model=model)
    with claim(out, KIND, settings, format=FORMAT):
        write_manifest(out, KIND, settings, data=str(data.resolve()), pools=len(tasks.pools))
        driver = _PoolDriver(out, tasks, job, asked.token_cap)
        driver.run(executor, memory.name, pays=bool(model))
        if driver.pending():
            raise IncompleteError(
                f"{memory.name} stopped: {driver.stopped()}\n"
                "With `out`, what was finished is kept, and the same command resumes."
            )
        summary = {
            "memory": memory.name,
            "embedder": options.get("embedder"),
            "model": model and model.name,
            "format": tasks.format,
            "level": asked.level,
            "instructions": bool(instructions),
            **summarise(tasks, [driver.results[pool.id] for pool in tasks.pools]),
        }
        return driver.write_summary(summary)


def _split_options(asked: Retrieval) -> tuple[dict[str, str], ModelSpec | None]:
    options, model = split_model(asked.options, asked.model, asked.base_url, asked.token_cap)
    for key in options if asked.memory in BUILT_IN else ():
        if key not in OPTIONS and not key.startswith(MEMORY_PREFIX):
            close = (
                suggest(key, list(OPTIONS))
                or f" A memory's own begin with {MEMORY_PREFIX!r}, as in {MEMORY_PREFIX}{key}."
            )
            raise InputError(f"`options` {key} is unknown.{close}")
    if asked.memory == "bm25" and "embedder" in options:
        raise InputError("`embedder`: bm25 uses none. To test an embedder, give `memory=dense`.")
    return options, model


def _instructions(given: str | Path | None, subsets: list[str]) -> dict[str, str]:
    if isinstance(given, Path):
        return read_instructions(given, subsets)
    return dict.fromkeys(subsets, given) if given else {}


class _PoolDriver(Driver):
    """A pool's key is its place, since its id may be no name for a file."""

    def __init__(self, out: Path, tasks: TaskSet, job: Callable[..., PoolJob], token_cap: int | None) -> None:
        self._pools, self._make = {str(place): pool for place, pool in enumerate(tasks.pools)}, job
        super().__init__(out, list(self._pools), token_cap)
        self.results = read_pools(out)

    def pending(self) -> list[str]:
        return [key for key, pool in self._pools.items() if pool.id not in self.results]

    def job(self, key: str, replies: list[dict[str, Any]]) -> PoolJob:
        return self._make(key, self._pools[key], replies=replies)

    def done(self, key: str, result: PoolResult) -> bool:
        Journal(self.folder / "pools.jsonl").append(result.model_dump())
        self.results[result.pool] = result
        return True

    def failed(self, failure: Failed) -> bool:
        """A score needs every pool, so the others would be paid for in vain."""
        self.halt(f"on {self._pools[failure.key].id}, {failure.cause}")
        return False
