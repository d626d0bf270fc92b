"""EMem's three decisions, and what each is made from.

A request holds all that its decision may use. So any decider can answer it, and the prompt that a model would have been
given can be rebuilt from it, beside a teacher's answer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

from pydantic import AfterValidator, Field

from emem_agent.actions import normalise
from emem_agent.actor import Plan, Reply, at_most
from emem_agent.contracts import Step, Task, Track
from emem_agent.emem.body import Body
from emem_agent.emem.names import Roles
from emem_agent.packing import Packet

if TYPE_CHECKING:
    from PIL.Image import Image

MemoryName = Literal["scene", "spatial", "event"]
MEMORIES: tuple[MemoryName, ...] = ("scene", "spatial", "event")
Name = Annotated[str, at_most(80, "Length"), AfterValidator(normalise)]
Phrase = Annotated[str, at_most(160, "Length")]


class Group(Reply):
    """The objects on or in one receptacle."""

    relation: Literal["on", "in"]
    support: Name
    objects: Annotated[list[Name], at_most(32)]


class State(Reply):
    name: Name
    state: Literal["on", "off", "open", "closed"]


class Correction(Reply):
    """A resident said that this item belongs at this destination."""

    item: Name
    destination: Name


class Note(Reply):
    """What one step showed and told."""

    step: int
    seen: Annotated[list[Group], at_most(8)] = Field(default_factory=list)
    states: Annotated[list[State], at_most(8)] = Field(default_factory=list)
    handed: Name | None = None
    told: Annotated[list[Group], at_most(4)] = Field(default_factory=list)
    correction: Correction | None = None
    caption: Phrase = ""

    @property
    def worth_a_frame(self) -> bool:
        return bool(self.caption) or any(group.objects for group in self.seen)


class Write(Reply):
    """A note for each step that is worth one."""

    notes: list[Note]


class Query(Reply):
    """What to look up, and in which memories."""

    memories: Annotated[list[MemoryName], at_most(3)]
    entities: Annotated[list[Name], at_most(8)]
    room: Name | None = None
    text: Phrase = ""


@dataclass(frozen=True)
class Finding:
    """One piece of evidence. A model reads `text`; the rules read the same facts from the fields.

    `path` runs outwards from `entity`: its box, the drawer that holds the box. For a rule it is the destination, and
    for a device the place that it is used from. `value` is a state, or `worked` or `failed`.
    """

    about: Literal["location", "state", "attempt", "rule", "scene", "speech"]
    entity: str
    text: str
    steps: tuple[int, ...]
    path: tuple[str, ...] = ()
    value: str = ""
    room: str = ""
    action: str = ""
    draw: "Callable[[], Image] | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class WriteRequest:
    """`body` is as it was before `steps`. `names` are those known in their speech; `beliefs`, where those are.

    `skipped` holds, under a step's index, the moves just before it that showed nothing new and need no note.
    """

    track: Track
    steps: tuple[Step, ...]
    body: Body
    names: Roles
    beliefs: Mapping[str, str]
    skipped: Mapping[int, tuple[Step, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class QueryRequest:
    """`names` are those known in the instruction. `memories` are the ones that are switched on."""

    track: Track
    task: Task
    names: Roles
    memories: tuple[MemoryName, ...]


@dataclass(frozen=True)
class ActRequest:
    """`findings` are those that fitted into `packet`. `compartments` are the receptacles in them that open."""

    track: Track
    task: Task
    taken: tuple[Step, ...]
    names: Roles
    packet: Packet
    findings: tuple[Finding, ...]
    compartments: frozenset[str]


class Decider(Protocol):
    def write(self, request: WriteRequest) -> Write: ...

    def query(self, request: QueryRequest) -> Query: ...

    def act(self, request: ActRequest) -> Plan: ...
