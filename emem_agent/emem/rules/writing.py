"""What to write: the things at hand, and what a remark tells or corrects."""

from collections import defaultdict
from dataclasses import replace
from functools import reduce
from typing import Literal

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Seen, Step, Track
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import Contents, Note, StateNote, Write, WriteRequest
from emem_agent.emem.grounding import merged
from emem_agent.emem.speech import RECENT_REMARKS, read_speech, remark_of


def choose_write(request: WriteRequest) -> Write:
    body, beliefs, recent = request.body, dict(request.beliefs), request.recent
    notes = []
    for step in request.steps:
        body = reduce(Body.after, (*request.skipped.get(step.index, ()), step), body)
        note = sights(step, body, request.track)
        body = body.given(note.handed)
        if step.speech:
            note = merged(note, read_speech(step, request.names, body, beliefs, recent))
            recent = (*recent, remark_of(step, note, request.names))[-RECENT_REMARKS:]
        beliefs |= {name: group.support for group in (*note.seen, *note.told) for name in group.objects}
        if note != Note(step=step.index):
            notes.append(note)
    return Write(notes=notes)


def sights(step: Step, body: Body, track: Track) -> Note:
    """The note of a step's caption. `body` is as the step's action left it."""
    seen = [_normalised(thing) for thing in step.seen]
    near = _at_hand(step, seen, body, track)
    held = next((thing.name for thing in seen if thing.relation == "held"), None)
    return Note(
        step=step.index,
        seen=_groups(step, seen, near, body),
        states=[StateNote(name=thing.name, state=thing.state) for thing in near if thing.state in ("on", "off")],
        handed=held if held != body.holding and parse(step.action)[0] != "put" else None,
    )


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


def _groups(step: Step, seen: list[Seen], near: list[Seen], body: Body) -> list[Contents]:
    objects: defaultdict[tuple[Literal["on", "in"], str], list[str]] = defaultdict(list)
    for thing in near:
        if thing.support and (thing.relation == "on" or thing.relation == "in"):
            objects[thing.relation, thing.support].append(thing.name)
    # An empty group says that a receptacle was looked into. Walking up to a fridge or a lamp says no such thing.
    verb, target = parse(step.action)
    looks_again = not verb and any(thing.name == body.place for thing in seen)
    target = body.place or "" if looks_again else target
    surface = (verb == "goto" or looks_again) and not any(thing.name == target and thing.state for thing in seen)
    if step.ok and seen and (surface or verb == "open") and all(support != target for _, support in objects):
        objects["on" if surface else "in", target] = []
    return [
        Contents(relation=relation, support=support, objects=names) for (relation, support), names in objects.items()
    ]
