"""Scoring what an agent says that it retrieved. Any agent may write a trace, so nothing is assumed of its shape."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, takewhile
from typing import Any

from emem_agent import Track
from emem_agent.actions import parse
from emem_bench.env.contract import Move, TaskKey
from scene_builder.world.home import Home

TraceEvent = Mapping[str, Any]


def steps_in(events: Iterable[TraceEvent], *fields: str) -> set[int]:
    lists = (event.get(name) for event in events for name in fields or ("steps",))
    return {step for steps in lists if isinstance(steps, list) for step in steps if isinstance(step, int)}


def lists_steps(event: TraceEvent, name: str) -> bool:
    return event["event"] == name and isinstance(event.get("steps"), list)


def credited(key: TaskKey, track: Track, packets: Sequence[TraceEvent]) -> set[int]:
    """The steps whose facts reached the actor. Without captions, citing a step does not pass on its frame."""
    cited = steps_in(packets)
    if track == "captioned":
        return cited
    return (cited - key.pictured) | (steps_in(packets, "frames", "perceived") & key.pictured)


def deciding_move(home: Home, key: TaskKey, moves: Sequence[Move]) -> int | None:
    """The number of the move that chose: the first memory error, or else the first that took the right candidate.

    A candidate is taken by acting on it or, where the agent never does, by going to it. None if nothing was chosen.
    """
    if (wrong := next((n for n, move in enumerate(moves) if move.memory_error), None)) is not None:
        return wrong
    made = [(n, *parse(move.action)) for n, move in enumerate(moves) if move.valid]

    def taking(name: str) -> int | None:
        thing = home.receptacle.get(name) or home.device.get(name)
        acting = (n for n, verb, target in made if verb != "goto" and target == name)
        going = (n for n, verb, target in made if verb == "goto" and thing and target == thing.place)
        return next(chain(acting, going), None)

    taken = [taking(name) for name in key.right.split(" + ")]  # A candidate may be a set of places.
    return None if None in taken else max(filter(None, taken), default=0)


def before_move(events: Iterable[TraceEvent], number: int | None) -> list[TraceEvent]:
    """What was traced before that move of the task. With None, all of it."""
    moves = count()
    return list(takewhile(lambda event: event["event"] != "move" or next(moves) != number, events))


def evidence_figures(
    key: TaskKey, track: Track, events: Sequence[TraceEvent], deciding: int | None, last_step: int
) -> dict[str, Any]:
    """Recall is of the deciding facts, each of which any one of its steps gives. Precision is of the steps returned.

    Both count only what came before the `deciding` move, since nothing later can have led to the choice.
    """
    packets = [event for event in events if lists_steps(event, "evidence")]
    if not (packets and key.evidence):
        return {}
    timely = [event for event in before_move(events, deciding) if lists_steps(event, "evidence")]
    useful = credited(key, track, timely) & {step for fact in key.evidence for step in fact}
    returned = useful | {step for step in steps_in(timely) if 0 <= step <= last_step}
    tokens = [packet["tokens"] for packet in packets if isinstance(packet.get("tokens"), int)]
    return {
        "evidence_recall": sum(not useful.isdisjoint(fact) for fact in key.evidence) / len(key.evidence),
        "evidence_precision": len(useful) / max(len(returned), 1),
        "evidence_tokens": max(tokens, default=None),
    }
