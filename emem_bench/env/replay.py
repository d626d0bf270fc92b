"""Running history steps through the world's rules."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from emem_agent import InputError
from emem_bench.suites.standard.episode import Episode
from scene_builder.world.actions import Action, parse_action
from scene_builder.world.home import Home
from scene_builder.world.rules import Event, ImpossibleEventError, Outcome, apply, happen
from scene_builder.world.state import State


def advance(home: Home, state: State, action: Action, events: Iterable[Event] = ()) -> Outcome:
    """The agent acts, then the residents do. The agent is told only what is put in its hand."""
    outcome = apply(home, state, action)
    for event in events:
        told = f" A resident hands you the {event.subject}." if event.kind == "hand over" else ""
        outcome = replace(outcome, state=happen(home, outcome.state, event), feedback=outcome.feedback + told)
    return outcome


def replay(episode: Episode) -> Iterator[Outcome]:
    """The outcome of each history step. The task starts from the last one's state.

    Raises `InputError` where the stored history is not what the rules give, so that no agent is blamed for it.
    """
    state = episode.key.start
    for index, entry in enumerate(episode.history.steps):
        action, outcome = parse_action(entry.action), None
        with suppress(ImpossibleEventError):
            outcome = advance(episode.home, state, action, episode.key.events.get(index, ())) if action else None
        if outcome is None or outcome.ok != entry.ok:
            raise InputError(f"{episode.id}: step {index} does not replay")
        state = outcome.state
        yield outcome
