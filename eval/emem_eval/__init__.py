"""Rollouts, metrics and reports. The functions are loaded on first use, so that importing this costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emem_eval.api import evaluate, generate, open_dataset, run_episode

__all__ = ["evaluate", "generate", "open_dataset", "run_episode"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("emem_eval.api"), name)
