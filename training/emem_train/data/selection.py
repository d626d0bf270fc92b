"""Which of a pair's decisions become rows: equally many of each kind, with the rare cases well represented."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, takewhile, zip_longest
from random import Random

from emem_agent import Prompt
from emem_agent.actions import normalise
from emem_agent.actor import Plan
from emem_agent.emem import Write, WriteRequest
from emem_eval.scoring.results import Result
from emem_train.data.rows import KINDS, Decision, Kind, Row, completion_of
from emem_train.data.teachers import AnyRequest, text_of

MOST_OF_A_KIND = 12
# Cases take turns in this order. Most writes only list what is in view, so those get two turns.
_TURNS: dict[Kind, tuple[str, ...]] = {
    "write": ("speech", "seen", "nothing", "handed", "seen"),
    "query": ("start", "later", "recovery"),
    "act": ("start", "recovery", "start", "later"),
}


def case_of(request: AnyRequest, decision: Decision) -> str:
    if isinstance(request, WriteRequest):
        assert isinstance(decision, Write)
        if any(note.handed for note in decision.notes):
            return "handed"
        if any(step.speech for step in request.steps):
            return "speech"
        return "nothing" if {step.index for step in request.steps} - {note.step for note in decision.notes} else "seen"
    return "recovery" if not request.task.now.ok else "later"


class Selection:
    """Takes the decisions of one pair. It holds a few of each case at most, however long the histories are."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._kept: defaultdict[tuple[Kind, str], dict[tuple[str, str], tuple[float, Row]]] = defaultdict(dict)
        self._pending: list[Row] = []

    def offer(self, episode: str, request: AnyRequest, prompt: Prompt, decision: Decision) -> None:
        """A query or a plan waits for `settle`. A write is as good if the task fails."""
        kind, case = next(kind for kind in KINDS if kind == prompt.purpose), case_of(request, decision)
        if isinstance(request, WriteRequest):
            self._keep(Row(kind, case, episode, request.steps[-1].index, prompt, completion_of(decision)))
        else:
            step = request.task.now.index
            case = case if self._pending and step > self._pending[0].step else "start"
            self._pending.append(Row(kind, case, episode, step, prompt, completion_of(decision)))

    def settle(self, result: Result) -> None:
        """Keeps the queries and plans of a successful rollout, and of each plan only as much as was carried out."""
        for row in self._pending if result.success else ():
            if row.kind != "act":
                self._keep(row)
                continue
            done = [move.action for move in result.moves[row.step + 1 - result.history :] if move.ok]
            planned = map(normalise, Plan.model_validate_json(row.completion).actions)
            agreed = [one for one, _ in takewhile(lambda both: both[0] == both[1], zip(planned, done, strict=False))]
            if agreed:
                self._keep(replace(row, completion=completion_of(Plan(actions=agreed))))
        self._pending = []

    def rows(self) -> list[Row]:
        """Within a kind, any first few rows cover the cases."""
        ranked = [self._ranked(kind) for kind in KINDS]
        return list(chain.from_iterable(zip(*ranked, strict=False)))[: len(KINDS) * MOST_OF_A_KIND]

    def _keep(self, row: Row) -> None:
        kept = self._kept[row.kind, row.case]
        kept.setdefault((text_of(row.prompt), row.completion), (self._rng.random(), row))  # Twins share many prompts.
        if len(kept) > MOST_OF_A_KIND:
            del kept[max(kept, key=lambda key: kept[key][0])]

    def _ranked(self, kind: Kind) -> list[Row]:
        turns = _TURNS[kind]
        columns = []
        for place, case in enumerate(turns):
            rows = [row for _, row in sorted(self._kept[kind, case].values(), key=lambda kept: kept[0])]
            columns.append(rows[turns[:place].count(case) :: turns.count(case)])
        return [row for row in chain.from_iterable(zip_longest(*columns)) if row]
