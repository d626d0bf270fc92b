"""EMem's memories for any robot loop, kept in one file."""

import logging
import threading
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from emem_agent.contracts import Evidence, Model, Step
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import MEMORIES, Note, Query
from emem_agent.emem.grounding import notes_by_step
from emem_agent.emem.prompting import ModelDecider
from emem_agent.emem.retrieval import retrieve
from emem_agent.emem.rules import RuleDecider
from emem_agent.emem.store import Store
from emem_agent.errors import FormatError, InputError
from emem_agent.prompts import load_templates
from emem_agent.records import as_record


class RobotMemory:
    """Opens the file at `path`, or makes it. Threads may share one.

    Without a `model`, rules write from each step's `seen`. With one, it writes from the frame, or from `seen` for a
    step that has none. `prompts` is a folder of templates that replace the built-in ones.
    """

    def __init__(
        self, path: str | PathLike[str], model: Model | None = None, prompts: str | PathLike[str] | None = None
    ) -> None:
        templates = load_templates(Path(prompts) if prompts else None)
        self._decider = ModelDecider(model, templates) if model else RuleDecider()
        self._by_rules = model is None
        self._bank = Bank("captioned")
        self._lock = threading.Lock()
        self._next_index = 0
        self._store = Store(Path(path))
        try:
            for step, note, by_rules in self._store.entries():
                self._take_in(step, note, by_rules)
        except BaseException:
            self._store.close()
            raise

    @property
    def next_index(self) -> int:
        """The least index that the next step may have."""
        return self._next_index

    def observe(self, step: Step) -> None:
        """Writes one step. Once this returns, the step survives a crash; if it raises, the step was not kept."""
        with self._lock:
            if step.index < self._next_index:
                raise InputError(f"step {step.index} is out of order: go on from next_index, {self._next_index}")
            step = replace(step, index=int(step.index))
            request = self._bank.request([step])
            if not self._by_rules and step.draw:
                request = replace(request, track="vision")
            notes, strays = notes_by_step(self._decider.write(request), request)
            if strays and not notes:
                raise FormatError(f"step {step.index}: the model wrote notes on other steps, numbered {strays}")
            note = notes.get(step.index) or Note(step=step.index)
            frame = step.image if note.worth_a_frame else None
            self._store.append(step, note, frame, by_rules=self._by_rules)
            draw = partial(self._store.frame, step.index) if frame else None
            left_out = self._take_in(replace(step, draw=draw), note, self._by_rules)
            for loss in left_out + [f"a note is numbered {number}" for number in strays]:
                logging.getLogger(__name__).warning("step %d: left out of the memory: %s", step.index, loss)

    def search(self, query: str | Query, k: int = 5) -> list[Evidence]:
        """At most `k` pieces of evidence, best first, for a question in words or a `Query`. Calls no model."""
        if isinstance(query, str):
            query = Query(memories=list(MEMORIES), entities=[], text=query)
        with self._lock:
            evidence = []
            for rank, finding in enumerate(retrieve(self._bank, query)[: max(k, 0)]):
                steps = [next(self._store.entries(index))[0] for index in finding.steps]
                records = tuple(map(as_record, steps))
                evidence.append(Evidence(finding.text, 1 / (1 + rank), records, finding.draw and finding.draw()))
            return evidence

    def graph(self) -> dict[str, Any]:
        """The entity graph, as JSON values in networkx's node-link form."""
        with self._lock:
            return dict(self._bank.spatial.as_json())

    def close(self) -> None:
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _take_in(self, step: Step, note: Note, by_rules: bool) -> list[str]:
        self._bank.meet(step)
        note, left_out = self._bank.ground(step, note)
        self._bank.write(step, note, reread=by_rules)
        self._next_index = step.index + 1
        return left_out
