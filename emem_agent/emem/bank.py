"""The three memories together, and how a step and its note enter them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Step, Track
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import MEMORIES, Correction, Group, MemoryName, Note, WriteRequest
from emem_agent.emem.events import EventMemory, Example
from emem_agent.emem.matching import TextIndex
from emem_agent.emem.names import Lexicon, mentions, words
from emem_agent.emem.scene import SceneMemory
from emem_agent.emem.spatial import ROBOT, Location, SpatialMemory
from emem_agent.emem.speech import read_speech

_STATE_AFTER = {"open": "open", "close": "closed", "turn on": "on", "turn off": "off"}
_REREAD = 256


@dataclass
class _Remark:
    """A remark that the rules read, with their reading. It may hold a name that was not yet known."""

    step: int
    speech: str
    body: Body
    reading: tuple[list[Group], Correction | None]


class Bank:
    """A memory that is not in `memories` is never written, and so answers nothing."""

    def __init__(self, track: Track, memories: Collection[MemoryName] = MEMORIES) -> None:
        self.track = track
        self.memories = tuple(name for name in MEMORIES if name in memories)
        self.body = Body()
        self.lexicon = Lexicon()
        self.names: TextIndex[str] = TextIndex()
        self.scene = SceneMemory()
        self.spatial = SpatialMemory()
        self.events = EventMemory()
        self._remarks: defaultdict[str, list[_Remark]] = defaultdict(list)

    def meet(self, step: Step) -> None:
        """Learns a step's names. On the vision track a caption is a teacher's alone, and teaches none."""
        if step.ok or parse(step.action)[0] in _STATE_AFTER:
            self.lexicon.learn_action(step.action)
        if self.track == "captioned":
            for seen in step.seen:
                self.lexicon.learn_seen(seen)

    def request(self, steps: Sequence[Step], skipped: Mapping[int, tuple[Step, ...]] | None = None) -> WriteRequest:
        names = {name: roles for step in steps for name, roles in self.lexicon.find(step.speech).items()}
        beliefs = self._beliefs(names, steps[0].index)
        return WriteRequest(self.track, tuple(steps), self.body, names, beliefs, skipped or {})

    def write(self, step: Step, note: Note, *, reread: bool) -> None:
        """With `reread`, the step's speech is read again by the rules whenever a name in it is learnt."""
        self.body = self.body.after(step)
        for group in (*note.seen, *note.told):
            self.lexicon.learn(group.support, "receptacle")
            for name in group.objects:
                self.lexicon.learn(name, "item")
        for state in note.states:
            self.lexicon.learn_state(state.name, state.state)
        if note.handed:
            self.lexicon.learn(note.handed, "item")
        if "scene" in self.memories:
            self.scene.write(step, note, self.body.place)
        if "spatial" in self.memories:
            self._map_action(step)
            self._map_note(step, note)
        if "event" in self.memories:
            self._log(step)
        self._believe(step.index, note.told, note.correction)
        self.body = self.body.given(note.handed)
        if reread and step.speech:
            remark = _Remark(step.index, step.speech, self.body, (note.told, note.correction))
            for word in set(words(step.speech)):
                self._remarks[word].append(remark)
        self.settle()

    def settle(self) -> bool:
        """Takes in the names that were just learnt. True if that changed the reading of some remark."""
        again: dict[int, _Remark] = {}
        for name in self.lexicon.take_new():
            self.names.add(name, name)
            rarest = min((self._remarks.get(word, []) for word in words(name)), key=len)
            again |= {remark.step: remark for remark in rarest[-_REREAD:] if mentions(remark.speech, name)}
        changed = [self._reread(again[step]) for step in sorted(again)]
        return any(changed)

    def _reread(self, remark: _Remark) -> bool:
        names = self.lexicon.find(remark.speech)
        reading = read_speech(names, remark.body, self._beliefs(names, remark.step))
        if reading == remark.reading:
            return False
        (told, correction), remark.reading = remark.reading, reading
        for group in told:
            self.spatial.retract(group.objects[0], remark.step)
        if correction:
            self.events.retract(correction.item, remark.step)
        self._believe(remark.step, *reading)
        return True

    def _beliefs(self, names: Iterable[str], before: int) -> dict[str, str]:
        return {name: support for name in names if (support := self.spatial.support(name, before))}

    def _believe(self, step: int, told: list[Group], correction: Correction | None) -> None:
        if "spatial" in self.memories:
            for group in told:
                for name in group.objects:
                    self._locate(name, Location(group.relation, group.support, step, "told"))
        if correction and "event" in self.memories:
            self.events.correct(
                Example(step, correction.item, *self.lexicon.looks(correction.item), correction.destination)
            )

    def _locate(self, name: str, location: Location) -> None:
        kind, colour = self.lexicon.looks(name)
        self.spatial.describe(name, kind=kind, colour=colour)
        self.spatial.locate(name, location)

    def _map_action(self, step: Step) -> None:
        verb, target = parse(step.action) if step.ok else ("", "")
        if verb == "pick":
            self._locate(target, Location("held by", ROBOT, step.index, "did"))
        elif verb:
            self.spatial.describe(target, room=normalise(step.room))
        if verb == "put" and self.body.last_put:
            inside = self.lexicon.roles(target) & {"compartment", "item"}
            self._locate(self.body.last_put[0], Location("in" if inside else "on", target, step.index, "did"))
        if verb in _STATE_AFTER:
            self.spatial.set_state(target, _STATE_AFTER[verb], step.index, "did")
            self.spatial.describe(target, used_from=self.body.place)

    def _map_note(self, step: Step, note: Note) -> None:
        named = parse(step.action)[1] if step.ok else ""
        for group in note.seen:
            self.spatial.describe(group.support, room=normalise(step.room))
            for name in group.objects:
                self._locate(name, Location(group.relation, group.support, step.index, "seen"))
        # Small things are missed from afar, so absence counts only at the receptacle that the robot turned to.
        if groups := [group for group in note.seen if group.support == named]:
            shut = "compartment" in self.lexicon.roles(named) and all(group.relation == "on" for group in groups)
            present = {name for group in groups for name in group.objects}
            self.spatial.notice_missing(named, present, step.index, shut=shut)
        for state in note.states:
            self.spatial.set_state(state.name, state.state, step.index, "seen")
        if note.handed:
            self._locate(note.handed, Location("held by", ROBOT, step.index, "seen"))

    def _log(self, step: Step) -> None:
        self.events.attempt(step, self.body.place)
        if step.ok and parse(step.action)[0] == "put" and self.body.last_put:
            self.events.put(*self.body.last_put, step.index)
        if step.speech:
            self.events.hear(step)
