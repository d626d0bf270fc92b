"""The names that the agent has met, what each can do, and finding them in a sentence."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from PIL.ImageColor import colormap

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen
from emem_agent.emem.english import confusable, may_mean, noun_phrase, singular, word_set, words
from emem_agent.emem.store import Store

Role = Literal["place", "receptacle", "compartment", "device", "item", "kind", "person"]
Roles = Mapping[str, frozenset[Role]]

LONGEST_NAME = 10
_NO_NAME, _INNER = word_set("never in names"), word_set("within names")
_NAMES_A_NOUN = 64
_KINDS = 256
_COPIES = 4096
_UPSERT = """
    INSERT INTO names VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (name) DO UPDATE
    SET roles = ?2, given = ?3, kind = ?4, colour = ?5, room = ?6, place = ?7, kind_spelling = ?10
"""
_OF_VERB: dict[str, tuple[Role, ...]] = {
    "goto": ("place", "receptacle"),
    "open": ("compartment", "receptacle"),
    "close": ("compartment", "receptacle"),
    "pick": ("item",),
    "put": ("receptacle",),
    "turn on": ("device",),
    "turn off": ("device",),
}
_OF_STATE = {"open": "open", "closed": "close", "on": "turn on", "off": "turn off"}


def having(names: Roles, role: Role) -> list[str]:
    return [name for name, roles in names.items() if role in roles]


def place_of(name: str, places: Iterable[str]) -> str | None:
    """The place that is `name`, or the longest that starts it."""
    return max((place for place in places if f"{name} ".startswith(f"{place} ")), key=len, default=None)


def name_spans(tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where a name might begin and end, in order, the longest first."""
    for start in (at for at, word in enumerate(tokens) if word not in _NO_NAME and word not in _INNER):
        stop = start + 1
        while (
            stop < min(len(tokens), start + LONGEST_NAME)
            and tokens[stop] not in _NO_NAME
            and tokens[stop][-1].isalnum()
        ):
            stop += 1
        yield from ((start, end) for end in range(stop, start, -1) if tokens[end - 1] not in _INNER)


@dataclass(frozen=True)
class _Known:
    """`room` and `place` are where a fixture is, and where the robot stands to use it."""

    roles: frozenset[Role] = frozenset()
    given: bool = False
    kind: str | None = None
    colour: str | None = None
    room: str | None = None
    place: str | None = None


