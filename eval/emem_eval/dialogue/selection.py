"""From a task set to the queries that a run scores: its pools, its level and its instructions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from emem_agent import InputError, Record
from emem_agent.embedders import instructed
from emem_bench.storage.text import read_items
from emem_eval.dialogue.tasks import JudgedQuery, Pool, TaskSet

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


def read_instructions(path: Path, subsets: list[str]) -> dict[str, str]:
    """A JSON object of instructions by subset, or by task and then subset. The longest match of a name's end wins."""
    given = {name: text for _, value in read_items(path) for name, text in _flatten(value, "", path).items()}
    instructions = {}
    for subset in subsets:
        matches = [name for name in given if f"/{subset}".lower().endswith(name)]
        matches = matches or [name for name in given if name.endswith(f"/{subset}".lower())]
        if not matches:
            raise InputError(f"{path}: there is no instruction for the subset {subset!r}")
        if len({given[name] for name in matches}) > 1 and not f"/{subset}".lower().endswith(matches[0]):
            raise InputError(f"{path}: the subset {subset!r} could be any of {', '.join(matches)}. Keep one of them.")
        instructions[subset] = given[max(matches, key=len)]
    return instructions


def _flatten(value: Any, name: str, path: Path) -> dict[str, str]:
    if isinstance(value, str) and name:
        return {name.lower(): value}
    if not isinstance(value, dict):
        raise InputError(f'{path}: expected a JSON object such as {{"single_hop": "Find the turn that answers"}}')
    return {key: text for part, inner in value.items() for key, text in _flatten(inner, f"{name}/{part}", path).items()}
