"""What to write: the things at hand, and what a remark tells or corrects."""

from collections import defaultdict
from dataclasses import replace
from functools import reduce
from typing import Literal

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen, Step, Track
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import Contents, Note, StateNote, Write, WriteRequest
from emem_agent.emem.names import Lexicon
from emem_agent.emem.speech import read_speech


def choose_write(request: WriteRequest) -> Write:
    lexicon = Lexicon()
    for name, roles in request.names.items():
        lexicon.learn(name, *roles, given=True)
    body, beliefs = request.body, dict(request.beliefs)
    notes = []
    for step in request.steps:
        body = reduce(Body.after, (*request.skipped.get(step.index, ()), step), body)
        seen = [_normalised(thing) for thing in step.seen]
        told, correction = read_speech(lexicon.find(step.speech), body, beliefs) if step.speech else ([], None)
        near = _at_hand(step, seen, body, request.track)
        held = next((thing.name for thing in seen if thing.relation == "held"), None)
        note = Note(
            step=step.index,
            seen=_groups(step, seen, near),
            states=[StateNote(name=thing.name, state=thing.state) for thing in near if thing.state in ("on", "off")],
            handed=held if held != body.holding else None,
            told=told,
            correction=correction,
        )
        body = body.given(note.handed)
        beliefs |= {name: group.support for group in (*note.seen, *told) for name in group.objects}
        if note != Note(step=step.index):
            notes.append(note)
    return Write(notes=notes)


def _normalised(thing: Seen) -> Seen:
    name, support = normalise(thing.name), thing.support and normalise(thing.support)
    return thing if (name, support) == (thing.name, thing.support) else replace(thing, name=name, support=support)


def _at_hand(step: Step, seen: list[Seen], body: Body, track: Track) -> list[Seen]:
    """Leaves out what is far off, whose support could not be named from the frame."""
    focus = {name for name in (body.place, parse(step.action)[1], body.holding) if name}
    if track == "captioned" and not any(body.place and body.place in (thing.name, thing.support) for thing in seen):
        return seen
    supports = {thing.name: thing.support for thing in seen if thing.relation in ("on", "in")}
    return [
        thing
        for thing in seen
        if thing.name in focus or thing.support in focus or supports.get(thing.support or "") in focus
    ]


def _groups(step: Step, seen: list[Seen], near: list[Seen]) -> list[Contents]:
    objects: defaultdict[tuple[Literal["on", "in"], str], list[str]] = defaultdict(list)
    for thing in near:
        if thing.support and (thing.relation == "on" or thing.relation == "in"):
            objects[thing.relation, thing.support].append(thing.name)
    # An empty group says that a receptacle was looked into. Walking up to a fridge or a lamp says no such thing.
    verb, target = parse(step.action)
    surface = verb == "goto" and not any(thing.name == target and thing.state for thing in seen)
    if step.ok and seen and (surface or verb == "open") and all(support != target for _, support in objects):
        objects["on" if surface else "in", target] = []
    return [
        Contents(relation=relation, support=support, objects=names) for (relation, support), names in objects.items()
    ]
