"""Answering a query: by structure first, then by words, then by meaning."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from emem_agent.actions import normalise
from emem_agent.contracts import Evidence, Record, Step
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Query, Recollection
from emem_agent.emem.english import may_mean, noun_phrase, tidy
from emem_agent.emem.matching import TextIndex

_NEAR_NAMES = 3
_ALIASES = 2
_TEXTS = 3
_RULES = 4


def retrieve(bank: Bank, query: Query) -> list[Recollection]:
    """Best first. Each entity's best finding comes before any entity's second, so a small budget starves none."""
    query = _grounded(bank, query)
    names = [name for one in query.entities for name in ([one] if one in bank.lexicon else _near_names(bank, one))]
    asked = query.entities or list(bank.lexicon.find(query.text))
    if not query.entities:
        names = asked or _near_names(bank, query.text)
    columns = [_in_room(_about(bank, name, query, name in asked), query) for name in dict.fromkeys(names)]
    if "event" in query.memories:
        for name in query.entities or names[:1]:
            if "item" in bank.lexicon.roles(name) or name not in bank.lexicon:
                rules = bank.events.rules(*bank.lexicon.looks(name))[:_RULES]
                columns.append([rule.finding(name) for rule in rules])
    found = [finding for finding in chain.from_iterable(zip_longest(*columns)) if finding]
    if text := query.text or ("" if found else " ".join(query.entities)):
        indexes = [bank.events.remarks] * ("event" in query.memories)
        indexes += [bank.scene.captions] * ("scene" in query.memories)
        found += _search(indexes, text, query, by_meaning=not found)
    return list(dict.fromkeys(found))


def as_evidence(findings: Sequence[Recollection], frames: int) -> list[Evidence]:
    """Draws the first `frames` frames, and no others. A record stands for its step by number alone."""
    evidence = []
    for rank, finding in enumerate(findings):
        frame = finding.draw() if finding.draw and frames > 0 else None
        frames -= frame is not None
        records = tuple(Record(str(step), "", step=Step(step, finding.room, "")) for step in finding.steps)
        evidence.append(Evidence(finding.text, 1 / (1 + rank), records, frame))
    return evidence


def _grounded(bank: Bank, query: Query) -> Query:
    """A room that the robot has never been in filters nothing."""
    entities = [bank.lexicon.known_as(name) or tidy(name) for name in query.entities]
    rooms = [room for room in bank.rooms if noun_phrase(room).spelling == noun_phrase(query.room or "").spelling]
    return query.model_copy(update={"entities": list(filter(None, entities)), "room": min(rooms, default=None)})


def _under_aliases(bank: Bank, name: str) -> list[Recollection]:
    """What may be later news of `name`, or of a box that holds it. Each says that it is not sure."""
    own = bank.spatial.about(name)
    chain = (name, *(own[0].path if own and own[0].about == "location" else ()))
    return [
        replace(
            found, entity=name, path=(*chain[1 : depth + 1], *found.path), text=f"{found.text} It may be the {thing}."
        )
        for depth, thing in enumerate(chain)
        if thing == name or "item" in bank.lexicon.roles(thing)
        for other in bank.aliases(thing)[:_ALIASES]
        for found in bank.spatial.about(other)[:1]
    ]


def _about(bank: Bank, name: str, query: Query, asked: bool) -> list[Recollection]:
    """A name that is only near what was `asked` gets no aliases, which would be two guesses away."""
    return [
        *(_under_aliases(bank, name) if asked and "spatial" in query.memories else ()),
        *(bank.spatial.about(name) if "spatial" in query.memories else ()),
        *(bank.events.attempts(name) if "event" in query.memories else ()),
        *(bank.scene.about(name) if "scene" in query.memories else ()),
    ]


def _in_room(findings: list[Recollection], query: Query) -> list[Recollection]:
    return [finding for finding in findings if not query.room or normalise(finding.room) in ("", query.room)]


def _near_names(bank: Bank, text: str) -> list[str]:
    if alike := bank.lexicon.alike(text):
        return sorted(alike, key=lambda name: (not may_mean(text, name), -bank.spatial.news(name)[1]))[:_NEAR_NAMES]
    names = bank.names.by_words(text, 4 * _NEAR_NAMES)
    # A noun phrase ends in its noun: a blue mug is more like a red mug than a red pen is.
    names.sort(key=lambda name: noun_phrase(name).noun != noun_phrase(text).noun)
    return names[:_NEAR_NAMES] or bank.names.by_meaning(text, _NEAR_NAMES)


def _search(indexes: list[TextIndex[Recollection]], text: str, query: Query, *, by_meaning: bool) -> list[Recollection]:
    found = _in_room([finding for index in indexes for finding in index.by_words(text, _TEXTS)], query)
    if by_meaning and not found:
        found = _in_room([finding for index in indexes for finding in index.by_meaning(text, _TEXTS)], query)
    return found
