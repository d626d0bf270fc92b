"""What a family writes: the clues and decoys of two twins. The composer weaves distractors around them."""

from dataclasses import dataclass

from emem_bench.suites.standard.episode import Answer, Role
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home, Receptacle
from scene_builder.world.rules import Event
from scene_builder.world.state import State


class Rejected(Exception):
    """This attempt cannot give a fair pair. The message is a reason with no particulars, to be counted."""


@dataclass(frozen=True)
class Beat:
    """One scripted step, which must succeed unless it `fails`."""

    verb: Verb
    target: str
    events: tuple[Event, ...] = ()
    speech: str = ""
    fails: bool = False
    shows: str | None = None  # An item that the frame must show clearly,
    among: int = 0  # among at least this many things.
    gives: str | None = None  # Names the deciding fact that this step gives. Later sights of that item give it too.

    @property
    def action(self) -> Action:
        return Action(self.verb, self.target)


@dataclass(frozen=True)
class Block:
    """It starts with a `goto`, and leaves the hand empty and compartments shut."""

    role: Role
    beats: list[Beat]


@dataclass(frozen=True)
class Twin:
    start: State
    blocks: list[Block]
    closing: list[Beat]  # The last steps of the history, which lead to where the task starts.
    answer: Answer


@dataclass(frozen=True)
class Script:
    """Distractors show none of `keys`, visit none of `places`, and leave alone whatever a beat names."""

    home: Home
    instruction: str
    variants: tuple[str, ...]
    twins: tuple[Twin, Twin]
    keys: frozenset[str]
    places: frozenset[str]


def role(is_clue: bool) -> Role:
    return "clue" if is_clue else "decoy"


def visit(receptacle: Receptacle, *there: Beat) -> list[Beat]:
    """Go there, open it if it has a door, do something, and shut it again."""
    if receptacle.door is None:
        return [Beat("goto", receptacle.place), *there]
    return [Beat("goto", receptacle.place), Beat("open", receptacle.name), *there, Beat("close", receptacle.name)]


def first_sight(receptacle: Receptacle) -> int:
    """Which beat of a visit first shows what is there."""
    return 1 if receptacle.door else 0
