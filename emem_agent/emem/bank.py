"""The three memories together, and how a step and its note enter them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, combinations, islice

from PIL.Image import Image

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen, Step, Task, Track
from emem_agent.emem.afterthoughts import carries_out
from emem_agent.emem.body import Body
from emem_agent.emem.clock import Clock
from emem_agent.emem.decisions import MEMORIES, Contents, MemoryName, Note, Remark, WriteRequest
from emem_agent.emem.doings import plain_action
from emem_agent.emem.english import may_mean, mentions, noun_phrase, only_meaning, words
from emem_agent.emem.events import STATE_AFTER, EventMemory
from emem_agent.emem.grounding import Grounding
from emem_agent.emem.instances import believed
from emem_agent.emem.matching import TextIndex
from emem_agent.emem.names import Lexicon, Roles
from emem_agent.emem.rooms import Rooms
from emem_agent.emem.scene import SceneMemory
from emem_agent.emem.sentences import names_in, read
from emem_agent.emem.spatial import SpatialMemory
from emem_agent.emem.speech import RECENT_REMARKS, items_in, planned, remark_of
from emem_agent.emem.store import Store
from emem_agent.emem.whereabouts import Locator
from emem_agent.events import GraphEvent

_IN_USE = 32
_PLAN_REACH = 12  # The latest remarks on a thing among which its plan is sought.
_HEEDING = 8  # The steps within which a correction is carried out.


class Bank:
    """All that it knows is in `store`. A memory that is not in `memories` is never written, and so answers nothing."""

    def __init__(self, track: Track, memories: Collection[MemoryName] = MEMORIES, store: Store | None = None) -> None:
        self.track = track
        self.memories = tuple(name for name in MEMORIES if name in memories)
        self.store = store = store or Store()
        self.clock = Clock(store)
        self.lexicon = Lexicon(store)
        self.names = TextIndex(store, "names")
        self.rooms = Rooms(store, self.lexicon, self._rename)
        self.scene = SceneMemory(store, self.clock)
        self.spatial = SpatialMemory(store)
        self.where = Locator(self.spatial, self.lexicon, self.clock)
        self.events = EventMemory(store, self.lexicon, self.clock)
        self.body = self._met = Body()  # `_met` runs ahead of `body` while steps wait for their notes.
        self._visit = 0
        self._recent: tuple[Remark, ...] = ()
        store.on_change.append(self._recall)

    def _recall(self) -> None:
        (place, holding, last_put), self._visit, recent = self.store.setting("body", [_fields(Body()), 0, []])
        self.body = self._met = Body(place, holding, last_put and tuple(last_put))
        self._recent = tuple(Remark(at, who, said, *map(tuple, lists)) for at, who, said, *lists in recent)

    def save(self) -> None:
        """Stores what is otherwise held only here: where the robot is, with what, and what was just said."""
        self.store.set("body", [_fields(self.body), self._visit, list(map(_fields, self._recent))])

    def meet(self, step: Step) -> Step:
        """Learns a step's names, and gives it back in them. On the vision track a caption is a teacher's alone."""
        action, item = plain_action(step, self._met.holding, self.lexicon)
        if action != step.action or item:
            # The action says that this item was in the hand, as a caption would have.
            held = (Seen(item, *self.lexicon.looks(item), "held"),) if item and step.ok else ()
            step = replace(step, action=action, seen=(*step.seen, *held))
        step = self.rooms.qualified(step)
        self._met = self._met.after(step)
        self.clock.note(step)
        room, (verb, _) = normalise(step.room), parse(step.action)
        self.lexicon.learn(normalise(step.place), "place", "receptacle", given=True, room=room)
        if step.ok or verb in STATE_AFTER:
            self._learn_action(step.action, **({"room": room} if verb != "pick" else {}))
        if step.speaker:
            self.store.run("INSERT OR IGNORE INTO people VALUES (?)", step.speaker)
        if self.track == "captioned":
            for seen in step.seen:
                self.lexicon.learn_seen(seen)
        return step

    def read_menu(self, task: Task) -> None:
        """A menu names every place, so a loose name that fits just one of them is that place."""
        for action in task.actions:
            self._learn_action(action)
        self.lexicon.learn(normalise(task.holding or ""), "item", given=True)
        places = [target for verb, target in map(parse, task.actions) if verb == "goto"]
        for loose in self.lexicon.loose_receptacles():
            meant = only_meaning(loose, places) or _part_of(loose, places)
            if meant and meant != loose and "item" not in self.lexicon.roles(loose):
                self.lexicon.learn(meant, *self.lexicon.roles(loose))
                self._rename(loose, meant)

    def _learn_action(self, action: str, **facts: str | None) -> None:
        used_from = {"place": self._met.place} if parse(action)[0] in STATE_AFTER and self._met.place else {}
        self.lexicon.learn_action(action, **facts, **used_from)

    @property
    def people(self) -> list[str]:
        return self.store.column("SELECT name FROM people")

    def names_in(self, text: str) -> Roles:
        return names_in(text, self.lexicon, list(map(normalise, self.people))) if text else {}

    def in_use(self, place: str | None, opened: Mapping[str, bool] | None = None) -> tuple[str, ...]:
        """A place, its compartments and devices, and what was last seen on or in them.

        With `opened`, the doors that have moved since the last step was written, what is shut away is left out.
        """
        names = [place, *self.lexicon.fixtures(place)] if place else []
        for name in islice(names, _IN_USE):  # It grows as it is read, down into boxes.
            shut = opened is not None and "compartment" in self.lexicon.roles(name)
            shut = shut and not (opened or {}).get(name, (self.spatial.state(name) or ("",))[0] == "open")
            names += [inner for inner in self.spatial.contents(name, shut=shut) if inner not in names]
        return tuple(dict.fromkeys(names[:_IN_USE]))

    def aliases(self, name: str) -> list[str]:
        """Other names under which `name` may have been noted since it last was, the latest first."""
        last, apart = self.spatial.news(name)[1], self.store.column("SELECT other FROM apart WHERE one = ?", name)
        later = [
            other for other in self.lexicon.alike(name) if other not in apart and self.spatial.news(other)[0] > last
        ]
        # A person who says "tissue box" does not mean the plain box, though a model that looks at one may call it that.
        told = [other for other in later if any(stay.source == "told" for stay in self.spatial.stays(other)[:1])]
        later = [other for other in later if other not in told or may_mean(other, name)]
        return sorted(later, key=lambda other: -self.spatial.news(other)[1])

    def graph(self) -> GraphEvent:
        fixed = "SELECT name FROM names WHERE room IS NOT NULL UNION SELECT name FROM states"
        return self.where.graph(self.store.column(fixed) if "spatial" in self.memories else ())

    def request(
        self, steps: Sequence[Step], skipped: Mapping[int, tuple[Step, ...]] | None = None, *, for_rules: bool = False
    ) -> WriteRequest:
        """The rules have no need of the names in use, which take longer to find than all the rest."""
        names = {name: roles for step in steps for name, roles in self.names_in(step.speech).items()}
        beliefs = {name: stay.support for name in names if (stay := believed(self.spatial.story(name)))}
        body, skipped, in_use, opened = self.body, skipped or {}, {}, dict[str, bool]()
        for step in () if for_rules else steps:
            body = reduce(Body.after, (*skipped.get(step.index, ()), step), body)
            verb, target = parse(step.action) if step.ok else ("", "")
            if verb == "goto":  # The `close` that came before it may have been skipped.
                opened = dict.fromkeys(opened, False)
            elif verb in ("open", "close", "put"):
                opened[target] = verb != "close"
            in_use[step.index] = self.in_use(body.place, opened)
        return WriteRequest(self.track, tuple(steps), self.body, names, beliefs, skipped, in_use, self._recent)

    def ground(self, step: Step, note: Note) -> tuple[Note, list[str]]:
        """The note of the next step to be written, in known names, and what had to be left out of it."""
        if not (note.caption or note.lapsed or note.owners) and all(map(self.lexicon.is_given, note.names)):
            return note, []
        body = self.body.after(step)
        handled = [name for name in (body.last_put and body.last_put[0], body.holding, note.handed) if name]
        grounding = Grounding(self.lexicon, step, self.in_use(body.place), self.spatial.contents, handled)
        return grounding.note(note), grounding.lost

    def write(self, step: Step, note: Note, *, frame: Callable[[], Image | None] | None = None) -> None:
        """`frame` gives the step's frame, and is called if that shows something new."""
        before, self.body = self.body, self.body.after(step)
        if parse(step.action)[0] in ("goto", "open", "") or before.place != self.body.place:
            self._visit = step.index
        names = self.names_in(step.speech)
        if names and not (note.told or note.withdrawn or note.gone) and carries_out(read(step.speech, names)):
            note = note.model_copy(update={"told": self._plans_for(items_in(step.speech, names))})
        self._learn(step, note)
        self.settle()
        if "scene" in self.memories:
            boxed = step.seen if self.track == "captioned" else ()
            ordered = not boxed and step.time is not None
            self.scene.write(note, self.body.place or normalise(step.room), boxed, ordered=ordered, draw=frame)
        gone = [name for one in note.gone for name in (*self.lexicon.of_kind(one), one) if name in self.lexicon]
        if "spatial" in self.memories:
            self._map_action(step)
            self._map_sights(step, note)
            self._map_speech(step, note, gone)
        if "event" in self.memories:
            self._log(step, note, gone)
        self.body = self.body.given(note.handed if parse(step.action)[0] != "put" else None)
        if step.speech:
            self._hear(step, note)

    def _plans_for(self, items: Sequence[str]) -> list[Contents]:
        """Where each was to go. A plan may be days old, so no decider is shown it, and it is looked up here."""
        found = []
        for item in items:
            said = (remark.value for remark in self.events.remarks_on(item, _PLAN_REACH))
            if plans := [plan for speech in said if (plan := planned(item, speech, self.names_in(speech)))]:
                found.append(max(plans, key=lambda plan: plan[0])[1])
        return found

    def settle(self) -> bool:
        """Takes in the names that were just learnt. True if one was the right spelling of a name from speech."""
        merged = False
        for name in self.lexicon.take_new():
            if name in self.lexicon:
                self.names.add(name)
            for other in self.lexicon.spelt_like(name) if self.lexicon.is_given(name) else ():
                if not self.lexicon.is_given(other):
                    self._rename(other, name)
                    merged = True
        return merged

    def _rename(self, old: str, new: str) -> None:
        for memory in (self.scene, self.spatial, self.events):
            memory.rename(old, new)
        self.lexicon.unlearn(old)
        self.names.remove(old)

    def _learn(self, step: Step, note: Note) -> None:
        for group in (*note.seen, *note.told):
            in_view = group in note.seen and not self.lexicon.room(group.support)
            room = {"room": normalise(step.room)} if in_view else {}
            self.lexicon.learn(group.support, "receptacle", given=False, **room)
            for name in group.objects:
                self.lexicon.learn(name, "item")
        for state in note.states:
            self.lexicon.learn_state(state.name, state.state)
        for name in filter(None, (note.handed, *(one.item for one in note.owners))):
            self.lexicon.learn(name, "item")
        if note.correction:
            self.lexicon.learn(note.correction.destination, "receptacle")
        seen = [name for group in note.seen for name in group.objects]
        if not all(map(self.lexicon.is_given, seen)):
            pairs = [pair for pair in combinations(seen[:_IN_USE], 2) if may_mean(*pair) or may_mean(*pair[::-1])]
            self.store.run_each("REPLACE INTO apart VALUES (?1, ?2), (?2, ?1)", pairs)

    def _map_action(self, step: Step) -> None:
        verb, target = parse(step.action) if step.ok else ("", "")
        if verb == "pick":
            self.spatial.take(target, step.index, "did")
        if verb == "put":
            self.spatial.let_go(step.index)
        if verb == "put" and self.body.last_put:
            inside = self.lexicon.roles(target) & {"compartment", "item"}
            self.spatial.begin(self.body.last_put[0], "in" if inside else "on", target, step.index, "did")
        if verb in STATE_AFTER:
            self.spatial.set_state(target, STATE_AFTER[verb], step.index, "did")

    def _map_sights(self, step: Step, note: Note) -> None:
        for relation, support in dict.fromkeys((group.relation, group.support) for group in note.seen):
            rows = (group.objects for group in note.seen if (group.relation, group.support) == (relation, support))
            self.spatial.see(relation, support, list(chain(*rows)), step.index, self._visit)
        # Small things are missed from afar, so absence counts only at the receptacle that the robot turned to.
        named = parse(step.action)[1] or self.body.place if step.ok else None
        if named and (groups := [group for group in note.seen if group.support == named]):
            shut = "compartment" in self.lexicon.roles(named) and all(group.relation == "on" for group in groups)
            present = {name for group in groups for name in group.objects}
            self.spatial.look(named, present, step.index, self._visit, shut=shut)
        for state in note.states:
            self.spatial.set_state(state.name, state.state, step.index, "seen")
        if note.handed and parse(step.action)[0] != "put":
            self.spatial.take(note.handed, step.index, "seen")

    def _map_speech(self, step: Step, note: Note, gone: Iterable[str]) -> None:
        for name in note.withdrawn:
            self.spatial.withdraw(name, step.index)
        for name in dict.fromkeys(gone):
            self.spatial.part_with(name, step.index, step.speaker)
        for group in note.denied:
            for name in group.objects:
                self.spatial.deny(name, group.support, step.index)
        for group in note.told:
            for name in group.objects:
                self.spatial.begin(name, group.relation, group.support, step.index, "told", step.speaker)

    def _log(self, step: Step, note: Note, gone: Iterable[str]) -> None:
        self.events.attempt(step, note, self.body.place)
        if step.ok and parse(step.action)[0] == "put" and self.body.last_put:
            self.events.put(*self.body.last_put, heeded=_heeded(self._recent, *self.body.last_put, step.index))
        for name in gone:
            self.events.own(name, "", step.index)
        for one in note.owners:
            self.events.own(one.item, one.owner, step.index)
        if note.correction:
            self.events.correct(note.correction, step.index)
        if note.lapsed:
            self.events.lapse(note.lapsed, step.index)

    def _hear(self, step: Step, note: Note) -> None:
        names = self.names_in(step.speech)
        remark = replace(remark_of(step, note, names), after_put=self.body.last_put or ())
        self._recent = (*self._recent, remark)[-RECENT_REMARKS:]
        if "event" in self.memories:
            said = read(step.speech, names)
            named = [word.roles for word in said.words if (word.known or word.is_item) and "person" not in word.roles]
            particular = any(roles != {"kind"} for roles in named) or (named and not said.has("longs"))
            self.events.hear(step, list(remark.items), idle=not (note.topics or note.lapsed or particular))


def _heeded(recent: Sequence[Remark], item: str, receptacle: str, now: int) -> int | None:
    """The step of a remark that was a correction, however it was read, since the robot did as it said."""
    for remark in reversed(recent):
        if remark.after_put[:1] == (item,) and remark.after_put[1] != receptacle and now - remark.step <= _HEEDING:
            return remark.step if mentions(remark.speech, item) and mentions(remark.speech, receptacle) else None
    return None


def _part_of(loose: str, places: Iterable[str]) -> str | None:
    """`lounge dresser top drawer`, respelt for the place `living room dresser`."""
    said, spelt = words(loose), {noun_phrase(place).spelling: place for place in places}
    for end in range(len(said) - 1, 0, -1):
        if (place := spelt.get(noun_phrase(" ".join(said[:end])).spelling)) and not said[end].isdigit():
            return " ".join((place, *said[end:]))
    return None


def _fields(record: Body | Remark) -> list[object]:
    return list(vars(record).values())
