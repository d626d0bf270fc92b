"""One agent living through one episode."""

import json
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from emem_agent import (
    Agent,
    ContextOverflow,
    FormatError,
    GaveUp,
    InfrastructureError,
    InputError,
    QuotaExhausted,
)
from emem_agent.models import Usage
from emem_bench.env.contract import Environment
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.scoring.results import Ending, Result
from scene_builder.errors import BackendError, SceneInputError

_ENDINGS: dict[type[Exception], Ending] = {
    GaveUp: "gave_up",
    FormatError: "format_error",
    ContextOverflow: "context_overflow",
    InfrastructureError: "infrastructure_error",
    BackendError: "infrastructure_error",
}
_LONGEST_MESSAGE = 500


class Notes:
    """An episode's trace. Each note is copied as it is taken, since the agent may go on to change what it passed."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []

    def __call__(self, event: str, /, **fields: Any) -> None:
        self.events.append(json.loads(json.dumps({**fields, "event": event}, default=_plain)))


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def roll_out(
    episode: StandardEpisode,
    environment: Environment,
    make_agent: Callable[[], Agent],
    notes: Notes,
    usage: Callable[[], Usage] = Usage,
    tick: Callable[[], None] = lambda: None,
) -> Result:
    """Whatever the agent raises becomes an ending, except bad input and a spent quota, which stop the run."""
    message = ""
    try:
        agent = make_agent()
        for step in environment.history():
            agent.observe(step)
            tick()
        while not environment.ending:
            action = agent.act(task := environment.task())
            if not isinstance(action, str):
                raise TypeError(f"act() must return a string, not {type(action).__name__}")
            index, move = task.now.index + 1, environment.act(action)
            notes("move", step=index, action=move.action, ok=move.ok, feedback=move.feedback)
            tick()
        ending: Ending = environment.ending
    except (InputError, SceneInputError, QuotaExhausted):
        raise
    except (Exception, SystemExit) as error:
        ending = next((name for kind, name in _ENDINGS.items() if isinstance(error, kind)), "agent_error")
        message = (_describe(error) if ending == "agent_error" else str(error))[:_LONGEST_MESSAGE]
        notes("error", traceback=traceback.format_exc())
    return Result.of(
        episode, ending, message=message, moves=environment.moves, usage=usage(), **_evidence(episode, notes)
    )


def _describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = (
        "" if frame.filename == __file__ else f" ({Path(frame.filename).name}, line {frame.lineno}, in {frame.name})"
    )
    return f"{type(error).__name__}: {error}{where}"


def _evidence(episode: StandardEpisode, notes: Notes) -> dict[str, float | int | None]:
    """Recall is of the deciding facts, each of which any one of its steps gives. Precision is of the steps returned."""
    packets = [note for note in notes.events if note["event"] == "evidence" and isinstance(note.get("steps"), list)]
    if not packets:
        return {}
    returned = {step for packet in packets for step in packet["steps"] if isinstance(step, int)}
    returned.intersection_update(range(len(episode.history.steps)))
    facts = episode.key.evidence
    tokens = [packet["tokens"] for packet in packets if isinstance(packet.get("tokens"), int)]
    return {
        "evidence_recall": sum(not returned.isdisjoint(steps) for steps in facts) / len(facts),
        "evidence_precision": len(returned & {step for steps in facts for step in steps}) / max(len(returned), 1),
        "evidence_tokens": max(tokens, default=None),
    }
