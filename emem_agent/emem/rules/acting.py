"""What to query and what to do. The kind of task follows from what the instruction names and what is held."""

from typing import Literal

from emem_agent.actions import normalise, parse
from emem_agent.actor import Plan
from emem_agent.contracts import Task
from emem_agent.emem.decisions import ActRequest, MemoryName, Query, QueryRequest, Recollection
from emem_agent.emem.english import words
from emem_agent.emem.names import Roles, having, place_of

Goal = Literal["switch", "fetch", "deliver", "put away"]
_MEMORIES: dict[Goal, tuple[MemoryName, ...]] = {
    "switch": ("spatial", "event"),
    "fetch": ("scene", "spatial"),
    "deliver": ("event",),
    "put away": ("event",),
}


def _goal(task: Task, names: Roles) -> tuple[Goal, list[str]]:
    """The kind of task, and the things that it turns on."""
    held = normalise(task.holding or "")
    devices = [name for name in having(names, "device") if name != held]
    receptacles = [name for name in having(names, "receptacle") if name != held]
    items = [name for name in having(names, "item") if name not in devices]
    if devices and not items:
        return "switch", devices
    if held and (held in names or not items):
        return ("deliver", receptacles) if receptacles else ("put away", [held])
    return "fetch", sorted(items, key=lambda name: name in receptacles)[:1]


def choose_query(request: QueryRequest) -> Query:
    goal, entities = _goal(request.task, request.names)
    return Query(memories=[name for name in _MEMORIES[goal] if name in request.memories], entities=entities)


def choose_plan(request: ActRequest) -> Plan:
    planner = _Planner(request)
    goal, entities = _goal(request.task, request.names)
    plan = {"switch": planner.switch, "fetch": planner.fetch, "deliver": planner.deliver, "put away": planner.put_away}
    return Plan(actions=plan[goal](entities) or planner.explore() or ["done"])


class _Planner:
    """Each method gives a plan, or nothing if it has no idea that is still untried."""

    def __init__(self, request: ActRequest) -> None:
        self._request = request
        self._menu = [normalise(action) for action in request.task.actions]
        self._places = [target for verb, target in map(parse, self._menu) if verb == "goto"]
        self._tried = [normalise(step.action) for step in request.taken]
        self._done = [normalise(step.action) for step in request.taken if step.ok]
        arrivals = [parse(step.action) for step in request.taken or [request.task.now] if step.ok]
        arrived = next((target for verb, target in reversed(arrivals) if verb == "goto"), None)
        self._here = normalise(request.task.now.place) or arrived

    def fetch(self, items: list[str]) -> list[str]:
        for item in items:
            pick, goals = f"pick {item}", [n for n in having(self._request.names, "receptacle") if n != item]
            if pick in self._menu and pick not in self._tried:
                return [pick, *self.deliver(goals)]
            # The graph knows of moves that no frame showed, so it outranks the frames.
            paths = [finding.path for finding in self._found(item, "location", "scene") if finding.path]
            if paths and (way := self._reach(paths[0][-1])):
                rest, (verb, there) = self.deliver(goals), parse(way[0])
                if rest and verb == "goto":  # The delivery was planned from here, and starts from there.
                    rest = rest[parse(rest[0])[0] == "goto" :]
                    place = place_of(parse(rest[-1])[1], self._places)
                    rest = [f"goto {place}", *rest] if place not in (None, there) else rest
                return [*way, pick, *rest]
        return []

    def deliver(self, receptacles: list[str]) -> list[str]:
        for receptacle in sorted(receptacles, key=self._doubt):
            way = self._reach(receptacle, again=True)
            if way is not None and (way or f"put {receptacle}" not in self._tried):
                return [*way, f"put {receptacle}"]
        return []

    def put_away(self, items: list[str]) -> list[str]:
        for rule in self._found(items[0], "rule"):
            if plan := self.deliver([rule.path[0]]):
                return plan
        return [action for action in self._menu if parse(action)[0] == "put" and action not in self._tried][:1]

    def switch(self, devices: list[str]) -> list[str]:
        lit = [device for device in devices if self._is_on(device)]
        # With nothing remembered, the instruction's use of the action's own word is all there is to go on.
        verb = "turn off" if lit or "off" in words(self._request.task.instruction) else "turn on"
        for device in lit or sorted(devices, key=self._doubt):
            action = f"{verb} {device}"
            if action in self._tried:
                continue
            if action in self._menu:
                return [action]
            paths = [finding.path for finding in self._found(device, "state", "attempt", "location") if finding.path]
            place = place_of(paths[0][-1] if paths else device, self._places)
            if place and f"goto {place}" not in self._tried:
                return [f"goto {place}", action]
        return []

    def explore(self) -> list[str]:
        """Opens what is here, then tries the place whose name has most in common with the instruction."""
        fresh = [action for action in self._menu if action not in self._tried]
        doors = [action for action in fresh if parse(action)[0] == "open"]
        if doors and self._tried and not any(parse(action)[0] == "open" for action in self._tried[-2:]):
            return doors[:1]
        wanted = set(words(self._request.task.instruction))
        places = [place for place in self._places if f"goto {place}" in fresh and place != self._here]
        places.sort(key=lambda place: -len(wanted & set(words(place))))
        return [f"goto {place}" for place in places[:1]]

    def _found(self, entity: str, *kinds: str) -> list[Recollection]:
        findings = self._request.findings
        return [finding for kind in kinds for finding in findings if (finding.entity, finding.about) == (entity, kind)]

    def _doubt(self, name: str) -> int:
        """Least for what worked when last tried, most for what failed."""
        attempts = self._found(name, "attempt")
        return 1 if not attempts else 0 if attempts[0].value == "worked" else 2

    def _is_on(self, device: str) -> bool:
        if states := self._found(device, "state"):
            return states[0].value == "on"
        worked = [attempt for attempt in self._found(device, "attempt") if attempt.value == "worked"]
        return bool(worked) and worked[0].action == f"turn on {device}"

    def _reach(self, receptacle: str, *, again: bool = False) -> list[str] | None:
        """The way to stand at `receptacle` with it open, or None if that has failed or is unknown."""
        place = place_of(receptacle, self._places)
        door = f"open {receptacle}"
        if door in self._tried and door not in self._done:
            return None
        if door in self._menu or place == self._here or f"put {receptacle}" in self._menu:
            seen_open = any(thing.name == receptacle and thing.state == "open" for thing in self._request.task.now.seen)
            return [door] if door in self._menu and door not in self._done and not seen_open else []
        if place is None or (f"goto {place}" in self._tried and not again):
            return None
        shut = receptacle in self._request.compartments and door not in self._done
        return [f"goto {place}", *[door] * shut]
