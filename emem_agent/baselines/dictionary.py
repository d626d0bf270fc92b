"""A dictionary of latest values: where each thing was last seen, which attempts failed, and what was said."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from emem_agent.actions import parse
from emem_agent.contracts import Step
from emem_agent.emem.english import noun_phrase, uncoloured, words
from emem_agent.emem.matching import similarities
from emem_agent.emem.names import Lexicon, place_of
from emem_agent.holding import size_of
from emem_agent.memories.words import FUNCTION_WORDS

_PUT = re.compile(r"put the (.+?) (?:on|in) the")
_PHRASE = re.compile(r"(?=\b(?:the|this|that|my|any|some|every|one) ([\w -]+))")
_HEDGE = re.compile(
    r"\?$|n't\b|\b(?:no|not|never|nearly|if|whether|might|would|could|ought|wonder|once|used to|last \w+|years?)\b",
    re.I,
)
_SAME_PLACE = 0.65  # The least cosine between two names of one place.


class Whereabouts(NamedTuple):
    step: int
    support: str


class Dictionary:
    """It has no timeline, and knows nothing of instances, positions or owners. Without captions it keeps text alone."""

    def __init__(self) -> None:
        self.names = Lexicon()
        self.places: set[str] = set()
        self.stands: dict[str, str] = {}  # The place of each device and compartment that was tried.
        self.where: dict[str, Whereabouts] = {}
        self.gone: set[str] = set()  # The items whose last place was since seen without them.
        self.worked: dict[str, bool] = {}
        self.lit: dict[str, bool] = {}
        self.visits: Counter[str] = Counter()
        self.stores: set[str] = set()  # The receptacles that something was picked from.
        self.said: dict[str, int] = {}
        self.speakers: dict[str, str] = {}
        self.handed: set[str] = set()  # The items that the robot has held. Where it left them shows no habit.
        self.corrections: list[tuple[str, Whereabouts, str]] = []  # What was handed over, where it was put, the words.
        self._picked, self._facing, self._at = False, "", ""

    @property
    def size(self) -> int:
        return size_of({name: value for name, value in vars(self).items() if name != "names"})

    def write(self, step: Step) -> None:
        verb, target = parse(step.action)
        self.learn([step.action])
        if verb in ("open", "turn on", "turn off"):
            self.stands[target] = step.place or self._at
        if verb in ("open", "turn on"):
            self.worked[target] = step.ok
        if step.ok:
            self._follow(verb, target, step)
        if step.speech:
            self.said[step.speech], self.speakers[step.speech] = step.index, step.speaker
        if step.seen:
            self._look(verb, target, step)

    def learn(self, actions: Iterable[str]) -> None:
        for action in actions:
            self.names.learn_action(action)
            if action.startswith("goto "):
                self.places.add(parse(action)[1])

    def _follow(self, verb: str, target: str, step: Step) -> None:
        if verb in ("turn on", "turn off"):
            self.lit[target] = verb == "turn on"
        elif verb in ("goto", "open"):
            self.visits[target] += 1
            self._facing, self._at = target, target if verb == "goto" else self._at
        elif verb == "pick":
            self._picked = True
            self.stores.add(self._facing)
        elif verb == "put":
            item, now = found[1] if (found := _PUT.search(step.feedback)) else "", Whereabouts(step.index, target)
            if step.speech and not self._picked:
                self.corrections.append((item, now, step.speech))
            if item:
                self.where[item] = now
            self._picked = False

    def _look(self, verb: str, target: str, step: Step) -> None:
        if step.ok and verb in ("goto", "open") and (verb == "open" or target not in self.worked):
            self.gone.update(item for item, last in self.where.items() if last.support == target)
        for thing in step.seen:
            if thing.name not in self.names:
                self.names.learn_seen(thing)
            if thing.relation == "held":
                self.handed.add(thing.name)
            elif thing.relation in ("on", "in") and thing.support:
                self.where[thing.name] = Whereabouts(step.index, thing.support)
                self.gone.discard(thing.name)
            elif thing.state in ("on", "off"):
                self.lit[thing.name] = thing.state == "on"
                if (verb, target) == ("turn on", thing.name):
                    self.worked[target] = thing.state == "on"

    def place(self, name: str) -> str | None:
        """Where to stand for a receptacle or a device. An item has no such place."""
        return self.stands.get(name) or place_of(name, self.places)

    def fixtures(self, text: str) -> list[str]:
        """The receptacles and devices that a text names, in order."""
        return [name for name, roles in self.names.find(text).items() if self.place(name) or "device" in roles]

    def destination(self, remark: str, besides: str = "") -> str | None:
        """The last receptacle that a remark names, or failing that the one that its last phrase may mean."""
        if named := [name for name in self.fixtures(remark) if name != besides]:
            return named[-1]
        if not (phrases := re.findall(r"\b(?:on|in) the ([a-z]+(?: [a-z\d]+)+)", remark)):
            return None
        known = [name for name in sorted({*self.places, *self.stands} - {besides}) if _same_number(name, phrases[-1])]
        closeness, name = max(zip(similarities(phrases[-1], known), known, strict=True), default=(0, None))
        return name if closeness >= _SAME_PLACE else None

    def things(self, text: str) -> list[str]:
        """The noun phrases of a text that are no fixture. Those with a colour come first."""
        phrases = (" ".join(_until_function_word(words(found))) for found in _PHRASE.findall(text.lower()))
        loose = [phrase for phrase in phrases if phrase and not self.fixtures(phrase)]
        return sorted(loose, key=lambda phrase: not noun_phrase(phrase).colours)

    def last_known(self, item: str, *, wary: bool = False) -> Whereabouts | None:
        """The later of its last sight and the last remark that names it with a place, and if `wary` has no hedge."""
        self.names.learn(item, "item")
        seen, cue = self.where.get(item), item.split()[0]
        for remark, step in sorted(self.said.items(), key=lambda said: -said[1]):
            if seen and seen.step > step:
                break
            if wary and _HEDGE.search(remark):
                continue
            if cue in remark and item in self.names.find(remark) and (support := self.destination(remark)):
                return Whereabouts(step, support)
        return seen

    def lessons(self) -> dict[str, Whereabouts]:
        """Where residents have said that the things which they handed over belong."""
        return {
            item or things[0]: Whereabouts(put.step, right)
            for item, put, remark in self.corrections
            if (item or (things := self.things(remark))) and (right := self.destination(remark, besides=put.support))
        }


def named_by(phrases: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that the start of a phrase spells, with their colour or without.

    >>> named_by(["refrigerator door", "mug please"], ["red mug", "blue mug", "bowl"])
    ['red mug', 'blue mug']
    """
    names = list(names)
    for start in (start for phrase in phrases for start in starts(phrase)):
        spelling = noun_phrase(start).spelling
        found = [name for name in names if noun_phrase(name).spelling == spelling]
        if found := found or [name for name in names if noun_phrase(uncoloured(name)).spelling == spelling]:
            return found
    return []


