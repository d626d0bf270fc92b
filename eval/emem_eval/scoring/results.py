"""The record of one task."""

from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from emem_agent.models import Usage
from emem_bench.env.contract import Episode, Move, Sense, TaskKey, pair_of

Ending = Literal[
    "goal",
    "gave_up",
    "step_limit",
    "memory_error",
    "format_error",
    "context_overflow",
    "request_refused",
    "agent_error",
    "infrastructure_error",
]
ERRORS: tuple[Ending, ...] = ("context_overflow", "request_refused", "agent_error", "infrastructure_error")


class Result(BaseModel, frozen=True):
    """`usage`, `frames_sent` and `lost_writes` cover the task and the history since the task before it.

    The evidence figures are None where the agent traced no evidence, and `kept_bytes` until it has traced a size.
    """

    episode: str
    task: str = Field(default_factory=lambda fields: fields.get("episode", ""))  # Format 1 has one task an episode.
    number: int = 0
    family: str
    variants: tuple[str, ...]
    sense: Sense | None = None
    home: str
    history: int
    gap: int
    candidates: int
    shortest: int
    ending: Ending
    message: str = ""
    moves: tuple[Move, ...] = ()
    usage: Usage = Usage()
    frames_sent: int = 0
    lost_writes: int = 0
    kept_bytes: int | None = None
    evidence_recall: float | None = None
    evidence_precision: float | None = None
    evidence_tokens: int | None = None
    right_candidates: int = 1
    marks: tuple[tuple[str, bool], ...] = ()  # Whether a recorded task's choice was of each kind that is counted.

    @classmethod
    def of(cls, episode: Episode, key: TaskKey, ending: Ending, **fields: Any) -> "Result":
        copied = "number", "family", "variants", "sense", "history", "gap", "shortest"
        fields |= {name: getattr(key, name) for name in copied}
        chosen = [move.action for move in fields.get("moves", ()) if move.valid]
        fields["marks"] = tuple((name, any(action in actions for action in chosen)) for name, actions in key.marks)
        fields["right_candidates"] = 1 + len(key.also_right)
        home, candidates = episode.home.name, len(key.candidates)
        return cls(episode=episode.id, task=key.id, home=home, candidates=candidates, ending=ending, **fields)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def chance(self) -> float:
        """The success of a blind pick among the candidates."""
        return self.right_candidates / max(self.candidates, 1)

    @property
    def pair(self) -> str:
        return pair_of(self.episode)

    @property
    def cluster(self) -> str:
        """Scores with the same one may depend on each other: those of twin lives, or else those of one home."""
        return self.pair if self.sense else self.home

    @property
    def settled(self) -> bool:
        """Whether it stands. A resumed run tries the others again."""
        return self.ending != "infrastructure_error"

    @property
    def goal_reached(self) -> bool:
        return self.ending == "goal"

    @property
    def memory_error(self) -> bool:
        return any(move.memory_error for move in self.moves)

    @property
    def success(self) -> bool:
        return self.goal_reached and not self.memory_error

    @property
    def redundant_steps(self) -> int:
        """Steps that were refused or repeated an earlier action, short of the wrong choice that ends a life's task."""
        moves = self.moves[:-1] if self.ending == "memory_error" else self.moves
        actions = [move.action for move in moves]
        return sum(not move.ok or move.action in actions[:n] for n, move in enumerate(moves))
