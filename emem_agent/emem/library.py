"""EMem's memories for any robot loop, kept in one file."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from emem_agent.contracts import Evidence, Model, Perceiver, Step
from emem_agent.emem import forgetting
from emem_agent.emem.aspects import moment_of
from emem_agent.emem.bank import Bank
from emem_agent.emem.clock import local
from emem_agent.emem.decisions import MEMORIES, Aspect, Note, Query, Recollection, Source, Topic
from emem_agent.emem.english import tidy
from emem_agent.emem.grounding import notes_by_step
from emem_agent.emem.journal import JournalEntry, StepJournal, encode
from emem_agent.emem.prompting import ModelDecider
from emem_agent.emem.questions import read_question
from emem_agent.emem.retrieval import retrieve
from emem_agent.emem.rules import RuleDecider
from emem_agent.emem.store import FORMAT, Store
from emem_agent.errors import FormatError, InfrastructureError, InputError
from emem_agent.perception import made_perceiver
from emem_agent.perception.seeing import perceive
from emem_agent.prompts import load_templates
from emem_agent.records import as_record

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
_ALL = 1000
When = datetime | int | str
"""A time, a step's index, or words such as `yesterday morning` and `before the guests came`."""


@dataclass(frozen=True)
class MemoryAnswer:
    """One thing that a memory knows, and how it knows it.

    `place` is what `thing` is, was or belongs on or in. It is None for a thing that is missing. `value` is an owner, a
    neighbour, a state, an outcome, a remark, or `missing`. `source` is `seen`, `did` or `told`, and `speaker` is who
    told. `step` is when that was, and `steps` are all that it rests on. With no clock, `time` and `age` are None.
    """

    text: str
    about: Topic
    thing: str
    place: str | None
    value: str
    source: Source
    speaker: str
    step: int
    time: datetime | None
    age: timedelta | None
    steps: tuple[int, ...]
    frame: "Image | None" = field(default=None, repr=False)


