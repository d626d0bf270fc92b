"""LoCoMo, LoCoMo-Plus and LongMemEval files."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from emem_agent import InputError, Record
from emem_bench.storage.text import Id, Text, check
from emem_eval.dialogue.tasks import JudgedQuery, Pool, Problems, read_date

Items = Sequence[tuple[str, Any]]

# LMEB's names for LoCoMo's categories.
_CATEGORIES = {"1": "multi_hop", "2": "temporal_reasoning", "3": "open_domain", "4": "single_hop", "5": "adversarial"}


@dataclass(frozen=True)
class Wanted:
    """With `captions`, a turn that shares a photo ends with its caption, which LMEB's documents leave out.

    With `answers`, each question must have one, and those that have none by design are kept.
    """

    captions: bool
    answers: bool


def _answer(text: str, where: str, wanted: Wanted) -> str:
    if wanted.answers and not text:
        raise InputError(f"{where}: the field 'answer' is missing or empty")
    return text


def _as_answer(value: Any) -> Any:
    """Answers are also given as numbers, truth values and lists."""
    if isinstance(value, float) and math.isnan(value):  # As pandas writes a missing one.
        return None
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else value


_Answer = Annotated[Text, BeforeValidator(_as_answer)]


def _turn(id: str, session: int, turn: int, time: datetime | None, speaker: str, text: str) -> Record:
    """Worded as LMEB words its documents, so that scores can be set beside the published ones."""
    date = f"Data time: {time:%I:%M %p on %A %d %B, %Y} - " if time else ""
    return Record(id, f"{date}Session {session}, Turn {turn} {speaker}: {text}".strip(), time, f"D{session}", speaker)


def _date(text: Any, place: str, problems: Problems) -> datetime | None:
    time = read_date(str(text)) if text else None
    if text and time is None:
        problems.note("unreadable_dates", f"{place}: {text}")
    return time


class _Turn(BaseModel):
    speaker: Text
    dia_id: Id
    text: str = Field(coerce_numbers_to_str=True)
    blip_caption: Text = ""


class _Question(BaseModel):
    question: Id
    evidence: list[Text] = []
    category: Id = "all"
    answer: _Answer = ""
    adversarial_answer: _Answer = ""

    @field_validator("evidence", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []


class _Conversation(BaseModel):
    sample_id: Text = ""
    conversation: dict[str, Any]
    qa: list[_Question]


def read_locomo(items: Items, problems: Problems, wanted: Wanted) -> list[Pool]:
    pools = []
    for number, (where, value) in enumerate(items, 1):
        item = check(_Conversation, value, where)
        name, records = item.sample_id or f"conversation-{number}", dict[str, Record]()
        keys = [key for key in item.conversation if re.fullmatch(r"session_\d{1,100}", key)]
        for session, key in sorted((int(key.removeprefix("session_")), key) for key in keys):
            time = _date(item.conversation.get(f"{key}_date_time"), f"{name} {key}", problems)
            if not isinstance(turns := item.conversation[key] or [], list):
                raise InputError(f"{where}: {key} is not a list of turns")
            for place, said in enumerate(turns, 1):
                turn = check(_Turn, said, f"{where}, {key}, turn {place}")
                if turn.dia_id in records:
                    raise InputError(f"{where}: the dia_id {turn.dia_id!r} is used twice")
                text = turn.text
                if turn.blip_caption and wanted.captions:
                    text = f"{text.strip()} [shares a photo: {turn.blip_caption}]"
                elif turn.blip_caption:
                    problems.note("dropped_captions", f"{name}: {turn.dia_id}")
                records[turn.dia_id] = _turn(turn.dia_id, session, place, time, turn.speaker, text)
        if not records:
            raise InputError(f"{where}: the conversation has no turns under session_1, session_2 and so on")
        queries = []
        for place, question in enumerate(item.qa, 1):
            id = f"{name}/{place}"
            relevant = {turn: 1 for given in question.evidence for turn in _named(given, records, id, problems)}
            subset = _CATEGORIES.get(question.category, question.category)
            # An adversarial question's answer is the trap, except in the few that also have one that is true.
            is_trap = subset == "adversarial" and not (question.answer and question.adversarial_answer)
            answer = None if is_trap else _answer(question.answer, f"{where}, question {place}", wanted)
            queries.append(JudgedQuery(id, question.question, subset, relevant, answer=answer))
        pools.append(Pool(name, tuple(records.values()), tuple(queries)))
    return pools


def _named(given: str, records: dict[str, Record], query: str, problems: Problems) -> list[str]:
    """LoCoMo has evidence such as `D8:6; D9:17`, `D:11:26` and `D30:05`."""
    if given in records:
        return [given]
    numbers = re.findall(r"D:?(\d{1,100}):(\d{1,100})", given)
    turns = [f"D{int(session)}:{int(turn)}" for session, turn in numbers] or [given]
    if turns != [given]:
        problems.note("repaired", f"{query}: {given}")
    for turn in turns:
        if turn not in records:
            problems.note("unknown_documents", f"{query}: {turn}")
    return turns


class _Cue(BaseModel):
    cue_dialogue: Id
    trigger_query: Id
    relation_type: Id = "all"


def read_locomo_plus(items: Items, problems: Problems, wanted: Wanted) -> list[Pool]:
    """All the cues go into one memory, and each query must find its own."""
    records: dict[str, Record] = {}
    queries = []
    for number, (where, value) in enumerate(items, 1):
        cue = check(_Cue, value, where)
        record = records.setdefault(cue.cue_dialogue, Record(f"cue-{number}", cue.cue_dialogue, session=f"D{number}"))
        queries.append(JudgedQuery(f"query-{number}", cue.trigger_query, cue.relation_type, {record.id: 1}))
    return [Pool("cues", tuple(records.values()), tuple(queries))]


class _Message(BaseModel):
    role: Text
    content: Text
    has_answer: bool | None = False


class _Haystack(BaseModel):
    question_id: Id
    question_type: Id = "all"
    question: Id
    question_date: Text = ""
    answer: _Answer = ""
    haystack_sessions: list[list[_Message]] = Field(min_length=1)
    haystack_session_ids: list[Id]
    haystack_dates: list[Text]
    answer_session_ids: list[Id]


def read_longmemeval(items: Items, problems: Problems, wanted: Wanted) -> list[Pool]:
    """Sessions are numbered anew, by date: their own ids begin with `answer_` where they hold the answer."""
    pools = []
    for where, value in items:
        item = check(_Haystack, value, where)
        id = item.question_id
        if not len(item.haystack_sessions) == len(item.haystack_session_ids) == len(item.haystack_dates):
            raise InputError(f"{where}: haystack_sessions, haystack_session_ids and haystack_dates differ in length")
        if id.endswith("_abs") and not wanted.answers:
            problems.note("abstentions", id)
            continue
        times = [_date(date, id, problems) for date in item.haystack_dates]
        order = sorted(range(len(times)), key=lambda place: times[place] or datetime.min)
        records, relevant, sessions = [], {}, dict[str, str]()
        for number, place in enumerate(order, 1):
            if sessions.setdefault(item.haystack_session_ids[place], f"D{number}") != f"D{number}":
                problems.note("repeated", f"{id}: {item.haystack_session_ids[place]}")
                continue
            for turn, message in enumerate(item.haystack_sessions[place], 1):
                records.append(_turn(f"D{number}:{turn}", number, turn, times[place], message.role, message.content))
                if message.has_answer:
                    relevant[records[-1].id] = 1
        for session in item.answer_session_ids:
            if session not in sessions:
                problems.note("unknown_documents", f"{id}: {session}")
        answers = tuple(sessions.get(session, f"?{session}") for session in item.answer_session_ids)
        asked = _date(item.question_date, id, problems)
        answer = None if id.endswith("_abs") else _answer(item.answer, where, wanted)
        query = JudgedQuery(id, item.question, item.question_type, relevant, answers, time=asked, answer=answer)
        pools.append(Pool(id, tuple(records), (query,)))
    return pools
