"""Who makes the decisions that a student learns: the rules, or a model whose replies a run has kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from emem_agent import InputError, Prompt
from emem_agent.actions import normalise, parse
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
from emem_agent.emem.decisions import Note
from emem_agent.emem.english import mentions
from emem_agent.emem.names import Lexicon
from emem_agent.models import MeteredModel, ModelSpec, Reply, Request
from emem_agent.prompts import Templates
from emem_bench.suites.standard.episode import StandardEpisode
from emem_train.data.rows import Decision

AnyRequest = WriteRequest | QueryRequest | ActRequest
OnDecision = Callable[[AnyRequest, Prompt, Decision], None]

_SLIP = 0.2


def text_of(prompt: Prompt) -> str:
    return "\n".join(part for part in prompt.parts if isinstance(part, str))


class RuleTeacher(ModelDecider):
    """The rules, reading captions. As a `ModelDecider`, it has its notes filed exactly as a student's would be.

    It records whole plans but takes one action of each, so every step of the task gives rows. Once in a task it may
    slip, with an action that is refused at no risk, and the next rows teach the recovery.
    """

    def __init__(self, episode: StandardEpisode, templates: Templates, record: OnDecision, rng: Random) -> None:
        self._templates, self._record, self._rng = templates, record, rng
        self._vocabulary = vocabulary_of(episode)
        self._slip: str | None = None

    def write(self, request: WriteRequest) -> Write:
        prompt = prompt_for(request, self._templates)
        spoken = {name: roles for step in request.steps for name, roles in self._vocabulary.find(step.speech).items()}
        decision = RuleDecider.write(replace(request, names=spoken))
        if request.track == "vision":
            notes = [_knowable(note, request, self._templates) for note in decision.notes]
            decision = Write(notes=[note for note in notes if note != Note(step=note.step)])
        self._record(request, prompt, decision)
        return decision

    def query(self, request: QueryRequest) -> Query:
        prompt, decision = prompt_for(request, self._templates), RuleDecider.query(request)
        if all(mentions(text_of(prompt), entity) for entity in decision.entities):
            self._record(request, prompt, decision)
        return decision

    def act(self, request: ActRequest) -> Plan:
        # The rules never repeat what has failed, but what a slip tried too early is still to be done.
        meant = tuple(step for step in request.taken if step.ok or step.action != self._slip)
        prompt, decision = prompt_for(request, self._templates), RuleDecider.act(replace(request, taken=meant))
        if all(action == "done" or mentions(text_of(prompt), parse(action)[1]) for action in decision.actions):
            self._record(request, prompt, decision)
        slips = _slips(decision, request)
        if self._slip is None and slips and self._rng.random() < _SLIP:
            self._slip = self._rng.choice(slips)
            return Plan(actions=[self._slip])
        return Plan(actions=decision.actions[:1])


def vocabulary_of(episode: StandardEpisode, lexicon: Lexicon | None = None) -> Lexicon:
    """Every name in the home. It only marks names in speech, which a model can read unaided."""
    lexicon = Lexicon() if lexicon is None else lexicon
    for place in episode.home.places:
        lexicon.learn_action(f"goto {place.name}")
    for receptacle in episode.home.receptacles:
        lexicon.learn_action(f"{'open' if receptacle.door else 'put'} {receptacle.name}")
    for item in episode.home.items:
        lexicon.learn_action(f"pick {item.name}")
    for entry in episode.history.steps:
        lexicon.learn_action(entry.action)
        for seen in entry.seen:
            lexicon.learn_seen(seen)
    return lexicon


def _knowable(note: Note, request: WriteRequest, templates: Templates | None) -> Note:
    """Drops the names that no frame can give. An item's name is how it looks, but furniture must have been named."""
    so_far = tuple(replace(step, draw=None) for step in request.steps if step.index <= note.step)
    shown = {normalise(thing.name) for thing in so_far[-1].seen if thing.relation in ("on", "in", "held")}
    text = text_of(prompt_for(replace(request, steps=so_far), templates))

    def known(name: str) -> bool:
        return name in shown or mentions(text, name)

    seen = [group for group in note.seen if known(group.support)]
    return note.model_copy(update={"seen": seen, "states": [state for state in note.states if known(state.name)]})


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