def meant_by(phrases: list[str], names: Iterable[str]) -> list[str]:
    """As `named_by`, or else the names of the same colour that are nearest in meaning."""
    names = list(names)
    if (found := named_by(phrases, names)) or not phrases:
        return found
    colours = noun_phrase(phrases[0]).colours
    kinds = {name: uncoloured(name) for name in names if colours <= noun_phrase(name).colours}
    said = [uncoloured(phrase) for phrase in (phrases[:1] if colours else phrases)]
    closeness = {kind: max(similarities(kind, said)) for kind in kinds.values()}
    return [name for name, kind in kinds.items() if closeness[kind] == max(closeness.values())]


def starts(phrase: str) -> Iterator[str]:
    """The phrase, and then ever shorter starts of it, since a verb may have been taken for part of it."""
    said = phrase.split()
    shortest = 2 if noun_phrase(phrase).colours else 1
    return (" ".join(said[:length]) for length in range(len(said), shortest - 1, -1))


def _until_function_word(said: Iterable[str]) -> Iterator[str]:
    for word in said:
        if word in FUNCTION_WORDS and word not in ("of", "up", "can"):
            return
        yield word


def _same_number(name: str, phrase: str) -> bool:
    return re.findall(r"\d+", name) == re.findall(r"\d+", phrase)
