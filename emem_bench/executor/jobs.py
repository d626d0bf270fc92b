"""Jobs, and what the driver hears of them."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Send = Callable[[Any], None]


class Job(Protocol):
    """Pickled on its way to a worker, and may be run again if that worker is lost."""

    @property
    def key(self) -> str: ...

    def run(self, send: Send) -> Any:
        """`send` hands the driver something to keep at once. `send(None)` only shows that the job is not hung."""


@dataclass(frozen=True)
class Sent:
    key: str
    payload: Any


@dataclass(frozen=True)
class Done:
    key: str
    result: Any


@dataclass(frozen=True)
class Failed:
    """The job gave no result. It raised (`refused`, if the cause was bad input), `hung`, or `crashed` its worker."""

    key: str
    how: Literal["raised", "refused", "hung", "crashed"]
    message: str


Report = Sent | Done | Failed


class Executor(Protocol):
    def run(self, keys: Iterable[str], make: Callable[[str], Job]) -> Generator[Report, None, None]:
        """Every key ends in one `Done` or `Failed`. Closing the generator stops the workers.

        `make` is called at each start of a job, so a job that starts again can carry what it has sent so far.
        """
