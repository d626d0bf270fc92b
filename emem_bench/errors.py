"""How work stops short."""

from typing import NoReturn

from emem_agent import InputError
from emem_bench.jobs.contract import Failed


class IncompleteError(Exception):
    """What was finished is kept, and the same command resumes."""


def stop_for(failure: Failed) -> NoReturn:
    """For work that needs every one of its jobs."""
    if failure.how == "refused":
        raise InputError(failure.message)
    raise IncompleteError(f"{failure.key} failed: {failure.message}")
