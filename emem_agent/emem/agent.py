"""The EMem agent's loop: observe, write, retrieve, act, update."""

from collections.abc import Mapping

from pydantic import NonNegativeInt, PositiveInt

from emem_agent.actions import normalise
from emem_agent.actor import Actor, Plan
from emem_agent.contracts import Context, Step, Task, Track
from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import MEMORIES, ActRequest, Decider, QueryRequest
from emem_agent.emem.prompting import ModelDecider
from emem_agent.emem.retrieval import as_evidence, retrieve
from emem_agent.emem.rules import RuleDecider
from emem_agent.emem.writer import Writer
from emem_agent.errors import InputError
from emem_agent.events import QueryEvent
from emem_agent.options import PromptOptions
from emem_agent.packing import BUDGET, FRAMES, pack
from emem_agent.prompts import load_templates

_BATCH = 8


class EMemOptions(PromptOptions):
    scene: bool = True
    spatial: bool = True
    event: bool = True
    budget: PositiveInt = BUDGET
    frames: NonNegativeInt = FRAMES
    batch: PositiveInt | None = None
    skip: bool | None = None


class EMem:
    """Decides by `context.model`, or by rules if there is none. A `decider`, such as a teacher, replaces both."""

    def __init__(self, context: Context, decider: Decider | None = None) -> None:
        self.check(context.options, context.track, has_model=bool(context.model or decider))
        self._context = context
        self._options = options = EMemOptions.read(context.options, "emem")
        # Rules cost nothing, so they take each step as it comes. A teacher keeps its student's pace.
        costly = bool(context.model or decider)
        if decider is None:
            decider = ModelDecider(context.model, load_templates(options.prompts)) if context.model else RuleDecider()
        self._decider = decider
        self._bank = Bank(context.track, [name for name in MEMORIES if getattr(options, name)])
        batch = options.batch or (_BATCH if costly else 1)
        skip = batch > 1 if options.skip is None else options.skip
        self._writer = Writer(self._bank, decider, context.trace, batch=batch, skip=skip)
        self._actor = Actor(context.trace)
        self._last_step = -1

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        EMemOptions.read(options, "emem")
        if track == "vision" and not has_model:
            raise InputError("--agent emem: its rules cannot read frames. Give --model, or use --track captioned.")

    @staticmethod
    def default_track(has_model: bool) -> Track:
        return "vision" if has_model else "captioned"

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return track == "vision" and has_model

    @staticmethod
    def equipment(options: Mapping[str, str]) -> Mapping[str, str]:
        return {"embedder": embedder.name if (embedder := default_embedder()) else "none (words alone)"}

    def observe(self, step: Step) -> None:
        self._actor.reset()
        self._take_in(step)

    def act(self, task: Task) -> str:
        starts = self._actor.follow(task)
        self._take_in(task.now)
        if starts:
            self._writer.flush()
        for action in task.actions:
            self._bank.lexicon.learn_action(action)
        if task.holding:
            self._bank.lexicon.learn(normalise(task.holding), "item")
        surprised = self._bank.settle()
        if starts:
            self._context.trace("graph", **self._bank.spatial.as_json())
        return self._actor.next_action(task, lambda: self._plan(task), surprised=surprised)

    def _take_in(self, step: Step) -> None:
        if step.index > self._last_step:
            self._last_step = step.index
            if self._bank.memories:
                self._writer.add(step)

    def _plan(self, task: Task) -> Plan:
        self._writer.flush()
        bank, track, trace = self._bank, self._context.track, self._context.trace
        names = bank.lexicon.find(task.instruction)
        query = self._decider.query(QueryRequest(track, task, names, bank.memories))
        event = QueryEvent(
            step=task.now.index, memories=[*query.memories], entities=query.entities, room=query.room, text=query.text
        )
        trace("query", **event)
        findings = retrieve(bank, query)
        frames = self._options.frames if track == "vision" else 0
        packet = pack(as_evidence(findings, frames), self._options.budget, frames)
        packet.report(trace, track, task.now, self._writer.noted)
        kept = tuple(finding for finding in findings if finding.text in packet.lines)
        named = (*names, *(name for finding in kept for name in finding.path))
        compartments = frozenset(name for name in named if "compartment" in bank.lexicon.roles(name))
        return self._decider.act(ActRequest(track, task, tuple(self._actor.taken), names, packet, kept, compartments))
