"""What a robot knows of itself from its own actions."""

from dataclasses import dataclass, replace

from emem_agent.actions import normalise, parse
from emem_agent.contracts import Step


@dataclass(frozen=True)
class Body:
    """`last_put` is an item and its receptacle, until the robot leaves or picks something up."""

    place: str | None = None
    holding: str | None = None
    last_put: tuple[str, str] | None = None

    def after(self, step: Step) -> "Body":
        verb, target = parse(step.action) if step.ok else ("", "")
        place = normalise(step.place) or (target if verb == "goto" else self.place)
        if verb == "pick":
            return Body(place, target)
        if verb == "put":
            # An action in the robot's own words may name what was in the hand.
            item = next((one.name for one in step.seen if one.relation == "held" and not one.box), self.holding)
            return Body(place, None, (item, target) if item else None)
        return Body(place, self.holding) if verb == "goto" or place != self.place else self

    def given(self, item: str | None) -> "Body":
        return replace(self, holding=item) if item else self
