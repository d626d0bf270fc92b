"""Which of a pair's decisions become rows: a few of each kind, with the rare cases well represented."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import chain, zip_longest
from random import Random

from emem_agent import Prompt
from emem_agent.actions import normalise
from emem_agent.actor import Plan
from emem_agent.emem import Write, WriteRequest
from emem_agent.emem.english import mentions
from emem_train.data.agreement import sighted
from emem_train.data.labels import text_of
from emem_train.data.rows import KINDS, Decision, Kind, Row, completion_of
from emem_train.data.teachers import AnyRequest

MOST_OF_A_KIND = {"standard": 12, "life": 36}
# Cases take turns in this order. Only a frame can show something new, and seeing takes the longest to learn.
_TURNS: dict[Kind, tuple[str, ...]] = {
    "write": ("told", "new", "seen", "new", "speech", "new", "told", "seen", "new", "handed", "new", "seen", "nothing"),
    "query": ("start", "later", "recovery"),
    "act": ("start", "later", "start", "recovery"),
}
_ASKED_LATER = 0.05  # The chance that a later prompt with the same query takes the place of the one that is held.

PlanCheck = Callable[[int, list[str]], list[str]]
"""Given how many moves were made before a plan, and its actions, gives as much of it as is right."""


def _write_case(request: WriteRequest, prompt: Prompt, decision: Write) -> str:
    if any(note.topics or note.lapsed for note in decision.notes):
        return "told"
    if any(note.handed for note in decision.notes):
        return "handed"
    if any(step.speech for step in request.steps):
        return "speech"
    if not all(mentions(text_of(prompt), name) for _, name, _ in sighted(decision)):
        return "new"
    return "nothing" if {step.index for step in request.steps} - {note.step for note in decision.notes} else "seen"


class Selection:
    """Takes the decisions of one pair. It holds `most` of each case at most, however long the histories are."""

    def __init__(self, rng: Random, most: int, task_steps: int) -> None:
        self._rng, self._most, self._task_steps = rng, most, task_steps
        self._kept: defaultdict[tuple[Kind, str], dict[Hashable, tuple[float, Row]]] = defaultdict(dict)
        self._queries: dict[str, Row] = {}  # By reply: twins ask alike, and so does every step of a task.
        self._pending: list[tuple[int, Row]] = []

    def offer(self, episode: str, request: AnyRequest, prompt: Prompt, decision: Decision) -> None:
        """A query or a plan waits for `settle`. A write is as good if the task fails."""
        kind, completion = next(kind for kind in KINDS if kind == prompt.purpose), completion_of(decision)
        if isinstance(request, WriteRequest):
            assert isinstance(decision, Write)
            case = _write_case(request, prompt, decision)
            self._keep(Row(kind, case, episode, request.steps[-1].index, prompt, completion))
        else:
            made, now = self._task_steps - request.task.steps_left, request.task.now
            case = "start" if not made else "later" if now.ok else "recovery"
            self._pending.append((made, Row(kind, case, episode, now.index, prompt, completion)))

    def settle(self, check: PlanCheck | None) -> None:
        """At a task's end, keeps its queries and what `check` leaves of its plans. With no check, it keeps none."""
        pending, self._pending = self._pending, []
        for made, row in pending if check else ():
            assert check
            if row.kind == "query":
                if row.completion not in self._queries or self._rng.random() < _ASKED_LATER:
                    self._queries[row.completion] = row
            elif right := check(made, [*map(normalise, Plan.model_validate_json(row.completion).actions)]):
                self._keep(replace(row, completion=completion_of(Plan(actions=right))))

    def rows(self) -> list[Row]:
        """The kinds take turns. Within a kind, any first few rows cover the cases."""
        for row in self._queries.values():
            self._keep(row)
        ranked = [self._ranked(kind)[: self._most] for kind in KINDS]
        return [row for row in chain.from_iterable(zip_longest(*ranked)) if row]

    def _keep(self, row: Row) -> None:
        kept = self._kept[row.kind, row.case]
        kept.setdefault((text_of(row.prompt), row.completion), (self._rng.random(), row))  # Twins share many prompts.
        if len(kept) > self._most:
            del kept[max(kept, key=lambda key: kept[key][0])]

    def _ranked(self, kind: Kind) -> list[Row]:
        # Writes begin at any turn, so that the first few rows of many pairs have every case.
        first = self._rng.randrange(len(_TURNS[kind])) if kind == "write" else 0
        turns = _TURNS[kind][first:] + _TURNS[kind][:first]
        columns = []
        for place, case in enumerate(turns):
            rows = [row for _, row in sorted(self._kept[kind, case].values(), key=lambda kept: kept[0])]
            columns.append(rows[turns[:place].count(case) :: turns.count(case)])
        return [row for row in chain.from_iterable(zip_longest(*columns)) if row]
