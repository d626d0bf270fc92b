"""Reading a remark from the names in it and what the robot had just done, never from its wording."""

from collections.abc import Mapping

from emem_agent.emem.body import Body
from emem_agent.emem.decisions import Contents, Correction
from emem_agent.emem.names import Roles, having, place_of


def read_speech(names: Roles, body: Body, beliefs: Mapping[str, str]) -> tuple[list[Contents], Correction | None]:
    """What a remark tells and corrects. `names` are those in it, and `beliefs` where they were until then."""
    items = [name for name in having(names, "item") if "place" not in names[name]]
    loose = [name for name in items if "receptacle" not in names[name]] or items
    if body.last_put and (not loose or body.last_put[0] in items):
        item, wrong = body.last_put
        right = _new_receptacle(names, item, wrong)
        return [], Correction(item=item, destination=right) if right else None
    if loose and (support := _new_receptacle(names, loose[0], beliefs.get(loose[0]))):
        inside = names[support] & {"compartment", "item"}
        return [Contents(relation="in" if inside else "on", support=support, objects=[loose[0]])], None
    return [], None


def _new_receptacle(names: Roles, item: str, old: str | None) -> str | None:
    others = [name for name in having(names, "receptacle") if name not in (item, old)]
    # Beside another receptacle, the furniture that holds the old one is a way of naming the old one.
    apart = [name for name in others if not (old and place_of(old, [name]))]
    return (apart or others)[-1] if others else None
