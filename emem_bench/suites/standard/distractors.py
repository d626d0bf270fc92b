"""Errands that have nothing to do with the task, solved by the planner."""

from dataclasses import replace
from random import Random

from emem_bench.suites.standard import wording
from emem_bench.suites.standard.script import Beat, Script
from scene_builder.world.furnishing import likelihood
from scene_builder.world.home import Receptacle, Split
from scene_builder.world.placing import find_spot
from scene_builder.world.planner import Goal, plan
from scene_builder.world.rules import Event
from scene_builder.world.state import State

_SHARE_CHATTY = 0.06


class Errands:
    """Proposes errands that keep away from all that the script uses. `shunned` places are left out for now."""

    def __init__(self, script: Script, rng: Random, split: Split) -> None:
        self._home, self._rng, self._split, self._closed = script.home, rng, split, script.places
        beats = [beat for twin in script.twins for block in twin.blocks for beat in block.beats]
        beats += script.twins[0].closing
        self._reserved = {beat.target for beat in beats if beat.verb != "goto"} | script.keys
        self._reserved |= {event.subject for beat in beats for event in beat.events}
        self._reserved |= {twin.answer.goal.support or "" for twin in script.twins}
        self.shunned: set[str] = set()

    def propose(self, state: State, most: int) -> list[Beat]:
        """An errand of at most `most` steps, or none."""
        places = [name for name in self._home.place if name not in self._closed and name not in self.shunned]
        kinds = (self._carry, self._look_inside, self._switch, self._hear_of_move, self._stroll)
        errand = self._rng.choices(kinds, (10, 2, 2, 1, 2))[0] if most > 1 else self._stroll
        beats = errand(state, places)
        return [self._with_chat(beat, state) for beat in beats] if len(beats) <= most else []

    def _solved(self, state: State, *goals: Goal) -> list[Beat]:
        return [Beat(action.verb, action.target) for action in plan(self._home, state, *goals) or ()]

    def _receptacles(self, places: list[str]) -> dict[str, Receptacle]:
        return {r.name: r for r in self._home.receptacles if r.place in places and r.name not in self._reserved}

    def _a_move(self, state: State, places: list[str]) -> tuple[str, Receptacle, Receptacle] | None:
        """An item, where it is, and a likely place for it that has room."""
        home, open_to = self._home, self._receptacles(places)
        items = [item for item, spot in state.spots.items() if spot.support in open_to and item not in self._reserved]
        if not items:
            return None
        item = self._rng.choice(sorted(items))
        source = open_to.pop(state.spots[item].support)
        room = home.place[source.place].room
        others = [r for r in open_to.values() if not home.sealed or home.place[r.place].room == room]
        weights = [likelihood(home, home.item[item].kind, other) + 0.004 for other in others]
        for destination in self._rng.choices(others, weights, k=3) if others else ():
            if find_spot(home, state.spots, item, destination.name):
                return item, source, destination
        return None

    def _carry(self, state: State, places: list[str]) -> list[Beat]:
        if not (move := self._a_move(state, places)):
            return []
        item, source, destination = move
        shut = [Goal("closed", receptacle.name) for receptacle in (source, destination) if receptacle.door]
        return self._solved(state, Goal("rests", item, destination.name), *shut)

    def _look_inside(self, state: State, places: list[str]) -> list[Beat]:
        compartments = [name for name, receptacle in self._receptacles(places).items() if receptacle.door]
        if not compartments:
            return []
        name = self._rng.choice(compartments)
        return [*self._solved(state, Goal("open", name)), Beat("close", name)]

    def _switch(self, state: State, places: list[str]) -> list[Beat]:
        devices = [d.name for d in self._home.devices if d.place in places and d.name not in self._reserved]
        if not devices:
            return []
        name = self._rng.choice(devices)
        return self._solved(state, Goal("off" if name in state.lit else "on", name))

    def _stroll(self, state: State, places: list[str]) -> list[Beat]:
        others = [place for place in places if place != state.at]
        return self._solved(state, Goal("at", self._rng.choice(others))) if others else []

    def _hear_of_move(self, state: State, places: list[str]) -> list[Beat]:
        move, beats = self._a_move(state, places), self._stroll(state, places)
        if not move or not beats:
            return []
        item, source, destination = move
        words = wording.choose(self._rng, self._split, "moved")
        speech = words.format(item=item, there=wording.where(destination), before=wording.where(source))
        return [replace(beats[0], events=(Event("move", item, destination.name),), speech=speech)]

    def _with_chat(self, beat: Beat, state: State) -> Beat:
        if beat.speech or beat.verb != "goto" or self._rng.random() >= _SHARE_CHATTY:
            return beat
        item = self._rng.choice(sorted(set(state.spots) - self._reserved))
        return replace(beat, speech=wording.choose(self._rng, self._split, "chat").format(item=item, place=beat.target))
