"""Where things belong: rules from corrections, and habits from where residents keep putting things."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from emem_agent.emem.decisions import Recollection, Source
from emem_agent.emem.events import EventMemory, Example
from emem_agent.emem.matching import kinship, preferences, similarities
from emem_agent.emem.names import Lexicon
from emem_agent.emem.spatial import ROBOT, SpatialMemory

_EXAMPLES = 8
_GIVEN = 6
_NEAREST_KINDS = 12
_IN_A_HABIT = 3
# Cosines of kinds. They were chosen on lives of the train and val splits.
_KIN, _VERY_LIKE, _OF_THE_SORT = 0.42, 0.6, 0.3
_LONE_EXAMPLE, _ONLY_SEEN = 0.05, 0.17
_MOST_FADING, _FADING_STEPS = 0.2, 700


@dataclass(frozen=True)
class Rule:
    """Examples that share a destination, each with its kind. One that was only `seen` is a habit."""

    destination: str
    examples: tuple[Example, ...]
    kinds: tuple[str, ...]
    colour: str | None = None
    seen: bool = False
    lapsed: int | None = None
    preference: float = 0.0  # Of a followed rule, against the others, for the kind that is asked about.

    @property
    def followed(self) -> bool:
        return self.examples[0].followed

    def fit(self, kind: str, colour: str | None, now: int) -> float:
        """A colour that matches outranks any kind. A rule that the robot never followed fades, as others replace it."""
        if self.colour:
            return 2.0 if colour == self.colour else -1.0
        if self.followed:
            return 1.5 if kind in self.kinds else self.preference
        likeness = {
            other: min(kinship(kind, [other]), _VERY_LIKE) - _fading(now - example.step)
            for other, example in zip(self.kinds, self.examples, strict=True)
        }
        best = sorted(likeness.values(), reverse=True)
        if self.seen:
            coherence = fmean(kinship(one, [other]) for one, other in combinations(likeness, 2))
            return (fmean(best) + coherence) / 2 - _ONLY_SEEN
        return fmean(best[:2]) - _LONE_EXAMPLE * (len(best) == 1)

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
    rules = [replace(rule, preference=scores.get(rule, 0.0)) for rule in rules]
    rules += _habits(kind, lexicon, spatial) if spatial else []
    now = max((rule.examples[-1].step for rule in rules), default=0)
    rules.sort(key=lambda rule: (not rule.followed, rule.lapsed is not None, -rule.fit(kind, colour, now)))
    own = next((one for one in examples if lexicon.looks(one.item)[0] == kind), None)
    if own and own.exception:
        exception = _dated(Rule(own.destination, (own,), (kind,)), lapses)
        rules.insert(exception.lapsed is not None, exception)
    elif own and not any(rule.followed or _overtakes(rule, own, kind) for rule in rules):
        rules.sort(key=lambda rule: own not in rule.examples or rule.lapsed is not None)
    return [rule.finding(name) for rule in rules[:_GIVEN]]


def _fading(steps: int) -> float:
    return _MOST_FADING * (1 - math.exp(-steps / _FADING_STEPS))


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


def _habits(kind: str, lexicon: Lexicon, spatial: SpatialMemory) -> list[Rule]:
    """Places at which things of several kinds like this one were seen to arrive, and not by the robot's hand."""
    kinds = sorted((other for other in lexicon.kinds() if other != kind), key=lambda other: -kinship(kind, [other]))
    arrivals: defaultdict[str, dict[str, Example]] = defaultdict(dict)
    for other in kinds[:_NEAREST_KINDS]:
        for item in lexicon.of_kind(other):
            stays = spatial.stays(item)
            for stay in () if any(stay.support == ROBOT for stay in stays) else stays:
                known = arrivals[stay.support].get(other)
                if stay.source == "seen" and stay.looked is not None and not (known and known.step > stay.first):
                    arrivals[stay.support][other] = Example(stay.first, item, stay.support, False, False)
    rules = []
    for support, by_kind in arrivals.items():
        nearest = sorted(list(by_kind.items())[:_IN_A_HABIT], key=lambda pair: pair[1].step)
        if len(nearest) == _IN_A_HABIT:
            rules.append(Rule(support, tuple(one for _, one in nearest), tuple(dict(nearest)), seen=True))
    return rules
