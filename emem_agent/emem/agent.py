"""The EMem agent's loop: observe, write, retrieve, act, update."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from emem_agent.actions import normalise, parse
from emem_agent.actor import Actor, Plan
from emem_agent.contracts import Context, Step, Task, Track
from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import MEMORIES, ActRequest, Decider, Query, QueryRequest, Recollection
from emem_agent.emem.english import mentions, noun_phrase, only_meaning, words
from emem_agent.emem.names import Lexicon, having, name_spans
from emem_agent.emem.prompting import ModelDecider
from emem_agent.emem.retrieval import as_evidence, retrieve
from emem_agent.emem.rules import RuleDecider
from emem_agent.emem.scene import FRAME_BYTES
from emem_agent.emem.writer import WritePolicy, Writer
from emem_agent.errors import FormatError, InputError
from emem_agent.events import KeptEvent, QueryEvent
from emem_agent.options import PromptOptions
from emem_agent.packing import BUDGET, FRAMES, pack
from emem_agent.perception.choosing import NOVELTY, FrameChooser
from emem_agent.prompts import load_templates
from emem_agent.records import heading

_BATCH = 8


class EMemOptions(PromptOptions):
    scene: bool = True
    spatial: bool = True
    event: bool = True
    budget: PositiveInt = BUDGET
    frames: NonNegativeInt = FRAMES
    batch: PositiveInt | None = None
    skip: bool | None = None
    history: bool = True
    captions: Literal["copy", "read"] = "copy"
    frame_bytes: NonNegativeInt = FRAME_BYTES
    novelty: NonNegativeFloat = NOVELTY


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
        bank = Bank(context.track, [name for name in MEMORIES if getattr(options, name)])
        batch = options.batch or (_BATCH if costly else 1)
        policy = WritePolicy(
            batch,
            skips_repeats=batch > 1 if options.skip is None else options.skip,
            copies_captions=costly and options.captions == "copy",
            keeps_frames=context.track == "vision" and options.frames > 0,
        )
        bank.scene.album.limit(options.frame_bytes)
        self._writer = Writer(bank, decider, context.trace, FrameChooser(options.novelty), policy)
        self._before_task: Writer | None = None
        self._actor = Actor(context.trace)
        self._last_step = -1

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        EMemOptions.read(options, "emem")
        if track == "vision" and not has_model:
            raise InputError(
                "`agent=emem`: its rules cannot read frames. Give `model` or `perceiver`, or use `track=captioned`."
            )

    @staticmethod
    def variant(has_model: bool) -> str:
        return "" if has_model else "rule-driven"

    @staticmethod
    def default_track(has_model: bool) -> Track:
        return "vision" if has_model else "captioned"

    @staticmethod
    def default_perceiver(track: Track, has_model: bool) -> str | None:
        return "builtin" if track == "vision" and not has_model else None

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return track == "vision" and has_model

    @staticmethod
    def equipment(options: Mapping[str, str]) -> Mapping[str, str]:
        return {"embedder": embedder.name if (embedder := default_embedder()) else "none (words alone)"}

    def observe(self, step: Step) -> None:
        self._actor.reset()
        self._keep_task()
        self._take_in(step)

    def act(self, task: Task) -> str:
        starts = self._actor.follow(task)
        if starts:
            self._keep_task()
            self._before_task, self._writer = self._writer, self._writer.rehearsal()
            self._context.trace("kept", **KeptEvent(bytes=self._writer.bank.store.size + self._writer.chooser.size))
        self._take_in(task.now)
        bank = self._writer.bank
        bank.read_menu(task)
        surprised = bank.settle()
        if starts:
            self._context.trace("graph", **bank.graph())
        return self._actor.next_action(task, lambda: self._plan(task), surprised=surprised)

    def end_task(self) -> None:
        """Goes back to the memories that the task began with."""
        self._actor.reset()
        if self._before_task:
            self._writer, self._before_task = self._before_task, None
            self._writer.bank.store.undo()

    def _keep_task(self) -> None:
        """A task that is left without `end_task` was no rehearsal."""
        if self._before_task:
            self._before_task = None
            self._writer.bank.store.keep()

    def _take_in(self, step: Step) -> None:
        if step.index > self._last_step:
            self._last_step = step.index
            if self._writer.bank.memories:
                self._writer.add(step)

    def _query(self, request: QueryRequest) -> Query:
        """Where the model's query cannot be read, the instruction itself is looked up."""
        task, fallback = request.task, ""
        try:
            query = self._decider.query(request)
        except FormatError as error:
            entities = [
                *filter(None, [task.holding]),
                *(name for name, roles in request.names.items() if "person" not in roles),
            ]
            query = Query(memories=[*request.memories], entities=entities, text=task.instruction)
            fallback = str(error) or type(error).__name__
        event = QueryEvent(
            step=task.now.index, memories=[*query.memories], entities=query.entities, room=query.room, text=query.text
        )
        if fallback:
            event["fallback"] = fallback
        self._context.trace("query", **event)
        return query

    def _plan(self, task: Task) -> Plan:
        self._writer.flush()
        bank, track, trace = self._writer.bank, self._context.track, self._context.trace
        names = bank.names_in(task.instruction)
        query = self._query(QueryRequest(track, task, names, bank.memories))
        # A query may shorten a name that the instruction or the hand gives in full.
        in_task = {*(name for name in names if name in bank.lexicon), normalise(task.holding or "")}
        exact = query.about in ("every", "owner")
        entities = [
            one if exact or bank.lexicon.is_given(one) else only_meaning(one, in_task) or one for one in query.entities
        ]
        # A task that begins with an empty hand, and says where the thing is to go, needs no rule.
        handed = task.holding and all(parse(step.action)[0] != "pick" for step in self._actor.taken)
        rules = bool(handed) or not having(names, "receptacle")
        query = query.model_copy(update={"entities": entities})
        findings = retrieve(bank, query, history=self._options.history, rules=rules)
        findings = _with_other_spellings(findings, having(names, "item"), task.instruction)
        frames = self._options.frames if track == "vision" else 0
        if frames:
            findings = _with_frames_put_aside(findings, self._writer.chooser, task.instruction)
        packet = pack(as_evidence(findings, frames), self._options.budget, frames)
        packet.report(trace, track, task.now, self._writer.noted)
        kept = tuple(finding for finding in findings if finding.text in packet.lines)
        named = (*names, *(name for finding in kept for name in finding.path))
        compartments = frozenset(name for name in named if "compartment" in bank.lexicon.roles(name))
        plan = self._decider.act(ActRequest(track, task, tuple(self._actor.taken), names, packet, kept, compartments))
        return Plan(actions=[_as_given(action, bank.lexicon) for action in plan.actions])


