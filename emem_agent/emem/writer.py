"""Deciding when to decide: steps wait in a batch, and one that repeats the last visit reuses that visit's note."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from emem_agent.actions import parse
from emem_agent.contracts import Step, Trace
from emem_agent.emem.bank import Bank
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import Decider, Note, WriteRequest
from emem_agent.emem.grounding import merged, notes_by_step
from emem_agent.emem.rules import RuleDecider
from emem_agent.emem.rules.writing import sights
from emem_agent.errors import FormatError, RequestRefused
from emem_agent.events import LostWriteEvent, WriteEvent
from emem_agent.holding import hold, uncached
from emem_agent.perception.choosing import FrameChooser, view_of

if TYPE_CHECKING:
    from PIL.Image import Image


_Sights = Literal["asked", "copied", "repeated", "unchanged", "unread"]


@dataclass(frozen=True)
class WritePolicy:
    """What the decider is asked about, and what is kept beside its notes."""

    batch: int
    skips_repeats: bool
    copies_captions: bool  # One that has boxes is filed as it stands, and the decider is asked only about speech.
    keeps_frames: bool


@dataclass(frozen=True)
class _Waiting:
    """`sights` says where the note of what the step shows will come from.

    The decider is `asked`, the `caption` is `copied`, or the last visit's whole note is `repeated`. A life's frame that
    is not sent has the last visit's sights if it is `unchanged`, and none if it is `unread`.
    """

    step: Step
    sights: _Sights
    caption: Note | None = None

    @property
    def asked(self) -> bool:
        return self.sights == "asked" or bool(self.step.speech)


class Writer:
    """`noted` are the steps whose notes hold something, less those whose frames were passed over."""

    def __init__(self, bank: Bank, decider: Decider, trace: Trace, chooser: FrameChooser, policy: WritePolicy) -> None:
        self.bank, self.chooser = bank, chooser
        self.noted: set[int] = set()
        self._decider = decider
        self._trace = trace
        self._policy = policy
        self._body = Body()
        self._waiting: list[_Waiting] = []
        self._fresh: list[Step] = []
        self._last_look: dict[Hashable, Hashable] = {}
        self._last_note: dict[Hashable, Note] = {}

    def rehearsal(self) -> "Writer":
        """A writer whose steps `bank.store.undo()` takes back. This one goes on from here afterwards."""
        self.flush()
        self.bank.save()
        self.bank.store.mark()
        other = copy(self)
        other.noted, other.chooser, other._waiting, other._fresh = set(self.noted), self.chooser.copy(), [], []
        other._last_look, other._last_note = dict(self._last_look), dict(self._last_note)
        return other

    def add(self, step: Step) -> None:
        given, step = step, self.bank.meet(step)
        held = hold(step, frame=self.bank.track == "vision")
        self._body = (self._body if self._waiting else self.bank.body).after(step)
        if self._policy.copies_captions and self.bank.track == "captioned" and any(thing.box for thing in given.seen):
            note = sights(step, self._body, "captioned")
            self._body = self._body.given(note.handed)
            at_hand = (self._body.holding, self._body.last_put and self._body.last_put[0])
            shown = replace(step, seen=tuple(replace(one, box=None) for one in step.seen if one.name in at_hand))
            self._waiting.append(_Waiting(held, "copied", note))
        else:
            shown = step if step.time else uncached(step)  # A life's frame has just been drawn.
            skips = self._policy.skips_repeats
            verdict = self.chooser.judge(shown) if skips and self.bank.track == "vision" and step.draw else None
            if step.time and verdict in ("same", "unread"):
                shown = replace(step, draw=None, seen=())
                self._waiting.append(_Waiting(held, "unchanged" if verdict == "same" and not step.speech else "unread"))
            else:
                repeats = skips and self._repeats(shown, pictured=bool(verdict)) and verdict != "new"
                self._waiting.append(_Waiting(held, "repeated" if repeats else "asked"))
        if self._waiting[-1].asked:
            self._fresh.append(shown)
        if len(self._fresh) >= self._policy.batch:
            self.flush()

    def flush(self) -> None:
        notes: dict[int, Note] = {}
        written, shown = [], {step.index: step for step in self._fresh}
        for at, waiting in enumerate(self._waiting):
            step = waiting.step
            if self._fresh and step.index == self._fresh[0].index:  # Asked now, the steps before it are written.
                copied = waiting.sights == "copied"
                by_rules = isinstance(self._decider, RuleDecider) or copied
                request = self.bank.request(self._fresh, _moves_skipped(self._waiting[at:]), for_rules=by_rules)
                notes = self._ask(replace(request, copied=copied))
            note, left_out = self.bank.ground(step, self._note(waiting, notes.get(step.index) or Note(step=step.index)))
            if left_out:
                self._trace("lost_write", **LostWriteEvent(steps=[step.index], reason="; ".join(left_out)))
            if waiting.sights not in ("unchanged", "unread"):
                self._last_note[view_of(step)] = note
            frame = partial(_frame, shown.get(step.index, step)) if self._policy.keeps_frames else None
            self.bank.write(step, note, frame=frame)
            if fields := note.model_dump(exclude_defaults=True, exclude={"step"}):
                written.append({"step": step.index, **fields})
                self.noted.update([step.index] if waiting.sights != "unread" else [])
        if self._waiting:
            skipped = [one.step.index for one in self._waiting if one.sights not in ("asked", "copied")]
            logged = [one.step.index for one in self._waiting if one.step.speech or parse(one.step.action)[0] != "goto"]
            steps = sorted({*logged, *(note["step"] for note in written)})
            self._trace("write", **WriteEvent(steps=steps, asked=list(shown), skipped=skipped, notes=written))
        self._waiting, self._fresh = [], []

    def _note(self, waiting: _Waiting, decided: Note) -> Note:
        if waiting.caption:
            return merged(waiting.caption, decided.model_copy(update={"seen": [], "states": [], "handed": None}))
        if waiting.sights == "asked":
            return decided
        if waiting.sights == "unread":  # What is not shown cannot be seen.
            return decided.model_copy(update={"seen": [], "states": []})
        last = self._last_note[view_of(waiting.step)]
        if waiting.sights == "unchanged":  # What was said then was not said again.
            return Note(step=decided.step).model_copy(update={"seen": last.seen, "states": last.states})
        return last.model_copy(update={"step": decided.step})

    def _ask(self, request: WriteRequest) -> dict[int, Note]:
        try:
            notes, strays = notes_by_step(self._decider.write(request), request)
            reason = f"notes numbered {strays} fit no step for certain" if strays else ""
        except (FormatError, RequestRefused) as error:
            notes, reason = {}, str(error) or type(error).__name__
        if reason:
            lost = [step for step in request.steps if step.index not in notes]
            for step in lost:
                self._last_look.pop(view_of(step), None)  # So the next visit is asked about, even if it looks the same.
                if step.draw:
                    self.chooser.forget(step)
            self._trace("lost_write", **LostWriteEvent(steps=[step.index for step in lost], reason=reason))
        return notes

    def _repeats(self, step: Step, *, pictured: bool) -> bool:
        """As far as its text goes: a frame is the chooser's to judge. Speech is always new."""
        look = (step.room, step.ok, step.feedback, step.speech, pictured or step.seen)
        before, self._last_look[view_of(step)] = self._last_look.get(view_of(step)), look
        return look == before and not step.speech


def _frame(step: Step) -> "Image | None":
    return step.image


def _moves_skipped(waiting: Sequence[_Waiting]) -> dict[int, tuple[Step, ...]]:
    """Before each new step, the last skipped `goto`, `pick` and `put`: they tell where the robot is, and with what."""
    skipped: dict[int, tuple[Step, ...]] = {}
    last: dict[str, Step] = {}
    for step, asked in ((one.step, one.asked) for one in waiting):
        if not asked and step.ok and (verb := parse(step.action)[0]) in ("goto", "pick", "put"):
            last[verb] = step
        elif asked and last:
            skipped[step.index], last = tuple(sorted(last.values(), key=lambda move: move.index)), {}
    return skipped
