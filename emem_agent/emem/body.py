"""What a robot knows of itself from its own actions."""

from dataclasses import dataclass, replace

from emem_agent.actions import parse
from emem_agent.contracts import Step


@dataclass(frozen=True)
class Body:
    """`last_put` is an item and its receptacle, until the robot leaves or picks something up."""

    place: str | None = None
    holding: str | None = None
    last_put: tuple[str, str] | None = None

    def after(self, step: Step) -> "Body":
        verb, target = parse(step.action) if step.ok else ("", "")
        if verb == "goto":
            return Body(target, self.holding)
        if verb == "pick":
            return Body(self.place, target)
        if verb == "put":
            return Body(self.place, None, (self.holding, target) if self.holding else None)
        return self

    def given(self, item: str | None) -> "Body":
        return replace(self, holding=item) if item else self
