"""Our episodes as an LMEB task set: a step is a document, an instruction is a query, and each family is a subset."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from emem_agent import Step
from emem_agent.records import Recorder
from emem_bench.datasets.opening import open_dataset
from emem_bench.storage.files import replacing, write_atomically
from emem_bench.storage.folder import claim
from emem_bench.suites.standard.episode import StandardEpisode

INSTRUCTION = "Given a household task, retrieve the steps of the robot's history that decide how to do it"


def export_lmeb(dataset_folder: Path | str, out: Path | str) -> dict[str, Any]:
    """Gives `queries`, `documents` and `subsets`. Documents are the captioned track's text, as `retrieve` writes it."""
    dataset, out = open_dataset(dataset_folder), Path(out)
    files: defaultdict[str, list[bytes]] = defaultdict(list)
    families, documents = list[str](), 0
    with claim(out, "export", {"as": "lmeb", "dataset": dataset.digest}):
        with replacing(out / "corpus.jsonl") as corpus:
            for episode in dataset.episodes():
                texts = _documents(episode)
                corpus.writelines(_line(id=id, title="", text=text) for id, text in texts.items())
                ids, family = list(texts), episode.family
                facts = [[ids[step] for step in steps] for steps in episode.key.evidence]
                files["candidates.jsonl"].append(_line(scene_id=episode.id, candidate_doc_ids=ids))
                files[f"{family}/queries.jsonl"].append(
                    _line(id=episode.id, text=episode.history.instruction, facts=facts, memory_type="embodied")
                )
                relevant = dict.fromkeys(id for fact in facts for id in fact)
                files[f"{family}/qrels.tsv"] += [f"{episode.id}\t{id}\t1\n".encode() for id in relevant]
                families.append(family)
                documents += len(ids)
        files["task_instructions.json"].append(_line(**dict.fromkeys(families, INSTRUCTION)))
        for name, lines in files.items():
            write_atomically(out / name, b"".join(lines))
    return {"queries": len(families), "documents": documents, "subsets": sorted(set(families))}


def _documents(episode: StandardEpisode) -> dict[str, str]:
    recorder, stays, texts = Recorder(), dict[str, int](), {}
    for index, entry in enumerate(episode.history.steps):
        step = Step(index, entry.room, entry.action, entry.ok, entry.feedback, entry.speech, entry.seen)
        record = recorder.record(step)
        texts[f"{episode.id}_session_{stays.setdefault(record.session, len(stays) + 1)}_step_{index}"] = record.text
    return texts


def _line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"
