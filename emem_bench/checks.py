"""What every pair must pass, when it is made and whenever a dataset is validated."""

from emem_bench.environment import Environment
from emem_bench.episode import LONGEST_PLAN, Episode, Pair
from emem_bench.oracle import Oracle
from emem_bench.perception import is_fair
from emem_bench.replay import replay
from emem_bench.twins import history_fault, task_fault
from scene_builder.backends.contract import Simulation
from scene_builder.rules import ImpossibleEventError
from scene_builder.state import State


class _Fault(Exception):
    pass


def pair_fault(pair: Pair, simulation: Simulation, *, sightings: bool = True) -> str | None:
    """The first thing wrong with the pair, or None. With `sightings`, the frames of seen clues are measured too."""
    try:
        one, other = (_replayed(twin, simulation if sightings else None) for twin in pair.twins)
    except (_Fault, ImpossibleEventError) as fault:
        return str(fault)
    if fault := history_fault(pair) or task_fault(pair, (one, other)):
        return fault
    return None if all(_solved(twin, simulation) for twin in pair.twins) else "the oracle cannot solve the task"


def _replayed(episode: Episode, simulation: Simulation | None) -> State:
    sightings = dict(episode.key.sightings)
    for index, (entry, outcome) in enumerate(zip(episode.history.steps, replay(episode), strict=True)):
        room = episode.home.place[outcome.state.at].room
        if (entry.ok, entry.feedback, entry.room) != (outcome.ok, outcome.feedback, room):
            raise _Fault(f"step {index} does not replay")
        if item := sightings.get(index):
            if outcome.state.base_of(item) != entry.action.partition(" ")[2]:
                raise _Fault("a clue is not where its step's action points")
            if simulation and not is_fair(simulation.legibility(outcome.state, item)):
                raise _Fault("a clue is too small, hidden or faint")
    return outcome.state


def _solved(episode: Episode, simulation: Simulation) -> bool:
    environment, oracle = Environment(episode, simulation, "vision"), Oracle(episode)
    for step in environment.history():
        oracle.observe(step)
    while not environment.ending:
        environment.act(oracle.act(environment.task()))
    short = len(environment.moves) == episode.key.shortest <= LONGEST_PLAN
    return environment.ending == "goal" and short and not environment.memory_error
