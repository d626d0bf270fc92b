"""EMem: an agent with scene, spatial and event memories, and those memories as a library."""

from emem_agent.emem.agent import EMem
from emem_agent.emem.decisions import ActRequest, Decider, Query, QueryRequest, Write, WriteRequest
from emem_agent.emem.library import MemoryAnswer, RobotMemory
from emem_agent.emem.prompting import ModelDecider, prompt_for
from emem_agent.emem.rules import RuleDecider

__all__ = [
    "ActRequest",
    "Decider",
    "EMem",
    "MemoryAnswer",
    "ModelDecider",
    "Query",
    "QueryRequest",
    "RobotMemory",
    "RuleDecider",
    "Write",
    "WriteRequest",
    "prompt_for",
]
