"""Deciding when to decide: steps wait in a batch, and one that repeats the last visit reuses that visit's note."""

import hashlib
from collections.abc import Hashable, Sequence

from emem_agent.actions import parse
from emem_agent.actor import uncached
from emem_agent.contracts import Step, Trace
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Decider, Note, Write
from emem_agent.emem.prompting import ModelDecider
from emem_agent.events import WriteEvent


class Writer:
    def __init__(self, bank: Bank, decider: Decider, trace: Trace, *, batch: int, skip: bool) -> None:
        self.noted: set[int] = set()
        self._bank = bank
        self._decider = decider
        self._trace = trace
        self._batch = batch
        self._skip = skip
        self._waiting: list[tuple[Step, bool]] = []
        self._fresh: list[Step] = []
        self._last_look: dict[str, Hashable] = {}
        self._last_note: dict[str, Note] = {}

    def add(self, step: Step) -> None:
        self._bank.meet(step)
        shown = uncached(step) if self._bank.track == "vision" else step
        repeats = self._skip and self._repeats(shown)
        self._waiting.append((step, repeats))
        if not repeats:
            self._fresh.append(shown)
        if len(self._fresh) >= self._batch:
            self.flush()

    def flush(self) -> None:
        notes: dict[int, Note] = {}
        written = []
        for at, (step, repeats) in enumerate(self._waiting):
            if self._fresh and step.index == self._fresh[0].index:  # Asked now, the repeats before it are written.
                request = self._bank.request(self._fresh, _moves_skipped(self._waiting[at:]))
                notes = notes_by_step(self._decider.write(request))
            note = self._last_note[step.action] if repeats else notes.get(step.index) or Note(step=step.index)
            self._last_note[step.action] = note
            self._bank.write(step, note, reread=not isinstance(self._decider, ModelDecider))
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

    def _repeats(self, step: Step) -> bool:
        """Frames must match to the pixel: a near match could hide a small object. Speech is always new."""
        frame = step.image if self._bank.track == "vision" else None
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


def notes_by_step(decision: Write) -> dict[int, Note]:
    """Models sometimes spread one step over several notes."""
    notes: dict[int, Note] = {}
    for note in decision.notes:
        notes[note.step] = _merge(notes[note.step], note) if note.step in notes else note
    return notes


def _merge(first: Note, second: Note) -> Note:
    return Note(
        step=first.step,
        seen=first.seen + second.seen,
        states=first.states + second.states,
        handed=second.handed or first.handed,
        told=first.told + second.told,
        correction=second.correction or first.correction,
        caption=f"{first.caption} {second.caption}".strip(),
    )
