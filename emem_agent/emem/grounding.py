"""Fitting a writer's notes to what is known: each to its step, and each name to the thing that it means."""

from collections.abc import Callable, Collection, Iterable, Sequence

from emem_agent.actions import normalise
from emem_agent.contracts import Step
from emem_agent.emem.decisions import Contents, Correction, Note, Ownership, StateNote, Write, WriteRequest
from emem_agent.emem.english import may_mean, mentions, only_meaning, tidy, uncoloured
from emem_agent.emem.names import Lexicon


def notes_by_step(decision: Write, request: WriteRequest) -> tuple[dict[int, Note], list[int]]:
    """The notes under their steps, and the numbers of those that fit no step.

    A model may count the steps of a batch from 0 or from 1. The numbering that is read is the one under which most
    notes name their step's place or answer its speech. Where two others do equally well, neither is guessed.
    """
    steps = request.steps
    as_given = {step.index: step for step in steps}
    counted = [dict(enumerate(steps, first)) for first in (0, 1)]
    used = {note.step for note in decision.notes}
    numberings = [as_given, *(one for one in counted if used <= one.keys() and one != as_given)]

    def merit(numbering: dict[int, Step]) -> tuple[int, bool, bool]:
        agreeing = sum(
            _agrees(note, numbering[note.step], request) for note in decision.notes if note.step in numbering
        )
        return agreeing, used <= numbering.keys(), numbering is as_given

    best, *others = sorted(numberings, key=merit, reverse=True) if numberings[1:] else numberings
    if others and merit(others[0]) == merit(best):
        best = as_given
    notes: dict[int, Note] = {}
    for note in decision.notes:
        if step := best.get(note.step):
            notes[step.index] = merged(notes.get(step.index, Note(step=step.index)), note)
    return notes, sorted(used - best.keys())


def _agrees(note: Note, step: Step, request: WriteRequest) -> int:
    here = request.in_use.get(step.index, ())
    placed = any(may_mean(group.support, name) for group in note.seen for name in here)
    return placed + bool(step.speech and note.topics)


def merged(first: Note, second: Note) -> Note:
    """Models sometimes spread one step over several notes."""
    return Note(
        step=first.step,
        seen=first.seen + second.seen,
        states=first.states + second.states,
        handed=second.handed or first.handed,
        told=first.told + second.told,
        correction=second.correction or first.correction,
        caption=f"{first.caption} {second.caption}".strip(),
        denied=first.denied + second.denied,
        withdrawn=first.withdrawn + second.withdrawn,
        gone=first.gone + second.gone,
        owners=first.owners + second.owners,
        lapsed=second.lapsed or first.lapsed,
    )


