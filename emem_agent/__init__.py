"""Contracts for agents, memories and models, and the EMem agent. Nothing here knows the benchmark or a simulator."""

from emem_agent.camera import PinholeCamera
from emem_agent.contracts import (
    Agent,
    Context,
    Evidence,
    Memory,
    Model,
    Perceiver,
    Prompt,
    Record,
    Seen,
    Step,
    Task,
    Trace,
    Track,
)
from emem_agent.errors import (
    ContextOverflow,
    FormatError,
    GaveUp,
    InfrastructureError,
    InputError,
    QuotaExhausted,
    RequestRefused,
)

__all__ = [
    "Agent",
    "Context",
    "ContextOverflow",
    "Evidence",
    "FormatError",
    "GaveUp",
    "InfrastructureError",
    "InputError",
    "Memory",
    "Model",
    "Perceiver",
    "PinholeCamera",
    "Prompt",
    "QuotaExhausted",
    "Record",
    "RequestRefused",
    "Seen",
    "Step",
    "Task",
    "Trace",
    "Track",
]
