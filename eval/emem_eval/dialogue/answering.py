"""Answering questions on dialogue, in three stages that each resume: the memory, the reader and the judge."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.memories import find_memory
from emem_agent.models import ModelSpec
from emem_agent.packing import BUDGET
from emem_bench.jobs.contract import Executor
from emem_bench.storage.folder import claim, write_manifest
from emem_eval.dialogue.accuracy import ANSWERS, KIND, summarise_answers, verdicts_path
from emem_eval.dialogue.job import PoolJob, PoolResult
from emem_eval.dialogue.reader import JUDGE, READER, AnswerRow, JudgeJob, ReaderJob, VerdictRow, as_the_judges
from emem_eval.dialogue.reading import read_tasks
from emem_eval.dialogue.results import POOLS, troubles
from emem_eval.dialogue.running import check_options, memory_settings
from emem_eval.dialogue.selection import select_questions
from emem_eval.dialogue.stages import RunStage
from emem_eval.runner.settings import split_model
from emem_eval.scoring.run import FORMAT

_JUDGE_PREFIX = "judge."


@dataclass(frozen=True)
class Answering:
    """What a user asks of a run of answers. `model` is the reader, and also serves a memory that calls one."""

    memory: str
    model: str
    options: Mapping[str, str]
    base_url: str | None = None
    judge: str | None = None
    judge_url: str | None = None
    budget: int = BUDGET
    captions: bool = True
    pools: str | None = None
    sample: int | None = None
    token_cap: int | None = None


def run_answers(data: Path, asked: Answering, out: Path, executor: Executor) -> dict[str, Any]:
    """Does what `out` still lacks, and gives the summary. The judge may be added or changed on a finished run."""
    memory, judge = find_memory(asked.memory), _judge(asked)
    others = {key: value for key, value in asked.options.items() if not key.startswith(_JUDGE_PREFIX)}
    options, model = split_model(others, asked.model, asked.base_url, asked.token_cap)
    check_options(asked.memory, options)
    if model is None:
        raise InputError("`model`: the name is empty")
    whole = read_tasks(data, captions=asked.captions, answers=True)
    tasks = select_questions(whole, asked.pools, asked.sample)
    if not tasks.pools:
        raise InputError(f"{data}: there is no question to answer")
    settings = {
        "data": whole.digest(),
        "answers": _digest([(query.answer, str(query.time)) for query in whole.queries()]),
        "captions": asked.captions,
        "pools": asked.pools,
        "sample": asked.sample,
        "budget": asked.budget,
        "reader_prompt": _digest(READER),
        **memory_settings(memory, options, model),
    }
    with claim(out, KIND, settings, format=FORMAT), executor:
        judged = judge and {"model": judge.score_settings(), "digest": _digest([judge.score_settings(), JUDGE])}
        questions = sum(1 for _ in tasks.queries())
        write_manifest(out, KIND, settings, data=str(data.resolve()), questions=questions, judge=judged)

        job = partial(PoolJob, level="turn", memory=memory, options=options, model=model, budget=asked.budget)
        finding = RunStage(out / POOLS, PoolResult, {p.id: partial(job, pool=p) for p in tasks.pools}, asked.token_cap)
        pools = finding.finish(executor, memory.name, pays=True)

        readings = {
            query.id: partial(
                ReaderJob, model=model, pool=pool.id, query=query, evidence=found.evidence, failure=found.failure
            )
            for pool, result in zip(tasks.pools, pools, strict=True)
            for query, found in zip(pool.queries, result.queries, strict=True)
        }
        reading = RunStage(out / ANSWERS, AnswerRow, readings, asked.token_cap, finding.spent)
        answers, verdicts = reading.finish(executor, "reader", pays=True), None

        if judge:
            doubts = {r.id: partial(JudgeJob, model=judge, row=r) for r in answers if r.plainly_correct() is None}
            judging = RunStage(verdicts_path(out, judged), VerdictRow, doubts, asked.token_cap, reading.spent)
            verdicts = judging.finish(executor, "judge", pays=True)
        summary = {
            "memory": memory.name,
            "embedder": options.get("embedder"),
            "model": model.name,
            "judge": judge and judge.name,
            "format": tasks.format,
            "budget": asked.budget,
            "sample": asked.sample,
            **troubles(tasks, pools),
            **summarise_answers(pools, answers, verdicts, model, judge),
        }
        return finding.write_summary(summary)


def _judge(asked: Answering) -> ModelSpec | None:
    own = {key: value for key, value in asked.options.items() if key.startswith(_JUDGE_PREFIX)}
    if not asked.judge:
        if own or asked.judge_url:
            raise InputError(f"{'`judge_url`' if asked.judge_url else f'`options` {next(iter(own))}'} needs `judge`")
        return None
    url = asked.judge_url or (asked.base_url if asked.judge.startswith("openai/") else None)
    try:
        return ModelSpec.parse(asked.judge, url, {key.removeprefix(_JUDGE_PREFIX): own[key] for key in own})
    except InputError as error:
        raise as_the_judges(error) from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
