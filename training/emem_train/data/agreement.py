"""Whether two decisions are the same, whatever their order and spelling."""

from collections import Counter
from collections.abc import Hashable

from emem_agent.actions import normalise
from emem_agent.actor import Plan
from emem_agent.emem import Query, Write
from emem_train.data.rows import Decision


def agrees(given: Decision, taught: Decision) -> bool:
    if isinstance(given, Plan) and isinstance(taught, Plan):
        # A row's plan stops where its rollout left it.
        return [normalise(action) for action in given.actions[: len(taught.actions)]] == taught.actions
    if isinstance(given, Query) and isinstance(taught, Query):
        return _looked_up(given) == _looked_up(taught)
    return isinstance(given, Write) and isinstance(taught, Write) and _facts(given) == _facts(taught)


def sighted(decision: Write) -> Counter[tuple[int, str, str]]:
    """Each object that the notes saw, as its step, its name and its support."""
    return Counter(
        (note.step, name, group.support) for note in decision.notes for group in note.seen for name in group.objects
    )


def _looked_up(query: Query) -> Hashable:
    asked = query.about or "now", normalise(query.when), query.place, query.person
    return frozenset(query.memories), frozenset(query.entities), query.room, asked


def _facts(decision: Write) -> set[Hashable]:
    """All that the notes state, in no order. A caption is free text, and is not compared."""
    facts: set[Hashable] = set()
    for note in decision.notes:
        for field, value in note.model_dump(exclude_defaults=True, exclude={"step", "caption"}).items():
            if field in ("seen", "told", "denied"):
                value = [(one["relation"], one["support"], name) for one in value for name in one["objects"] or [""]]
            facts |= {(note.step, field, str(fact)) for fact in (value if isinstance(value, list) else [value])}
    return facts
