"""Who makes the decisions that a student learns: the rules, alone or beside a student, or a model in a run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeVar

from emem_agent import InputError, Model, Prompt
from emem_agent.actions import parse
from emem_agent.actor import Plan, on_menu
from emem_agent.emem import (
    ActRequest,
    ModelDecider,
    Query,
    QueryRequest,
    RuleDecider,
    Write,
    WriteRequest,
    prompt_for,
)
from emem_agent.emem.english import mentions
from emem_agent.models import MeteredModel, ModelSpec, Reply, Request
from emem_agent.prompts import Templates
from emem_train.data.agreement import agrees
from emem_train.data.labels import Lived, NoteLabeller, text_of
from emem_train.data.rows import Decision

AnyRequest = WriteRequest | QueryRequest | ActRequest
OnDecision = Callable[[AnyRequest, Prompt, Decision], None]
Decided = TypeVar("Decided", Write, Query, Plan)

_SLIP = 0.2


class RuleTeacher(ModelDecider):
    """The rules, reading captions. As a `ModelDecider`, it has its notes filed exactly as a student's would be.

    It records whole plans but takes one action of each, so every step of the task gives rows. Once in a task it may
    slip, with an action that is refused at no risk, and the next rows teach the recovery.
    """

    def __init__(self, episode: Lived, templates: Templates, record: OnDecision, rng: Random) -> None:
        self._templates, self._record, self._rng = templates, record, rng
        self._notes = NoteLabeller(episode, templates)
        self._slipped: set[int] = set()  # The tasks in which it has.
        self._refused: set[int] = set()  # The steps whose action was not on the menu.

    def write(self, request: WriteRequest) -> Write:
        return self._taught(request, self._notes.write(request))

    def query(self, request: QueryRequest) -> Query:
        return self._taught(request, RuleDecider.query(request))

    def act(self, request: ActRequest) -> Plan:
        # The rules never repeat what has failed, but what was tried too early is still to be done.
        meant = tuple(step for step in request.taken if step.ok or step.index not in self._refused)
        action = self._next(self._taught(request, RuleDecider.act(replace(request, taken=meant))), request)
        if not on_menu(action, request.task):
            self._refused.add(request.task.now.index + 1)
        return Plan(actions=[action])

    def _taught(self, request: AnyRequest, label: Decided) -> Decided:
        """Records the label, and gives the decision that the agent goes on with."""
        if _is_fair(label, prompt := prompt_for(request, self._templates)):
            self._record(request, prompt, label)
        return label

    def _next(self, plan: Plan, request: ActRequest) -> str:
        slips = _slips(plan, request)
        if request.task.number not in self._slipped and slips and self._rng.random() < _SLIP:
            self._slipped.add(request.task.number)
            return self._rng.choice(slips)
        return plan.actions[0]


class Coach(RuleTeacher):
    """The student makes the decisions of the kinds in `decides`, and the rules label those that it gets wrong.

    Its plans too are taken an action at a time. Every recovery is labelled, since only a student reaches those states.
    """

    def __init__(
        self, episode: Lived, templates: Templates, record: OnDecision, student: Model, decides: Collection[str]
    ) -> None:
        super().__init__(episode, templates, record, Random(0))
        self._student, self._decides = student, decides

    def _taught(self, request: AnyRequest, label: Decided) -> Decided:
        prompt, right = prompt_for(request, self._templates), False
        if prompt.purpose not in self._decides:
            return label
        try:
            given = self._student.ask(prompt, type(label))
            right = agrees(given, label) and not (isinstance(request, ActRequest) and not request.task.now.ok)
        finally:  # An unreadable reply is a mistake too.
            if not right and _is_fair(label, prompt):
                self._record(request, prompt, label)
        return given

    def _next(self, plan: Plan, request: ActRequest) -> str:
        return plan.actions[0]


def _is_fair(label: Decision, prompt: Prompt) -> bool:
    """A query or a plan may name only what its prompt does. The notes of a write have been cut to that already."""
    text = text_of(prompt)
    if isinstance(label, Plan):
        return all(mentions(text, target) for verb, target in map(parse, label.actions) if verb and target)
    return isinstance(label, Write) or all(mentions(text, entity) for entity in label.entities)


def _slips(plan: Plan, request: ActRequest) -> list[str]:
    """What small models do: cut a place's name short, invent a verb, or reach for an object too soon."""
    verb, target = parse(plan.actions[0])
    slips = [f"goto {target.partition(' ')[2]}", f"look at {target}"] if verb == "goto" and " " in target else []
    slips += [action for action in plan.actions[1:] if verb == "goto" and parse(action)[0] == "pick"]
    refused = [slip for slip in slips if not on_menu(slip, request.task)]
    return refused if request.task.steps_left > len(plan.actions) else []


@dataclass(frozen=True)
class Replies:
    """What a model said in one episode of a run."""

    run: str
    spec: ModelSpec
    journal: Sequence[Mapping[str, Any]]

    def send(self, request: Request) -> Reply:
        """Reached only for a prompt that the journal lacks. No model is ever called."""
        raise InputError(
            f"`teacher`: {self.run} has no reply to this version's {request.prompt.purpose} prompt. "
            "Its replies are missing, or its prompts or frames have changed since the run."
        )


class ReplayedTeacher(ModelDecider):
    """A model's decisions as the agent read them, so a repaired or wordy reply becomes plain JSON."""

    def __init__(self, replies: Replies, templates: Templates, record: OnDecision) -> None:
        super().__init__(MeteredModel(replies, replies.journal), templates)
        self._record = record

    def write(self, request: WriteRequest) -> Write:
        self._record(request, prompt_for(request, self._templates), decision := super().write(request))
        return decision

    def query(self, request: QueryRequest) -> Query:
        self._record(request, prompt_for(request, self._templates), decision := super().query(request))
        return decision

    def act(self, request: ActRequest) -> Plan:
        self._record(request, prompt_for(request, self._templates), decision := super().act(request))
        return decision
