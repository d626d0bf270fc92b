"""Running a memory on a task set, resumably."""

import hashlib
from collections.abc import Mapping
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
from emem_agent.plugins import Plugin, suggest
from emem_bench.jobs.contract import Executor
from emem_bench.storage.folder import claim, write_manifest
from emem_eval.dialogue.instructions import read_instructions
from emem_eval.dialogue.job import PoolJob, PoolResult
from emem_eval.dialogue.reading import read_tasks
from emem_eval.dialogue.results import KIND, POOLS, summarise
from emem_eval.dialogue.selection import Level, select
from emem_eval.dialogue.stages import RunStage
from emem_eval.dialogue.tasks import TaskSet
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
    captions: bool = False


def run_retrieval(data: Path, asked: Retrieval, out: Path, executor: Executor) -> dict[str, Any]:
    """Runs the pools that `out` still lacks, and gives the summary."""
    memory = find_memory(asked.memory)
    options, model = split_model(asked.options, asked.model, asked.base_url, asked.token_cap)
    check_options(asked.memory, options)
    whole = read_tasks(data, captions=asked.captions)
    instructions = _instructions(asked.instructions, whole)
    tasks = select(whole, asked.level, asked.pools, instructions)
    if not tasks.pools:
        hint = " Try `level=session`." if any(query.sessions for query in whole.queries()) else ""
        raise InputError(f"{data}: no query has anything marked as relevant to it.{hint}")
    dates = [f"{query.id} {query.time}" for query in whole.queries() if query.time]
    settings = {
        "data": whole.digest(),
        "level": asked.level,
        "pools": asked.pools,
        "instructions": instructions,
        "captions": asked.captions or None,
        "dates": hashlib.sha256(" ".join(dates).encode()).hexdigest() if dates else None,
        **memory_settings(memory, options, model),
    }
    job = partial(PoolJob, level=asked.level, memory=memory, options=options, model=model)
    with claim(out, KIND, settings, format=FORMAT):
        write_manifest(out, KIND, settings, data=str(data.resolve()), pools=len(tasks.pools))
        stage = RunStage(out / POOLS, PoolResult, {p.id: partial(job, pool=p) for p in tasks.pools}, asked.token_cap)
        pools = stage.finish(executor, memory.name, pays=bool(model))
        summary = {
            "memory": memory.name,
            "embedder": options.get("embedder"),
            "model": model and model.name,
            "format": tasks.format,
            "level": asked.level,
            "instructions": bool(instructions),
            "captions": asked.captions,
            **summarise(tasks, pools),
        }
        return stage.write_summary(summary)


def memory_settings(memory: Plugin, options: Mapping[str, str], model: ModelSpec | None) -> dict[str, Any]:
    """All about a memory that can move a score. The embedder's batch cannot, so a run may resume with a smaller one."""
    return {
        "memory": memory.name,
        "memory_source": memory.source_digest(),
        "embedder": embedder_from(options).identity if "embedder" in options else None,
        "options": {key: value for key, value in options.items() if key != "embedder.batch"},
        "model": model and model.score_settings(),
        "version": version("emem-bench"),
    }


def check_options(memory: str, options: Mapping[str, str]) -> None:
    """`options` are those of the memory and its embedder."""
    for key in options if memory in BUILT_IN else ():
        if key not in OPTIONS and not key.startswith(MEMORY_PREFIX):
            close = (
                suggest(key, list(OPTIONS))
                or f" A memory's own begin with {MEMORY_PREFIX!r}, as in {MEMORY_PREFIX}{key}."
            )
            raise InputError(f"`options` {key} is unknown.{close}")
    if memory == "bm25" and "embedder" in options:
        raise InputError("`embedder`: bm25 uses none. To test an embedder, give `memory=dense`.")


def _instructions(given: str | Path | None, tasks: TaskSet) -> dict[str, str]:
    if isinstance(given, Path):
        return read_instructions(given, tasks.subsets)
    return dict.fromkeys(tasks.subsets, given) if given else {}
