"""Taking a thing, a person or a span of time out of a journal. What was derived from it is then made anew."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Step
from emem_agent.emem.bank import Bank
from emem_agent.emem.clock import local
from emem_agent.emem.decisions import Contents, Note
from emem_agent.emem.english import mentions, noun_phrase, tidy, words
from emem_agent.emem.journal import JournalEntry, StepJournal, encode
from emem_agent.errors import InputError

_LONGEST_SPELLING = 8


def forget_span(bank: Bank, journal: StepJournal, since: datetime | int | None, until: datetime | int | None) -> int:
    """Both ends are included. Each is a time or a step's index."""
    conditions, values = ["1"], []
    for edge, sign in ((since, ">="), (until, "<=")):
        if edge is not None:
            timed = isinstance(edge, datetime)
            conditions.append(f"{'time' if timed else 'step'} {sign} ?")
            values.append(local(edge).isoformat(timespec="microseconds") if isinstance(edge, datetime) else edge)
    steps = bank.store.column(f"SELECT step FROM steps WHERE {' AND '.join(conditions)}", *values)
    for step in steps:
        journal.remove(step)
        bank.scene.album.remove(step)
    return len(steps)


def forget_thing(bank: Bank, journal: StepJournal, thing: str) -> int:
    name = bank.lexicon.known_as(thing)
    if not name and len(meant := bank.lexicon.meanings(tidy(thing))) > 1:
        raise InputError(f"`thing`: {thing!r} may be {' or '.join(meant[:4])}. Give one in full.")
    name = name or next(iter(meant), tidy(thing))
    spoken = bank.store.column("SELECT step FROM topics WHERE name = ?", name)
    # A frame of its place may show it even where nothing recognised it.
    pictured = bank.store.column(
        "SELECT shown.step FROM stays JOIN shown ON name = support"
        " WHERE thing = ? AND shown.step >= first AND (ended IS NULL OR shown.step < ended)",
        name,
    )
    held = bank.store.column(
        "SELECT step FROM stays JOIN album ON step BETWEEN first AND coalesce(ended, step)"
        " WHERE thing = ? AND relation = 'held by'",
        name,
    )
    for step in (*pictured, *held):
        bank.scene.album.remove(step)
    return _erase(bank, journal, _Subject(name, frozenset(spoken), is_person=False))


def forget_person(bank: Bank, journal: StepJournal, person: str) -> int:
    return _erase(bank, journal, _Subject(normalise(person), frozenset(), is_person=True))


@dataclass(frozen=True)
class _Subject:
    """`spoken` are the steps whose speech is about it, though perhaps by a pronoun or a loose name."""

    name: str
    spoken: frozenset[int]
    is_person: bool

    def is_in(self, text: str | None) -> bool:
        """However it is spelt."""
        said, spelling = words(text or ""), noun_phrase(self.name).spelling
        spans = (" ".join(said[at : at + size]) for at in range(len(said)) for size in range(1, _LONGEST_SPELLING))
        return bool(said) and (
            mentions(text or "", self.name)
            or any(noun_phrase(span).spelling in (spelling, f"{spelling}s") for span in spans)
        )


def _erase(bank: Bank, journal: StepJournal, subject: _Subject) -> int:
    changed = 0
    known: dict[str | None, bool] = {}

    def names_it(text: str | None) -> bool:
        if len(known) > 2**16:
            known.clear()
        return known[text] if text in known else known.setdefault(text, subject.is_in(text))

    for step, note in journal:
        speaks = subject.is_person and names_it(step.speaker)
        said = speaks or step.index in subject.spoken or names_it(step.speech)
        seen = tuple(
            replace(one, relation=None, support=None) if names_it(one.support) else one
            for one in step.seen
            if not (names_it(one.name) or names_it(one.kind))
        )
        left = Step(
            step.index,
            "" if names_it(step.room) else step.room,
            _without_target(step.action) if names_it(step.action) else step.action,
            step.ok,
            "" if names_it(step.feedback) or names_it(step.action) else step.feedback,
            "" if said else step.speech,
            seen,
            place="" if names_it(step.place) else step.place,
            time=step.time,
            speaker="" if said else step.speaker,
        )
        if (entry := JournalEntry(left, note and _note_without(note, names_it, said=said))) != (step, note):
            journal.put(step.index, encode(entry))
            changed += 1
            if (
                subject.is_person
                or (seen, entry.note and entry.note.seen) != (step.seen, note and note.seen)
                or (note and names_it(note.caption))
            ):
                bank.scene.album.remove(step.index)
    return changed


def _without_target(action: str) -> str:
    """A robot that went somewhere, or put something down, still has."""
    verb = parse(action)[0]
    return f"{verb} -" if verb in ("goto", "put") else ""


def _note_without(note: Note, names_it: Callable[[str | None], bool], *, said: bool) -> Note:
    def groups(noted: list[Contents]) -> list[Contents]:
        kept = (group for group in noted if not names_it(group.support))
        return [
            group.model_copy(update={"objects": [one for one in group.objects if not names_it(one)]}) for group in kept
        ]

    sights = {
        "seen": groups(note.seen),
        "states": [state for state in note.states if not names_it(state.name)],
        "handed": None if names_it(note.handed) else note.handed,
        "caption": "" if names_it(note.caption) else note.caption,
    }
    heard = note.model_dump_json(exclude={"step", *sights}, exclude_defaults=True)
    return (Note(step=note.step) if said or names_it(heard) else note).model_copy(update=sights)