class RobotMemory:
    """Opens the file at `path`, or makes it. Threads may share one, and several processes may have the file open.

    Without a `model`, rules write from each step's `seen`. With one, it writes from the frame, or from `seen` for a
    step that has none. `prompts` is a folder of templates that replace the built-in ones. `frame_bytes` is the budget
    for frames, which the file remembers. A `perceiver`, or the name of one, fills `seen` where a step has none, and a
    model then reads that in place of the frame.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        model: Model | None = None,
        prompts: str | PathLike[str] | None = None,
        *,
        frame_bytes: int | None = None,
        read_only: bool = False,
        perceiver: Perceiver | str | None = None,
    ) -> None:
        if frame_bytes is not None and (not isinstance(frame_bytes, int) or frame_bytes < 0 or read_only):
            raise InputError("`frame_bytes`: give a whole number of bytes, 0 or more, to a memory that may be written")
        templates = load_templates(Path(prompts) if prompts else None)
        self._decider = ModelDecider(model, templates) if model else None
        self._lock = threading.RLock()  # If Ctrl-C leaves it held, its thread can still go on.
        self._read_only, self._perceiver = read_only, made_perceiver(perceiver) if perceiver else None
        self._store = Store(Path(path), read_only=read_only)
        self._journal = StepJournal(self._store)
        self._bank = Bank("captioned", store=self._store)
        try:
            self._open(frame_bytes)
        except BaseException:
            self._store.close()
            raise

    @property
    def next_index(self) -> int:
        """The least index that the next step may have."""
        return self._reading(lambda: self._journal.next_index)

    def observe(self, step: Step) -> None:
        """Writes one step, whole or not at all. Once this returns, the step survives a crash."""
        for loss in self._writing(lambda: self._observe(step)):
            logging.getLogger(__name__).warning("step %d: left out of the memory: %s", step.index, loss)

    def ask(self, question: str | Query, k: int = 5, *, now: datetime | None = None) -> list[MemoryAnswer]:
        """At most `k` answers, best first, and none if it knows nothing. Calls no model.

        Ages, and words such as `yesterday`, are counted from `now`, which is the latest step's time unless given.
        """
        return self._reading(lambda: list(map(self._answer, self._find(question, k, now))))

    def search(self, query: str | Query, k: int = 5) -> list[Evidence]:
        """What `ask` finds, as evidence with the steps that it rests on."""

        def evidence(rank: int, finding: Recollection) -> Evidence:
            records = tuple(as_record(self._stored(index)) for index in finding.steps)
            return Evidence(finding.text, 1 / (1 + rank), records, finding.draw and finding.draw().convert("RGB"))

        return self._reading(lambda: [evidence(*ranked) for ranked in enumerate(self._find(query, k, None))])

    def where(self, thing: str, when: When | None = None, *, now: datetime | None = None) -> list[MemoryAnswer]:
        """Where it is, or was `when`. There is an answer for each thing of that name."""
        if when is None:
            return self._typed("now", ("location",), thing, "", now)
        return self._typed("earlier", ("earlier",), thing, when, now)

    def usually(
        self, thing: str, when: datetime | str | None = None, *, now: datetime | None = None
    ) -> list[MemoryAnswer]:
        """Where it tends to be at that time of day, by default the present one, and then at the others."""
        return self._typed("usual", ("habit",), thing, when or "", now)

    def contents(self, place: str, *, now: datetime | None = None) -> list[MemoryAnswer]:
        """An answer for each thing that is on or in it, or in its compartments."""

        def things() -> list[MemoryAnswer]:
            query = Query(memories=["spatial"], entities=[place], about="contents")
            holders = [one.entity for one in self._find(query, _ALL, now) if one.about == "contents"]
            names = dict.fromkeys(
                stay.thing for holder in holders for stay in sorted(self._bank.spatial.open_at(holder))
            )
            found = (one for name in names for one in self._bank.where.now(name))
            return [self._answer(one) for one in found if not one.value and one.path[0] in holders]

        return self._reading(things)

    def whose(self, thing: str, *, now: datetime | None = None) -> list[MemoryAnswer]:
        """Its owner, as `value`. For a kind, such as `mug`, the owner of each."""
        return self._typed("owner", ("owner",), thing, "", now)

    def changes(self, since: When, *, now: datetime | None = None) -> list[MemoryAnswer]:
        """What has moved, appeared, gone or been switched, the latest first."""
        return self._typed("changes", ("change",), None, since, now)

    def forget(
        self,
        thing: str | None = None,
        *,
        person: str | None = None,
        since: datetime | int | None = None,
        until: datetime | int | None = None,
    ) -> int:
        """Removes a thing, a person or a span from the file for good, with its frames and all that was derived from it.

        It gives the number of steps that were changed or removed. The whole file is read, and written anew.
        """
        spanned = since is not None or until is not None
        if (thing is not None) + (person is not None) + spanned != 1:
            raise InputError("give one of `thing`, `person`, and a span from `since` to `until`")
        if not spanned and not (isinstance(named := thing or person, str) and tidy(named)):
            raise InputError(f"`{'person' if thing is None else 'thing'}`: {thing or person!r} is not a name")
        if not all(isinstance(edge, datetime | int | None) for edge in (since, until)):
            raise InputError("`since` and `until`: give a datetime, or the index of a step")

        def erase() -> int:
            if spanned:
                changed = forgetting.forget_span(self._bank, self._journal, since, until)
            else:
                remove = forgetting.forget_thing if thing else forgetting.forget_person
                changed = remove(self._bank, self._journal, thing or person or "")
            if changed:
                self._rebuild()
                self._store.set("unswept", True)
            return changed

        changed = self._writing(erase)
        if not self._sweep():
            raise InfrastructureError(
                f"{self._store.path}: it is forgotten, but another process is in the middle of a read, so its bytes "
                "are still on disk. They go at the next `forget`, or when the file is next opened."
            )
        return changed

    def graph(self) -> dict[str, Any]:
        """The entity graph, as JSON values in networkx's node-link form."""
        return dict(self._reading(self._bank.graph))

    def close(self) -> None:
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self, frame_bytes: int | None) -> None:
        """A file of an earlier format is brought up to this one in one transaction, so a kill leaves it as it was."""
        store = self._store
        if (found := store.transaction(store.format, writes=False)) != FORMAT and self._read_only:
            cause = f"has format {found}: open it once without `read_only`" if found else "is not a memory file yet"
            raise InputError(f"{store.path}: {cause}")
        if not self._read_only:
            store.make_durable()
        if found != FORMAT:
            with self._lock:
                store.transaction(self._upgrade, writes=True)
        self._reading(lambda: (last := self._journal.last) is None or self._journal[last])
        if frame_bytes is not None:
            self._writing(lambda: self._bank.scene.album.limit(frame_bytes))
        if not self._read_only:
            self._sweep()

    def _upgrade(self) -> None:
        if self._store.format() != FORMAT:  # Another process may have got there first.
            self._store.clear_derived()
            self._bank.scene.album.adopt()
            self._rebuild()

    def _rebuild(self) -> None:
        self._store.clear_derived()
        for step, note in self._journal:
            met = self._bank.meet(step)
            self._bank.write(met, self._bank.ground(met, note or self._by_rules(met))[0])
        self._bank.save()

    def _sweep(self) -> bool:
        if not self._reading(lambda: self._store.setting("unswept")):
            return True
        with self._lock:
            swept = self._store.sweep()
        if swept:
            self._writing(lambda: self._store.set("unswept", False))
        return swept

    def _observe(self, step: Step) -> list[str]:
        if not self._journal.next_index <= step.index < 2**62:
            raise InputError(f"step {step.index} is out of order: go on from next_index, {self._journal.next_index}")
        given = replace(step, index=int(step.index), draw=step.draw and (lambda: step.image))  # type: ignore[arg-type,return-value]
        if self._perceiver and not step.seen:
            given = replace(given, seen=perceive(self._perceiver, given))
        text = encode(JournalEntry(given, None))
        met, strays = self._bank.meet(given), list[int]()
        if self._decider:
            request = replace(
                self._bank.request([met]), track="vision" if step.draw and not self._perceiver else "captioned"
            )
            notes, strays = notes_by_step(self._decider.write(request), request)
            if strays and not notes:
                raise FormatError(f"step {step.index}: the model wrote notes on other steps, numbered {strays}")
            note = notes.get(given.index) or Note(step=given.index)
            text = encode(JournalEntry(given, note))
        else:
            note = self._by_rules(met)
        self._journal.put(given.index, text)
        note, left_out = self._bank.ground(met, note)
        self._bank.write(met, note, frame=lambda: step.image)
        self._bank.save()
        return left_out + [f"a note is numbered {number}" for number in strays]

    def _by_rules(self, step: Step) -> Note:
        return next(iter(RuleDecider.write(self._bank.request([step], for_rules=True)).notes), Note(step=step.index))

    def _find(self, question: str | Query, k: int, now: datetime | None) -> list[Recollection]:
        self._bank.clock.asked_at = now
        query = read_question(question, self._bank.names_in(question)) if isinstance(question, str) else question
        return retrieve(self._bank, query)[: max(k, 0)]

    def _typed(
        self, about: Aspect, topics: tuple[Topic, ...], thing: str | None, when: When, now: datetime | None
    ) -> list[MemoryAnswer]:
        words = f"step {when}" if isinstance(when, int) else when if isinstance(when, str) else f"{when:%Y-%m-%d %H:%M}"

        def answers() -> list[MemoryAnswer]:
            self._bank.clock.asked_at = now
            if about in ("earlier", "changes") and not moment_of(self._bank, words)[0]:
                raise InputError(
                    f"{words!r} is no time that the steps' clock gives, and no occasion that was spoken of"
                )
            asked = read_question(f"Where is {thing}?", self._bank.names_in(thing)) if thing else None
            entities = [thing] if thing and not (asked and asked.person) else asked.entities if asked else []
            query = Query(
                memories=list(MEMORIES),
                entities=entities,
                about=about,
                when=words,
                person=asked.person if asked else None,
            )
            found = retrieve(self._bank, query, guess=False)
            return [self._answer(one) for one in found if one.about in topics]

        return self._reading(answers)

    def _answer(self, found: Recollection) -> MemoryAnswer:
        step = max(found.steps) if found.learnt is None else found.learnt
        time, now = self._journal[step].step.time, self._bank.clock.now
        place = found.path[0] if found.path and found.value != "missing" else None
        how = (found.source, found.speaker, step, time, now - local(time) if now and time else None, found.steps)
        frame = found.draw and found.draw().convert("RGB")
        return MemoryAnswer(found.text, found.about, found.entity, place, found.value, *how, frame)

    def _stored(self, index: int) -> Step:
        draw = self._bank.scene.album.drawing(index)
        return replace(self._journal[index].step, draw=draw and (lambda: draw().convert("RGB")))

    def _reading(self, work: Callable[[], T]) -> T:
        with self._lock:
            return self._store.transaction(work, writes=False)

    def _writing(self, work: Callable[[], T]) -> T:
        if self._read_only:
            raise InputError(f"{self._store.path}: it was opened with `read_only`")
        with self._lock:
            return self._store.transaction(work, writes=True)
