"""Shortest plans, by breadth-first search over the rules."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

from scene_builder.world.actions import Action
from scene_builder.world.home import Home
from scene_builder.world.rules import apply, local_actions
from scene_builder.world.state import State


@dataclass(frozen=True)
class Goal:
    """`subject` rests on or in `support` (in a box or not), or is open, closed, on or off, or is where the agent is."""

    kind: Literal["rests", "open", "closed", "on", "off", "at"]
    subject: str
    support: str | None = None

    def met(self, state: State) -> bool:
        if self.kind == "rests":
            spot = state.spots.get(self.subject)
            return spot is not None and self.support in (spot.support, state.base_of(self.subject))
        if self.kind == "at":
            return state.at == self.subject
        switched = state.opened if self.kind in ("open", "closed") else state.lit
        return (self.subject in switched) == (self.kind in ("open", "on"))


def plan(home: Home, state: State, *goals: Goal, limit: int = 10) -> list[Action] | None:
    """A shortest plan of at most `limit` actions that meets all `goals`, or None.

    The search touches only what the goals name and what bears those things. It does not clear a full receptacle.
    """
    names = {name for goal in goals for name in (goal.subject, goal.support) if name}
    items = sorted(names.intersection(home.item))
    names.update(base for item in items if (base := state.base_of(item)))
    if state.held and state.held not in items:
        items.append(state.held)
    fixed = [thing for name in names for thing in (home.receptacle.get(name), home.device.get(name)) if thing]
    places = {thing.place for thing in fixed} | names.intersection(home.place)
    gotos = [Action("goto", place) for place in sorted(places)]

    def key(state: State) -> object:
        supports = tuple(spot.support if (spot := state.spots.get(item)) else None for item in items)
        return state.at, state.held, state.opened, state.lit, supports

    queue: deque[tuple[State, list[Action]]] = deque([(state, [])])
    reached = {key(state)}
    while queue:
        state, actions = queue.popleft()
        if all(goal.met(state) for goal in goals):
            return actions
        if len(actions) == limit:
            continue
        nearby = [action for action in local_actions(home, state) if action.target in names or action.verb == "put"]
        for action in nearby + gotos:
            outcome = apply(home, state, action)
            if outcome.ok and (fresh := key(outcome.state)) not in reached:
                reached.add(fresh)
                queue.append((outcome.state, [*actions, action]))
    return None
