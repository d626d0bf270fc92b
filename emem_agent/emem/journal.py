"""The journal of a memory file: each step as it was given, with a model's note on it."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from emem_agent.contracts import Seen, Step
from emem_agent.emem.decisions import Note
from emem_agent.emem.store import Store
from emem_agent.errors import InputError

_PAGE = 256


class JournalEntry(NamedTuple):
    """`note` is None where the rules wrote it, since they can write it again."""

    step: Step
    note: Note | None


class _StoredStep(BaseModel):
    room: str
    action: str
    ok: bool = True
    feedback: str = ""
    speech: str = ""
    seen: tuple[Seen, ...] = ()
    place: str = ""
    time: datetime | None = None
    speaker: str = ""
    note: Note | None = None
    by_rules: bool


def encode(entry: JournalEntry) -> str:
    """Reads the text back, since an entry that could not be read would spoil the file."""
    try:
        stored = _StoredStep.model_validate({**vars(entry.step), "note": entry.note, "by_rules": entry.note is None})
        text = stored.model_dump_json(exclude_defaults=True, warnings=False)
        _StoredStep.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"step {entry.step.index}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise InputError(f"step {entry.step.index}: {error}") from error
    return text


class StepJournal:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def last(self) -> int | None:
        index: int | None = self._store.one("SELECT max(step) FROM entries")
        return index

    @property
    def next_index(self) -> int:
        """The indices of forgotten steps are not used again."""
        last = self.last
        return max(int(self._store.setting("next_index", 0)), 0 if last is None else last + 1)

    def put(self, index: int, text: str) -> None:
        self._store.run("REPLACE INTO entries VALUES (?, ?)", index, text)

    def remove(self, index: int) -> None:
        self._store.set("next_index", self.next_index)
        self._store.run("DELETE FROM entries WHERE step = ?", index)

    def __getitem__(self, index: int) -> JournalEntry:
        return self._decode(index, self._store.one("SELECT entry FROM entries WHERE step = ?", index) or "")

    def __iter__(self) -> Iterator[JournalEntry]:
        """A page at a time, so that entries may be changed on the way."""
        after = -(2**63)
        while page := self._store.rows("SELECT * FROM entries WHERE step > ? ORDER BY step LIMIT ?", after, _PAGE):
            after = page[-1][0]
            yield from (self._decode(index, text) for index, text in page)

    def _decode(self, index: int, text: str) -> JournalEntry:
        try:
            stored = _StoredStep.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"{self._store.path}: step {index} is damaged: {error.errors()[0]['msg']}") from error
        fields = {name: value for name, value in stored if name not in ("note", "by_rules")}
        return JournalEntry(Step(index, **fields), None if stored.by_rules else stored.note)
