"""What a cheat may know of an episode: its surface. No outcome of an attempt, and not which thing was seen where."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from emem_bench.suites.standard.episode import Span, StandardEpisode
from scene_builder.world.kinds import noun
from scene_builder.world.rules import menu

Features = Mapping[str, float]


@dataclass(frozen=True)
class Choice:
    """Options of which some are `right`, and some are right in the twin. Cheats are even told the candidates."""

    pair: str
    options: tuple[Features, ...]
    right: tuple[bool, ...]
    right_in_twin: tuple[bool, ...]


@dataclass(frozen=True)
class Surface:
    family: str
    answer: Choice  # Among the candidates.
    clue: Choice  # Among the clues and decoys.
    pairings: tuple[str, ...]  # For each candidate: the target's kind, with the candidate's kind and room.
    told: tuple[float, ...]  # For each candidate: how strongly the history's text ties the target to it.


def surface(pair: str, episode: StandardEpisode, twin: StandardEpisode) -> Surface:
    home, answer, steps = episode.home, episode.key.answer, episode.history.steps
    states = [outcome.state for outcome in episode.replay()]
    offered = [action.target for action in menu(home, states[-1])]
    kinds = {thing.name: thing.kind for things in (home.receptacles, home.devices, home.items) for thing in things}
    names = re.compile("|".join(map(re.escape, sorted({*kinds, *home.place}, key=len, reverse=True))))
    spoken = [names.findall(step.speech) for step in steps]
    target = kinds[answer.target] if answer.target in home.item else "device"  # Which device is the answer itself.
    options, pairings, told = [], [], []
    for candidate in answer.candidates:
        place = home.place[answer.place_of(home, candidate)]
        arrivals = [n for n, step in enumerate(steps) if step.action == f"goto {place.name}"]
        mentions = [n for n, named in enumerate(spoken) if candidate in named]
        there = [n for n, state in enumerate(states) if state.at == place.name]
        room = home.room[place.room].kind
        options.append(
            {
                "visits": len(arrivals),
                "first visit": min(arrivals, default=len(steps)) / len(steps),
                "last visit": max(arrivals, default=-1) / len(steps),
                "steps there": len(there),
                "mentions": len(mentions),
                "last mention": max(mentions, default=-1) / len(steps),
                "menu position": offered.index(place.name) / len(offered) if place.name in offered else -1,
                "instruction position": episode.history.instruction.find(candidate),
                "things in view": max((len(steps[n].seen) for n in arrivals), default=0),
                "in the starting room": place.room == steps[-1].room,
                f"kind {kinds[candidate]}": 1,
                f"room {room}": 1,
            }
        )
        pairings.append(f"{target} {kinds[candidate]} {room}")
        texts = [f"{steps[n].action} {steps[n].feedback} {steps[n].speech}" for n in {*there, *mentions}]
        told.append(sum((answer.target in text) + (noun(kinds[answer.target]) in text) / 100 for text in texts))
    twin_clues = {span.start for span in twin.key.spans if span.role == "clue"}
    return Surface(
        episode.family,
        Choice(
            pair,
            tuple(options),
            tuple(candidate == answer.right for candidate in answer.candidates),
            tuple(candidate == twin.key.answer.right for candidate in answer.candidates),
        ),
        Choice(
            pair,
            tuple(_span_features(episode, span) for span in episode.key.spans),
            tuple(span.role == "clue" for span in episode.key.spans),
            tuple(span.start in twin_clues for span in episode.key.spans),
        ),
        tuple(pairings),
        tuple(told),
    )


def _span_features(episode: StandardEpisode, span: Span) -> Features:
    spans, steps = episode.key.spans, episode.history.steps
    n, own = spans.index(span), steps[span.start : span.stop]
    return {
        "position": span.start / len(steps),
        "is first": n == 0,
        "is last": n == len(spans) - 1,
        "length": len(own),
        "pause before": span.start - (spans[n - 1].stop if n else 0),
        "pause after": (spans[n + 1].start if n + 1 < len(spans) else len(steps)) - span.stop,
        "speech": sum(len(step.speech) for step in own),
        "things in view": len(own[0].seen),
        "visits": sum(step.action == own[0].action for step in steps),
        f"room {episode.home.room[own[0].room].kind}": 1,
    }
