"""Any memory, behind the shared actor prompt and the shared packer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import NonNegativeInt, PositiveInt

from emem_agent.actor import Actor, Plan, act_prompt
from emem_agent.contracts import Context, Evidence, Memory, Step, Task, Track
from emem_agent.embedders import OPTIONS as EMBEDDER_OPTIONS
from emem_agent.errors import InputError
from emem_agent.events import KeptEvent, QueryEvent, WriteEvent
from emem_agent.holding import hold, size_of, uncached
from emem_agent.memories import find_memory
from emem_agent.options import MEMORY_PREFIX, PromptOptions
from emem_agent.packing import BUDGET, FRAMES, Packet, pack
from emem_agent.prompts import load_templates
from emem_agent.records import Recorder


class RetrieveOptions(PromptOptions):
    memory: str = "bm25"
    k: PositiveInt = 20
    budget: PositiveInt = BUDGET
    frames: NonNegativeInt = FRAMES


def _read(options: Mapping[str, str]) -> RetrieveOptions:
    own = {key: options[key] for key in options if not key.startswith(MEMORY_PREFIX) and key not in EMBEDDER_OPTIONS}
    return RetrieveOptions.read(own, "retrieve")


class Retrieve:
    """Writes each history step as a record, and searches once, with the instruction.

    Options that begin with `memory.` are the memory's own. A `memory` that is given replaces the named one.
    """

    def __init__(self, context: Context, memory: Memory | None = None) -> None:
        if context.model is None:
            raise InputError("`agent=retrieve`: needs `model` to act.")
        self._context = context
        self._model = context.model
        self._options = _read(context.options)
        self._memory: Memory = find_memory(self._options.memory).build(context) if memory is None else memory
        self._frames = self._options.frames if context.track == "vision" else 0
        self._recorder = Recorder()
        self._actor = Actor(context.trace)
        self._packet = Packet()
        self._bytes = 0

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        find_memory(_read(options).memory)
        if not has_model:
            raise InputError("`agent=retrieve`: needs `model` to act.")

    def observe(self, step: Step) -> None:
        self._actor.reset()
        record = self._recorder.record(hold(step, frame=self._frames > 0))
        self._bytes += size_of(record)
        self._memory.write(record)
        self._context.trace("write", **WriteEvent(steps=[step.index]))

    def act(self, task: Task) -> str:
        if self._actor.follow(task):
            self._context.trace("kept", **KeptEvent(bytes=self._bytes))
            self._context.trace("query", **QueryEvent(step=task.now.index, text=task.instruction))
            self._packet = self._pack(self._memory.search(task.instruction, self._options.k)[: self._options.k])
        return self._actor.next_action(task, lambda: self._plan(task))

    def end_task(self) -> None:
        self._actor.reset()
        self._packet = Packet()

    def _pack(self, found: Sequence[Evidence]) -> Packet:
        # A text memory finds steps but returns no frames, so its best hits are given theirs.
        framed = [_with_frame(piece) for piece in found[: self._frames]]
        return pack([*framed, *found[self._frames :]], self._options.budget, self._frames)

    def _plan(self, task: Task) -> Plan:
        self._packet.report(self._context.trace, self._context.track, task.now)
        templates = load_templates(self._options.prompts)
        return self._model.ask(act_prompt(templates, task, self._actor.taken, self._packet, self._context.track), Plan)


def _with_frame(piece: Evidence) -> Evidence:
    steps = [record.step for record in piece.records if record.step]
    return replace(piece, frame=uncached(steps[-1]).image) if piece.frame is None and steps else piece
