"""The one agent that is given the answer. It proves that an episode can be solved."""

from collections import deque

from emem_agent import Step, Task
from emem_bench.episode import LONGEST_PLAN, Episode
from emem_bench.replay import replay
from scene_builder.planner import plan


class Oracle:
    def __init__(self, episode: Episode) -> None:
        (last,) = deque(replay(episode), maxlen=1)
        self._plan = iter(plan(episode.home, last.state, episode.key.answer.goal, limit=LONGEST_PLAN) or ())

    def observe(self, step: Step) -> None:
        """It needs no history."""

    def act(self, task: Task) -> str:
        return str(next(self._plan, "done"))
