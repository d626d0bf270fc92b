"""The life suite: days in one home, with many tasks. These names are all that a family needs."""

from emem_bench.suites.life.family import Family
from emem_bench.suites.life.plans import Question, Unfit
from emem_bench.suites.life.stock import Stock, kind_called
from emem_bench.suites.life.story import Story
from scene_builder.world.planner import Goal
from scene_builder.world.state import Fault

__all__ = ["Family", "Fault", "Goal", "Question", "Stock", "Story", "Unfit", "kind_called"]
