"""Deciding when to decide: steps wait in a batch, and one that repeats the last visit reuses that visit's note."""

import hashlib
from collections.abc import Hashable, Sequence
from copy import deepcopy

from emem_agent.actions import parse
from emem_agent.contracts import Step, Trace
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Decider, Note, WriteRequest
from emem_agent.emem.grounding import notes_by_step
from emem_agent.emem.prompting import ModelDecider
from emem_agent.errors import FormatError, RequestRefused
from emem_agent.events import LostWriteEvent, WriteEvent
from emem_agent.holding import hold, uncached


class Writer:
    """`noted` are the steps whose notes hold something."""

    def __init__(self, bank: Bank, decider: Decider, trace: Trace, *, batch: int, skip: bool) -> None:
        self.bank = bank
        self.noted: set[int] = set()
        self._decider = decider
        self._trace = trace
        self._batch = batch
        self._skip = skip
        self._waiting: list[tuple[Step, bool]] = []
        self._fresh: list[Step] = []
        self._last_look: dict[str, Hashable] = {}
        self._last_note: dict[str, Note] = {}

    def copy(self) -> "Writer":
        """A writer with memories of its own, which are as these are now."""
        self.flush()
        shared = (self._decider, self._trace, *self._last_note.values())
        return deepcopy(self, {id(part): part for part in shared})

    def add(self, step: Step) -> None:
        self.bank.meet(step)
        held = hold(step, frame=self.bank.track == "vision")
        shown = step if step.time else uncached(step)  # A life's frame has just been drawn.
        repeats = self._skip and self._repeats(shown)
        self._waiting.append((held, repeats))
        if not repeats:
            self._fresh.append(shown)
        if len(self._fresh) >= self._batch:
            self.flush()

    def flush(self) -> None:
        notes: dict[int, Note] = {}
        written = []
        for at, (step, repeats) in enumerate(self._waiting):
            if self._fresh and step.index == self._fresh[0].index:  # Asked now, the repeats before it are written.
                notes = self._ask(self.bank.request(self._fresh, _moves_skipped(self._waiting[at:])))
            note = self._last_note[step.action] if repeats else notes.get(step.index) or Note(step=step.index)
            note, left_out = self.bank.ground(step, note)
            if left_out:
                self._trace("lost_write", **LostWriteEvent(steps=[step.index], reason="; ".join(left_out)))
            self._last_note[step.action] = note
            self.bank.write(step, note, reread=not isinstance(self._decider, ModelDecider))
            if fields := note.model_dump(exclude_defaults=True, exclude={"step"}):
                written.append({"step": step.index, **fields})
                self.noted.add(step.index)
        if self._waiting:
            skipped = [step.index for step, repeats in self._waiting if repeats]
            logged = [step.index for step, _ in self._waiting if step.speech or not step.action.startswith("goto ")]
            steps = sorted({*logged, *(note["step"] for note in written)})
            asked = [step.index for step in self._fresh]
            self._trace("write", **WriteEvent(steps=steps, asked=asked, skipped=skipped, notes=written))
        self._waiting, self._fresh = [], []

    def _ask(self, request: WriteRequest) -> dict[int, Note]:
        try:
            notes, strays = notes_by_step(self._decider.write(request), request)
            reason = f"notes numbered {strays} fit no step for certain" if strays else ""
        except (FormatError, RequestRefused) as error:
            notes, reason = {}, str(error) or type(error).__name__
        if reason:
            lost = [step for step in request.steps if step.index not in notes]
            for step in lost:
                self._last_look.pop(step.action, None)  # So the next visit is asked about, even if it looks the same.
            self._trace("lost_write", **LostWriteEvent(steps=[step.index for step in lost], reason=reason))
        return notes

    def _repeats(self, step: Step) -> bool:
        """Frames must match to the pixel: a near match could hide a small object. Speech is always new."""
        frame = step.image if self.bank.track == "vision" else None
        view = hashlib.blake2b(frame.tobytes()).digest() if frame else step.seen
        look = (step.room, step.ok, step.feedback, step.speech, view)
        before, self._last_look[step.action] = self._last_look.get(step.action), look
        return look == before and not step.speech


def _moves_skipped(waiting: Sequence[tuple[Step, bool]]) -> dict[int, tuple[Step, ...]]:
    """Before each new step, the last skipped `goto`, `pick` and `put`: they tell where the robot is, and with what."""
    skipped: dict[int, tuple[Step, ...]] = {}
    last: dict[str, Step] = {}
    for step, repeats in waiting:
        if repeats and step.ok and (verb := parse(step.action)[0]) in ("goto", "pick", "put"):
            last[verb] = step
        elif not repeats and last:
            skipped[step.index], last = tuple(sorted(last.values(), key=lambda move: move.index)), {}
    return skipped
