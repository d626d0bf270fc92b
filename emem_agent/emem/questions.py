"""Turning a question in plain words into a `Query`."""

import re

from emem_agent.emem.clock import names_a_time
from emem_agent.emem.decisions import MEMORIES, Aspect, Query
from emem_agent.emem.english import cue
from emem_agent.emem.names import Roles
from emem_agent.emem.sentences import Word, Wording, read, settled

_OCCASION = re.compile(
    r"\b(?:before|until|till|prior to|ahead of|up to|after|since|when|as|by the time|at the time|the moment) "
    r"(?!you (?:have a|get|can|are|know|go|do|see|like|wish)\b)"
    r"(?=(?:the|that|this|my|our|your|we|i|you|he|she|they|it|[A-Z][a-z]+) \w)[^.,;:!?]+",
    re.IGNORECASE,
)
_HOMELESS = re.compile(
    r"where (?:does|do|should|would|shall|can) (?:i |we |you )?"
    r"(?:(?:put|keep|store) (?:away )?(?:the|this|these|an?|my) ((?:\w+ ?){1,3}?)(?: away)?"
    r"|(?:(?:the|this|these|an?|my) )?((?:\w+ ){1,3})(?:go|belong|live))$"
)


def time_in(text: str) -> str:
    """The words of `text` that may say when: all of it if it names a time, or else those that name an occasion.

    >>> time_in("Put it where it lay just before the guests came, please."), time_in("I have not seen it before.")
    ('before the guests came', '')
    """
    return text if names_a_time(text) else "; ".join(_OCCASION.findall(text))


def side_in(said: Wording) -> str:
    """The side of the named thing on which the wanted one stood."""
    sides = re.findall("left|right", " ".join(cue("side").findall(said.shape)[:1]) or said.shape)
    turned = any(clause.has("other side") for clause in said.clauses())
    return "" if not sides else "left" if (sides[-1] == "left") != turned else "right"


def read_question(text: str, names: Roles) -> Query:
    """A question that fits no aspect is searched for by its names and its words."""
    said = Wording(
        tuple(word if word.is_item or not word.roles else settled(word, names) for word in read(text, names).words)
    )
    things = [word for word in said.words if word.is_item or "device" in word.roles]
    if not things and (new := _HOMELESS.search(said.shape)):  # Where a thing goes is mostly asked of a new one.
        return Query(memories=list(MEMORIES), entities=[new[1] or new[2]], about="belongs")
    places = [word.text for word in said.words if word.is_place and word not in things]
    person = next((word.text for word in said.words if "person" in word.roles), None)
    when = time_in(text)
    about = _aspect(said, things, places, when, person)
    entities = [word.text for word in things] or (places if about in ("contents", "works") else [])
    place = places[0] if places and about in ("same", "beside", "changes") else None
    when = (
        when
        if about in ("earlier", "usual", "changes", "contents")
        else "at first" * (about == "beside" and said.has("at first"))
    )
    quoted = about is None and said.has("said")
    person = person if quoted or about in ("owner", "wishes", "now") else None
    return Query(
        memories=list(MEMORIES), entities=entities, text=text, about=about, when=when, place=place, person=person
    )


def _aspect(said: Wording, things: list[Word], places: list[str], when: str, person: str | None) -> Aspect | None:
    past = said.has("past") or said.says("did")
    if not things:
        if said.has("changes") and said.says("what|anything|which"):
            return "changes"
        if places and (said.has("works") or said.says("open\\w*")):
            return "works"
        if places and said.says(
            "what|which|anything|contents|list|show|empty|(?:stuff|things|items|objects) (?:on|in)"
        ):
            return "contents"
        return "owner" if person and (said.has("whose") or said.says("PERSON 's (?:things|stuff|belongings)")) else None
    if said.has("whose") or (person and said.says("which")):
        return "owner"
    if said.has("beside", "side"):
        return "beside"
    if said.has("works"):
        return "works"
    if places and said.says("ITEM (?:that|which) (?:\\w+ )?(?:was|used to|sat|stood|lay|started|began)"):
        return "same"
    if said.has("usual") and not (past and when):
        return "usual"
    if said.has("belongs") and said.says("where|place|spot") and not past:
        return "belongs"
    if when and (past or said.has("long ago")):
        return "earlier"
    if said.has("every") and "kind" in things[0].roles:
        return "every"
    return "now" if said.says("where\\w*|find|seen|locat\\w+|(?:happened to|become of)") else None
