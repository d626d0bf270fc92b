"""From a task set to the queries that a run scores: its pools, its level and its instructions."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from emem_agent import InputError, Record
from emem_agent.embedders import instructed
from emem_eval.dialogue.tasks import JudgedQuery, Pool, Problems, TaskSet

Level = Literal["turn", "session"]


def unit_of(record: Record, level: Level) -> str:
    """What a record counts as in a ranking. One with no session is a session of its own."""
    return (level == "session" and record.session) or record.id


def select(tasks: TaskSet, level: Level, pools: str | None, instructions: Mapping[str, str]) -> TaskSet:
    """At the level `session`, the queries' `relevant` and `facts` come to name sessions."""
    chosen = []
    for pool in tasks.pools[_range(pools, len(tasks.pools))]:
        units, queries = {record.id: unit_of(record, level) for record in pool.records}, []
        for query in pool.queries:
            query = _by_session(query, units) if level == "session" else query
            if not query.relevant:
                tasks.problems.note("no_relevant", query.id)
            elif query.subset in instructions:
                queries.append(replace(query, text=instructed(instructions[query.subset], query.text)))
            else:
                queries.append(query)
        chosen += [Pool(pool.id, pool.records, tuple(queries))] if queries else []
    return replace(tasks, pools=tuple(chosen))


def select_questions(tasks: TaskSet, pools: str | None, sample: int | None) -> TaskSet:
    """The sample is drawn by a hash of each question's id, so every memory is asked the same ones."""
    chosen = tasks.pools[_range(pools, len(tasks.pools))]
    ids = [query.id for pool in chosen for query in pool.queries]
    kept = set(sorted(ids, key=lambda id: hashlib.sha256(id.encode(errors="replace")).digest())[:sample])
    narrowed = (replace(pool, queries=tuple(query for query in pool.queries if query.id in kept)) for pool in chosen)
    # What is wrong with the relevance judgements moves no answer's score.
    problems = {
        kind: ids for kind, ids in tasks.problems.found.items() if kind not in ("repaired", "unknown_documents")
    }
    return replace(tasks, pools=tuple(pool for pool in narrowed if pool.queries), problems=Problems(problems))


def _by_session(query: JudgedQuery, sessions: Mapping[str, str]) -> JudgedQuery:
    relevant = dict.fromkeys(query.sessions, 1)
    for id, grade in () if relevant else query.relevant.items():
        relevant[sessions.get(id, id)] = max(grade, relevant.get(sessions.get(id, id), 0))
    facts = tuple(tuple(sessions.get(id, id) for id in fact) for fact in query.facts)
    return replace(query, relevant=relevant, facts=facts)


def _range(text: str | None, count: int) -> slice:
    if text is None:
        return slice(None)
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text.replace(" ", ""))
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= count:
        raise InputError(f"`pools`: give FIRST-LAST, from 1 to {count}, not {text!r}")
    return slice(int(found[1]) - 1, int(found[2] or found[1]))
