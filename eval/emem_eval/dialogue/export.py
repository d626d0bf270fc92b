"""Our episodes as an LMEB task set: a step is a document, a task is a query, and each family is a subset."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from emem_agent import InputError, Step
from emem_agent.records import Recorder
from emem_bench.datasets.opening import open_dataset
from emem_bench.datasets.packing import StoredEpisode
from emem_bench.env.contract import TaskKey
from emem_bench.storage.files import replacing, write_atomically
from emem_bench.storage.folder import claim
from emem_bench.suites.life.episode import Life
from emem_bench.suites.recorded.episode import RecordedEpisode

INSTRUCTION = "Given a household task, retrieve the steps of the robot's history that decide how to do it"


def export_lmeb(dataset_folder: Path | str, out: Path | str) -> dict[str, Any]:
    """Gives `queries`, `documents` and `subsets`. Documents are the captioned track's text, as `retrieve` writes it."""
    dataset, out = open_dataset(dataset_folder), Path(out)
    files: defaultdict[str, list[bytes]] = defaultdict(list)
    families, documents = list[str](), 0
    with claim(out, "export", {"as": "lmeb", "dataset": dataset.digest}):
        with replacing(out / "corpus.jsonl") as corpus, replacing(out / "candidates.jsonl") as candidates:
            for episode in dataset.episodes():
                texts = _documents(episode.id, steps := _steps(episode))
                corpus.writelines(_line(id=id, title="", text=text) for id, text in texts.items())
                ids = list(texts)
                id_of = dict(zip((step.index for step in steps), ids, strict=True))
                for task in episode.tasks:
                    if not task.evidence:
                        raise InputError(f"{task.id} names no deciding step, so no document would be relevant to it")
                    facts = [[id_of[index] for index in fact] for fact in task.evidence]
                    candidates.write(_line(scene_id=task.id, candidate_doc_ids=ids[: task.history]))
                    query = _line(id=task.id, text=_query(episode, task), facts=facts, memory_type="embodied")
                    files[f"{task.family}/queries.jsonl"].append(query)
                    relevant = dict.fromkeys(id for fact in facts for id in fact)
                    files[f"{task.family}/qrels.tsv"] += [f"{task.id}\t{id}\t1\n".encode() for id in relevant]
                    families.append(task.family)
                documents += len(ids)
        files["task_instructions.json"].append(_line(**dict.fromkeys(families, INSTRUCTION)))
        for name, lines in files.items():
            write_atomically(out / name, b"".join(lines))
    return {"queries": len(families), "documents": documents, "subsets": sorted(set(families))}


def _steps(episode: StoredEpisode) -> list[Step]:
    steps = [Step(n, e.room, e.action, e.ok, e.feedback, e.speech, e.seen) for n, e in enumerate(episode.history.steps)]
    if isinstance(episode, RecordedEpisode):
        entries = zip(steps, episode.history.steps, strict=True)
        return [replace(step, place=entry.place, time=entry.time, speaker=entry.speaker) for step, entry in entries]
    if not isinstance(episode, Life):
        return steps
    return [
        replace(step, index=index, place=state.at, time=entry.time, speaker=entry.speaker)
        for step, index, entry, state in zip(
            steps, episode.history.indices, episode.history.steps, episode.replay(), strict=True
        )
    ]


def _documents(episode: str, steps: list[Step]) -> dict[str, str]:
    recorder, stays, texts = Recorder(), dict[str, int](), {}
    for step in steps:
        record = recorder.record(step)
        texts[f"{episode}_session_{stays.setdefault(record.session, len(stays) + 1)}_step_{step.index}"] = record.text
    return texts


def _query(episode: StoredEpisode, task: TaskKey) -> str:
    """A life's instruction may mean nothing without its hour and its speaker."""
    if not isinstance(episode, Life):
        return task.instruction
    speaker = episode.history.requests[task.number].speaker
    return f'{episode.time(task.history - 1):%A %Y-%m-%d %H:%M}. {speaker} asks: "{task.instruction}"'


def _line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"
