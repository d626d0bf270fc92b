"""The trace events of the built-in agents: the fields of each, as they are stored beside `event`, its name."""

from typing import Any, Literal, NotRequired, TypedDict

PlanReason = Literal["start", "failure", "surprise", "finished"]


class WriteEvent(TypedDict):
    """`write`. `steps` left something in memory. EMem adds those that it `asked` about or `skipped`, and its notes."""

    steps: list[int]
    asked: NotRequired[list[int]]
    skipped: NotRequired[list[int]]
    notes: NotRequired[list[dict[str, Any]]]


class LostWriteEvent(TypedDict):
    """`lost_write`. Notes on these steps were lost. Their actions, outcomes and speech are still remembered."""

    steps: list[int]
    reason: str


class GraphEvent(TypedDict):
    """`graph`. The entity graph as a task starts, in networkx's node-link form."""

    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]]


class QueryEvent(TypedDict):
    """`query`. `fallback` is why the instruction itself was looked up, where the model's query was lost."""

    step: int
    text: str
    memories: NotRequired[list[str]]
    entities: NotRequired[list[str]]
    room: NotRequired[str | None]
    fallback: NotRequired[str]


class EvidenceEvent(TypedDict):
    """`evidence`. What the actor was handed, and the `steps` that it cites.

    `frames` are the steps whose frames the actor was shown, the current one included. `perceived` are the cited steps
    whose frames the agent's own writer read, and which reach the actor as notes.
    """

    steps: list[int]
    text: str
    tokens: int
    frames: list[int]
    perceived: list[int]


class PlanEvent(TypedDict):
    """`plan`. `dropped` is what was left of the last plan."""

    step: int
    actions: list[str]
    reason: PlanReason
    dropped: list[str]


class KeptEvent(TypedDict):
    """`kept`. The size of what the agent holds as a task starts."""

    bytes: int
