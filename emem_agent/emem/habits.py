"""Where things belong: rules from corrections, and habits from where residents keep putting things."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from emem_agent.emem.decisions import Recollection
from emem_agent.emem.events import EventMemory, Example
from emem_agent.emem.matching import kinship
from emem_agent.emem.names import Lexicon
from emem_agent.emem.spatial import SpatialMemory

_EXAMPLES = 8
_GIVEN = 4
_NEAREST_KINDS = 8
_SAME_SORT = 0.62  # The cosine between two rules' kinds, above which the later replaces the earlier.
_AKIN = 0.3
_HABIT_DISCOUNT = 0.05


@dataclass(frozen=True)
class Rule:
    """The examples that share a destination. One that was only `seen` is a habit."""

    destination: str
    examples: tuple[Example, ...]
    kinds: tuple[str, ...]
    colour: str | None = None
    seen: bool = False

    @property
    def last(self) -> int:
        return self.examples[-1].step

    def fit(self, kind: str, colour: str | None) -> float:
        """A colour that matches outranks the very same kind, which outranks any cosine."""
        if self.colour:
            return 2.0 if colour == self.colour else -1.0
        return 1.5 if kind in self.kinds and not self.seen else kinship(kind, self.kinds) - _HABIT_DISCOUNT * self.seen

    def finding(self, entity: str, remark: str = "") -> Recollection:
        cited = ", ".join(f"{example.item} at step {example.step}" for example in self.examples)
        things = f"{self.colour} things" if self.colour else f"things like {', '.join(self.kinds)}"
        if self.examples[0].exception:
            text = f"Exception: {self.kinds[0]} alone belongs at {self.destination} (corrected: {cited})."
        elif self.seen:
            text = f"Habit: {things} are put at {self.destination} (seen to arrive: {cited})."
        else:
            text = f"Rule: {things} belong at {self.destination} (corrected: {cited})."
        steps, source = tuple(example.step for example in self.examples), "seen" if self.seen else "told"
        return Recollection("rule", entity, text + remark, steps, (self.destination,), source=source)  # type: ignore[arg-type]


def belonging(name: str, lexicon: Lexicon, events: EventMemory, spatial: SpatialMemory | None) -> list[Recollection]:
    """The best fit first. A rule that was never acted on, among others that were, may be a misheard remark."""
    kind, colour = lexicon.looks(name)
    examples = events.examples()
    rules = _grouped([one for one in examples if not one.exception], lexicon)
    rules += _habits(kind, name, lexicon, spatial) if spatial else []
    outdated = {rule for rule in rules for other in rules if _replaces(other, rule)}
    rules.sort(key=lambda rule: (not rule.examples[0].followed, rule in outdated, -rule.fit(kind, colour)))
    found = [rule.finding(name, " A later one has replaced it." * (rule in outdated)) for rule in rules[:_GIVEN]]
    own = next((one for one in examples if one.exception and lexicon.looks(one.item)[0] == kind), None)
    if own and not any(rule.last < own.step for rule in outdated if rule.fit(kind, colour) > _SAME_SORT):
        found.insert(0, Rule(own.destination, (own,), (kind,)).finding(name))
    return found


def _grouped(examples: Sequence[Example], lexicon: Lexicon) -> list[Rule]:
    by_destination = defaultdict(list)
    for example in examples:
        by_destination[example.destination].append(example)
    rules = []
    for destination, latest in by_destination.items():
        kept = sorted(
            [one for one in latest[:_EXAMPLES] if one.followed] or latest[:_EXAMPLES], key=lambda one: one.step
        )
        kinds, colours = map(tuple, map(dict.fromkeys, zip(*(lexicon.looks(one.item) for one in kept), strict=True)))
        rule = Rule(destination, tuple(kept), kinds)
        by_colour = len(colours) == 1 and len(kinds) > 1 and (len(kept) > 2 or kept[0].followed)
        rules.append(replace(rule, colour=colours[0]) if by_colour else rule)
    return rules


def _replaces(new: Rule, old: Rule) -> bool:
    if new.colour or old.colour or new.examples[0].step < old.last or old.examples[0].followed:
        return False
    return sum(kinship(kind, old.kinds) for kind in new.kinds) / len(new.kinds) > _SAME_SORT


def _habits(kind: str, name: str, lexicon: Lexicon, spatial: SpatialMemory) -> list[Rule]:
    """Places at which things of several kinds like this one were seen to arrive."""
    kinds = sorted(lexicon.kinds(), key=lambda other: -kinship(kind, [other]))[:_NEAREST_KINDS]
    arrivals: defaultdict[str, dict[str, Example]] = defaultdict(dict)
    for other in kinds:
        for item in lexicon.of_kind(other):
            stays = spatial.stays(item)
            for stay in stays[:1]:
                if stay.source == "seen" and stay.looked is not None and stay.relation in ("on", "in"):
                    arrivals[stay.support].setdefault(other, Example(stay.first, item, stay.support, False, False))
    return [
        Rule(support, tuple(sorted(by_kind.values(), key=lambda one: one.step)), tuple(by_kind), seen=True)
        for support, by_kind in arrivals.items()
        if len(by_kind) > 2
    ]
