"""EMem's three decisions, and what each is made from.

A request holds all that its decision may use. So any decider can answer it, and the prompt that a model would have been
given can be rebuilt from it, beside a teacher's answer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

from pydantic import AfterValidator, Field

from emem_agent.actions import normalise
from emem_agent.actor import Plan, StrictReply, at_most
from emem_agent.contracts import Step, Task, Track
from emem_agent.emem.body import Body
from emem_agent.emem.names import Roles
from emem_agent.packing import Packet

if TYPE_CHECKING:
    from PIL.Image import Image

MemoryName = Literal["scene", "spatial", "event"]
MEMORIES: tuple[MemoryName, ...] = ("scene", "spatial", "event")
Aspect = Literal[
    "now", "earlier", "usual", "every", "same", "beside", "contents", "changes", "owner", "belongs", "works", "wishes"
]
Source = Literal["seen", "told", "did"]
Topic = Literal[
    "location", "contents", "earlier", "habit", "history", "change", "neighbour", "state", "attempt", "rule", "owner",
    "scene", "speech"
]  # fmt: skip
Name = Annotated[str, at_most(80, "Length"), AfterValidator(normalise)]
Phrase = Annotated[str, at_most(160, "Length")]


class Contents(StrictReply):
    """The objects on or in one receptacle."""

    relation: Literal["on", "in"]
    support: Name
    objects: Annotated[list[Name], at_most(32)]


class StateNote(StrictReply):
    name: Name
    state: Literal["on", "off", "open", "closed"]


class Correction(StrictReply):
    """A resident said that this item belongs at this destination. An exception holds for its kind alone."""

    item: Name
    destination: Name
    exception: bool = False


class Ownership(StrictReply):
    item: Name
    owner: Name


class Note(StrictReply):
    """What one step showed and told."""

    step: int
    seen: Annotated[list[Contents], at_most(8)] = Field(default_factory=list)
    states: Annotated[list[StateNote], at_most(8)] = Field(default_factory=list)
    handed: Name | None = None
    told: Annotated[list[Contents], at_most(4)] = Field(default_factory=list)
    correction: Correction | None = None
    caption: Phrase = ""
    denied: Annotated[list[Contents], at_most(4)] = Field(default_factory=list)
    withdrawn: Annotated[list[Name], at_most(4)] = Field(default_factory=list)
    gone: Annotated[list[Name], at_most(4)] = Field(default_factory=list)
    owners: Annotated[list[Ownership], at_most(4)] = Field(default_factory=list)
    lapsed: Name | None = None

    @property
    def worth_a_frame(self) -> bool:
        return bool(self.caption) or any(group.objects for group in self.seen)

    @property
    def names(self) -> list[str]:
        groups = (*self.seen, *self.told, *self.denied)
        grouped = (name for group in groups for name in (group.support, *group.objects))
        corrected = (self.correction.item, self.correction.destination) if self.correction else ()
        return [
            *grouped,
            *(state.name for state in self.states),
            *corrected,
            *filter(None, [self.handed]),
            *self.topics,
        ]

    @property
    def topics(self) -> list[str]:
        """The items that the step's speech gave a fact about."""
        located = (name for group in (*self.told, *self.denied) for name in group.objects)
        corrected = [self.correction.item] if self.correction else []
        return [*located, *corrected, *self.withdrawn, *self.gone, *(one.item for one in self.owners)]


class Write(StrictReply):
    """A note for each step that is worth one."""

    notes: list[Note]


class Query(StrictReply):
    """What to look up, and in which memories."""

    memories: Annotated[list[MemoryName], at_most(3)]
    entities: Annotated[list[Name], at_most(8)]
    room: Name | None = None
    text: Phrase = ""
    about: Aspect | None = None
    when: Phrase = ""
    place: Name | None = None
    person: Name | None = None


@dataclass(frozen=True)
class Recollection:
    """One piece of evidence. A model reads `text`; the rules read the same facts from the fields.

    `path` runs outwards from `entity`: its box, the drawer that holds the box. For a rule it is the destination, and
    for a device the place that it is used from. `value` is a state, `worked` or `failed`, `missing`, an owner, a
    neighbour or a remark. `action` is what was attempted, the side of a neighbour, or where a look-alike was. `learnt`
    is the step that the finding is as old as, if that is not its last.
    """

    about: Topic
    entity: str
    text: str
    steps: tuple[int, ...]
    path: tuple[str, ...] = ()
    value: str = ""
    room: str = ""
    action: str = ""
    draw: "Callable[[], Image] | None" = field(default=None, repr=False, compare=False)
    source: Source = "seen"
    speaker: str = ""
    learnt: int | None = None


@dataclass(frozen=True)
class Remark:
    """What was said a moment ago. `items` are those that it was about, and `reported` those that it placed.

    `after_put` is an item and its receptacle, if the robot had just put that down.
    """

    step: int
    speaker: str
    speech: str
    items: tuple[str, ...]
    reported: tuple[str, ...]
    after_put: tuple[str, ...] = ()


@dataclass(frozen=True)
class WriteRequest:
    """`body` is as it was before `steps`. `names` are those known in their speech; `beliefs`, where those are.

    `skipped` holds, under a step's index, the moves just before it that showed nothing new and need no note.
    `in_use` holds the names already in use where the robot then stands: the place's own first. `recent` are the
    remarks just before `steps`. With `copied`, the captions are filed as they stand, and only speech needs a note.
    """

    track: Track
    steps: tuple[Step, ...]
    body: Body
    names: Roles
    beliefs: Mapping[str, str]
    skipped: Mapping[int, tuple[Step, ...]] = field(default_factory=dict)
    in_use: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    recent: tuple[Remark, ...] = ()
    copied: bool = False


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
    findings: tuple[Recollection, ...]
    compartments: frozenset[str]


class Decider(Protocol):
    def write(self, request: WriteRequest) -> Write: ...

    def query(self, request: QueryRequest) -> Query: ...

    def act(self, request: ActRequest) -> Plan: ...