class Grounding:
    """Respells one step's note in known names. `lost` says what had to be left out of it.

    A loose name is taken for a known one only if it fits just one of the few that the step makes likely: those `in_use`
    at the place, the `contents` last seen on the same support, what the robot has just `handled`, or what was said.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        step: Step,
        in_use: Collection[str],
        contents: Callable[[str], Sequence[str]],
        handled: Sequence[str],
    ) -> None:
        self.lost: list[str] = []
        self._lexicon, self._step = lexicon, step
        self._in_use, self._contents, self._handled = in_use, contents, handled
        self._spoken = lexicon.find(step.speech)
        self._objects: dict[str, str] = {}

    def note(self, note: Note) -> Note:
        written = [name for group in note.seen for name in group.objects]
        self._objects = {tidy(name): self._item(name, ()) for name in written if tidy(name)}
        seen = [self._seen(group, written) for group in note.seen if self._whole(group)]
        told = [self._told(group) for group in note.told if self._whole(group)]
        states = [StateNote(name=self._device(one.name), state=one.state) for one in note.states if tidy(one.name)]
        return Note(
            step=note.step,
            seen=seen,
            states=states,
            handed=self._item(note.handed or "", self._spoken) or None,
            told=told,
            correction=note.correction and self._correction(note.correction),
            caption=note.caption if tidy(note.caption) else "",
            denied=[self._told(group) for group in note.denied if self._whole(group)],
            withdrawn=[self._item(name, self._spoken) for name in note.withdrawn if tidy(name)],
            gone=[
                self._lexicon.kind_called(tidy(name)) or self._item(name, self._spoken)
                for name in note.gone
                if tidy(name)
            ],
            owners=[owned for one in note.owners if (owned := self._ownership(one))],
            lapsed=tidy(note.lapsed or "") or None,
        )

    def _whole(self, group: Contents) -> bool:
        """A list of blanks is not an empty list: it does not say that the support was bare."""
        objects = list(filter(tidy, group.objects))
        if objects and not tidy(group.support):
            self.lost.append(f"no support is named for {', '.join(objects)}")
        return bool(tidy(group.support) and (objects or not group.objects))

    def _seen(self, group: Contents, written: Sequence[str]) -> Contents:
        # Of two boxes in view, "the box" is the one that these things were already in.
        known = set(map(self._lexicon.known_as, group.objects))
        holders = [name for name in self._in_use if not known.isdisjoint(self._contents(name))]
        support = self._fixture(self._in_view(group.support), holders)
        for name in map(tidy, group.objects):
            if name and self._objects[name] not in self._lexicon:
                # What another name in this note may mean is not free to be taken.
                others = [other for other in written if tidy(other) != name]
                free = [old for old in self._contents(support) if not any(may_mean(other, old) for other in others)]
                self._objects[name] = self._item(name, free)
        objects = [self._objects[name] for name in map(tidy, group.objects) if name]
        return Contents(relation=group.relation, support=support, objects=objects)

    def _told(self, group: Contents) -> Contents:
        objects = [self._item(name, self._spoken) for name in group.objects if tidy(name)]
        return Contents(relation=group.relation, support=self._fixture(group.support, self._spoken), objects=objects)

    def _correction(self, correction: Correction) -> Correction | None:
        item, destination = tidy(correction.item), self._fixture(correction.destination, self._spoken)
        if self._step.speech and destination and self._handled and not self._lexicon.is_given(item):
            item = only_meaning(item, self._handled) or item if item else self._handled[0]
        if item and destination:
            return Correction(
                item=self._item(item, self._spoken), destination=destination, exception=correction.exception
            )
        if item or destination:
            self.lost.append(f"a correction names only {item or destination}")
        return None

    def _ownership(self, ownership: Ownership) -> Ownership | None:
        mine = ownership.owner in ("me", "i", "mine", "speaker")
        item, owner = (
            self._item(ownership.item, self._handled),
            normalise(self._step.speaker) if mine else ownership.owner,
        )
        return Ownership(item=item, owner=owner) if item and tidy(owner) else None

    def _item(self, name: str, likely: Iterable[str]) -> str:
        return self._lexicon.known_as(name) or only_meaning(name, likely) or tidy(name)

    def _fixture(self, name: str, likely: Collection[str]) -> str:
        known = self._lexicon.known_as(name)
        if known and (self._lexicon.is_given(known) or "item" in self._lexicon.roles(known)):
            return known
        # Furniture is seldom named by its colour, though a model may describe it so.
        plain = [one for one in likely if one == uncoloured(one) and "item" not in self._lexicon.roles(one)]
        return only_meaning(name, likely) or only_meaning(uncoloured(name), plain) or known or tidy(name)

    def _in_view(self, name: str) -> str:
        return self._objects.get(tidy(name)) or self._fixture(name, [*self._in_use, *self._objects.values()])

    def _device(self, name: str) -> str:
        """A name that had to be guessed is given its room, or the lamps of two rooms would be one."""
        name = self._in_view(name)
        room = normalise(self._step.room)
        return name if name in self._lexicon or mentions(name, room) else self._item(f"{room} {name}", ())
