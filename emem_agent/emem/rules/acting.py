"""What to query and what to do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from emem_agent.actions import normalise, parse
from emem_agent.actor import Plan
from emem_agent.contracts import Task
from emem_agent.emem.decisions import ActRequest, Aspect, MemoryName, Query, QueryRequest, Recollection
from emem_agent.emem.english import may_mean, uncoloured, words
from emem_agent.emem.names import place_of
from emem_agent.emem.rules.errands import Errand, Goal, read_errand
from emem_agent.emem.rules.wishes import wished_for

_SIGHTS: tuple[MemoryName, ...] = ("scene", "spatial")
_BOTH: tuple[MemoryName, ...] = ("spatial", "event")
_LOOKS_UP: dict[Goal, tuple[tuple[MemoryName, ...], Aspect | None]] = {
    "turn on": (_BOTH, None),
    "turn off": (_BOTH, None),
    "switch": (_BOTH, None),
    "open": (("event",), None),
    "deliver": (("event",), None),
    "put away": (("event",), None),
    "put back": (_BOTH, "earlier"),
    "visit": (_SIGHTS, "every"),
    "fetch": (_SIGHTS, None),
    "fetch usual": (_SIGHTS, "usual"),
    "fetch same": (_SIGHTS, "same"),
    "fetch neighbour": (_SIGHTS, "beside"),
    "fetch own": (("event",), "owner"),
    "fetch wished": (("event",), "wishes"),
}


def choose_query(request: QueryRequest) -> Query:
    task, errand = request.task, read_errand(request.task, request.names)
    memories, about = _LOOKS_UP[errand.goal]
    entities = errand.destinations if errand.goal == "deliver" else errand.things
    if errand.goal == "fetch wished" and normalise(task.now.place) == errand.source:
        entities = tuple(_within_reach(task))
    return Query(
        memories=[name for name in memories if name in request.memories],
        entities=list(entities),
        about=about,
        when="at first" if about == "beside" else errand.when,
        place=errand.origin,
        person=task.speaker or None if about in ("owner", "wishes") else None,
    )


def choose_plan(request: ActRequest) -> Plan:
    planner = _Planner(request, _as_remembered(read_errand(request.task, request.names), request.findings))
    # In a life a wrong place ends the task, so a robot that does not know asks, and does not search.
    return Plan(actions=planner.plan() or ["ask"] * ("ask" in request.task.actions) or planner.explore() or ["done"])


def _as_remembered(errand: Errand, findings: Sequence[Recollection]) -> Errand:
    """The origin is the named place where the look-alike was, or where the row first stood."""
    if errand.goal == "fetch neighbour":
        rows = sorted((one.steps, one.path[0]) for one in findings if one.about == "neighbour")
        origins = [(errand.things[0], place) for _, place in rows]
    else:
        origins = [(one.entity, one.action) for one in findings if one.about == "location" and one.action]
    for thing, origin in origins:
        if place := place_of(origin, errand.places):
            return replace(errand.starting_at(place), things=(thing,))
    return errand


def _within_reach(task: Task) -> list[str]:
    return [target for verb, target in map(parse, task.actions) if verb == "pick"]


class _Planner:
    """Each method gives a plan, or nothing if it has no idea that is still untried."""

    def __init__(self, request: ActRequest, errand: Errand) -> None:
        self._request, self._errand = request, errand
        self._menu = [normalise(action) for action in request.task.actions]
        self._places = [target for verb, target in map(parse, self._menu) if verb == "goto"]
        self._tried = [normalise(step.action) for step in request.taken]
        self._done = [normalise(step.action) for step in request.taken if step.ok]
        arrivals = [parse(step.action) for step in request.taken or [request.task.now] if step.ok]
        arrived = next((target for verb, target in reversed(arrivals) if verb == "goto"), None)
        self._here = normalise(request.task.now.place) or arrived

    def plan(self) -> list[str]:
        goal, task = self._errand.goal, self._request.task
        if goal.startswith("fetch") and task.holding and any(action.startswith("pick ") for action in self._done):
            return self.deliver(self._errand.destinations)
        plans: dict[str, Callable[[], list[str]]] = {
            "deliver": lambda: self.deliver(self._errand.destinations),
            "open": self.open,
            "put away": self.put_away,
            "put back": self.put_away,
            "visit": self.visit,
            "fetch neighbour": self.choose,
            "fetch own": self.choose,
            "fetch wished": self.choose,
        }
        return plans.get(goal, self.fetch if goal.startswith("fetch") else self.switch)()

    def fetch(self) -> list[str]:
        for item in self._errand.things:
            reachable = [one for one in _within_reach(self._request.task) if f"pick {one}" not in self._tried]
            meant = [one for one in reachable if one == item] or [
                one for one in reachable if self._tried and may_mean(item, one)
            ]
            if meant:
                return [f"pick {meant[0]}", *self.deliver(self._errand.destinations)]
            # The graph knows of moves that no frame showed, so it outranks the frames.
            found = self._found(item, "habit", "location", "scene")
            found.sort(key=lambda one: one.action != self._errand.origin)
            if found and found[0].value == "missing" and "ask" in self._menu:
                return []
            paths = [finding.path for finding in found if finding.path] or [(self._errand.source or "",)]
            if way := self._reach(paths[0][-1]):
                return self._carry(way, item)
        return []

    def choose(self) -> list[str]:
        """Takes one of the things at the place that the instruction names."""
        errand, task = self._errand, self._request.task
        way = self._reach(errand.source or "")
        if errand.goal == "fetch neighbour":
            beside = [one for one in self._request.findings if one.about == "neighbour" and errand.side in one.action]
            ranked = [one.value for one in sorted(beside, key=lambda one: one.path != (errand.origin,))]
        elif errand.goal == "fetch own":
            ranked = [one.entity for one in self._request.findings if one.value == normalise(task.speaker) != ""]
        else:
            remarks = [one for one in self._request.findings if one.about == "speech"]
            ranked = [] if way else wished_for(remarks, _within_reach(task), task.instruction)
        if way:
            return self._carry(way, ranked[0]) if ranked else way
        offered = [one for one in _within_reach(task) if f"pick {one}" not in self._tried]
        if errand.goal == "fetch own":
            owned = [one.entity for one in self._request.findings if one.about == "owner"]
            alike = [one for one in offered if may_mean(errand.things[0], one)]
            offered = sorted(alike or offered, key=lambda one: one in owned)
        offered = [one for one in offered if errand.goal != "fetch neighbour" or one != errand.things[0]]
        # A detector may have been wrong about a colour, and less often about a kind.
        best = [one for one in ranked if one in offered]
        best += [
            one
            for name in ranked
            for one in offered
            if uncoloured(one) == uncoloured(name) and errand.goal != "fetch own"
        ]
        return (
            [f"pick {(best + offered)[0]}", *self.deliver(errand.destinations)] if offered and way is not None else []
        )

    def visit(self) -> list[str]:
        found = [one for one in self._request.findings if one.about == "location" and one.path and not one.value]
        places = dict.fromkeys(self._place_for(one.path[-1]) for one in found)
        return [*(f"goto {place}" for place in places if place and f"goto {place}" not in self._done), "done"]

    def deliver(self, receptacles: Sequence[str]) -> list[str]:
        for receptacle in sorted(receptacles, key=lambda name: self._doubt(name, "open")):
            way = self._reach(receptacle, again=True)
            if way is not None and (way or f"put {receptacle}" not in self._tried):
                return [*way, f"put {receptacle}"]
        return []

    def put_away(self) -> list[str]:
        for finding in self._found(self._errand.things[0], "earlier", "rule"):
            if finding.path and (plan := self.deliver(finding.path[:1])):
                return plan
        return [action for action in self._menu if parse(action)[0] == "put" and action not in self._tried][:1]

    def open(self) -> list[str]:
        for door in sorted(self._errand.things, key=lambda name: self._doubt(name, "open")):
            if f"open {door}" not in self._tried and (way := self._reach(door)) is not None:
                return list(dict.fromkeys([*way, f"open {door}"]))
        return []

    def switch(self) -> list[str]:
        devices, goal = self._errand.things, self._errand.goal
        lit = [device for device in devices if goal != "turn on" and self._is_on(device)]
        verb = "turn off" if lit or goal == "turn off" else "turn on"
        for device in lit or sorted(devices, key=lambda name: self._doubt(name, "turn on")):
            action = f"{verb} {device}"
            if action in self._tried:
                continue
            if action in self._menu:
                return [action]
            paths = [finding.path for finding in self._found(device, "state", "attempt", "location") if finding.path]
            place = self._place_for(paths[0][-1] if paths else device)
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

    def _carry(self, way: list[str], item: str) -> list[str]:
        rest, (verb, there) = self.deliver(self._errand.destinations), parse(way[0])
        if rest and verb == "goto":  # The delivery was planned from here, and starts from there.
            rest = rest[parse(rest[0])[0] == "goto" :]
            place = self._place_for(parse(rest[-1])[1]) or self._here
            rest = [f"goto {place}", *rest] if place not in (None, there) else rest
        return [*way, f"pick {item}", *rest]

    def _found(self, entity: str, *kinds: str) -> list[Recollection]:
        findings = self._request.findings
        return [finding for kind in kinds for finding in findings if (finding.entity, finding.about) == (entity, kind)]

    def _doubt(self, name: str, verb: str) -> tuple[int, int]:
        """Least for what worked most lately, and most for what failed most lately."""
        attempts = self._found(name, "attempt")
        last = next((one for one in attempts if one.action == f"{verb} {name}"), next(iter(attempts), None))
        return (1, 0) if not last else (0, -last.steps[0]) if last.value == "worked" else (2, last.steps[0])

    def _is_on(self, device: str) -> bool:
        if states := self._found(device, "state"):
            return states[0].value == "on"
        worked = [attempt for attempt in self._found(device, "attempt") if attempt.value == "worked"]
        return bool(worked) and max(worked, key=lambda one: one.steps).action == f"turn on {device}"

    def _place_for(self, receptacle: str) -> str | None:
        return place_of(receptacle, [*self._places, *filter(None, [self._here])])

    def _reach(self, receptacle: str, *, again: bool = False) -> list[str] | None:
        """The way to stand at `receptacle` with it open, or None if that has failed or is unknown."""
        place = self._place_for(receptacle)
        door = f"open {receptacle}"
        if door in self._tried and door not in self._done:
            return None
        if door in self._menu or (place and place == self._here) or f"put {receptacle}" in self._menu:
            seen_open = any(thing.name == receptacle and thing.state == "open" for thing in self._request.task.now.seen)
            return [door] if door in self._menu and door not in self._done and not seen_open else []
        if place is None or (f"goto {place}" in self._tried and not again):
            return None
        shut = receptacle in self._request.compartments and door not in self._done
        return [f"goto {place}", *[door] * shut]
