"""Where things belong: rules from corrections, and habits from where residents keep putting things."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from emem_agent.emem.decisions import Recollection, Source
from emem_agent.emem.events import EventMemory, Example
from emem_agent.emem.matching import akin, kinship, preferences, similarities
from emem_agent.emem.names import Lexicon
from emem_agent.emem.spatial import ROBOT, SpatialMemory

_EXAMPLES = 8
_GIVEN = 6
_NEAREST_KINDS = 12
_LEAST_IN_A_HABIT, _MOST_VOTES = 2, 3
# These were chosen on lives of the val split.
_KIN, _OF_THE_SORT, _LONE_EXAMPLE = 0.42, 0.3, 0.05
_SHARPNESS, _VERY_AKIN, _ONLY_SEEN = 8, 0.35, 0.4
_FADING_STEPS, _FADED = 600, 900
_RECENT_STEPS = 300


@dataclass(frozen=True)
class Rule:
    """Examples that share a destination, each with its kind. One that was only `seen` is a habit."""

    destination: str
    examples: tuple[Example, ...]
    kinds: tuple[str, ...]
    colour: str | None = None
    seen: bool = False
    lapsed: int | None = None
    preference: float = 0.0  # Against the other rules, for the kind that is asked about.

    @property
    def followed(self) -> bool:
        return self.examples[0].followed

    def fit(self, kind: str, colour: str | None) -> float:
        """A colour that matches outranks any kind."""
        if self.colour:
            return 2.0 if colour == self.colour else -1.0
        return 1.5 if self.followed and kind in self.kinds else self.preference

    def finding(self, entity: str) -> Recollection:
        cited = ", ".join(f"{example.item} at step {example.step}" for example in self.examples)
        things = f"{self.colour} things" if self.colour else f"things like {', '.join(dict.fromkeys(self.kinds))}"
        if self.examples[0].exception:
            text = f"Exception: {self.kinds[0]} alone belongs at {self.destination} (corrected: {cited})."
        elif self.seen:
            text = f"Possible habit: {things} are put at {self.destination} (seen to arrive: {cited})."
        else:
            text = f"Rule: {things} belong at {self.destination} (corrected: {cited})."
        text += "" if self.lapsed is None else f" It may have lapsed at step {self.lapsed}."
        source: Source = "seen" if self.seen else "told"
        steps = tuple(example.step for example in self.examples)
        return Recollection("rule", entity, text, steps, (self.destination,), source=source)


def belonging(name: str, lexicon: Lexicon, events: EventMemory, spatial: SpatialMemory | None) -> list[Recollection]:
    """The best fit first. A rule that was never acted on, among others that were, may be a misheard remark."""
    kind, colour = lexicon.looks(name)
    examples, lapses = events.examples(), events.lapses()
    rules = [_dated(rule, lapses) for rule in _grouped([one for one in examples if not one.exception], lexicon)]
    rivals = [rule for rule in rules if rule.followed and not rule.colour]
    scores = dict(zip(rivals, preferences(kind, [list(dict.fromkeys(rule.kinds)) for rule in rivals]), strict=True))
    votes = _votes(kind, examples, lexicon, spatial)
    rules += _habits(votes)
    tally = {place: sum(vote.weight for vote in cast) for place, cast in votes.items()}
    shares = {place: weight / sum(tally.values()) for place, weight in tally.items()}
    rules = [replace(rule, preference=scores.get(rule, shares.get(rule.destination, 0.0))) for rule in rules]
    rules.sort(key=lambda rule: (not rule.followed, rule.lapsed is not None, -rule.fit(kind, colour)))
    own = next((one for one in examples if lexicon.looks(one.item)[0] == kind), None)
    if own and own.exception:
        exception = _dated(Rule(own.destination, (own,), (kind,)), lapses)
        rules.insert(exception.lapsed is not None, exception)
    elif own and not any(rule.followed or _overtakes(rule, own, kind) for rule in rules):
        rules.sort(key=lambda rule: own not in rule.examples or rule.lapsed is not None)
    return [rule.finding(name) for rule in rules[:_GIVEN]]


def _overtakes(rule: Rule, own: Example, kind: str) -> bool:
    """What was said of this very kind holds until things like it are sent elsewhere."""
    later = [other for other, one in zip(rule.kinds, rule.examples, strict=True) if one.step > own.step]
    return not rule.seen and any(kinship(kind, [other]) > _KIN for other in later)


def _dated(rule: Rule, lapses: Sequence[tuple[int, str]]) -> Rule:
    """With the step of a later remark that did away with the rule for its sort of thing."""
    things = [f"a {kind}" for kind in rule.kinds]
    later = ((step, sort) for step, sort in lapses if step > rule.examples[-1].step)
    return replace(rule, lapsed=next((step for step, sort in later if _is_about(sort, things)), None))


def _is_about(sort: str, things: Sequence[str]) -> bool:
    return fmean(similarities(sort, things)) > _OF_THE_SORT + _LONE_EXAMPLE * (len(things) > 1)


def _grouped(examples: Sequence[Example], lexicon: Lexicon) -> list[Rule]:
    by_destination = defaultdict(list)
    for example in examples:
        by_destination[example.destination].append(example)
    rules = []
    for destination, latest in by_destination.items():
        kept = ([one for one in latest[:_EXAMPLES] if one.followed] or latest[:_EXAMPLES])[::-1]
        kinds, colours = zip(*(lexicon.looks(one.item) for one in kept), strict=True)
        by_colour = len(set(colours)) == 1 and len(set(kinds)) > 1 and (len(kept) > 2 or kept[0].followed)
        rules.append(Rule(destination, tuple(kept), kinds, colours[0] if by_colour else None))
    return rules


@dataclass(frozen=True)
class _Vote:
    """What one kind of thing says for a destination. It was corrected, or else `seen` to arrive there."""

    kind: str
    example: Example
    weight: float
    seen: bool


def _votes(
    kind: str, examples: Sequence[Example], lexicon: Lexicon, spatial: SpatialMemory | None
) -> dict[str, list[_Vote]]:
    """The strongest few for each destination. A vote counts for more, the more its kind is akin and the newer it is."""
    by_kind: dict[str, list[_Vote]] = {}
    for example in (one for one in examples if not one.exception):
        other = lexicon.looks(example.item)[0]
        by_kind.setdefault(other, [_Vote(other, example, 1.0, seen=False)])
    if spatial:
        others = sorted((other for other in lexicon.kinds() if other != kind), key=lambda other: -akin(kind, other))
        for other in others[:_NEAREST_KINDS]:
            arrivals = _arrivals(other, lexicon, spatial)
            if _latest(arrivals) > _latest(by_kind.get(other, ())):
                by_kind[other] = arrivals
    cast = [vote for own in by_kind.values() for vote in own]
    now, votes = _latest(cast), defaultdict[str, list[_Vote]](list)
    for vote in cast:
        likeness, age = min(akin(kind, vote.kind), _VERY_AKIN), min(now - vote.example.step, _FADED)
        weight = vote.weight * math.exp(_SHARPNESS * likeness - age / _FADING_STEPS)
        votes[vote.example.destination].append(replace(vote, weight=weight))
    return {place: sorted(own, key=lambda vote: -vote.weight)[:_MOST_VOTES] for place, own in votes.items()}


def _latest(votes: Sequence[_Vote]) -> int:
    return max((vote.example.step for vote in votes), default=-1)


def _arrivals(kind: str, lexicon: Lexicon, spatial: SpatialMemory) -> list[_Vote]:
    """A kind's one vote is shared among the places where residents put it. So what turns up anywhere says little."""
    stories = (spatial.stays(item) for item in lexicon.of_kind(kind))
    stays = [stay for story in stories if all(one.support != ROBOT for one in story) for stay in story]
    came = sorted((one for one in stays if one.source == "seen" and one.looked is not None), key=lambda one: one.first)
    weights = defaultdict[str, float](float)
    for stay in came:
        weights[stay.support] += math.exp((stay.first - came[-1].first) / _RECENT_STEPS)
    latest = {stay.support: Example(stay.first, stay.thing, stay.support, False, False) for stay in came}
    scale = _ONLY_SEEN / (sum(weights.values()) or 1)
    return [_Vote(kind, example, scale * weights[place], seen=True) for place, example in latest.items()]


def _habits(votes: Mapping[str, Sequence[_Vote]]) -> list[Rule]:
    """Places at which things of several like kinds were seen to arrive."""
    seen = {
        place: sorted((vote for vote in cast if vote.seen), key=lambda vote: vote.example.step)
        for place, cast in votes.items()
    }
    return [
        Rule(place, tuple(vote.example for vote in cast), tuple(vote.kind for vote in cast), seen=True)
        for place, cast in seen.items()
        if len(cast) >= _LEAST_IN_A_HABIT
    ]
