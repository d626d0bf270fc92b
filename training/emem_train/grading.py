"""How often a model, decoding freely, decides as the teacher did."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from emem_agent import ContextOverflow, RequestRefused
from emem_agent.actions import normalise
from emem_agent.actor import Plan
from emem_agent.emem import Query, Write
from emem_agent.models import Client, Request
from emem_agent.models.parsing import Unreadable, read_reply
from emem_bench.jobs.progress import progress
from emem_train.data.rows import KINDS, REPLIES, Decision, Row
from emem_train.data.supervision import RowAddress, Supervision


@dataclass(frozen=True)
class Mark:
    kind: str
    case: str
    valid: bool
    correct: bool


def mark(row: Row, reply: str) -> Mark:
    """A reply is valid if the agent could read it with no repair."""
    schema = REPLIES[row.kind]
    try:
        given = read_reply(reply, schema)
    except Unreadable:
        return Mark(row.kind, row.case, valid=False, correct=False)
    return Mark(row.kind, row.case, valid=True, correct=_agrees(given, schema.model_validate_json(row.completion)))


def _agrees(given: Decision, taught: Decision) -> bool:
    if isinstance(given, Plan) and isinstance(taught, Plan):
        # A row's plan stops where its rollout left it.
        return [normalise(action) for action in given.actions[: len(taught.actions)]] == taught.actions
    if isinstance(given, Query) and isinstance(taught, Query):
        looked_up = [(set(query.memories), set(query.entities), query.room) for query in (given, taught)]
        return looked_up[0] == looked_up[1]
    return isinstance(given, Write) and isinstance(taught, Write) and _facts(given) == _facts(taught)


def _facts(decision: Write) -> set[Hashable]:
    """All that the notes state, in no order. A caption is free text, and is not compared."""
    facts: set[Hashable] = set()
    for note in decision.notes:
        for source, groups in (("seen", note.seen), ("told", note.told)):
            facts |= {(note.step, source, g.relation, g.support, name) for g in groups for name in g.objects or [""]}
        facts |= {(note.step, fact) for fact in (*note.states, note.handed, note.correction) if fact}
    return facts


def grade(supervision: Supervision, client: Client, *, limit: int | None = None, threads: int = 1) -> dict[str, Any]:
    """Rates for each kind of decision and each case. A `limit` takes rows from the pairs in turn."""
    rows = sorted(supervision, key=lambda stored: stored.number)[:limit]

    def ask(stored: RowAddress) -> Mark:
        row = stored.read()
        try:
            # The prompt shows the schema. The request names none, so nothing holds the model to it.
            return mark(row, client.send(Request(row.prompt)).text)
        except (ContextOverflow, RequestRefused):
            return mark(row, "")

    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    with ThreadPoolExecutor(threads) as pool, progress("grade", len(rows)) as advance:
        # A server can reuse the instructions, which all rows of a kind share.
        for one in pool.map(ask, sorted(rows, key=lambda stored: stored.number % len(KINDS))):
            marks[one.kind].append(one)
            advance(1)
    return {kind: _rates(some) | {"cases": _by_case(some)} for kind, some in marks.items()}


def _rates(marks: Sequence[Mark]) -> dict[str, Any]:
    return {"rows": len(marks), "valid": fmean(m.valid for m in marks), "correct": fmean(m.correct for m in marks)}


def _by_case(marks: Sequence[Mark]) -> dict[str, Any]:
    return {case: _rates([m for m in marks if m.case == case]) for case in sorted({m.case for m in marks})}


if __name__ == "__main__":  # The command's older spelling, which always printed JSON.
    from emem_bench.cli import main

    sys.argv[1:1] = ["grade", "--json"]
    main()
