"""How often a model, decoding freely, decides as the teacher did."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from emem_agent import ContextOverflow, InputError, RequestRefused
from emem_agent.emem import Write
from emem_agent.emem.english import mentions
from emem_agent.models import Client, Request
from emem_agent.models.parsing import Unreadable, read_reply
from emem_bench.env.contract import pair_of
from emem_bench.jobs.progress import progress
from emem_eval.scoring.intervals import Score, rate
from emem_train.data.agreement import agrees, sighted
from emem_train.data.labels import text_of
from emem_train.data.rows import KINDS, REPLIES, Row
from emem_train.data.supervision import RowAddress, Supervision

Tally = tuple[int, int, int]
"""Objects with their supports: those that both name, those in the reply, and those in the label."""

_RESAMPLES = 2000


@dataclass(frozen=True)
class Mark:
    """`new` counts only the objects that the prompt's text does not name, and so cannot be copied from it."""

    kind: str
    case: str
    pair: str
    valid: bool
    correct: bool
    objects: Tally = (0, 0, 0)
    new: Tally = (0, 0, 0)


def mark(row: Row, reply: str) -> Mark:
    """A reply is valid if the agent could read it with no repair."""
    schema = REPLIES[row.kind]
    taught = schema.model_validate_json(row.completion)
    try:
        given = read_reply(reply, schema)
    except Unreadable:
        given = None
    verdict = row.kind, row.case, pair_of(row.episode), given is not None, given is not None and agrees(given, taught)
    if not isinstance(taught, Write):
        return Mark(*verdict)
    both, text = (sighted(given) if isinstance(given, Write) else Counter(), sighted(taught)), text_of(row.prompt)
    new = [Counter({sight: n for sight, n in some.items() if not mentions(text, sight[1])}) for some in both]
    return Mark(*verdict, _tally(*both), _tally(*new))


def _tally(given: Counter[Any], taught: Counter[Any]) -> Tally:
    return (given & taught).total(), given.total(), taught.total()


def grade(
    supervision: Supervision,
    client: Client,
    *,
    limit: int | None = None,
    threads: int = 1,
    kinds: Collection[str] = KINDS,
) -> dict[str, Any]:
    """Rates for each kind of decision and each case. A `limit` takes rows from the pairs in turn."""
    rows = sorted((stored for stored in supervision if stored.kind in kinds), key=lambda stored: stored.number)[:limit]
    if not rows:
        raise InputError(f"`kind`: {supervision.folder} has no {' or '.join(kinds)} rows")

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
        for one in pool.map(ask, [stored for kind in KINDS for stored in rows if stored.kind == kind]):
            marks[one.kind].append(one)
            advance(1)
    rates = {kind: _rates(some) | {"cases": _by_case(some)} for kind, some in marks.items()}
    if under_way := [one for one in marks["act"] if one.case != "start"]:
        rates["act"]["under_way"] = _rates(under_way)
    for name, part in ("objects", "objects"), ("new_objects", "new"):
        if any(getattr(one, part)[2] for one in marks["write"]):
            rates["write"][name] = _f1([(one.pair, getattr(one, part)) for one in marks["write"]])
    return rates


def _rates(marks: Sequence[Mark]) -> dict[str, Any]:
    correct = rate([Score(one.correct, one.pair) for one in marks])
    valid = fmean(one.valid for one in marks)
    return {"rows": len(marks), "valid": valid, "correct": correct.value, "interval": [correct.low, correct.high]}


def _by_case(marks: Sequence[Mark]) -> dict[str, Any]:
    return {case: _rates([m for m in marks if m.case == case]) for case in sorted({m.case for m in marks})}


def _f1(tallies: Sequence[tuple[str, Tally]]) -> dict[str, Any]:
    """The interval comes from resampling whole pairs, so one pair has none."""
    by_pair: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for pair, tally in tallies:
        by_pair[pair] += tally
    pairs = np.array(list(by_pair.values()))
    both, given, taught = map(float, pairs.sum(axis=0))
    drawn = np.random.default_rng(0).choice(pairs, (_RESAMPLES, len(pairs))).sum(axis=1)
    scores = 2 * drawn[:, 0] / np.maximum(drawn[:, 1] + drawn[:, 2], 1)
    return {
        "count": int(taught),
        "precision": both / given if given else None,
        "recall": both / taught,
        "f1": 2 * both / (given + taught),
        "interval": np.quantile(scores, [0.025, 0.975]).tolist() if len(pairs) > 1 else None,
    }


if __name__ == "__main__":  # The command's older spelling, which always printed JSON.
    from emem_bench.cli import main

    sys.argv[1:1] = ["grade", "--json"]
    main()
