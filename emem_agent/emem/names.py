"""The names that the agent has met, what each can do, and finding them in a sentence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

from PIL.ImageColor import colormap

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen
from emem_agent.emem.english import confusable, may_mean, noun_phrase, words

Role = Literal["place", "receptacle", "compartment", "device", "item"]
Roles = Mapping[str, frozenset[Role]]

_NAMES_A_NOUN = 64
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


class Lexicon:
    """A name is given if it came from an action, a menu or a caption. Any other is a writer's own choice of words."""

    def __init__(self) -> None:
        self._roles: dict[str, frozenset[Role]] = {}
        self._given: set[str] = set()
        self._wordings: dict[tuple[str, ...], str] = {}
        self._spellings: dict[str, str] = {}
        self._by_noun: defaultdict[str, list[str]] = defaultdict(list)
        self._looks: dict[str, tuple[str, str | None]] = {}
        self._longest = 0
        self._new: list[str] = []

    def __contains__(self, name: str) -> bool:
        return name in self._roles

    def roles(self, name: str) -> frozenset[Role]:
        return self._roles.get(name, frozenset())

    def is_given(self, name: str) -> bool:
        return name in self._given

    def known_as(self, name: str) -> str | None:
        """The known name that is `name`, however it is spelt."""
        if name in self._given:
            return name
        return self._spellings.get(noun_phrase(name).spelling)

    def may_mean(self, loose: str, name: str) -> bool:
        """A given name means nothing but itself."""
        return loose == name or (loose not in self._given and may_mean(loose, name))

    def alike(self, name: str) -> list[str]:
        """The other names that may be of the same thing. Two given names never are, nor one that fits two things."""
        return [
            other
            for other in self._like(name)
            if not (name in self._given and other in self._given)
            and (may_mean(name, other) or (may_mean(other, name) and not self._has_rival(other, name)))
        ]

    def _like(self, name: str) -> list[str]:
        nouns = confusable(noun_phrase(name).noun)
        return [other for noun in nouns for other in self._by_noun.get(noun, [])[-_NAMES_A_NOUN:] if other != name]

    def _has_rival(self, loose: str, name: str) -> bool:
        """A name that is not known has no rival, since nothing better can be offered for it."""
        others = (other for other in self._like(loose) if name in self and may_mean(loose, other))
        return any(not may_mean(other, name) and not may_mean(name, other) for other in others)

    def learn(self, name: str, *roles: Role, given: bool = False) -> None:
        if given and name not in self._given and words(name):
            self._given.add(name)
            self._spellings[noun_phrase(name).spelling] = name
        if name not in self._roles:
            if not words(name):
                return
            self._wordings[words(name)] = name
            self._spellings.setdefault(noun_phrase(name).spelling, name)
            self._by_noun[noun_phrase(name).noun].append(name)
            self._longest = max(self._longest, len(words(name)) + 2)  # Another spelling may take more words.
        elif self._roles[name].issuperset(roles):
            return
        self._roles[name] = self.roles(name).union(roles)
        self._new.append(name)

    def learn_action(self, action: str) -> None:
        verb, target = parse(action)
        if verb:
            self.learn(target, *_OF_VERB[verb], given=True)

    def learn_state(self, name: str, state: str) -> None:
        self.learn(name, *_OF_VERB[_OF_STATE[state]])

    def learn_seen(self, seen: Seen) -> None:
        name = normalise(seen.name)
        self._looks[name] = (normalise(seen.kind), seen.colour and normalise(seen.colour))
        self.learn(name, given=True)
        if seen.state:
            self.learn_state(name, seen.state)
        elif seen.relation in ("on", "in", "held"):
            self.learn(name, "item")
        else:
            self.learn(name, "receptacle")
        if seen.support and seen.relation != "held":
            self.learn(normalise(seen.support), "receptacle", given=True)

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
        """The known names in `text`, however spelt, in order, each as long as it can be."""
        tokens = words(text)
        found: dict[str, frozenset[Role]] = {}
        start = 0
        while start < len(tokens):
            for end in range(min(len(tokens), start + self._longest), start, -1):
                if name := self._wordings.get(tokens[start:end]) or self.known_as(" ".join(tokens[start:end])):
                    found[name] = self._roles[name]
                    start = end - 1
                    break
            start += 1
        return found
