"""Guessing which thing a person wants from what they have said, by the likeness of words alone."""

from collections.abc import Sequence

from emem_agent.emem.decisions import Recollection
from emem_agent.emem.english import uncoloured
from emem_agent.emem.matching import similarities
from emem_agent.emem.sentences import read


def wished_for(remarks: Sequence[Recollection], items: Sequence[str], instruction: str) -> list[str]:
    """The `items`, the likeliest first."""
    if not remarks or not items:
        return []
    things = [f"a {uncoloured(item)}" for item in items]
    remark = remarks[0].value
    scores = similarities(remark, things)
    sign = -1 if read(remark, {}).has("avoids") else 1
    return [item for _, item in sorted(zip(scores, items, strict=True), key=lambda pair: -sign * pair[0])]
