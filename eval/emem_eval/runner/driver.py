"""What all runs share, whatever they score: no reply is paid for twice, and whatever stops a run, it can be resumed."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from emem_agent import InputError
from emem_agent.models import Reply, Usage
from emem_bench.jobs.contract import Executor, Failed, Job, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.interrupts import deferred_interrupts
from emem_bench.storage.files import write_atomically
from emem_bench.storage.journal import Journal

_PASSES = 2
_OUTAGE = 8  # So many infrastructure errors in a row mean that something is down.
_REPLY = TypeAdapter(Reply)


@dataclass(frozen=True)
class _DamagedJob:
    """Stands for a job whose files are damaged, so that the others can stop in good order."""

    key: str
    message: str

    def run(self, send: Send) -> None:
        raise InputError(self.message)


class Driver(ABC):
    """Takes the jobs of a claimed `folder` to their end. Jobs send each model reply, which is kept by their key."""

    def __init__(self, folder: Path, keys: Sequence[str], token_cap: int | None) -> None:
        self.folder, self.keys, self._cap = folder, keys, token_cap
        self.spent, self.paid = Usage(), dict.fromkeys(keys, Usage())
        self.served: dict[str, list[str]] = {"served_by": [], "dropped": []}
        self._halt: str | None = None
        self._refusal: str | None = None
        self._errors = 0
        for key in keys:
            for line, entry in enumerate((journal := self._replies(key)).read(), 1):
                try:
                    self._count(key, entry)
                except ValidationError as error:
                    message = f"{journal.path}: entry {line} is not a reply. Delete it to redo that one call."
                    raise InputError(message) from error

    @abstractmethod
    def pending(self) -> list[str]:
        """The keys that have no final result."""

    @abstractmethod
    def job(self, key: str, replies: list[dict[str, Any]]) -> Job:
        """`replies` are those that earlier attempts paid for."""

    @abstractmethod
    def done(self, key: str, result: Any) -> bool:
        """Takes what a job gave. True if the job has come to its end."""

    @abstractmethod
    def failed(self, failure: Failed) -> bool:
        """Takes a job that raised, hung or crashed. True if that is its end. Bad input stops the run instead."""

    def keep(self, key: str, payload: Any) -> None:
        """Takes what a job sends."""
        self._replies(key).append(payload)
        self._count(key, payload)

    def note(self) -> list[str]:
        """What is shown beside the progress."""
        return [f"{self.spent.calls:,} calls, {self.spent.tokens:,} tokens"] if self.spent.calls else []

    def watch(self, error: str | None) -> None:
        """Takes each outcome's infrastructure error, or None, and halts the run if they amount to an outage."""
        self._errors = 0 if error is None else self._errors + 1
        if self._errors == _OUTAGE:
            self.halt(f"{_OUTAGE} infrastructure errors in a row, the last being: {error}")

    def halt(self, reason: str) -> None:
        """No more jobs start. Replies that are on their way are still kept."""
        self._halt = self._halt or reason

    def capped(self) -> bool:
        return self._cap is not None and self.spent.tokens >= self._cap

    def stopped(self) -> str | None:
        """Why jobs were left, unless each was tried."""
        if self.capped() and self.pending() and not self._halt:
            return f"{self.spent.tokens:,} tokens are spent, and `token_cap` is {self._cap:,}. Raise it to go on"
        return self._halt

    def run(self, executor: Executor, label: str, *, pays: bool, kin: Callable[[str], str] = str) -> None:
        """Tries what is pending, and then what is still pending. If it `pays`, Ctrl-C waits for calls in flight."""
        (self.folder / "summary.json").unlink(missing_ok=True)  # It would call a run complete that has since grown.
        with deferred_interrupts() if pays else nullcontext(bool) as interrupted:

            def until() -> bool:
                return bool(self._halt or self._refusal) or self.capped() or interrupted()

            for _ in range(_PASSES):
                if (pending := self.pending()) and not until():
                    self._errors = 0
                    drain(
                        executor,
                        pending,
                        self._job,
                        self.done,
                        sent=self.keep,
                        failed=self._failed,
                        label=label,
                        total=len(self.keys),
                        note=lambda: f"({', '.join(self.note())})" if self.note() else "",
                        until=until,
                        kin=kin,
                    )
            if self._refusal:
                raise InputError(self._refusal)

    def write_summary(self, summary: dict[str, Any]) -> dict[str, Any]:
        write_atomically(self.folder / "summary.json", json.dumps(summary, indent=1).encode() + b"\n")
        return summary

    def _replies(self, key: str) -> Journal:
        return Journal(self.folder / "replies" / f"{key}.jsonl")

    def _job(self, key: str) -> Job:
        try:
            return self.job(key, self._replies(key).read())
        except InputError as error:
            return _DamagedJob(key, str(error))

    def _failed(self, failure: Failed) -> bool:
        if failure.how != "refused":
            return self.failed(failure)
        self._refusal = self._refusal or failure.message
        return False

    def _count(self, key: str, entry: dict[str, Any]) -> None:
        reply = _REPLY.validate_python(entry)
        usage = Usage(0 if entry.get("refused") else 1, reply.prompt_tokens, reply.completion_tokens, reply.seconds)
        self.spent, self.paid[key] = self.spent + usage, self.paid[key] + usage
        told = {"served_by": [reply.served_by], "dropped": list(reply.dropped)}
        self.served = {name: sorted({*known, *told[name]} - {""}) for name, known in self.served.items()}
