"""The agent's actions, and their spelling."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

Verb = Literal["goto", "open", "close", "pick", "put", "turn on", "turn off", "done"]
VERBS: tuple[Verb, ...] = get_args(Verb)

_SPELLING = re.compile(r"(go ?to|open|close|pick|put|turn ?on|turn ?off) (.+)")
_BY_LETTERS = {verb.replace(" ", ""): verb for verb in VERBS}


@dataclass(frozen=True, slots=True)
class Action:
    verb: Verb
    target: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.target}".rstrip()


def parse_action(text: str) -> Action | None:
    """Forgives case and spacing, and nothing else.

    >>> parse_action("  Go to  Kitchen counter ")
    Action(verb='goto', target='kitchen counter')
    >>> parse_action("fly home") is None
    True
    """
    words = " ".join(text.lower().split())
    if words == "done":
        return Action("done")
    match = _SPELLING.fullmatch(words)
    return Action(_BY_LETTERS[match[1].replace(" ", "")], match[2]) if match else None
