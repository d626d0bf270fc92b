"""The names that the agent has met, what each can do, and finding them in a sentence."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from PIL.ImageColor import colormap

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen

Role = Literal["place", "receptacle", "compartment", "device", "item"]
Roles = Mapping[str, frozenset[Role]]

_WORD = re.compile(r"\w+")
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


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def mentions(text: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(text))} "


def having(names: Roles, role: Role) -> list[str]:
    return [name for name, roles in names.items() if role in roles]


def place_of(name: str, places: Iterable[str]) -> str | None:
    """The place that is `name`, or the longest that starts it."""
    return max((place for place in places if f"{name} ".startswith(f"{place} ")), key=len, default=None)


class Lexicon:
    def __init__(self) -> None:
        self._roles: dict[str, frozenset[Role]] = {}
        self._spellings: dict[tuple[str, ...], str] = {}
        self._looks: dict[str, tuple[str, str | None]] = {}
        self._longest = 0
        self._new: list[str] = []

    def __contains__(self, name: str) -> bool:
        return name in self._roles

    def roles(self, name: str) -> frozenset[Role]:
        return self._roles.get(name, frozenset())

    def learn(self, name: str, *roles: Role) -> None:
        if name not in self._roles:
            spelling = words(name)
            if not spelling:
                return
            self._spellings[spelling] = name
            self._longest = max(self._longest, len(spelling))
        elif self._roles[name].issuperset(roles):
            return
        self._roles[name] = self.roles(name).union(roles)
        self._new.append(name)

    def learn_action(self, action: str) -> None:
        verb, target = parse(action)
        if verb:
            self.learn(target, *_OF_VERB[verb])

    def learn_state(self, name: str, state: str) -> None:
        self.learn(name, *_OF_VERB[_OF_STATE[state]])

    def learn_seen(self, seen: Seen) -> None:
        name = normalise(seen.name)
        self._looks[name] = (normalise(seen.kind), seen.colour and normalise(seen.colour))
        if seen.state:
            self.learn_state(name, seen.state)
        elif seen.relation in ("on", "in", "held"):
            self.learn(name, "item")
        else:
            self.learn(name, "receptacle")
        if seen.support and seen.relation != "held":
            self.learn(normalise(seen.support), "receptacle")

    def take_new(self) -> list[str]:
        """The names that were learnt, or gained a role, since the last call."""
        new, self._new = self._new, []
        return list(dict.fromkeys(new))

    def looks(self, name: str) -> tuple[str, str | None]:
        """Kind and colour: from a caption if one gave them, else from a name such as `red mug`."""
        if name in self._looks:
            return self._looks[name]
        first, _, rest = name.partition(" ")
        return (rest, first) if rest and first in colormap else (name, None)

    def find(self, text: str) -> dict[str, frozenset[Role]]:
        """The known names in `text`, in order, each as long as it can be."""
        tokens = words(text)
        found: dict[str, frozenset[Role]] = {}
        start = 0
        while start < len(tokens):
            for end in range(min(len(tokens), start + self._longest), start, -1):
                if name := self._spellings.get(tokens[start:end]):
                    found[name] = self._roles[name]
                    start = end - 1
                    break
            start += 1
        return found
