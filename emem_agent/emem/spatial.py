"""Spatial memory: a graph of entities, where each has one location and knows the steps that taught it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice
from operator import attrgetter
from typing import Any, Literal, Self

import networkx as nx

from emem_agent.emem.decisions import Recollection
from emem_agent.events import GraphEvent

Source = Literal["seen", "told", "did"]
ROBOT = "the robot"
_LISTED = 20
_STEP = attrgetter("step")


@dataclass(frozen=True)
class Location:
    """Learnt at `step`, borne out first and last at the `confirmed` steps, and found empty at `missed`."""

    relation: str
    support: str
    step: int
    source: Source
    confirmed: tuple[int, ...] = ()
    missed: int | None = None

    @property
    def steps(self) -> tuple[int, ...]:
        return (self.step, *self.confirmed)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class SpatialMemory:
    """An edge runs from a thing to what it is on or in, so the contents of a box go wherever the box goes."""

    def __init__(self) -> None:
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self._past: defaultdict[str, list[Location]] = defaultdict(list)

    def describe(self, name: str, **attributes: Any) -> None:
        self.graph.add_node(name, **attributes)

    def set_state(self, name: str, state: str, step: int, source: Source) -> None:
        if source == "did" or self.graph.nodes.get(name, {}).get("state") != state:
            self.describe(name, state=state, state_step=step)

    def locate(self, name: str, location: Location) -> None:
        """Replaces the entity's location, unless a later step has already taught another."""
        if name == location.support:
            return
        past = self._past[name]
        if past and past[-1].support == location.support and location.step >= past[-1].steps[-1]:
            old = past[-1]
            later = (*old.confirmed, location.step) if location.step > old.steps[-1] else old.confirmed
            relation = location.relation if location.source == "seen" else old.relation
            past[-1] = Location(relation, old.support, old.step, old.source, later[:1] + later[1:][-1:])
            if old.missed is None and relation == old.relation:
                return
        else:
            at = bisect_right(past, location.step, key=_STEP)
            past.insert(at, location)
            if at and (seen_since := [step for step in past[at - 1].confirmed if step > location.step]):
                past.insert(at + 1, replace(past[at - 1], step=seen_since[-1], source="seen", confirmed=()))
        self._link(name)

    def retract(self, name: str, step: int) -> None:
        """Forgets what was told of `name` at `step`, which has been read anew."""
        past = self._past[name]
        span = slice(bisect_left(past, step, key=_STEP), bisect_right(past, step, key=_STEP))
        past[span] = [location for location in past[span] if location.source != "told"]
        self._link(name)

    def notice_missing(self, support: str, present: Collection[str], step: int, *, shut: bool) -> None:
        """Takes `present` as all that `support` holds, apart from what is inside if it is `shut`."""
        for name in list(self.graph.pred.get(support, ())):
            location = self._past[name][-1]
            if name not in present and not (shut and location.relation == "in") and location.steps[-1] < step:
                self._past[name][-1] = replace(location, missed=step)
                self._link(name)

    def rename_support(self, old: str, new: str) -> None:
        for name in list(self.graph.pred.get(old, ())):
            self._past[name][-1] = replace(self._past[name][-1], support=new)
            self._link(name)

    def contents(self, support: str) -> list[str]:
        return list(islice(self.graph.pred.get(support, ()), _LISTED))

    def news(self, name: str) -> tuple[int, int]:
        """The first and the last step that taught what is now believed of `name`, or -1 for none."""
        steps = self._past[name][-1].steps if self._past.get(name) else ()
        steps = steps or (self.graph.nodes.get(name, {}).get("state_step", -1),)
        return steps[0], steps[-1]

    def support(self, name: str, before: int) -> str | None:
        """Where `name` was believed to be as step `before` began."""
        past = self._past.get(name, [])
        at = bisect_left(past, before, key=_STEP)
        return past[at - 1].support if at else None

    def about(self, name: str) -> list[Recollection]:
        node = self.graph.nodes.get(name, {})
        found = [self._whereabouts(name)] if self._past.get(name) else []
        if "state" in node:
            path = (node["used_from"],) if node.get("used_from") else ()
            text = f"{name} is {node['state']} (step {node['state_step']}){''.join(f', used from {p}' for p in path)}."
            found.append(
                Recollection("state", name, text, (node["state_step"],), path, node["state"], node.get("room", ""))
            )
        if contents := self.contents(name):
            steps = tuple(sorted({self._past[item][-1].steps[-1] for item in contents}))
            found.append(
                Recollection("location", name, f"{name} holds {', '.join(contents)}.", steps, room=self._room(name))
            )
        return found

    def as_json(self) -> GraphEvent:
        edges = [{"source": name, "target": support, **data} for name, support, data in self.graph.edges(data=True)]
        return {"nodes": [{"id": name, **data} for name, data in self.graph.nodes(data=True)], "edges": edges}

    def _link(self, name: str) -> None:
        self.graph.remove_edges_from([(name, support) for support in self.graph.succ.get(name, ())])
        if (past := self._past[name]) and past[-1].missed is None:
            now = past[-1]
            self.graph.add_edge(name, now.support, relation=now.relation, step=now.step, learnt=now.source)

    def _room(self, name: str) -> str:
        return str(self.graph.nodes.get(name, {}).get("room", ""))

    def _whereabouts(self, name: str) -> Recollection:
        chain: dict[str, Location] = {}
        inner = name
        # A model's notes can put two boxes inside each other.
        while inner not in chain and self._past.get(inner):
            chain[inner] = self._past[inner][-1]
            inner = chain[inner].support
        clauses = []
        for location in chain.values():
            how = {"seen": "seen", "told": "told", "did": "by me"}[location.source]
            gone = "" if location.missed is None else f", but not seen there at step {location.missed}"
            clauses.append(f"{location.relation} {location.support} ({how}, step {location.steps[-1]}{gone})")
        steps = tuple(sorted({step for location in chain.values() for step in location.steps}))
        path = tuple(location.support for location in chain.values())
        return Recollection(
            "location", name, f"{name} is {', which is '.join(clauses)}.", steps, path, "", self._room(inner)
        )
