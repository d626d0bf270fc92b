"""The agent's actions."""

from dataclasses import dataclass
from typing import Literal, get_args

Verb = Literal["goto", "open", "close", "pick", "put", "turn on", "turn off", "ask", "done"]
VERBS: tuple[Verb, ...] = get_args(Verb)


@dataclass(frozen=True, slots=True)
class Action:
    verb: Verb
    target: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.target}".rstrip()
