"""The answers to a query that says what it is `about`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from emem_agent.actions import normalise
from emem_agent.emem.bank import Bank
from emem_agent.emem.clock import Moment, hour_named, part_named, part_of_day
from emem_agent.emem.decisions import Aspect, MemoryName, Query, Recollection
from emem_agent.emem.english import may_mean, uncoloured
from emem_agent.emem.instances import tracks
from emem_agent.emem.matching import similarities
from emem_agent.emem.questions import side_in
from emem_agent.emem.sentences import read

WHOLE: tuple[Aspect, ...] = ("every", "changes", "owner", "wishes", "contents")
"""Their answers need no more about the things that they name."""

_WISHES = 24


def answer(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    """`names` are the known ones that the query's entities mean."""
    memory, find = _ANSWERS.get(query.about, (None, None))
    return find(bank, query, names) if find and memory in bank.memories else []


def moment_of(bank: Bank, when: str) -> tuple[Moment | None, list[Recollection]]:
    """A time, or else an occasion that someone spoke of, with the remark that dates it."""
    if moment := bank.clock.moment(when):
        return moment, []
    occasions = (bank.events.occasion(words) for words in when.split(";"))
    return next(((moment, [remark]) for moment, remark in filter(None, occasions)), (None, []))


def _now(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    """`Ana's mug` is the mug that she owns."""
    return [found for name in _owned(bank, query) for found in bank.where.now(name)] if query.person else []


def _earlier(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    moment, dated = moment_of(bank, query.when)
    if not moment:
        return []
    found = [one for name in names for one in bank.where.earlier(name, moment)]
    if dated and moment.words.lower().startswith(("after", "since")):
        stays = (stay for name in names for stay in reversed(bank.spatial.stays(name)) if stay.last > moment.last)
        later = next((max(stay.first, moment.last) for stay in stays), moment.last)
        found = [one for name in names for one in bank.where.earlier(name, replace(moment, first=later, last=later))]
    return found + dated if found else []


def _usual(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    now, hour = bank.clock.now, hour_named(query.when)
    then = now and (now.min + hour if hour is not None else now)
    part = part_named(query.when) if hour is None and part_named(query.when) else then and part_of_day(then)
    return [found for name in names for found in bank.where.usual(name, part or None)]


def _every(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    found = [one for name in _of_kinds(bank, query) for one in bank.where.now(name)]
    return sorted(found, key=lambda one: (one.value == "missing", -one.steps[-1]))


def _same(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    """If none was ever at `place`, each is given by where it began."""
    if found := [one for name in names for one in bank.where.same(name, query.place or "")]:
        return found
    began = ((name, track[0].support) for name in names for track in tracks(bank.spatial.story(name)))
    return [one for name, place in began for one in bank.where.same(name, place)[:1]]


def _beside(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    """With no `when`, as things last stood. With one that is no time, such as `at first`, as they stood at first."""
    found = []
    for name in names:
        moment, stays = bank.clock.moment(query.when), bank.spatial.story(name)
        first = min((stay.first for stay in stays if query.place in (None, stay.support)), default=0)
        since = None if query.when.strip().lower() in ("", "now") else moment.first if moment else first
        found += bank.scene.beside(name, query.place, since)
        began = min(stays, key=lambda stay: stay.first, default=None)
        if since is not None and not moment and began and query.place not in (None, began.support):
            found += bank.scene.beside(name, None, began.first)  # The place that was asked for may be the later one.
    side = side_in(read(query.text, bank.names_in(query.text)))
    return [one for one in found if one.about != "neighbour" or side in one.action]


def _contents(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    furniture = [name for room in query.entities for name in bank.lexicon.receptacles_in(room)]
    places = [name for name in names if name in query.entities] + furniture if furniture else names
    places = places or [query.place or ""]
    parts = [part for place in places for part in bank.lexicon.fixtures(place) if part not in places]
    if moment := moment_of(bank, query.when)[0]:
        return [one for place in (*places, *parts) for one in bank.where.held(place, moment)]
    found = [one for place in places for one in bank.where.contents(place, even_if_empty=not furniture)]
    found += [one for part in parts for one in bank.where.contents(part)]
    return found + [one for place in places for one in bank.scene.about(place)[:1] if one.draw]


def _changes(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    moment, dated = moment_of(bank, query.when or "today")
    found = bank.where.changes(moment.first - (moment.first != moment.last)) if moment else []
    wanted = [one for one in found if (not names or one.entity in names) and (query.place or "") in one.text]
    return wanted + dated if wanted else []


def _owner(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    items = dict.fromkeys((*_owned(bank, query), *_of_kinds(bank, query)))
    found = [one for item in items for one in bank.events.owner(item)]
    return sorted(found, key=lambda one: (one.value != query.person, -one.steps[-1]))


def _works(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    return [found for name in names for found in bank.events.attempts(name)[:1]]


def _wishes(bank: Bank, query: Query, names: Sequence[str]) -> list[Recollection]:
    """What a person has said of no thing in particular. Given things to choose from, what bears on them comes first."""
    people = [person for person in bank.people if query.person in (None, normalise(person))] or [""]
    remarks = sorted(
        (one for person in people for one in bank.events.idle_remarks(person)), key=lambda one: -one.steps[0]
    )
    if things := [f"a {uncoloured(name)}" for name in query.entities]:
        remarks.sort(key=lambda one: -max(similarities(one.value, things)))
    return remarks[:_WISHES]


def _of_kinds(bank: Bank, query: Query) -> list[str]:
    """An entity may be a kind, such as `mugs`, or one item."""
    names = []
    for entity in query.entities:
        kind = bank.lexicon.kind_called(entity)
        names += (
            bank.lexicon.of_kind(kind)
            if kind
            else [entity]
            if entity in bank.lexicon
            else bank.lexicon.meanings(entity)
        )
    return list(dict.fromkeys(names))


def _owned(bank: Bank, query: Query) -> list[str]:
    items = bank.events.belongings(query.person) if query.person else []
    return [item for item in items if not query.entities or any(may_mean(one, item) for one in query.entities)]


_ANSWERS: dict[Aspect | None, tuple[MemoryName, Callable[[Bank, Query, Sequence[str]], list[Recollection]]]] = {
    "now": ("spatial", _now),
    "earlier": ("spatial", _earlier),
    "usual": ("spatial", _usual),
    "every": ("spatial", _every),
    "same": ("spatial", _same),
    "contents": ("spatial", _contents),
    "changes": ("spatial", _changes),
    "beside": ("scene", _beside),
    "owner": ("event", _owner),
    "works": ("event", _works),
    "wishes": ("event", _wishes),
}
