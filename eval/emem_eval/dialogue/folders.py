"""LMEB and BEIR folders."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field

from emem_agent import InputError, Record
from emem_bench.storage.text import Id, Text, check, read_lines
from emem_eval.dialogue.layout import find_subsets
from emem_eval.dialogue.qrels import read_qrels
from emem_eval.dialogue.tasks import JudgedQuery, Pool, Problems, TaskSet, read_date

_QRELS = ("qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv", "qrels/train.tsv")


class _Entry(BaseModel):
    id: Id = Field(validation_alias=AliasChoices("id", "_id"))
    text: Text
    title: Text = ""
    facts: tuple[tuple[Id, ...], ...] = ()
    memory_type: Text = ""


class _Candidates(BaseModel):
    scene_id: Id
    candidate_doc_ids: list[Id]


def read_folder(root: Path) -> TaskSet:
    """Each folder under `root` that holds `queries.jsonl` is a subset."""
    folders, reader, subsets = find_subsets(root), _Reader(), {}
    for folder, (name, subset) in folders.items():
        if name in subsets:
            raise InputError(f"{folder}: this subset has the name of the folder around it, which is one too")
        subsets[name] = replace(subset, memory_type=reader.read_subset(folder, name) or subset.memory_type)
    is_lmeb = any((folder / "qrels.tsv").is_file() for folder in folders)
    return TaskSet("lmeb" if is_lmeb else "beir", reader.pools(), subsets, reader.problems)


class _Reader:
    """Reads a corpus once however many subsets share it, and gives queries with equal candidates one pool."""

    def __init__(self) -> None:
        self.problems = Problems()
        self._corpora: dict[Path, dict[str, Record]] = {}
        self._candidates: dict[tuple[Path, Path], dict[str, frozenset[str]]] = {}
        self._queries: dict[tuple[Path, frozenset[str] | None], list[JudgedQuery]] = {}

    def pools(self) -> tuple[Pool, ...]:
        places = {path: {id: place for place, id in enumerate(corpus)} for path, corpus in self._corpora.items()}
        pools = []
        for (path, ids), queries in self._queries.items():
            order = self._corpora[path] if ids is None else sorted(ids, key=places[path].__getitem__)
            records = tuple(self._corpora[path][id] for id in order)
            pools.append(Pool(f"{queries[0].subset}/{queries[0].id}", records, tuple(queries)))
        return tuple(pools)

    def read_subset(self, folder: Path, subset: str) -> str:
        """Gives the memory type that the queries declare, if any."""
        qrels_path = _first(folder / name for name in _QRELS)
        corpus_path = _beside_or_above(folder, "corpus.jsonl")
        if qrels_path is None:
            raise InputError(f"{folder}: there is no qrels.tsv or qrels/test.tsv beside queries.jsonl")
        if corpus_path is None:
            raise InputError(f"{folder}: there is no corpus.jsonl beside queries.jsonl or one folder up")
        if corpus_path not in self._corpora:
            self._corpora[corpus_path] = {id: _record(entry) for id, entry in self._entries(corpus_path).items()}
        corpus, scenes = self._corpora[corpus_path], self._scenes(folder, corpus_path)
        entries, judged = self._entries(folder / "queries.jsonl"), read_qrels(qrels_path)
        for id in sorted(judged.keys() - entries.keys()):
            self.problems.note("unknown_queries", f"{subset}/{id}")
        if not any(document in corpus for id in judged.keys() & entries.keys() for document in judged[id]):
            raise InputError(
                f"{qrels_path}: no line names both a query of queries.jsonl and a document of corpus.jsonl"
            )
        for id, entry in entries.items():
            relevant = {document: grade for document, grade in judged.get(id, {}).items() if grade > 0}
            if not relevant:
                self.problems.note("no_relevant", f"{subset}/{id}")
                continue
            if not entry.text:
                self.problems.note("empty_queries", f"{subset}/{id}")
            pool = scenes.get(id, scenes.get("_".join(id.split("_")[:2])))
            if scenes and pool is None:
                self.problems.note("no_pool", f"{subset}/{id}")
            for document in relevant:
                if document not in corpus:
                    self.problems.note("unknown_documents", f"{subset}/{id}: {document}")
                elif pool is not None and document not in pool:
                    self.problems.note("outside_pool", f"{subset}/{id}: {document}")
            self._queries.setdefault((corpus_path, pool), []).append(
                JudgedQuery(id, entry.text, subset, relevant, facts=entry.facts)
            )
        return next(iter(entries.values())).memory_type.lower()

    def _entries(self, path: Path) -> dict[str, _Entry]:
        entries: dict[str, _Entry] = {}
        for where, value in read_lines(path):
            entry = check(_Entry, value, where)
            if entry.id in entries:
                if entries[entry.id] != entry:
                    raise InputError(f"{where}: the id {entry.id!r} was used earlier for another text")
                self.problems.note("repeated", f"{path.name}: {entry.id}")
            entries[entry.id] = entry
        if not entries:
            raise InputError(f"{path}: the file is empty")
        return entries

    def _scenes(self, folder: Path, corpus_path: Path) -> dict[str, frozenset[str]]:
        path = _beside_or_above(folder, "candidates.jsonl")
        if path is None:
            return {}
        if (path, corpus_path) not in self._candidates:
            corpus, scenes = self._corpora[corpus_path], self._candidates.setdefault((path, corpus_path), {})
            for where, value in read_lines(path):
                row = check(_Candidates, value, where)
                for id in row.candidate_doc_ids:
                    if id not in corpus:
                        self.problems.note("unknown_candidates", f"{row.scene_id}: {id}")
                known = frozenset(id for id in row.candidate_doc_ids if id in corpus)
                if scenes.setdefault(row.scene_id, known) != known:
                    raise InputError(f"{where}: the scene {row.scene_id!r} was given other candidates earlier")
            if not scenes:
                raise InputError(f"{path}: the file is empty. Delete it to search the whole corpus.")
        return self._candidates[path, corpus_path]


def _first(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _beside_or_above(folder: Path, name: str) -> Path | None:
    return _first(place / name for place in (folder.resolve(), folder.resolve().parent))


def _record(entry: _Entry) -> Record:
    """LMEB's dialogue sets put the session in the id, the time in the title and the speaker before the text."""
    session = re.match(r".*session_\d+", entry.id)
    date = re.match(r"Data time: (.+?) - ", entry.title)
    speaker = re.match(r"(\w[\w .'-]{0,30}): ", entry.text) if "_turn_" in entry.id else None
    return Record(
        entry.id,
        f"{entry.title} {entry.text}".strip(),
        time=read_date(date[1]) if date else None,
        session=session[0] if session else "",
        speaker=speaker[1] if speaker else "",
    )
