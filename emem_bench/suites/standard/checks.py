"""What every pair must pass, when it is made and whenever a dataset is validated."""

from collections import deque

from emem_agent import InputError
from emem_bench.env.captions import GLIMPSED, RECOGNISABLE, is_fair
from emem_bench.env.contract import LONGEST_PLAN, Environment, Pair
from emem_bench.env.wrappers import Followed
from emem_bench.suites.standard.episode import StandardEpisode
from emem_bench.suites.standard.twins import history_fault, task_fault
from scene_builder.backends.contract import Simulation
from scene_builder.world.actions import Action
from scene_builder.world.rules import apply
from scene_builder.world.state import State


class _Fault(Exception):
    pass


def pair_fault(pair: Pair[StandardEpisode], simulation: Simulation, *, sightings: bool = True) -> str | None:
    """The first thing wrong with the pair, or None. With `sightings`, the frames of seen clues are measured too."""
    try:
        one, other = (_replayed(twin, simulation if sightings else None) for twin in pair.twins)
    except (_Fault, InputError) as error:
        return str(error)
    if fault := history_fault(pair) or task_fault(pair, (one, other)):
        return fault
    return None if all(_solved(twin, simulation) for twin in pair.twins) else "the oracle cannot solve the task"


def sight_fault(pair: Pair[StandardEpisode], simulation: Simulation) -> str | None:
    """For a back end that does not repeat its frames: whether the twins' tasks, each loaded anew, look different.

    Their states are known to be alike wherever neither has erred. This looks at the start, and at each candidate's
    place if going there is no error. Each task is then solved as evaluation will load it.
    """
    home, answers = pair.twins[0].home, [twin.key.answer for twin in pair.twins]
    gotos = [Action("goto", answers[0].place_of(home, candidate)) for candidate in answers[0].candidates]
    safe = [goto for goto in gotos if not any(answer.is_error(home, goto) for answer in answers)]
    sights = []
    for twin in pair.twins:
        start, fresh = _replayed(twin, None), simulation.anew()
        sights.append([fresh.pixels(state) for state in (start, *(apply(home, start, goto).state for goto in safe))])
        if not _solved(twin, fresh, followed=True):
            return "the oracle cannot solve the task"
    for one, other in zip(*sights, strict=True):
        for name in {*one, *other}:
            fewer, more = sorted((one.get(name, 0), other.get(name, 0)))
            if (fewer < RECOGNISABLE <= more) or more - fewer > max(GLIMPSED, more // 10):
                return "twins look different before a memory error"
    return None


def _replayed(episode: StandardEpisode, simulation: Simulation | None) -> State:
    sightings = dict(episode.key.sightings)
    for index, (entry, outcome) in enumerate(zip(episode.history.steps, episode.replay(), strict=True)):
        room = episode.home.place[outcome.state.at].room
        if (entry.feedback, entry.room) != (outcome.feedback, room):
            raise _Fault(f"step {index} does not replay")
        if item := sightings.get(index):
            if outcome.state.base_of(item) != entry.action.partition(" ")[2]:
                raise _Fault("a clue is not where its step's action points")
            if simulation and not is_fair(simulation.legibility(outcome.state, item)):
                raise _Fault("a clue is too small, hidden or faint")
    return outcome.state


def _solved(episode: StandardEpisode, simulation: Simulation, *, followed: bool = False) -> bool:
    environment: Environment = episode.begin(simulation)
    environment = Followed(environment) if followed else environment
    deque(environment.history(), maxlen=0)
    moves = [environment.act(action) for action in episode.solution() if not environment.ending]
    short = len(moves) == episode.key.shortest <= LONGEST_PLAN
    return environment.ending == "goal" and short and not any(move.memory_error for move in moves)