class Lexicon:
    """A name is given if it came from an action, a menu or a caption. Any other is a writer's own choice of words."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store or Store()
        self._copies: dict[str, _Known | None] = {}
        self._new: list[str] = []
        self._learnt: set[tuple[str | None, ...]] = set()
        self._store.on_change += [self._copies.clear, self._new.clear, self._learnt.clear]

    def __contains__(self, name: str) -> bool:
        return self._get(name) is not None

    def roles(self, name: str) -> frozenset[Role]:
        return (self._get(name) or _UNKNOWN).roles

    def is_given(self, name: str) -> bool:
        return (self._get(name) or _UNKNOWN).given

    def room(self, name: str) -> str:
        return (self._get(name) or _UNKNOWN).room or ""

    def used_from(self, name: str) -> str | None:
        return (self._get(name) or _UNKNOWN).place

    def fixtures(self, place: str) -> list[str]:
        """The compartments and devices that are used from `place`."""
        return self._store.column("SELECT name FROM names WHERE place = ? LIMIT ?", place, _NAMES_A_NOUN)

    def receptacles_in(self, room: str) -> list[str]:
        names = self._store.column("SELECT name FROM names WHERE room = ? LIMIT ?", room, _NAMES_A_NOUN)
        return [name for name in names if "receptacle" in self.roles(name)]

    def known_as(self, name: str) -> str | None:
        """The known name that is `name`, however it is spelt."""
        if self.is_given(name):
            return name
        spelt = self.spelt_like(name)
        same = [other for other in spelt if words(other) == words(name) and self.is_given(other)]
        return next(iter(same + spelt), None)

    def spelt_like(self, name: str) -> list[str]:
        """The latest given name first."""
        ordered = "SELECT name FROM names WHERE spelling = ? ORDER BY given DESC, iif(given, -rowid, rowid) LIMIT ?"
        return self._store.column(ordered, noun_phrase(name).spelling, _NAMES_A_NOUN)

    def may_mean(self, loose: str, name: str) -> bool:
        """A given name means nothing but itself."""
        return loose == name or (not self.is_given(loose) and may_mean(loose, name))

    def meanings(self, loose: str) -> list[str]:
        """The other names that `loose` may mean."""
        return [name for name in self._like(loose) if may_mean(loose, name)]

    def alike(self, name: str) -> list[str]:
        """The other names that may be of the same thing. Two given names never are, nor one that fits two things."""
        return [
            other
            for other in self._like(name, loose_only=self.is_given(name))
            if may_mean(name, other) or (may_mean(other, name) and not self._has_rival(other, name))
        ]

    def _like(self, name: str, *, loose_only: bool = False) -> list[str]:
        latest = "SELECT name, given FROM names WHERE noun = ? ORDER BY rowid DESC LIMIT ?"
        nouns = confusable(noun_phrase(name).noun)
        rows = (row for noun in nouns for row in reversed(self._store.rows(latest, noun, _NAMES_A_NOUN)))
        return [other for other, given in rows if other != name and not (given and loose_only)]

    def _has_rival(self, loose: str, name: str) -> bool:
        """A name that is not known has no rival, since nothing better can be offered for it."""
        others = self.meanings(loose) if name in self else ()
        return any(not may_mean(other, name) and not may_mean(name, other) for other in others)

    def loose_receptacles(self) -> list[str]:
        return self._store.column("SELECT name FROM names WHERE NOT given AND roles LIKE '%receptacle%'")

    def kind_called(self, words: str) -> str | None:
        """The kind of item that these words name, in the singular or the plural."""
        spellings = (noun_phrase(said).spelling for said in dict.fromkeys((words, singular(words))))
        found = (self._store.one("SELECT kind FROM kinds WHERE spelling = ?", spelling) for spelling in spellings)
        return next(filter(None, found), None)

    def kinds(self) -> list[str]:
        return self._store.column("SELECT kind FROM kinds ORDER BY step DESC LIMIT ?", _KINDS)

    def of_kind(self, kind: str) -> list[str]:
        """The items of a kind, those met last first."""
        latest = "SELECT name FROM names WHERE kind_spelling = ? ORDER BY rowid DESC LIMIT ?"
        names = self._store.column(latest, noun_phrase(kind).spelling, _NAMES_A_NOUN)
        return [name for name in names if "item" in self.roles(name)]

    def learn(self, name: str, *roles: Role, given: bool = False, **facts: str | None) -> None:
        """`facts` may give a `kind`, `colour`, `room` or `place`."""
        old = self._get(name)
        if old and old.roles.issuperset(roles) and old.given >= given and facts.items() <= vars(old).items():
            return
        if not words(name):
            return
        base = old or _UNKNOWN
        new = self._copies[name] = replace(base, roles=base.roles.union(roles), given=base.given or given, **facts)
        phrase, kind = noun_phrase(name), self.looks(name)[0]
        row = (name, ",".join(sorted(new.roles)), *list(vars(new).values())[1:], phrase.spelling, phrase.noun)
        self._store.run(_UPSERT, *row, noun_phrase(kind).spelling)
        if "item" in new.roles:
            newest = "(SELECT coalesce(max(step), 0) + 1 FROM kinds)"
            self._store.run(f"REPLACE INTO kinds VALUES (?, ?, {newest})", noun_phrase(kind).spelling, kind)
        if not old or (old.roles, old.given) != (new.roles, new.given):
            self._new.append(name)

    def unlearn(self, name: str) -> None:
        self._store.run("DELETE FROM names WHERE name = ?", name)
        self._copies.pop(name, None)
        self._learnt.clear()

    def learn_action(self, action: str, **facts: str | None) -> None:
        verb, target = parse(action)
        if verb:
            self.learn(target, *_OF_VERB[verb], given=True, **facts)

    def learn_state(self, name: str, state: str) -> None:
        self.learn(name, *_OF_VERB[_OF_STATE[state]])

    def learn_seen(self, seen: Seen) -> None:
        if (same := (seen.name, seen.kind, seen.colour, seen.relation, seen.support, seen.state)) in self._learnt:
            return
        if len(self._learnt) >= _COPIES:
            self._learnt.clear()
        self._learnt.add(same)
        roles: tuple[Role, ...] = ("item",) if seen.relation in ("on", "in", "held") else ("receptacle",)
        roles = _OF_VERB[_OF_STATE[seen.state]] if seen.state else roles
        colour = seen.colour and normalise(seen.colour)
        self.learn(normalise(seen.name), *roles, given=True, kind=normalise(seen.kind), colour=colour)
        if seen.support and seen.relation != "held":
            self.learn(normalise(seen.support), "receptacle", given=True)

    def take_new(self) -> list[str]:
        """The names that were learnt, were given or gained a role since the last call."""
        new = list(dict.fromkeys(self._new))
        self._new.clear()
        return new

    def looks(self, name: str) -> tuple[str, str | None]:
        """Kind and colour: from a caption if one gave them, else from a name such as `red mug`."""
        if (known := self._get(name)) and known.kind:
            return known.kind, known.colour
        first, _, rest = name.partition(" ")
        return (rest, first) if rest and first in colormap else (name, None)

    def find(self, text: str) -> dict[str, frozenset[Role]]:
        """The known names in `text`, however spelt, in order, each as long as it can be."""
        tokens = words(text)
        spans = {(start, end): " ".join(tokens[start:end]) for start, end in name_spans(tokens)}
        spellings = json.dumps([noun_phrase(span).spelling for span in spans.values()])
        known = set(
            self._store.column(
                "SELECT spelling FROM names WHERE spelling IN (SELECT value FROM json_each(?))", spellings
            )
        )
        found: dict[str, frozenset[Role]] = {}
        reached = 0
        for (start, end), span in spans.items():
            if start >= reached and noun_phrase(span).spelling in known and (name := self.known_as(span)):
                found[name], reached = self.roles(name), end
        return found

    def _get(self, name: str) -> _Known | None:
        if name not in self._copies:
            if len(self._copies) >= _COPIES:
                self._copies.clear()
            rows = self._store.rows("SELECT roles, given, kind, colour, room, place FROM names WHERE name = ?", name)
            known = (_Known(frozenset(roles.split(",")) - {""}, bool(given), *rest) for roles, given, *rest in rows)
            self._copies[name] = next(known, None)
        return self._copies[name]


_UNKNOWN = _Known()
