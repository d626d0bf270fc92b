"""What an instruction asks for. That follows first from what it names and what is held, and then from its grammar."""

import re
from bisect import bisect
from dataclasses import dataclass
from typing import Literal

from emem_agent.actions import normalise
from emem_agent.contracts import Task
from emem_agent.emem.clock import names_a_time
from emem_agent.emem.english import cue
from emem_agent.emem.names import Roles
from emem_agent.emem.questions import time_in
from emem_agent.emem.sentences import Wording, read, settled

Goal = Literal[
    "turn on", "turn off", "switch", "open", "deliver", "put away", "put back", "visit", "fetch", "fetch usual",
    "fetch same", "fetch neighbour", "fetch own", "fetch wished",
]  # fmt: skip

_GOING = "^(?:please |first )*(?:go|head|walk|get) (?:over )?to (?:the )?PLACE$"
_OPENING = r"open\w*|stuck|jammed"
_SIDE = re.compile(
    r"\b(left|right) (?:of|hand|side|neighbou?r)|(?:the|its|'s|s|directly|immediately|just) (left|right)\b"
)
_WAS = "was|were|sat|stood|lay|lived|used|began|started|been|is|are|find|found|saw|seen|noticed|look|originally|first"
_ARTICLE = re.compile(r"(?: (?:the|my|your|our))?$")


@dataclass(frozen=True)
class Errand:
    """`things` are those that the goal turns on. `origin` is where a thing was, and `source` where it is said to be."""

    goal: Goal
    things: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    origin: str | None = None
    source: str | None = None
    when: str = ""
    side: str = ""


def read_errand(task: Task, names: Roles) -> Errand:
    said = read(task.instruction, names)
    words = [word if "kind" in word.roles or not word.roles else settled(word, names) for word in said.words]
    said, held = Wording(tuple(words)), normalise(task.holding or "")
    devices = _texts(said, "device", held)
    items = [word for word in words if word.is_item and word.text not in devices]
    # A box is the thing to fetch only if nothing else is named.
    items = [word for word in items if not word.is_place] or items[:1]
    particular = [word.text for word in items if "kind" not in word.roles]
    spots = [at for at, word in enumerate(words) if word.is_place and word not in items and word.text != held]
    places = tuple(words[at].text for at in spots)
    if devices and not items:
        return Errand(_switching(said), devices)
    if held and (held in particular or not particular or particular[0] not in names):
        if places and not (time_in(task.instruction) and said.says("where|back")):
            return Errand("deliver", (held,), tuple(dict.fromkeys(places)))
        return Errand("put back" if (when := time_in(task.instruction)) else "put away", (held,), when=when)
    doors = all("compartment" in words[at].roles for at in spots) or (len(places) != 2 and said.says(_OPENING))
    if places and doors and not items:
        return Errand("open", tuple(dict.fromkeys(places)))
    if items and not places and (said.has("every") or not particular):
        return Errand("visit", (items[0].text,))
    destination = max(reversed(spots), key=lambda at: _leads_to(said, at), default=None)
    others = [at for at in spots if at != destination]
    found = Errand(
        "fetch", tuple(word.text for word in items[:1]), () if destination is None else (words[destination].text,)
    )
    return _narrowed(found, said, others, task, names) if items or others else found


def _narrowed(errand: Errand, said: Wording, others: list[int], task: Task, names: Roles) -> Errand:
    """A fetch that names another place than its destination is for one of several things."""
    things, to = errand.things, errand.destinations
    if not others:
        kind = next((word for word in said.words if "kind" in word.roles and word.text in things), None)
        things = (settled(kind, names).text,) if kind else things
        usual = said.has("usual") or (task.now.time is not None and names_a_time(task.instruction))
        return Errand("fetch usual" if usual else "fetch", things, to)
    source = said.words[others[-1]].text
    if not things:
        return Errand("fetch wished", (), to, source=source)
    if said.has("beside") or (len(others) > 1 and said.says("left|right")):
        anchor = next(at for at, word in enumerate(said.words) if word.text == things[0])
        # The place of the row is in the anchor's own sentence.
        ends = [at for at, word in enumerate(said.words) if word.text in (".", "!", "?", ";")]
        origin = min(others, key=lambda at: (bisect(ends, at) != bisect(ends, anchor), at < anchor, abs(at - anchor)))
        source = next((said.words[at].text for at in others if at != origin), said.words[origin].text)
        side = _SIDE.search(said.shape) or re.search(r".*\b(left|right)\b", said.shape)
        side_word = next(filter(None, side.groups())) if side else ""
        return Errand("fetch neighbour", things, to, said.words[origin].text, source, side=side_word)
    if "kind" in names.get(things[0], ()) or said.has("mine"):
        return Errand("fetch own", things, to, source=source)
    past = said.has("at first", "past") or said.says("same|one|very|double\\w*|twin\\w*")
    return (
        Errand("fetch same", things, to, origin=source)
        if past and task.now.time
        else Errand("fetch", things, to, source=source)
    )


def _texts(said: Wording, role: str, held: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.text for word in said.words if role in word.roles and word.text != held))


def _switching(said: Wording) -> Goal:
    if said.says("(?:turn|switch|shut|power|put|flick) (?:(?!on )\\w+ ){0,3}off") or (
        said.says("off") and not said.has("starts")
    ):
        return "turn off"
    return "turn on" if said.has("starts") else "switch"


def _leads_to(said: Wording, at: int) -> int:
    """How surely the place at this position is where a thing is to go: by its preposition, or else the nearest verb."""
    lead = _ARTICLE.sub("", said.before(at).shape, count=1)
    clause = list(list(said.before(at + 1).sentences())[-1].clauses())[-1]
    if re.search(r"\b(?:from|off|of|over|visit|check|search)$", lead) or clause.says(_GOING):
        return -2
    following = next(Wording(said.words[at:]).sentences())
    if re.search(r"\b(?:to|onto|into|for)$", lead) or following.says("^PLACE (?:needs|wants|could do|should)"):
        return 3
    for shape, nearest in ((clause.shape, max), (following.shape, min)):
        verbs = [
            (found.start(), 2)
            for found in cue("puts").finditer(shape)
            if not shape[: found.start()].endswith("used to ")
        ]
        verbs += [(found.start(), -1) for found in re.finditer(rf"\b(?:{_WAS})\b", shape)]
        if verbs and (nearest is max or "ITEM" not in clause.shape):
            return nearest(verbs)[1] - lead.endswith(" at")
    return -1 if "ITEM" in clause.shape or lead.endswith(" at") else 0
