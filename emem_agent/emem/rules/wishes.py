"""Guessing which thing a person wants from what they have said, by the likeness of words alone."""

from collections.abc import Sequence
from statistics import fmean

from emem_agent.emem.decisions import Recollection
from emem_agent.emem.english import uncoloured
from emem_agent.emem.matching import similarities
from emem_agent.emem.sentences import read

_PERTINENCE = 0.3  # What likeness to the instruction counts for, against likeness to one of the things.
_FADING = 1e-4  # For each step by which a remark is older than the latest.


def wished_for(remarks: Sequence[Recollection], items: Sequence[str], instruction: str) -> list[str]:
    """The `items`, the likeliest first, by the remark that most singles one out. A complaint counts against a thing."""
    if not remarks or not items:
        return []
    things = [f"a {uncoloured(item)}" for item in items]
    asked = " ".join(word.text for word in read(instruction, {}).words if not word.roles)

    def merit(remark: Recollection) -> float:
        scores = similarities(remark.value, things)
        return (
            max(scores)
            - fmean(scores)
            + _PERTINENCE * similarities(asked, [remark.value])[0]
            + _FADING * remark.steps[0]
        )

    said = max(remarks, key=merit).value
    scored = zip(similarities(said, things), items, strict=True)
    return [item for _, item in sorted(scored, reverse=not read(said, {}).has("avoids"))]
