"""How much of a plan is right, as its rollout showed or as a replay shows."""

from collections import deque
from collections.abc import Callable
from itertools import takewhile

from emem_bench.env.contract import Environment
from emem_bench.env.opening import reenact
from emem_eval.scoring.results import Result


def carried_out(result: Result, made: int, plan: list[str]) -> list[str]:
    """A plan of a successful rollout, as far as the rollout kept to it."""
    done = [move.action for move in result.moves[made:] if move.ok]
    return [one for one, _ in takewhile(lambda both: both[0] == both[1], zip(plan, done, strict=False))]


def tried_out(begin: Callable[[], Environment], result: Result, made: int, plan: list[str]) -> list[str]:
    """A plan for a state that a student reached, if from there it reaches the goal with no fault of its own.

    In a life it may also stop short, to look at a place that the task names: there any other step is a fault.
    """
    environment = begin()
    for _ in range(result.number + 1):
        deque(environment.history(), 0)
    for move in result.moves[:made]:
        reenact(environment, move)
    for taken, action in enumerate(plan, 1):
        move = environment.act(action)
        if not move.ok or move.memory_error:
            return []
        if environment.ending:
            return plan[:taken] if environment.ending == "goal" else []
    return plan if result.sense else []
