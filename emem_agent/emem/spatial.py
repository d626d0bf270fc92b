"""Spatial memory: every stay of every thing, where things were looked for, and the states of devices and doors."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from emem_agent.emem.decisions import Source
from emem_agent.emem.store import Store

ROBOT = "the robot"
LISTED = 20
Ending = Literal["missing", "denied", "handled", "gone", "withdrawn"]

_AT_A_SUPPORT = 128
_OF_A_THING = 48
_SIGHTINGS = 128
_END = 2**63 - 1


class Placement(NamedTuple):
    """A thing at one support, from the step that first showed or told it there to the last that did.

    A stay goes by name, and says nothing of which of two look-alikes it is: that is worked out when it is asked.
    `looked` is the last look at the support before the thing came. `ended` is the step that found it gone.
    """

    id: int
    thing: str
    relation: str
    support: str
    source: Source
    speaker: str
    first: int
    last: int
    visits: int
    looked: int | None
    ended: int | None
    ending: Ending | None

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys((self.first, self.last)))


class SpatialMemory:
    """Each read takes a bounded number of the latest rows, so its cost does not grow with the history."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def see(self, relation: str, support: str, things: Sequence[str], step: int, visit: int) -> None:
        """`visit` is the step at which the robot came here. A name that is listed twice is two things."""
        wanted = Counter(thing for thing in things if thing != support)
        for stay in self.open_at(support) + self._missed_at(support, visit):
            if stay.source != "told" and wanted[stay.thing] > 0:
                wanted[stay.thing] -= 1
                if stay.last < step:
                    again = "UPDATE stays SET relation = ?, source = 'seen', last = ?, visits = ?, ended = NULL"
                    visits = stay.visits + (stay.last < visit)
                    self._store.run(f"{again}, ending = NULL WHERE id = ?", relation, step, visits, stay.id)
                if stay.last < visit:
                    self._store.run("REPLACE INTO sightings VALUES (?, ?)", stay.id, step)
        for thing in wanted.elements():
            self.begin(thing, relation, support, step, "seen")

    def begin(self, thing: str, relation: str, support: str, step: int, source: Source, speaker: str = "") -> None:
        if thing != support:
            looked = self.last_look(support, before=step)
            row = (thing, relation, support, source, speaker, step, step, looked)
            stay = self._store.run("INSERT INTO stays VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1, ?, NULL, NULL)", *row)
            self._store.run("INSERT INTO sightings VALUES (?, ?)", stay, step)

    def look(self, support: str, present: Collection[str], step: int, visit: int, *, shut: bool) -> None:
        """Takes what was seen in this visit as all that `support` holds, apart from what is inside if it is `shut`."""
        self._store.run("REPLACE INTO looks VALUES (?, ?)", support, step)
        for stay in self.open_at(support):
            borne_out = stay.source == "told" and stay.thing in present
            if stay.last < visit and not borne_out and not (shut and stay.relation == "in"):
                self.end(stay, step, "missing")

    def end(self, stay: Placement, step: int, ending: Ending) -> None:
        self._store.run("UPDATE stays SET ended = ?, ending = ? WHERE id = ?", step, ending, stay.id)

    def take(self, thing: str, step: int, source: Source) -> None:
        """The robot picks `thing` up, or is handed it."""
        self.let_go(step)
        if source == "did" and (stay := next((one for one in self.stays(thing) if one.ended is None), None)):
            self.end(stay, step, "handled")
        self.begin(thing, "held by", ROBOT, step, source)

    def let_go(self, step: int) -> None:
        for stay in self.open_at(ROBOT):
            self.end(stay, step, "handled")

    def deny(self, thing: str, support: str, step: int) -> None:
        for stay in self.stays(thing):
            if stay.support == support and stay.ended is None and stay.last < step:
                self.end(stay, step, "denied")

    def withdraw(self, thing: str, step: int) -> None:
        """Takes back the latest report of `thing`."""
        if told := next((stay for stay in self.stays(thing) if stay.source == "told"), None):
            self.end(told, step, "withdrawn")

    def part_with(self, thing: str, step: int, speaker: str) -> None:
        """`thing` has left the home. If one of its name is seen again, that begins a new story."""
        self._store.run("UPDATE stays SET ended = ?, ending = 'gone' WHERE thing = ? AND ended IS NULL", step, thing)
        self.begin(thing, "gone", "", step, "told", speaker)
        self._store.run(
            "UPDATE stays SET ended = ?, ending = 'gone' WHERE thing = ? AND last = ?1 AND support = ''", step, thing
        )

    def rename(self, old: str, new: str) -> None:
        for table, column in (("stays", "thing"), ("stays", "support"), ("looks", "support"), ("states", "name")):
            self._store.run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", new, old)

    def set_state(self, name: str, state: str, step: int, source: Source) -> None:
        if source == "did" or (self.state(name) or ("",))[0] != state:
            self._store.run("REPLACE INTO states VALUES (?, ?, ?, ?)", name, step, state, source)

    def state(self, name: str, until: int = _END) -> tuple[str, int, Source] | None:
        latest = "SELECT state, step, source FROM states WHERE name = ? AND step <= ? ORDER BY step DESC LIMIT 1"
        return next(iter(self._store.rows(latest, name, until)), None)

    def switched_since(self, step: int, k: int) -> list[str]:
        names = self._store.column("SELECT name FROM states WHERE step > ? ORDER BY step DESC LIMIT ?", step, k)
        return list(dict.fromkeys(names))

    def stays(self, thing: str, until: int = _END) -> list[Placement]:
        """The latest first, of those that had begun by `until`. Reports that were taken back are left out."""
        standing = "thing = ? AND ending IS NOT 'withdrawn'"
        if until == _END:
            return self._select(f"{standing} ORDER BY last DESC, id DESC LIMIT {_OF_A_THING}", thing)
        before = self._select(f"{standing} AND last <= ? ORDER BY last DESC, id DESC LIMIT {_OF_A_THING}", thing, until)
        after = self._select(f"{standing} AND last > ? ORDER BY last LIMIT {_OF_A_THING}", thing, until)
        return [stay for stay in after if stay.first <= until] + before

    def story(self, thing: str) -> list[Placement]:
        """The stays since `thing` last left the home, the latest first."""
        stays = self.stays(thing)
        return stays[: next((at for at, stay in enumerate(stays) if stay.relation == "gone"), len(stays))]

    def sightings(self, stay: Placement, until: int = _END) -> list[int]:
        """The first step of each visit that showed it, the latest first."""
        latest = f"SELECT step FROM sightings WHERE stay = ? AND step <= ? ORDER BY step DESC LIMIT {_SIGHTINGS}"
        return self._store.column(latest, stay.id, until)

    def open_at(self, support: str) -> list[Placement]:
        return self._select(f"support = ? AND ended IS NULL ORDER BY last DESC, id LIMIT {_AT_A_SUPPORT}", support)

    def there_at(self, support: str, first: int, last: int) -> list[Placement]:
        """Those that had begun by step `last`, and had not been found gone before step `first`."""
        ended = self._select(f"support = ? AND ended > ? ORDER BY ended LIMIT {_AT_A_SUPPORT}", support, first)
        return sorted(
            stay for stay in ended + self.open_at(support) if stay.first <= last and stay.ending != "withdrawn"
        )

    def last_look(self, support: str, before: int = _END) -> int | None:
        step: int | None = self._store.one(
            "SELECT max(step) FROM looks WHERE support = ? AND step < ?", support, before
        )
        return step

    def contents(self, support: str, *, shut: bool = False) -> list[str]:
        """What was last noted there, and nowhere else since. If it is `shut`, only what is on top."""
        later = "SELECT 1 FROM stays WHERE thing = ? AND last > ? AND ending IS NOT 'withdrawn' LIMIT 1"
        stays = (stay for stay in sorted(self.open_at(support)) if not self._store.one(later, stay.thing, stay.last))
        return list(dict.fromkeys(stay.thing for stay in stays if not (shut and stay.relation == "in")))[:LISTED]

    def news(self, name: str) -> tuple[int, int]:
        """The first and the last step that taught what is now believed of `name`, or -1 for none."""
        if stays := self.stays(name):
            return stays[0].first, stays[0].last
        step = (self.state(name) or ("", -1))[1]
        return step, step

    def changed_since(self, step: int, k: int) -> list[str]:
        """The things that came somewhere or left it, the latest first."""
        came = self._store.rows("SELECT first, thing FROM stays WHERE first > ? ORDER BY first DESC LIMIT ?", step, k)
        left = self._store.rows("SELECT ended, thing FROM stays WHERE ended > ? ORDER BY ended DESC LIMIT ?", step, k)
        return list(dict.fromkeys(thing for _, thing in sorted(came + left, reverse=True)))

    def things(self) -> list[str]:
        return self._store.column("SELECT thing FROM stays GROUP BY thing ORDER BY min(id)")

    def _missed_at(self, support: str, visit: int) -> list[Placement]:
        """A thing that one frame hid, and the next shows, never left."""
        return self._select("support = ? AND ended >= ? AND ending = 'missing'", support, visit)

    def _select(self, condition: str, *values: object) -> list[Placement]:
        return list(map(Placement._make, self._store.rows(f"SELECT * FROM stays WHERE {condition}", *values)))
