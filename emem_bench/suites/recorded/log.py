"""Importing a robot's own log: steps and questions in the order in which they came, beside a folder of pictures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from emem_agent import InputError, PinholeCamera
from emem_agent.actions import normalise, parse
from emem_bench.storage.files import inside
from emem_bench.suites.recorded.drafts import Draft, Recording, right_choices
from emem_bench.suites.recorded.episode import (
    WAIT,
    RecordedEntry,
    RecordedHistory,
    RecordedKey,
    RecordedQuestion,
    Verdict,
)
from emem_bench.suites.recorded.log_rows import LogRow, read_rows
from emem_bench.suites.recorded.pictures import Picture
from scene_builder.render.scene import FRAME_SIZE

_OF_A_QUESTION = {"question", "choices", "answer", "family", "evidence"}
_OF_EITHER = {"episode", "id", "speaker", "holding"}
_POSE, _OPTICS = {"x", "y", "z", "yaw"}, {"pitch", "fov"}
_USUAL_FOV = 90.0


def read_log(path: Path) -> Recording:
    return Recording("log", _drafts(path))


def _drafts(path: Path) -> Iterator[Draft]:
    episodes, name = dict[str, _Episode](), "log"
    for where, row in read_rows(path):
        if (name := row.episode or name) not in episodes:
            episodes[name] = _Episode(path.parent, where)
        episodes[name].add(row, where)
    asked = [verdict_at for episode in episodes.values() for verdict_at in episode.verdicts]
    # Recall is a mean over all tasks, in which one with no evidence would count as a miss.
    if any(own.evidence for own, _ in asked) and (lacking := [where for own, where in asked if not own.evidence]):
        raise InputError(f"{lacking[0]}: this question has no evidence. Give it for every question, or for none.")
    for name, episode in episodes.items():
        if not episode.questions:
            raise InputError(f"{episode.start}: the episode that starts here has no question")
        history = RecordedHistory(tuple(episode.steps), tuple(episode.questions))
        yield Draft(name, history, RecordedKey(name, tuple(own for own, _ in episode.verdicts)), episode.pictures)


@dataclass
class _Episode:
    """One episode's rows so far. `clock` is the latest time as it was given, with any offset."""

    folder: Path
    start: str
    steps: list[RecordedEntry] = field(default_factory=list)
    questions: list[RecordedQuestion] = field(default_factory=list)
    verdicts: list[tuple[Verdict, str]] = field(default_factory=list)
    pictures: dict[int, Picture] = field(default_factory=dict)
    named: dict[str, int] = field(default_factory=dict)
    clock: datetime | None = None

    def add(self, row: LogRow, where: str) -> None:
        given = row.model_fields_set
        if not row.question and (stray := given & _OF_A_QUESTION):
            raise InputError(f"{where}: this row has {min(stray)}, but no question")
        if given <= {"episode", "id", "speaker"}:
            raise InputError(f"{where}: this row is neither a step nor a question")
        if not row.question or given - _OF_A_QUESTION - _OF_EITHER:
            if row.id and self.named.setdefault(row.id, len(self.steps)) != len(self.steps):
                raise InputError(f"{where}: an earlier step has the id {row.id!r} too")
            self.steps.append(self._step(row, where))
        if row.question:
            self._ask(row, where)

    def _step(self, row: LogRow, where: str) -> RecordedEntry:
        before = self.steps[-1] if self.steps else RecordedEntry("home", "", "")
        room, (verb, target) = normalise(row.room) or before.room, parse(row.action)
        place = row.place or (target if verb == "goto" and row.ok else before.place if room == before.room else "")
        seen = list(row.seen)
        if row.holding and all(normalise(thing.name) != normalise(row.holding) for thing in seen):
            seen += LogRow.model_validate({"seen": [{"name": row.holding, "relation": "held"}]}).seen
        if picture := self._picture(row.picture, where):
            self.pictures[len(self.steps)] = picture
        return RecordedEntry(
            room,
            row.action or WAIT,
            row.feedback,
            row.ok,
            row.speech,
            tuple(seen),
            row.speaker if row.speech else "",
            self._time(row.time, where),
            place,
            _camera(row, picture, where),
            picture.digest if picture else "",
        )

    def _picture(self, name: str, where: str) -> Picture | None:
        try:
            path = inside(self.folder, name.replace("\\", "/")) if name else None
        except InputError as error:
            raise InputError(f"{where}: the picture {error}") from error
        return Picture.at(path, where) if path else None

    def _time(self, time: datetime | None, where: str) -> datetime | None:
        """An agent is given the hour that a clock on the wall showed."""
        if time and self.steps:
            if self.clock is None:
                raise InputError(f"{where}: this step has a time, so the first step of its episode needs one too")
            if (time.tzinfo is None) != (self.clock.tzinfo is None):
                raise InputError(f"{where}: give every time with its offset from UTC, or none")
            if time < self.clock:
                raise InputError(f"{where}: the time goes back from {self.clock} to {time}. Rows must be in order.")
        self.clock = time or self.clock
        return self.clock and self.clock.replace(tzinfo=None)

    def _ask(self, row: LogRow, where: str) -> None:
        if not self.steps:
            raise InputError(f"{where}: a question must come after a step of its episode")
        if unknown := [name for name in row.evidence if name not in self.named]:
            raise InputError(f"{where}: the evidence {unknown[0]!r} is not the id of an earlier step")
        question = RecordedQuestion(len(self.steps), row.question, tuple(row.choices), row.holding or None, row.speaker)
        evidence = tuple((step,) for step in sorted({self.named[name] for name in row.evidence}))
        right = right_choices(question, row.answer, where)
        self.questions.append(question)
        self.verdicts.append((Verdict(normalise(row.family) or "questions", right, evidence=evidence), where))


def _camera(row: LogRow, picture: Picture | None, where: str) -> PinholeCamera | None:
    if row.x is None or row.y is None or row.z is None or row.yaw is None:
        if row.model_fields_set & (_POSE | _OPTICS):
            raise InputError(
                f"{where}: a pose needs x, y, z and yaw, and {min(_POSE - row.model_fields_set)} is missing"
            )
        return None
    width, height = picture.frame_size if picture else (FRAME_SIZE, FRAME_SIZE)
    focal = round(width / 2 / math.tan(math.radians(row.fov or _USUAL_FOV) / 2), 6)
    return PinholeCamera((row.x, row.y, row.z), row.yaw, row.pitch or 0.0, focal, ((width - 1) / 2, (height - 1) / 2))
