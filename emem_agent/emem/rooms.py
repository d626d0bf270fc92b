"""Telling apart furniture that has one name in several rooms."""

from collections.abc import Callable
from dataclasses import replace

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Step
from emem_agent.emem.english import mentions, noun_phrase
from emem_agent.emem.names import Lexicon
from emem_agent.emem.sentences import FURNITURE
from emem_agent.emem.store import Store


class Rooms:
    """Once a second room has a `table`, the two are `kitchen table` and `study table`."""

    def __init__(self, store: Store, lexicon: Lexicon, rename: Callable[[str, str], None]) -> None:
        self._store, self._lexicon, self._rename = store, lexicon, rename

    @property
    def names(self) -> list[str]:
        return self._store.column("SELECT name FROM rooms")

    def qualified(self, step: Step) -> Step:
        """The step, with its room's name before each name of furniture that another room has too."""
        room, (verb, target) = normalise(step.room), parse(step.action)
        self._store.run("INSERT OR IGNORE INTO rooms VALUES (?)", room)
        here = {normalise(step.place), target if verb != "pick" and step.ok else ""}
        supports = {normalise(thing.support) for thing in step.seen if thing.support and thing.relation != "held"}
        # A caption that shows the robot's own place may show other rooms as well, through their doors.
        if here.isdisjoint(supports | {normalise(thing.name) for thing in step.seen}):
            here |= {name for name in supports if noun_phrase(name).noun in FURNITURE}
        shared = {name for name in here if name and room and self._is_shared(name, room)}
        if not shared:
            return step

        def local(name: str) -> str:
            return f"{room} {normalise(name)}" if normalise(name) in shared else name

        seen = (replace(one, name=local(one.name), support=one.support and local(one.support)) for one in step.seen)
        action = f"{verb} {local(target)}" if verb else step.action
        return replace(step, action=action, place=local(step.place), seen=tuple(seen))

    def _is_shared(self, name: str, room: str) -> bool:
        home = self._lexicon.room(name)
        if home == room or mentions(name, room):
            return False
        if not home:
            return bool(self._store.one("SELECT 1 FROM shared WHERE name = ?", name))
        if "item" in self._lexicon.roles(name) or mentions(name, home):
            return False
        self._store.run("REPLACE INTO shared VALUES (?)", name)
        place = self._lexicon.used_from(name)
        self._lexicon.learn(f"{home} {name}", *self._lexicon.roles(name), given=True, room=home, place=place)
        self._rename(name, f"{home} {name}")
        return True
