"""Event memory: attempts, remarks and corrections, and the rules that the corrections add up to."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice

from emem_agent.actions import parse
from emem_agent.contracts import Step
from emem_agent.emem.decisions import Recollection
from emem_agent.emem.matching import TextIndex, kinship
from emem_agent.emem.names import Lexicon
from emem_agent.records import heading

_EXAMPLES = 8


@dataclass(frozen=True)
class Example:
    """One correction. It is `followed` once the robot has put the item where it was told to."""

    step: int
    item: str
    kind: str
    colour: str | None
    destination: str
    followed: bool = False


@dataclass(frozen=True)
class Rule:
    """The corrections that share a destination."""

    destination: str
    examples: tuple[Example, ...]

    @property
    def colour(self) -> str | None:
        """The colour that explains the rule, if things of different kinds all have it."""
        colours = {example.colour for example in self.examples}
        return colours.pop() if len(colours) == 1 and len({example.kind for example in self.examples}) > 1 else None

    def fit(self, kind: str, colour: str | None) -> float:
        """A colour that matches outranks the very same kind, which outranks any cosine."""
        if self.colour:
            return 2.0 if colour == self.colour else -1.0
        kinds = [example.kind for example in self.examples]
        return 1.5 if kind in kinds else kinship(kind, kinds)

    def finding(self, entity: str) -> Recollection:
        cited = ", ".join(f"{example.item} at step {example.step}" for example in self.examples)
        kinds = ", ".join(dict.fromkeys(example.kind for example in self.examples))
        things = f"{self.colour} things" if self.colour else f"things like {kinds}"
        text = f"Rule: {things} belong at {self.destination} (corrected: {cited})."
        return Recollection("rule", entity, text, tuple(example.step for example in self.examples), (self.destination,))


class EventMemory:
    def __init__(self) -> None:
        self.remarks: TextIndex[Recollection] = TextIndex()
        self._attempts: defaultdict[str, dict[str, Recollection]] = defaultdict(dict)
        self._last_failure: dict[tuple[str, str], int] = {}
        self._corrections: dict[str, Example] = {}
        self._put_at: dict[tuple[str, str], int] = {}
        self._by_destination: defaultdict[str, dict[str, Example]] = defaultdict(dict)

    def attempt(self, step: Step, place: str | None) -> None:
        """The latest attempt at an action stands for all, so a success supersedes a failure, and the reverse."""
        verb, target = parse(step.action)
        failed_at = self._last_failure.get((verb, target))
        if step.ok and failed_at is None and verb in ("", "goto", "pick", "put"):
            return
        outcome = "worked" if step.ok else "failed"
        text = f"Step {step.index}: {step.action} {outcome}{f' at {place}' if place else ''}"
        if not step.ok:
            self._last_failure[verb, target] = step.index
            text += f" ({step.feedback})" if step.feedback else ""
        elif failed_at is not None:
            text += f", superseding the failure at step {failed_at}"
        path = (place,) if place else ()
        finding = Recollection(
            "attempt", target, text + ".", (step.index,), path, outcome, step.room, f"{verb} {target}"
        )
        if verb:
            self._attempts[target][verb] = finding
        elif not step.ok:
            self.remarks.add(f"{step.action} {step.feedback}", finding)

    def hear(self, step: Step) -> None:
        text = f'{heading(step)}, {step.speaker or "a resident"} said: "{step.speech}"'
        self.remarks.add(step.speech, Recollection("speech", "", text, (step.index,), room=step.room))

    def correct(self, example: Example) -> None:
        """An item's latest correction replaces its earlier ones."""
        if old := self._corrections.get(example.item):
            if old.step > example.step:
                return
            self.retract(old.item, old.step)
        followed = self._put_at.get((example.item, example.destination), -1) > example.step
        example = self._corrections[example.item] = replace(example, followed=followed)
        self._by_destination[example.destination][example.item] = example

    def retract(self, item: str, step: int) -> None:
        if (old := self._corrections.get(item)) and old.step == step:
            del self._corrections[item], self._by_destination[old.destination][item]

    def put(self, item: str, receptacle: str, step: int, lexicon: Lexicon) -> None:
        """A correction that was loosely worded takes its names from the `put` that carries it out."""
        self._put_at[item, receptacle] = step
        example = self._corrections.get(item) or next(reversed(self._corrections.values()), None)
        if example and lexicon.may_mean(example.item, item) and lexicon.may_mean(example.destination, receptacle):
            self.retract(example.item, example.step)
            self.correct(Example(example.step, item, *lexicon.looks(item), receptacle))

    def attempts(self, name: str) -> list[Recollection]:
        return sorted(self._attempts.get(name, {}).values(), key=lambda finding: -finding.steps[0])

    def rules(self, kind: str, colour: str | None) -> list[Rule]:
        """Every rule, the best fit first. One that was never acted on may be a misheard remark, and comes last."""
        rules = []
        for destination, by_item in self._by_destination.items():
            latest = list(islice(reversed(by_item.values()), _EXAMPLES))
            if examples := [example for example in latest if example.followed] or latest:
                rules.append(Rule(destination, tuple(sorted(examples, key=lambda example: example.step))))
        return sorted(rules, key=lambda rule: (not rule.examples[0].followed, -rule.fit(kind, colour)))
