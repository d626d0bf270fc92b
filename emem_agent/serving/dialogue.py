"""The tools of a served `Verbatim` memory. Their docstrings are what a client's model reads."""

from datetime import datetime
from typing import Annotated
from uuid import uuid4

from pydantic import Field

from emem_agent.contracts import Record
from emem_agent.memories.verbatim import Verbatim


class DialogueTools:
    """A memory of conversations, which keeps every turn as it was said."""

    def __init__(self, memory: Verbatim) -> None:
        self._memory = memory

    def write(
        self,
        text: Annotated[str, Field(pattern=r"\S")],
        speaker: str = "",
        session: str = "",
        time: datetime | None = None,
        id: str = "",
    ) -> str:
        """Remember one turn of a conversation. `session` names the conversation. `time` is now unless given.

        With an `id` of your own, writing the same turn again does nothing.
        """
        record = Record(id or uuid4().hex[:12], text, time or datetime.now(), session, speaker)
        self._memory.write(record)
        return f"Kept as {record.id}."

    def ask(self, question: str, k: Annotated[int, Field(ge=1, le=50)] = 5) -> list[str]:
        """Find the `k` turns that bear most on a question, best first, each with its id, time and speaker."""
        turns = (found.records[0] for found in self._memory.search(question, k))
        return list(map(_line, turns)) or ["The memory is empty."]

    def forget(
        self,
        ids: tuple[str, ...] = (),
        person: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> str:
        """Remove turns for good: those with these `ids`, those that a `person` spoke or is named in, or a span of time.

        Give one of the three. Either end of a span may be left out. This cannot be undone.
        """
        return f"Turns removed: {self._memory.forget(ids, person=person, since=since, until=until)}."


def _line(turn: Record) -> str:
    about = (turn.id, f"{turn.time:%Y-%m-%d %H:%M}" if turn.time else "", turn.speaker)
    return f"[{', '.join(filter(None, about))}] {turn.text}"
