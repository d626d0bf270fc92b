"""Stored steps, and running them through the world's rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import cast

from emem_agent import Seen
from emem_agent.actions import parse
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home
from scene_builder.world.rules import Event, Outcome, apply, happen
from scene_builder.world.state import State


@dataclass(frozen=True)
class Entry:
    """One history step, without its frame."""

    room: str
    action: str
    feedback: str
    ok: bool = True
    speech: str = ""
    seen: tuple[Seen, ...] = ()
    speaker: str = ""
    time: datetime | None = None


def action_of(text: str) -> Action:
    """An action as the menu spells it. Raises `ValueError` for any other text."""
    verb, target = (text, "") if text in ("done", "ask") else parse(text)
    if not verb:
        raise ValueError(f"{text!r} is not an action")
    return Action(cast(Verb, verb), target)


def advance(home: Home, state: State, action: Action, events: Iterable[Event] = ()) -> Outcome:
    """The agent acts, then the residents do. The agent is told only what is put in its hand."""
    outcome = apply(home, state, action)
    for event in events:
        told = f" A resident hands you the {event.subject}." if event.kind == "hand over" else ""
        outcome = replace(outcome, state=happen(home, outcome.state, event), feedback=outcome.feedback + told)
    return outcome