def _with_other_spellings(found: list[Recollection], items: list[str], instruction: str) -> list[Recollection]:
    """The first finding on a thing says so if the instruction has another word for it."""
    said = words(instruction)
    spans = {noun_phrase(span).spelling: span for span in (" ".join(said[a:b]) for a, b in name_spans(said))}
    others = {item: spans.get(noun_phrase(item).spelling) for item in items if not mentions(instruction, item)}
    return [
        replace(one, text=f'{one.text} The task calls it "{other}".')
        if (other := others.pop(one.entity, None))
        else one
        for one in found
    ]


def _as_given(action: str, lexicon: Lexicon) -> str:
    """`pick green cd` is `pick green compact disc`, if that is what a caption or a menu has called it."""
    verb, target = parse(action)
    known = lexicon.known_as(target) if verb else None
    return f"{verb} {known}" if known and known != target and lexicon.is_given(known) else action


def _with_frames_put_aside(found: list[Recollection], chooser: FrameChooser, instruction: str) -> list[Recollection]:
    """No note tells what these frames show, so the model that acts is to look for itself."""
    text = "{}: {}. Only the frame shows whether it came on."
    tries = [
        Recollection("scene", "", text.format(heading(step), step.action), (step.index,), draw=step.draw)
        for step in chooser.tries(instruction)
    ]
    return tries + [replace(one, draw=chooser.handover(one.steps) or one.draw) for one in found]
