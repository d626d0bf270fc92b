"""The loop: one agent living through one episode."""

import traceback
from bdb import BdbQuit
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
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
    RequestRefused,
    Track,
)
from emem_agent.models import Usage
from emem_bench.env.contract import Environment, Episode, TaskKey
from emem_eval.runner.tracing import TraceLog
from emem_eval.scoring.evidence import deciding_move, evidence_figures
from emem_eval.scoring.results import Ending, Result
from scene_builder.errors import BackendError, SceneInputError

_ENDINGS: dict[type[Exception], Ending] = {
    GaveUp: "gave_up",
    FormatError: "format_error",
    ContextOverflow: "context_overflow",
    RequestRefused: "request_refused",
    InfrastructureError: "infrastructure_error",
    BackendError: "infrastructure_error",
}
_LONGEST_MESSAGE, _LONGEST_TRACEBACK = 500, 20_000


@dataclass
class _Fault:
    """How a block of the agent's code failed, if it did."""

    ending: Ending | None = None
    message: str = ""


@dataclass
class Rollout:
    """`usage` gives the model's use so far. `tick` is called after each step. With `reraise`, faults are not scored."""

    episode: Episode
    environment: Environment
    track: Track
    trace: TraceLog = field(default_factory=TraceLog)
    usage: Callable[[], Usage] = Usage
    tick: Callable[[], None] = lambda: None
    reraise: bool = False
    _counted: Usage = field(default=Usage(), init=False)
    _last_step: int = field(default=-1, init=False)

    def play(
        self, make_agent: Callable[[], Agent], tasks: Collection[str] | None = None
    ) -> Iterator[tuple[Result, list[dict[str, Any]]]]:
        """Gives each task's row as it ends, with what was traced since the last. `tasks` chooses some by their ids.

        A fault in `act` ends that task. One anywhere else ends all that remain, since the agent is then not whole.
        """
        chosen = [key for key in self.episode.tasks if tasks is None or key.id in tasks]
        with self._catching() as broken:
            agent = make_agent()
        for key in self.episode.tasks[: chosen[-1].number + 1 if chosen else 0]:
            if not broken.ending:
                with self._catching() as broken:
                    self._observe(agent)
            if key not in chosen:
                continue
            if broken.ending:
                yield self._row(key, broken.ending, message=broken.message)
                continue
            with self._catching() as fault:
                self._attempt(agent)
            with self._catching() as broken:
                getattr(agent, "end_task", bool)()
            ending = fault.ending or self.environment.ending
            assert ending
            yield self._row(key, ending, message=fault.message, moves=self.environment.moves)

    def _observe(self, agent: Agent) -> None:
        for step in self.environment.history():
            self._last_step = step.index
            agent.observe(step)
            self.tick()

    def _attempt(self, agent: Agent) -> None:
        while not self.environment.ending:
            action = agent.act(task := self.environment.task())
            if not isinstance(action, str):
                raise TypeError(f"act() must return a string, not {type(action).__name__}")
            move = self.environment.act(action)
            told = {"action": move.action, "ok": move.ok, "feedback": move.feedback}
            self.trace.insist("move", step=task.now.index + 1, **told, **({"said": move.said} if move.said else {}))
            self.tick()

    @contextmanager
    def _catching(self) -> Iterator[_Fault]:
        """Whatever the agent raises becomes an ending, except what stops the run: bad input, or a spent quota."""
        try:
            yield (fault := _Fault())
        except (InputError, SceneInputError, QuotaExhausted, BdbQuit):
            raise
        except (Exception, SystemExit) as error:
            fault.ending = next((name for kind, name in _ENDINGS.items() if isinstance(error, kind)), "agent_error")
            if self.reraise and fault.ending != "gave_up":
                raise
            fault.message = (_describe(error) if fault.ending == "agent_error" else str(error))[:_LONGEST_MESSAGE]
            self.trace.insist("error", traceback=traceback.format_exc()[-_LONGEST_TRACEBACK:])

    def _row(self, key: TaskKey, ending: Ending, **fields: Any) -> tuple[Result, list[dict[str, Any]]]:
        before, self._counted, trace = self._counted, self.usage(), self.trace
        deciding = deciding_move(self.episode.home, key, fields.get("moves", ()))
        fields |= evidence_figures(key, self.track, trace.scored, deciding, self._last_step) | dict(trace.counts)
        usage = usage_since(before, self._counted)
        return Result.of(self.episode, key, ending, usage=usage, kept_bytes=trace.kept_bytes, **fields), trace.take()


def usage_since(before: Usage, now: Usage) -> Usage:
    return Usage(*(max(later - earlier, 0) for earlier, later in zip(astuple(before), astuple(now), strict=True)))


def _describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    ours = Path(frame.filename).parent == Path(__file__).parent
    where = "" if ours else f" ({Path(frame.filename).name}, line {frame.lineno}, in {frame.name})"
    return f"{type(error).__name__}: {error}{where}"
