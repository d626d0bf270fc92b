"""The agents that EMem is compared with. Those that use a model share its actor prompt."""

from emem_agent.baselines.full_context import FullContext
from emem_agent.baselines.memoryless import NoMemory, RandomAgent
from emem_agent.baselines.retrieve import Retrieve
from emem_agent.baselines.scripts import LastSeen, TextOnly

__all__ = ["FullContext", "LastSeen", "NoMemory", "RandomAgent", "Retrieve", "TextOnly"]
