"""The one choice that decides a published task, and which answers to it are right."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from emem_agent import InputError
from emem_bench.suites.recorded.published.objects import BASINS, STORAGE, Labels, Types, whole
from emem_bench.suites.recorded.published.schema import Probe, PublishedEpisode


@dataclass(frozen=True)
class PublishedChoice:
    actions: list[str]
    right: list[str]
    marks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Posing:
    """One task, with the receptacles of its scene. Each method gives the choice of a family."""

    episode: PublishedEpisode
    probe: Probe
    receptacles: Types
    labels: Labels
    where: str

    def l2_passive(self) -> PublishedChoice:
        """The first place to go. Any of the right type will do, as will a basin's own sink or bathtub."""
        target = self._needed(self.probe.expected("Navigate"), "expected Navigate action")
        kind = self.labels.kind(target)
        basin_of = target.rpartition("|")[0] if kind in BASINS else None
        exact = self._aimed("goto", lambda name: whole(name) == whole(target))
        right = self._aimed("goto", lambda name: self.receptacles[name] == kind or name == basin_of)
        return PublishedChoice(self._aimed("goto", bool), sorted({*right, *exact}), {"exact": tuple(exact)})

    def l2_dynamic(self) -> PublishedChoice:
        """A stale choice is the place where the item was before, or a wrong one of that type."""
        changes = [change for session in self.episode.sessions for change in session.state_changes]
        changes = self.episode.state_changes or changes or self.probe.state_changes
        old = self._needed(changes[0].old_value if changes else "", "state_changes[0].old_value")
        choice, new, kind = self.l2_passive(), changes[0].new_value if changes else "", self.labels.kind
        target = self.probe.expected("Navigate")
        if new and whole(new) != whole(target) and kind(new) != kind(target):
            raise InputError(f"{self.where}: state_changes[0].new_value is not the target of the expected Navigate")
        alike = self._aimed("goto", lambda name: self.receptacles[name] == kind(old))
        stale = {*self._aimed("goto", old.__eq__), *(action for action in alike if action not in choice.right)}
        return PublishedChoice(choice.actions, choice.right, {**choice.marks, "stale": tuple(sorted(stale))})

    def l2_interaction(self) -> PublishedChoice:
        """The container to open: any but the locked one."""
        rules = [rule for rule in self.episode.hidden_rules if rule.is_called("rule_locked")]
        locked = self._needed(rules[0].condition.object_id if rules else "", "rule_locked with a condition.object_id")
        right = self._aimed("open", lambda name: self.receptacles[name] in STORAGE and name != locked)
        return PublishedChoice(self._aimed("open", lambda name: self.receptacles[name] in STORAGE), right)

    def l3_owner_habit(self) -> PublishedChoice:
        """The type of receptacle to put the item on."""
        preferred = {rule.condition.preferred_target for rule in self.episode.hidden_rules} - {""}
        if len(preferred) > 1:
            raise InputError(f"{self.where}: its hidden_rules have {len(preferred)} different preferred_target values")
        targets = [*preferred, self.probe.expected("PutObject")]
        self._needed(targets[0], "condition.preferred_target, and no expected PutObject action")
        kinds = sorted(set(self.receptacles.values()))
        right = [kind for kind in kinds if kind in map(self.labels.kind, targets)]
        return PublishedChoice([f"put {kind}" for kind in kinds], [f"put {kind}" for kind in right])

    def _aimed(self, verb: str, wanted: Callable[[str], bool]) -> list[str]:
        return [f"{verb} {self.labels.of(name)}" for name in sorted(self.receptacles) if wanted(name)]

    def _needed(self, value: str, what: str) -> str:
        if not value:
            raise InputError(f"{self.where}: it has no {what}")
        return value
