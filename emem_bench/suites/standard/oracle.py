"""The one agent that is given the answer. It proves that an episode can be solved."""

from collections import deque

from emem_agent import Step, Task
from emem_bench.env.replay import replay
from emem_bench.suites.standard.episode import LONGEST_PLAN, Episode
from scene_builder.world.planner import plan


class Oracle:
    def __init__(self, episode: Episode) -> None:
        (last,) = deque(replay(episode), maxlen=1)
        self._plan = iter(plan(episode.home, last.state, episode.key.answer.goal, limit=LONGEST_PLAN) or ())

    def observe(self, step: Step) -> None:
        """It needs no history."""

    def act(self, task: Task) -> str:
        return str(next(self._plan, "done"))
