"""The rules that a thread must keep, checked over every draw of its answer."""

from collections.abc import Sequence
from itertools import combinations, permutations

from emem_bench.env.replay import action_of
from emem_bench.suites.life.itinerary import Itinerary
from emem_bench.suites.life.plans import Telling
from emem_bench.suites.life.records import Rehearsal
from scene_builder.world.home import Home
from scene_builder.world.rules import apply, local_actions
from scene_builder.world.state import State, snapshot


def telling_fault(tellings: Sequence[Telling], itinerary: Itinerary, now: int) -> str | None:
    """How the tellings of one thread break rule 1, 2, 3 or 6, or None."""
    first = tellings[0]
    if len(set(first.candidates)) < len(first.candidates):
        return "rule 1: a candidate is given twice, so the draw is uneven"
    if len(first.candidates) < 2 or sorted(one.right for one in tellings) != list(first.candidates):
        return "rule 1: each draw must make another candidate right. Pass the same candidates to `story.draw`"
    if len({(one.candidates, one.question.instruction, one.asker, one.sense, one.variant) for one in tellings}) > 1:
        return "rule 2: the instruction, the asker and the candidates must not depend on the draw"
    if first.sense == "seen":
        if any(one.speech != first.speech for one in tellings):
            return "rule 3: what residents say in a `seen` thread depends on the draw"
        if any(fault not in (None, "dead") for one in tellings for _, _, fault in one.faults):
            return "rule 3: feedback tells of a fault in a `seen` thread. Only `dead` is silent"
    for telling in tellings:
        if not telling.facts or any(not 0 <= step < now for step in telling.steps):
            return "rule 6: a thread needs a step that decides it, and all its steps must come before its task"
        for fact in telling.facts:
            if (
                fact.how == "shown"
                and len(fact.steps) == 1
                and not _looks_at(telling, fact.things[0], fact.steps[0], itinerary)
            ):
                return "rule 6: a clue must rest where its step looks"
    if any(_decided_by(one) == _decided_by(other) for one, other in combinations(tellings, 2)):
        return "rule 6: two draws have the same deciding steps, so more than one candidate fits the history"
    return None


def _looks_at(telling: Telling, item: str, step: int, itinerary: Itinerary) -> bool:
    there = (stay.receptacle for stay in telling.stays if stay.item == item and stay.start <= step < stay.stop)
    return any(step in itinerary.visits.get(receptacle, ()) for receptacle in there)


def _decided_by(telling: Telling) -> object:
    steps = {step for fact in telling.facts for step in fact.steps}
    return telling.facts, [telling.speech.get(step) for step in sorted(steps)], telling.faults


def task_fault(home: Home, rehearsals: Sequence[Rehearsal]) -> str | None:
    """How one task, under these draws, breaks rule 5, or None.

    Before an error in some draw, the robot can only stand where it starts or where the instruction names, and handle
    what is there. So the draws must look alike at those places, with every compartment open that is no candidate. And
    no plan may win, or learn anything, before an action that is an error in every other draw.
    """
    first = rehearsals[0]
    if len({(own.start.at, own.start.held, own.named) for own in rehearsals}) > 1:
        return "rule 5: the task must start alike in every draw"
    for place in (first.start.at, *first.named):
        views = [_view(home, own, place) for own in rehearsals]
        if any(view != views[0] for view in views):
            return "rule 5: the task shows its draw before the deciding choice"
    for own, other in permutations(rehearsals, 2):
        state, decided = own.start, False
        for action in map(action_of, own.solution):
            if own.is_error(action, state.at):
                return "rule 5: the plan that wins the task is a memory error"
            if not decided and any(one.is_error(action, state.at) for one in rehearsals):
                if not other.is_error(action, state.at):
                    return "rule 5: the first choice of a task must decide it"
                decided = True
            state = apply(home, state, action).state
        if not decided:
            return "rule 5: the task can be won without a choice among its candidates"
    return None


def _view(home: Home, own: Rehearsal, place: str) -> object:
    free = {one.name for one in home.receptacles if one.place == place and one.name not in own.candidates}
    faults = {name: fault for name, fault in own.start.faults.items() if name not in own.candidates}
    state = State(place, own.start.spots, own.start.held, opened=frozenset(free), faults=faults)
    return snapshot(home, state), local_actions(home, state), faults
