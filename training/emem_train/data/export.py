"""Exporting a dataset as rows of supervision, resumably. A pair is a job and a file, so memory stays flat."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any, cast

from emem_agent import Context, InputError, Track
from emem_agent.emem import Decider, EMem
from emem_agent.emem.agent import EMemOptions
from emem_agent.models import MeteredModel
from emem_agent.prompts import load_templates
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import Environment, episode_ids
from emem_bench.env.opening import open_environment
from emem_bench.jobs.choice import open_executor
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim
from emem_bench.storage.shards import ShardList
from emem_eval.runner.rollout import Rollout
from emem_eval.runner.survey import client_of
from emem_train.data.labels import Lived
from emem_train.data.leakage import refuse_test_content, refuse_unfit
from emem_train.data.lessons import ExportTerms, from_rules, from_run
from emem_train.data.proofs import carried_out, tried_out
from emem_train.data.rows import to_parquet
from emem_train.data.selection import MOST_OF_A_KIND, Selection
from emem_train.data.statistics import counts_of
from emem_train.data.supervision import FORMAT, MANIFEST, Shard
from emem_train.data.teachers import Coach, OnDecision, ReplayedTeacher, Replies, RuleTeacher
from scene_builder.backends import open_backend


@dataclass(frozen=True)
class _PairJob:
    """With a teacher's run, `replies` and `tasks` say what it has played."""

    key: str
    lessons: ExportTerms
    pair: PackedPair
    frames: bytes | None
    replies: Mapping[str, Replies]
    tasks: frozenset[str] | None

    def run(self, send: Send) -> tuple[Shard, bytes]:
        lessons, twins, rng = self.lessons, cast(tuple[Lived, ...], self.pair.unpack().twins), Random(self.key)
        selection, outcomes = Selection(rng, MOST_OF_A_KIND[twins[0].suite], lessons.task_steps), list[bool]()
        for episode in twins:
            refuse_test_content(episode)
            if lessons.teacher and episode.id not in self.replies:
                continue
            teacher = self._teacher(episode, partial(selection.offer, episode.id), rng)
            # The rules get captions on either track. The context's track decides what prompts and memories get.
            environment = self._begin(episode, lessons.track if lessons.teacher else "captioned")
            agent = partial(EMem, Context(None, lessons.options, lessons.track, episode.seed), teacher)
            rollout = Rollout(episode, environment, lessons.track, tick=partial(send, None))
            for result, _ in rollout.play(agent, self.tasks):
                if result.ending in ("agent_error", "infrastructure_error"):
                    raise RuntimeError(f"{result.task} ended in {result.ending}: {result.message}")
                if lessons.student:
                    selection.settle(partial(tried_out, partial(self._begin, episode, "vision"), result))
                else:
                    selection.settle(partial(carried_out, result) if result.success else None)
                outcomes.append(result.success)
        rows = selection.rows()
        content = to_parquet(rows, lessons.track) if rows else b""
        return Shard(
            pair=self.key,
            sha256=hashlib.sha256(content).hexdigest(),
            cases=Counter(f"{row.kind}: {row.case}" for row in rows),
            rollouts=len(outcomes),
            won=sum(outcomes),
            kinds="".join(row.kind[0] for row in rows),
        ), content

    def _begin(self, episode: Lived, track: Track) -> Environment:
        backend = open_backend(self.lessons.backend, self.lessons.renderer)
        return open_environment(episode, backend, track, task_steps=self.lessons.task_steps, frames=self.frames)

    def _teacher(self, episode: Lived, record: OnDecision, rng: Random) -> Decider:
        lessons = self.lessons
        templates = load_templates(EMemOptions.read(lessons.options, "emem").prompts)
        if lessons.teacher:
            return ReplayedTeacher(self.replies[episode.id], templates, record)
        if lessons.student:
            return Coach(episode, templates, record, MeteredModel(client_of(lessons.student)), lessons.decides)
        return RuleTeacher(episode, templates, record, rng)


def export_sft(
    dataset: Dataset,
    out: Path | str,
    *,
    track: Track | None = None,
    options: Mapping[str, str] | None = None,
    teacher: Path | None = None,
    executor: Executor | None = None,
    student: str | None = None,
    base_url: str | None = None,
    decides: Sequence[str] = (),
    pairs: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Writes the rows in `out`, or finishes them there, and gives their counts.

    `teacher` is a run of EMem. `student` is a model, whose mistakes the rules label. `pairs` takes only those.
    """
    refuse_unfit(dataset)
    if teacher and (student or base_url or decides):
        raise InputError("`teacher` replays a run, so it cannot go with `student`, `base_url` or `decides`")
    out, options, run = Path(out), dict(options or {}), None
    if teacher:
        lessons, run = from_run(dataset, teacher, track, options)
    else:
        lessons = from_rules(dataset, track, options, student, base_url, decides)
    wanted = [pair for pair in pairs or dataset.listings if not run or run.won.intersection(episode_ids(pair))]
    settings = {"dataset": dataset.digest, "split": dataset.settings["split"], "version": version("emem-bench")}
    settings |= lessons.identity() | ({"pairs": wanted} if pairs else {})

    def job(pair: str) -> _PairJob:
        frames = dataset.frames_for(pair, lessons.backend, settings["renderer"]) if lessons.track == "vision" else None
        taught = (run.replies(pair), run.tasks) if run else ({}, None)
        return _PairJob(pair, lessons, dataset.packed(pair), frames, *taught)

    with claim(out, MANIFEST, settings, format=FORMAT) as manifest:
        shards = ShardList(out, manifest.get("shards", []), Shard, lambda shard: shard.pair, Shard.is_whole)
        if missing := [pair for pair in wanted if pair not in shards.done]:
            open_backend(lessons.backend, lessons.renderer).prepare(frames=lessons.track == "vision")

        def store(pair: str, made: tuple[Shard, bytes]) -> None:
            shard, content = made
            if shard.rows:
                write_atomically(out / shard.file, content)
            shards.add(shard)

        drain(executor or open_executor(), missing, job, store, label="export", total=len(wanted))
        made = [shards.done[pair] for pair in wanted]
        shards.finish(MANIFEST, settings, shards=[shard.model_dump() for shard in made])
    return {"out": str(out), "track": lessons.track} | counts_of(made)
