"""Asking a perceiver what a step shows."""

from collections.abc import Iterable

from emem_agent.contracts import Perceiver, Seen, Step


def perceive(perceiver: Perceiver, step: Step) -> tuple[Seen, ...]:
    """Raises `TypeError` for a wrong answer, which would otherwise fail far away, in whatever reads the caption."""
    answer: object = perceiver.see(step)
    things = tuple(answer) if isinstance(answer, Iterable) else None
    if things is None or not all(isinstance(thing, Seen) for thing in things):
        raise TypeError(f"{type(perceiver).__name__}.see() must return a sequence of Seen, not {answer!r:.80}")
    return things
