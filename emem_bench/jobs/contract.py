"""Jobs, and what the driver hears of them."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, Protocol, Self

Send = Callable[[Any], None]


class Sign(Enum):
    """What a job may send besides things to keep, and besides None, which only shows that it is not hung."""

    WAITING = "on a model or a download until its next message, so that silence is not its own fault"


class Recalled(BaseException):
    """Raised by `send`, once the message has gone, to end a job at a moment when nothing paid for can be lost."""


class Job(Protocol):
    """Pickled if it goes to a worker, and may be run again if that worker is lost. It starts out `Sign.WAITING`."""

    @property
    def key(self) -> str: ...

    def run(self, send: Send) -> Any:
        """`send` hands the driver something to keep at once. `send(None)` only shows that the job is not hung.

        `send(Sign.WAITING)` returns once the driver has dealt with all that was sent before.
        """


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

    @property
    def cause(self) -> str:
        """The message without its traceback."""
        return self.message.rstrip().rpartition("\n")[2]


Report = Sent | Done | Failed


class Executor(Protocol):
    """Inside `with executor:`, workers and all that they have loaded are kept from one `run` to the next."""

    def run(
        self,
        keys: Iterable[str],
        make: Callable[[str], Job],
        until: Callable[[], object] = bool,
        kin: Callable[[str], str] = str,
        keep: Callable[[Sent], None] | None = None,
    ) -> Generator[Report, None, None]:
        """Every key ends in one `Done` or `Failed`. Closing the generator stops the workers.

        `make` is called at each start of a job, so a job that starts again can carry what it has sent so far.
        Once `until()` is true no job starts, and those that are running are recalled: they end with no report.
        Neighbouring keys with the same `kin` go to one worker, whose caches serve both, unless another would idle.
        `keep` takes each `Sent` in place of the generator, which cannot yield while a job has the calling thread.
        """

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...
