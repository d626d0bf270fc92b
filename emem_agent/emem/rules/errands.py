"""What an instruction asks for. That follows first from what it names and what is held, and then from its grammar."""

import re
from dataclasses import dataclass
from typing import Literal

from emem_agent.actions import normalise
from emem_agent.contracts import Task
from emem_agent.emem.clock import names_a_time
from emem_agent.emem.names import Roles
from emem_agent.emem.questions import time_in
from emem_agent.emem.sentences import Word, Wording, read, settled

Goal = Literal[
    "turn on", "turn off", "switch", "open", "deliver", "put away", "put back", "visit", "fetch", "fetch usual",
    "fetch same", "fetch neighbour", "fetch own", "fetch wished",
]  # fmt: skip

_GOING = "^(?:please |first )*(?:go|head|walk|get) (?:over )?to (?:the )?PLACE$"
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
        return Errand("turn off" if said.says("off") else "turn on" if said.has("starts") else "switch", devices)
    if held and (held in particular or not particular or particular[0] not in names):
        if places and not (time_in(task.instruction) and said.says("where|back")):
            return Errand("deliver", (held,), tuple(dict.fromkeys(places)))
        return Errand("put back" if (when := time_in(task.instruction)) else "put away", (held,), when=when)
    if (not items and places and said.says("open\\w*|stuck|jammed") and len(places) != 2) or _all_doors(
        said, items, spots
    ):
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
        origin = next((at for at in others if at > anchor), others[0])
        source = next((said.words[at].text for at in others if at != origin), said.words[origin].text)
        side = re.findall(r"\b(left|right)\b(?! (?:away|now|back))", said.shape)
        return Errand("fetch neighbour", things, to, said.words[origin].text, source, side=side[0] if side else "")
    if "kind" in names.get(things[0], ()) or said.has("mine"):
        return Errand("fetch own", things, to, source=source)
    past = said.has("at first", "past") and task.now.time is not None
    return Errand("fetch same", things, to, origin=source) if past else Errand("fetch", things, to, source=source)


def _texts(said: Wording, role: str, held: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.text for word in said.words if role in word.roles and word.text != held))


def _all_doors(said: Wording, items: list[Word], spots: list[int]) -> bool:
    return not items and bool(spots) and all("compartment" in said.words[at].roles for at in spots)


def _leads_to(said: Wording, at: int) -> int:
    """How surely the place at this position is where a thing is to go."""
    lead = _ARTICLE.sub("", said.before(at).shape, count=1)
    sentence = list(said.before(at + 1).sentences())[-1]
    clause = list(sentence.clauses())[-1]
    if re.search(r"\b(?:from|off|of|at|over|visit|check|search)$", lead) or clause.says(_GOING):
        return 1 if lead.endswith(" at") and clause.says("end up|put|leave|drop|set") else -2
    if re.search(r"\b(?:to|onto|into|for)$", lead):
        return 3
    if (
        clause.says("(?:was|were|sat|stood|lay|lived|used to be|began|started|been|is|are|find) .*PLACE$")
        and not clause.says("(?:should|must|to|will) be (?:on|in)")
    ) or clause.says("used to"):
        return -1
    if re.search(r"\bITEM (?:on|in)$", lead) and not clause.has("puts"):
        return -1
    return 2 if clause.has("puts") else 0
