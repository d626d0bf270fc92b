"""Scoring what an agent says that it retrieved. Any agent may write a trace, so nothing is assumed of its shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from emem_agent import Track
from emem_bench.env.contract import TaskKey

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


def evidence_figures(key: TaskKey, track: Track, packets: Sequence[TraceEvent], last_step: int) -> dict[str, Any]:
    """Recall is of the deciding facts, each of which any one of its steps gives. Precision is of the steps returned."""
    if not (packets and key.evidence):
        return {}
    useful = credited(key, track, packets) & {step for fact in key.evidence for step in fact}
    returned = useful | {step for step in steps_in(packets) if 0 <= step <= last_step}
    tokens = [packet["tokens"] for packet in packets if isinstance(packet.get("tokens"), int)]
    return {
        "evidence_recall": sum(not useful.isdisjoint(fact) for fact in key.evidence) / len(key.evidence),
        "evidence_precision": len(useful) / max(len(returned), 1),
        "evidence_tokens": max(tokens, default=None),
    }
