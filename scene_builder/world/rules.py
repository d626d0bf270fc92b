"""The one set of rules that decides every action, the agent's and the residents'."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from scene_builder.snapshot import Spot
from scene_builder.world.actions import Action, Verb
from scene_builder.world.home import Home
from scene_builder.world.kinds import CONTAINER
from scene_builder.world.placing import find_spot
from scene_builder.world.state import Fault, State


@dataclass(frozen=True)
class Outcome:
    """`attempted` is false where the action was not even tried, because its target is unknown or out of reach."""

    state: State
    ok: bool
    feedback: str
    attempted: bool = True


@dataclass(frozen=True)
class Event:
    """Something a resident does. `fault` with no value mends. A `move` with no `spot` finds room for itself."""

    kind: Literal["move", "hand over", "take away", "fault"]
    subject: str
    support: str | None = None
    fault: Fault | None = None
    spot: Spot | None = None


class ImpossibleEventError(ValueError):
    """The world does not allow what a resident was to do."""


def within_reach(home: Home, state: State) -> list[str]:
    """The items that rest at the agent's place, and are not shut away."""
    exposed = {r.name for r in home.receptacles if r.place == state.at and not state.shuts(r)}
    return sorted(item for item in state.spots if state.base_of(item) in exposed)


def local_actions(home: Home, state: State) -> list[Action]:
    """What can be tried without moving. Faults do not show in it."""
    here = [receptacle for receptacle in home.receptacles if receptacle.place == state.at]
    items = within_reach(home, state)
    actions = [Action("open" if state.shuts(r) else "close", r.name) for r in here if r.door]
    if state.held is None:
        actions += [Action("pick", item) for item in items]
    else:
        actions += [Action("put", r.name) for r in here if not state.shuts(r)]
        actions += [Action("put", item) for item in items if home.item[item].kind == CONTAINER]
    devices = [device.name for device in home.devices if device.place == state.at]
    return actions + [Action("turn off" if name in state.lit else "turn on", name) for name in devices]


def menu(home: Home, state: State) -> tuple[Action, ...]:
    gotos = [Action("goto", name) for name in sorted(home.place) if name != state.at]
    return *local_actions(home, state), *gotos, Action("done")


def apply(home: Home, state: State, action: Action) -> Outcome:
    """A refusal says why, and reads the same whether its target is elsewhere, shut away or not in the home at all."""
    return _RULES[action.verb](home, state, action)


def happen(home: Home, state: State, event: Event) -> State:
    if event.kind == "fault":
        faults = {name: fault for name, fault in state.faults.items() if name != event.subject}
        return replace(state, faults=faults | ({event.subject: event.fault} if event.fault else {}))
    spots = {item: spot for item, spot in state.spots.items() if item != event.subject}
    if event.subject not in home.item or event.subject == state.held:
        raise ImpossibleEventError(f"a resident cannot get at the {event.subject}")
    if event.kind == "hand over":
        if state.held:
            raise ImpossibleEventError("the agent's hand is full")
        return replace(state, spots=spots, held=event.subject)
    if event.kind == "move":
        spot = event.spot or (find_spot(home, spots, event.subject, event.support) if event.support else None)
        if spot is None:
            raise ImpossibleEventError(f"there is no room for the {event.subject}")
        spots[event.subject] = spot
    return replace(state, spots=spots)


def _out_of_reach(state: State, action: Action, what: str) -> Outcome:
    return Outcome(state, False, f"There is no {action.target} {what} here.", attempted=False)


def _goto(home: Home, state: State, action: Action) -> Outcome:
    place = home.place.get(action.target)
    if place is None:
        return Outcome(state, False, f"No place is called {action.target}.", attempted=False)
    if home.sealed and state.held and place.room != home.place[state.at].room:
        return Outcome(state, False, f"The {state.held} cannot leave this room.")
    return Outcome(replace(state, at=place.name, facing=None), True, f"You are at the {place.name}.")


def _swing(home: Home, state: State, action: Action) -> Outcome:
    name, opening = action.target, action.verb == "open"
    compartment = home.receptacle.get(name)
    if compartment is None or compartment.place != state.at or compartment.door is None:
        return _out_of_reach(state, action, f"to {action.verb}")
    state = replace(state, facing=name)
    if (name in state.opened) == opening:
        return Outcome(state, False, f"The {name} is already {'open' if opening else 'closed'}.")
    if name in state.faults:
        return Outcome(state, False, f"The {name} is {state.faults[name]} and will not {action.verb}.")
    return Outcome(replace(state, opened=state.opened ^ {name}), True, f"You {action.verb} the {name}.")


def _switch(home: Home, state: State, action: Action) -> Outcome:
    name, on = action.target, action.verb == "turn on"
    if name not in home.device or home.device[name].place != state.at:
        return _out_of_reach(state, action, f"to {action.verb}")
    state = replace(state, facing=name)
    if (name in state.lit) == on:
        return Outcome(state, False, f"The {name} is already {'on' if on else 'off'}.")
    if state.faults.get(name, "dead") != "dead":
        return Outcome(state, False, f"Nothing happens: the {name} is {state.faults[name]}.")
    return Outcome(replace(state, lit=state.lit ^ {name}), True, f"You {action.verb} the {name}.")


def _pick(home: Home, state: State, action: Action) -> Outcome:
    if state.held:
        return Outcome(state, False, f"You are already holding the {state.held}.", attempted=False)
    if action.target not in within_reach(home, state):
        return _out_of_reach(state, action, "within reach")
    spots = {item: spot for item, spot in state.spots.items() if item != action.target}
    after = replace(state, spots=spots, held=action.target, facing=state.base_of(action.target))
    return Outcome(after, True, f"You pick up the {action.target}.")


def _put(home: Home, state: State, action: Action) -> Outcome:
    name, item = action.target, state.held
    if item is None:
        return Outcome(state, False, "You are not holding anything.", attempted=False)
    if name in home.receptacle and home.receptacle[name].place == state.at:
        relation, state = home.receptacle[name].relation, replace(state, facing=name)
        if state.shuts(home.receptacle[name]):
            return Outcome(state, False, f"The {name} is closed.")
    elif name in within_reach(home, state) and home.item[name].kind == CONTAINER:
        relation, state = "in", replace(state, facing=state.base_of(name))
    else:
        return _out_of_reach(state, action, "to put things on or in")
    spot = find_spot(home, state.spots, item, name)
    if spot is None:
        return Outcome(state, False, f"There is no room for the {item} {relation} the {name}.")
    after = replace(state, spots={**state.spots, item: spot}, held=None)
    return Outcome(after, True, f"You put the {item} {relation} the {name}.")


def _ask(home: Home, state: State, action: Action) -> Outcome:
    return Outcome(state, True, "You ask for help.")


def _done(home: Home, state: State, action: Action) -> Outcome:
    return Outcome(state, True, "You stop.")


_RULES: dict[Verb, Callable[[Home, State, Action], Outcome]] = {
    "goto": _goto,
    "open": _swing,
    "close": _swing,
    "pick": _pick,
    "put": _put,
    "turn on": _switch,
    "turn off": _switch,
    "ask": _ask,
    "done": _done,
}
