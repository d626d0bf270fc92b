"""Exporting a dataset as rows of supervision, resumably. A pair is a job and a file, so memory stays flat."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

from emem_agent import Context, InputError, Prompt, Track
from emem_agent.emem import EMem
from emem_agent.emem.agent import EMemOptions
from emem_agent.prompts import load_templates
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import episode_ids
from emem_bench.env.opening import open_environment
from emem_bench.jobs.choice import open_executor
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.storage.files import write_atomically
from emem_bench.storage.folder import claim
from emem_bench.storage.shards import ShardList
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.runner.rollout import Rollout
from emem_train.data.leakage import refuse_test_content, refuse_test_split
from emem_train.data.lessons import ExportTerms, from_rules, from_run
from emem_train.data.rows import KINDS, Decision, to_parquet
from emem_train.data.selection import Selection
from emem_train.data.supervision import MANIFEST, Shard
from emem_train.data.teachers import AnyRequest, ReplayedTeacher, Replies, RuleTeacher
from scene_builder.backends import open_backend


@dataclass(frozen=True)
class _PairJob:
    key: str
    lessons: ExportTerms
    pair: PackedPair
    frames: bytes | None
    replies: Mapping[str, Replies]

    def run(self, send: Send) -> tuple[Shard, bytes]:
        lessons, twins, rng = self.lessons, self.pair.unpack(StandardEpisode).twins, Random(self.key)
        backend = open_backend(lessons.backend, lessons.renderer)
        templates = load_templates(EMemOptions.read(lessons.options, "emem").prompts)
        selection, outcomes = Selection(rng), []

        def record(episode: str, request: AnyRequest, prompt: Prompt, decision: Decision) -> None:
            selection.offer(episode, request, prompt, decision)
            send(None)

        for episode in twins:
            refuse_test_content(episode)
            teacher: RuleTeacher | ReplayedTeacher
            if not lessons.teacher:
                teacher = RuleTeacher(episode, templates, partial(record, episode.id), rng)
            elif episode.id in self.replies:
                teacher = ReplayedTeacher(self.replies[episode.id], templates, partial(record, episode.id))
            else:
                continue
            # The rules get captions on either track. The context's track decides what prompts and memories get.
            shown: Track = lessons.track if lessons.teacher else "captioned"
            environment = open_environment(episode, backend, shown, task_steps=lessons.task_steps, frames=self.frames)
            context = Context(None, lessons.options, lessons.track, episode.seed)
            ((result, _),) = Rollout(episode, environment, lessons.track).play(partial(EMem, context, teacher))
            if result.message:
                raise RuntimeError(f"{episode.id} ended in {result.ending}: {result.message}")
            selection.settle(result)
            outcomes.append(result.success)
        rows = selection.rows()
        content = to_parquet(rows, lessons.track) if rows else b""
        cases = Counter(f"{row.kind}: {row.case}" for row in rows)
        checksum = hashlib.sha256(content).hexdigest()
        return Shard(pair=self.key, sha256=checksum, cases=cases, rollouts=len(outcomes), won=sum(outcomes)), content


def export_sft(
    dataset: Dataset,
    out: Path | str,
    *,
    track: Track | None = None,
    options: Mapping[str, str] | None = None,
    teacher: Path | None = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Writes the rows in `out`, or finishes them there, and gives their counts. `teacher` is a run of EMem."""
    if (suite := dataset.settings.get("suite", "standard")) != "standard":
        raise InputError(f"{dataset.folder} is of the {suite} suite, and rows can be made only from the standard one")
    refuse_test_split(dataset)
    out, options = Path(out), dict(options or {})
    lessons, run = (
        from_run(dataset, teacher, track, options) if teacher else (from_rules(dataset, track, options), None)
    )
    wanted = [pair for pair in dataset.listings if not run or run.won.intersection(episode_ids(pair))]
    settings = {"dataset": dataset.digest, "split": dataset.settings["split"], "version": version("emem-bench")}
    settings |= lessons.identity()

    def job(pair: str) -> _PairJob:
        frames = dataset.frames_for(pair, lessons.backend, settings["renderer"]) if lessons.track == "vision" else None
        return _PairJob(pair, lessons, dataset.packed(pair), frames, run.replies(pair) if run else {})

    with claim(out, MANIFEST, settings) as manifest:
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
    return {"out": str(out), "track": lessons.track} | _counts(made)


def _counts(shards: list[Shard]) -> dict[str, Any]:
    cases = sum((Counter(shard.cases) for shard in shards), Counter[str]())
    kinds: dict[str, dict[str, int]] = {kind: {} for kind in KINDS}
    for name, count in sorted(cases.items()):
        kind, _, case = name.partition(": ")
        kinds[kind][case] = count
    rollouts, won = sum(shard.rollouts for shard in shards), sum(shard.won for shard in shards)
    return {"rows": cases.total(), "kinds": kinds, "rollouts": rollouts, "successful": won}
