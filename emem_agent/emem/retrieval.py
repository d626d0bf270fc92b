"""Answering a query: by structure first, then by words, then by meaning."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from emem_agent.actions import normalise
from emem_agent.contracts import Evidence, Record, Step
from emem_agent.emem import aspects
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Query, Recollection
from emem_agent.emem.english import may_mean, noun_phrase, tidy, words
from emem_agent.emem.habits import belonging

_NEAR_NAMES = 3
_ALIASES = 2
_TEXTS = 3


def retrieve(
    bank: Bank, query: Query, *, history: bool = True, guess: bool = True, rules: bool = True
) -> list[Recollection]:
    """Best first. Each entity's best finding comes before any entity's second, so a small budget starves none.

    Without `history` it gives only how things stand now, and the rules, as the paper's EMem does. Without
    `guess`, an unknown name finds only those that it may mean, and none that are merely like it. Without `rules`,
    where things belong is given only to a query that is about that.
    """
    query = _grounded(bank, query)
    asked = query.entities or list(bank.lexicon.find(query.text))
    near = _near_names if guess else lambda bank, name: bank.lexicon.alike(name)
    names = [name for one in query.entities for name in ([one] if one in bank.lexicon else near(bank, one))]
    if not query.entities:
        names = asked or ([] if query.about else _near_names(bank, query.text))
    names = list(dict.fromkeys(names))
    found = aspects.answer(bank, query, names) if history and query.about else []
    if history and query.about in aspects.WHOLE and found:
        return list(dict.fromkeys(_in_room(found, query)))
    detailed = history and (query.about is not None or bank.clock.now is not None)
    columns = [_about(bank, name, query, asked=name in asked, detailed=detailed) for name in names]
    ruled = query.about == "belongs" or (rules and query.about in (None, "earlier"))
    if "event" in query.memories and ruled and not found:
        for name in query.entities or names[:1]:
            if "item" in bank.lexicon.roles(name) or name not in bank.lexicon:
                fitting = belonging(name, bank.lexicon, bank.events, bank.spatial if detailed else None)
                columns.insert(0 if query.about == "belongs" else len(columns), fitting)
    found += [finding for finding in chain.from_iterable(zip_longest(*columns)) if finding]
    if query.person and not query.about and "event" in query.memories:
        people = [person for person in bank.people if normalise(person) == query.person]
        found += [one for person in people if not asked for one in bank.events.remarks_by(person)]
    found = _in_room(found, query)
    if text := query.text or ("" if found or not guess else " ".join(query.entities)):
        found += _search(bank, text, query, by_meaning=not found)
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
    rooms = [room for room in bank.rooms.names if words(room) == words(tidy(query.room or ""))] if query.room else []
    place = tidy(query.place or "")
    meant = bank.lexicon.meanings(place) if place else []
    place = bank.lexicon.known_as(place) or (meant[0] if len(meant) == 1 else place)
    grounded = {"entities": list(filter(None, entities)), "room": min(rooms, default=None), "place": place or None}
    return query.model_copy(update=grounded | {"person": tidy(query.person or "") or None})


def _under_aliases(bank: Bank, name: str) -> list[Recollection]:
    """What may be later news of `name`, or of a box that holds it. Each says that it is not sure."""
    own = bank.where.now(name)
    chain = (name, *(own[0].path if own else ()))
    return [
        replace(
            found, entity=name, path=(*chain[1 : depth + 1], *found.path), text=f"{found.text} It may be the {thing}."
        )
        for depth, thing in enumerate(chain)
        if thing == name or "item" in bank.lexicon.roles(thing)
        for other in bank.aliases(thing)[:_ALIASES]
        for found in (bank.where.now(other) or bank.where.state(other))[:1]
    ]


def _about(bank: Bank, name: str, query: Query, *, asked: bool, detailed: bool) -> list[Recollection]:
    """A name that is only near what was `asked` gets no aliases, which would be two guesses away."""
    found = []
    if "spatial" in query.memories:
        found += _under_aliases(bank, name) if asked else []
        found += bank.where.now(name) + bank.where.state(name) + bank.where.contents(name)
    if "event" in query.memories:
        found += bank.events.attempts(name) + bank.events.owner(name)
    if "scene" in query.memories:
        found += bank.scene.about(name)[: 1 if detailed else None]
    if detailed and "spatial" in query.memories:
        found += bank.where.history(name)
    return found + bank.events.remarks_on(name) if detailed and "event" in query.memories else found


def _in_room(findings: list[Recollection], query: Query) -> list[Recollection]:
    return [finding for finding in findings if not query.room or normalise(finding.room) in ("", query.room)]


def _near_names(bank: Bank, text: str) -> list[str]:
    if alike := bank.lexicon.alike(text):
        return sorted(alike, key=lambda name: (not may_mean(text, name), -bank.spatial.news(name)[1]))[:_NEAR_NAMES]
    names = [name for name, _ in bank.names.by_words(text, 4 * _NEAR_NAMES)]
    # A noun phrase ends in its noun: a blue mug is more like a red mug than a red pen is.
    names.sort(key=lambda name: noun_phrase(name).noun != noun_phrase(text).noun)
    return names[:_NEAR_NAMES] or [name for name, _ in bank.names.by_meaning(text, _NEAR_NAMES)]


def _search(bank: Bank, text: str, query: Query, *, by_meaning: bool) -> list[Recollection]:
    found: list[Recollection] = []
    for way in ("by_words", "by_meaning")[: 1 + by_meaning]:
        if not found and "event" in query.memories:
            hits = getattr(bank.events.texts, way)(text, _TEXTS)
            found += [one for said, step in hits for one in bank.events.at(step, said)]
        if (not found or way == "by_words") and "scene" in query.memories:
            found += [one for _, step in getattr(bank.scene.captions, way)(text, _TEXTS) for one in bank.scene.at(step)]
    return _in_room(found, query)
