"""What an instruction asks for. That follows first from what it names and what is held, and then from its grammar."""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from typing import Literal

from emem_agent.actions import normalise
from emem_agent.contracts import Task
from emem_agent.emem.clock import names_a_time
from emem_agent.emem.english import cue
from emem_agent.emem.names import Roles
from emem_agent.emem.questions import side_in, time_in
from emem_agent.emem.sentences import Wording, read, settled

Goal = Literal[
    "turn on", "turn off", "switch", "open", "deliver", "put away", "put back", "visit", "fetch", "fetch usual",
    "fetch same", "fetch neighbour", "fetch own", "fetch wished",
]  # fmt: skip

_GOING = "^(?:please |first )*(?:go|head|walk|get) (?:over )?to (?:the )?PLACE$"
_OPENING = r"open\w*|stuck|jammed"
_MOVED = "(?:moved|went|gone|shifted|carried|taken|brought|relocated|transferred) (?:\\w+ ){0,5}to(?: the)? PLACE$"
_WAS = "was|were|sat|stood|lay|lived|used|began|started|been|is|are|find|found|saw|seen|noticed|look|originally|first"
_ARTICLE = re.compile(r"(?: (?:the|my|your|our))?$")


@dataclass(frozen=True)
class Errand:
    """`things` are those that the goal turns on. `origin` is where a thing was, and `source` where it is said to be.

    `places` are all that a fetch names, the likeliest destination first.
    """

    goal: Goal
    things: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    origin: str | None = None
    source: str | None = None
    when: str = ""
    side: str = ""
    places: tuple[str, ...] = field(default=(), compare=False)

    def starting_at(self, origin: str) -> "Errand":
        """Memory tells where a thing was more surely than grammar does, and that settles the other places."""
        rest = list(reversed(self.places))
        rest.remove(origin)
        source = next((place for place in rest[:-1] if place != origin), origin)
        return replace(self, destinations=tuple(rest[-1:]), origin=origin, source=source)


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
    ranked = sorted(spots, key=lambda at: (_leads_to(said, at), at), reverse=True)
    others, named = sorted(ranked[1:]), tuple(words[at].text for at in ranked)
    found = Errand("fetch", tuple(particular[:1] or [word.text for word in items[:1]]), named[:1], places=named)
    return _narrowed(found, said, others, task, names) if items or others else found


def _narrowed(errand: Errand, said: Wording, others: list[int], task: Task, names: Roles) -> Errand:
    """A fetch that names another place than its destination is for one of several things."""
    things = errand.things
    kind = next((word for word in said.words if "kind" in word.roles and word.text in things), None)
    if not others:
        usual = said.has("usual") or (task.now.time is not None and names_a_time(task.instruction))
        return replace(
            errand, goal="fetch usual" if usual else "fetch", things=(settled(kind, names).text,) if kind else things
        )
    source = said.words[others[-1]].text
    if not things:
        return replace(errand, goal="fetch wished", source=source)
    own = kind and (said.has("mine", "whose") or not said.has("at first", "past", "side", "beside"))
    if own:
        return replace(errand, goal="fetch own", source=source)
    if said.has("beside", "side") or (len(others) > 1 and said.says("left|right") and len(set(errand.places)) > 2):
        anchor = next(at for at, word in enumerate(said.words) if word.text == things[0])
        # The place of the row is in the anchor's own sentence.
        ends = [at for at, word in enumerate(said.words) if word.text in (".", "!", "?", ";")]
        origin = min(others, key=lambda at: (bisect(ends, at) != bisect(ends, anchor), at < anchor, abs(at - anchor)))
        return replace(errand, goal="fetch neighbour", side=side_in(said)).starting_at(said.words[origin].text)
    if task.now.time:
        return replace(errand, goal="fetch same", origin=source)
    return replace(errand, goal="fetch own" if kind else "fetch", source=source)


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
    if clause.says(_MOVED) and not clause.has("commands", "unreal") and not clause.says("like|need\\w*"):
        return -1  # Where it went is not where it is to go.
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
