"""Whether the files of a life agree with each other. Their schemas cannot say, and all that reads a life assumes it."""

from collections.abc import Iterator
from itertools import pairwise

from emem_bench.suites.life.episode import Life
from scene_builder.world.home import Home
from scene_builder.world.state import State


def broken_references(life: Life) -> Iterator[str]:
    """Each step, item or place that one part of the life names and another lacks. Nothing is replayed."""
    home, key, history = life.home, life.key, life.history
    afters = [request.after for request in history.requests]
    if len(afters) != len(key.rehearsals) or not afters:
        yield f"its history has {len(afters)} requests, and its key answers {len(key.rehearsals)}"
    elif any(one >= other for one, other in pairwise([0, *afters])) or afters[-1] != len(history.steps):
        yield f"its requests must come in order, the last after all {len(history.steps)} steps"
    yield from (f"the step at position {n} has no time" for n, step in enumerate(history.steps) if step.time is None)
    events = [event for own in key.events.values() for event in own]
    unknown = [*_unknown(home, key.start), *_unknown(home, State(key.start.at, key.clutter))]
    unknown += [e.spot.support for e in events if e.spot and e.spot.support not in home.receptacle]
    for number, (after, own) in enumerate(zip(afters, key.rehearsals, strict=False)):
        steps = [*(n for fact in own.evidence for n in fact), *own.pictured, *(n for n, _ in own.sightings)]
        if not (own.evidence and all(own.evidence) and all(0 <= n < after for n in (*steps, *own.thread))):
            yield f"task {number} needs deciding steps, and all its steps must come before it"
        if own.right not in own.candidates:
            yield f"the answer of task {number} is not among its candidates"
        unknown += _unknown(home, own.start)
        unknown += [thing for _, thing in own.sightings if thing not in home.item and thing not in home.device]
    yield from (f"its key names {name!r}, which its home lacks" for name in unknown)


def _unknown(home: Home, state: State) -> list[str]:
    names = [state.at] if state.at not in home.place else []
    names += [item for item in (*state.spots, state.held) if item and item not in home.item]
    names += [thing for thing in state.lit if thing not in home.device]
    return names + [spot.support for spot in state.spots.values() if spot.support not in home.receptacle]
