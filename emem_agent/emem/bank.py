"""The three memories together, and how a step and its note enter them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Step, Task, Track
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import MEMORIES, Contents, Correction, MemoryName, Note, WriteRequest
from emem_agent.emem.english import may_mean, mentions, only_meaning, words
from emem_agent.emem.events import EventMemory, Example
from emem_agent.emem.grounding import Grounding
from emem_agent.emem.matching import TextIndex
from emem_agent.emem.names import Lexicon
from emem_agent.emem.scene import SceneMemory
from emem_agent.emem.spatial import ROBOT, Location, SpatialMemory
from emem_agent.emem.speech import read_speech

_STATE_AFTER = {"open": "open", "close": "closed", "turn on": "on", "turn off": "off"}
_REREAD = 256
_IN_USE = 32


@dataclass
class _Remark:
    """A remark that the rules read, with their reading. It may hold a name that was not yet known."""

    step: int
    speech: str
    body: Body
    reading: tuple[list[Contents], Correction | None]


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
        self.rooms: set[str] = set()
        self._met = Body()  # It runs ahead of `body` while steps wait for their notes.
        self._fixtures: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
        self._seen_together: set[frozenset[str]] = set()
        self._remarks: defaultdict[str, list[_Remark]] = defaultdict(list)

    def meet(self, step: Step) -> None:
        """Learns a step's names. On the vision track a caption is a teacher's alone, and teaches none."""
        self._met = self._met.after(step)
        self.rooms.add(normalise(step.room))
        self.lexicon.learn(normalise(step.place), "place", "receptacle", given=True)
        if step.ok or parse(step.action)[0] in _STATE_AFTER:
            self._learn_action(step.action)
        if self.track == "captioned":
            for seen in step.seen:
                self.lexicon.learn_seen(seen)

    def read_menu(self, task: Task) -> None:
        """A menu names every place, so a loose name that fits just one of them is that place."""
        for action in task.actions:
            self._learn_action(action)
        self.lexicon.learn(normalise(task.holding or ""), "item", given=True)
        places = [target for verb, target in map(parse, task.actions) if verb == "goto"]
        for loose in {other for place in places for other in self.lexicon.alike(place)}:
            if (meant := only_meaning(loose, places)) and "item" not in self.lexicon.roles(loose):
                self.spatial.rename_support(loose, meant)

    def _learn_action(self, action: str) -> None:
        self.lexicon.learn_action(action)
        verb, target = parse(action)
        if verb in _STATE_AFTER:
            self._fixtures[self._met.place][target] = None

    def in_use(self, place: str | None) -> tuple[str, ...]:
        """A place, its compartments and devices, and what was last seen on or in them."""
        names = [place, *self._fixtures.get(place, ())] if place else []
        for name in islice(names, _IN_USE):  # It grows as it is read, down into boxes.
            names += [inner for inner in self.spatial.contents(name) if inner not in names]
        return tuple(dict.fromkeys(names[:_IN_USE]))

    def aliases(self, name: str) -> list[str]:
        """Other names under which `name` may have been noted since it last was, the latest first."""
        last = self.spatial.news(name)[1]
        others = [other for other in self.lexicon.alike(name) if frozenset((name, other)) not in self._seen_together]
        later = [other for other in others if self.spatial.news(other)[0] > last]
        return sorted(later, key=lambda other: -self.spatial.news(other)[1])

    def request(self, steps: Sequence[Step], skipped: Mapping[int, tuple[Step, ...]] | None = None) -> WriteRequest:
        names = {name: roles for step in steps for name, roles in self.lexicon.find(step.speech).items()}
        beliefs = self._beliefs(names, steps[0].index)
        body, skipped, in_use = self.body, skipped or {}, {}
        for step in steps:
            body = reduce(Body.after, (*skipped.get(step.index, ()), step), body)
            in_use[step.index] = self.in_use(body.place)
        return WriteRequest(self.track, tuple(steps), self.body, names, beliefs, skipped, in_use)

    def ground(self, step: Step, note: Note) -> tuple[Note, list[str]]:
        """The note of the next step to be written, in known names, and what had to be left out of it."""
        if not note.caption and all(map(self.lexicon.is_given, note.names)):
            return note, []
        body = self.body.after(step)
        handled = [name for name in (body.last_put and body.last_put[0], body.holding) if name]
        grounding = Grounding(self.lexicon, step, self.in_use(body.place), self.spatial.contents, handled)
        return grounding.note(note), grounding.lost

    def write(self, step: Step, note: Note, *, reread: bool) -> None:
        """With `reread`, the step's speech is read again by the rules whenever a name in it is learnt."""
        self.body = self.body.after(step)
        for group in (*note.seen, *note.told):
            self.lexicon.learn(group.support, "receptacle")
            for name in group.objects:
                self.lexicon.learn(name, "item")
        self._tell_apart([name for group in note.seen for name in group.objects])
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

    def _tell_apart(self, seen: list[str]) -> None:
        if not all(map(self.lexicon.is_given, seen)):
            pairs = (pair for pair in combinations(seen[:_IN_USE], 2) if may_mean(*pair) or may_mean(*pair[::-1]))
            self._seen_together.update(map(frozenset, pairs))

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

    def _believe(self, step: int, told: list[Contents], correction: Correction | None) -> None:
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
            self.events.put(*self.body.last_put, step.index, self.lexicon)
        if step.speech:
            self.events.hear(step)
