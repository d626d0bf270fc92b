"""What twin lives must pass, when they are made and whenever a dataset is validated."""

from collections import defaultdict, deque
from typing import cast

from emem_agent import InputError
from emem_bench.env.contract import Pair
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.living import shows_clearly
from emem_bench.suites.life.proof import task_fault
from scene_builder.backends.contract import LifelikeSimulation, Simulation


def lives_fault(pair: Pair[Life], simulation: Simulation, *, sightings: bool = True) -> str | None:
    """The first thing wrong with the pair, or None. With `sightings`, the frames of seen clues are measured too."""
    a, b = pair.twins
    if a.history.requests != b.history.requests or len(a.history.steps) != len(b.history.steps):
        return "twins differ in their length or their instructions"
    told = set(a.key.told)
    for position, (one, other) in enumerate(zip(a.history.steps, b.history.steps, strict=True)):
        texts = {(step.ok, step.feedback, step.speech, step.speaker) for step in (one, other)}
        if (one.action, one.time) != (other.action, other.time) or (len(texts) > 1 and position not in told):
            return f"twins differ in the text of step {a.history.indices[position]}, which no told thread decides"
    for task, own, twin in zip(a.tasks, a.key.rehearsals, b.key.rehearsals, strict=True):
        if fault := "twins need different answers" if own.right == twin.right else task_fault(a.home, [own, twin]):
            return f"task {task.number}: {fault}"
    try:
        faults = ((sightings and _unfair(life, simulation)) or _unsolved(life, simulation) for life in pair.twins)
        return next(filter(None, faults), None)
    except InputError as error:
        return str(error)


def _unfair(life: Life, simulation: Simulation) -> str | None:
    due = defaultdict(list)
    for position, thing in (sighting for own in life.key.rehearsals for sighting in own.sightings):
        due[position].append(thing)
    for position, state in enumerate(life.replay()):
        for thing in due[position]:
            if not shows_clearly(cast(LifelikeSimulation, simulation), life.home, life.shown(position, state), thing):
                return f"step {life.history.indices[position]}: a clue is too small, hidden or faint"
    return None


def _unsolved(life: Life, simulation: Simulation) -> str | None:
    environment = life.begin(simulation)
    for task in life.tasks:
        deque(environment.history(), maxlen=0)
        for action in life.solution(task.number):
            if not environment.ending:
                environment.act(action)
        if environment.ending != "goal":
            return f"the oracle cannot solve task {task.number}"
    return None
