"""Answering a query: by structure first, then by words, then by meaning."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from emem_agent.actions import normalise
from emem_agent.contracts import Evidence, Record, Step
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Finding, Query
from emem_agent.emem.matching import TextIndex
from emem_agent.emem.names import words

_NEAR_NAMES = 3
_TEXTS = 3
_RULES = 4


def retrieve(bank: Bank, query: Query) -> list[Finding]:
    """Best first. Each entity's best finding comes before any entity's second, so a small budget starves none."""
    names = [name for one in query.entities for name in ([one] if one in bank.lexicon else _near_names(bank, one))]
    if not query.entities:
        names = list(bank.lexicon.find(query.text)) or _near_names(bank, query.text)
    columns = [_in_room(_about(bank, name, query), query) for name in dict.fromkeys(names)]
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


def as_evidence(findings: Sequence[Finding], frames: int) -> list[Evidence]:
    """Draws the first `frames` frames, and no others. A record stands for its step by number alone."""
    evidence = []
    for rank, finding in enumerate(findings):
        frame = finding.draw() if finding.draw and frames > 0 else None
        frames -= frame is not None
        records = tuple(Record(str(step), "", step=Step(step, finding.room, "")) for step in finding.steps)
        evidence.append(Evidence(finding.text, 1 / (1 + rank), records, frame))
    return evidence


def _about(bank: Bank, name: str, query: Query) -> list[Finding]:
    return [
        *(bank.spatial.about(name) if "spatial" in query.memories else ()),
        *(bank.events.attempts(name) if "event" in query.memories else ()),
        *(bank.scene.about(name) if "scene" in query.memories else ()),
    ]


def _in_room(findings: list[Finding], query: Query) -> list[Finding]:
    return [finding for finding in findings if not query.room or normalise(finding.room) in ("", query.room)]


def _near_names(bank: Bank, text: str) -> list[str]:
    names = bank.names.by_words(text, 4 * _NEAR_NAMES)
    # A noun phrase ends in its noun: a blue mug is more like a red mug than a red pen is.
    names.sort(key=lambda name: words(name)[-1:] != words(text)[-1:])
    return names[:_NEAR_NAMES] or bank.names.by_meaning(text, _NEAR_NAMES)


def _search(indexes: list[TextIndex[Finding]], text: str, query: Query, *, by_meaning: bool) -> list[Finding]:
    found = _in_room([finding for index in indexes for finding in index.by_words(text, _TEXTS)], query)
    if by_meaning and not found:
        found = _in_room([finding for index in indexes for finding in index.by_meaning(text, _TEXTS)], query)
    return found
