"""When each step was, and which steps a time in words means."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from emem_agent.actions import normalise
from emem_agent.contracts import Step
from emem_agent.emem.store import Store
from emem_agent.memories.times import Span, named_spans
from emem_agent.records import DAYS, heading

PARTS = {"night": (22, 30), "morning": (6, 10), "midday": (10, 14), "afternoon": (14, 18), "evening": (18, 22)}
_PART_WORDS = {
    "morning": "morning|breakfast|dawn|first thing",
    "midday": "midday|noon|lunch|lunchtime|middle of",
    "afternoon": "afternoon|teatime",
    "evening": "evening|tonight|last night|dinner|dinnertime|supper|dusk",
    "night": "night|midnight|overnight",
}
_WEEKDAY = re.compile(rf"\b({'|'.join(DAYS).lower()})\b")
_HOUR = re.compile(r"(?<![\d:])(\d\d?)(?::(\d\d)(?::\d\d)?(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b| o'clock)")
_AGO = re.compile(r"\b(\d{1,6}|an?|one|two|three|half an) (second|minute|hour)s? ago\b")
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "half an": 0.5}
_STEP = re.compile(r"\bstep (\d{1,18})\b")


@dataclass(frozen=True)
class Moment:
    """The steps from `first` to `last`. Where no step fell in it, `last` is the one before, and `first` the next."""

    first: int
    last: int
    words: str


def local(time: datetime) -> datetime:
    """What the clock on the wall showed. Habits follow that, and it lets times with and without a zone be compared."""
    return time.replace(tzinfo=None)


def part_of_day(time: datetime) -> str:
    return next((part for part, (start, end) in PARTS.items() if start <= time.hour < end), "night")


def part_named(text: str) -> str | None:
    return next((part for part, said in _PART_WORDS.items() if re.search(rf"\b(?:{said})s?\b", text.lower())), None)


def hour_named(text: str) -> timedelta | None:
    """
    >>> [str(hour_named(text)) for text in ("at 8:05", "3 pm", "7 o'clock in the evening", "shelf 2")]
    ['8:05:00', '15:00:00', '19:00:00', 'None']
    """
    if not (found := _HOUR.search(text.lower())) or int(found[1]) > 23 or int(found[2] or 0) > 59:
        return None
    half = found[3] or found[4] or ("p" if part_named(text) in ("afternoon", "evening") else "")
    hour = int(found[1]) % 12 + 12 * (half == "p") if half else int(found[1])
    return timedelta(hours=hour, minutes=int(found[2] or 0))


def span_named(text: str, now: datetime) -> Span | None:
    """The latest stretch of time that `text` may mean, which began before `now`.

    >>> [f"{edge:%a %H}" for edge in span_named("on the evening of Monday", datetime(2025, 3, 5, 9))]
    ['Mon 18', 'Mon 22']
    """
    text = re.sub(r"(?<=\d)t(?=\d)", " ", text.lower())
    if found := _AGO.search(text):
        then = now - timedelta(**{f"{found[2]}s": float(_COUNTS.get(found[1], found[1]))})
        return then, then
    today = datetime(now.year, now.month, now.day)
    hour, part = hour_named(text), part_named(text)
    start, end = (
        (hour, hour) if hour is not None else (timedelta(hours=edge) for edge in PARTS.get(part or "", (0, 24)))
    )
    weekday = _WEEKDAY.search(text)
    if "day before yesterday" in text:
        day = today - timedelta(2)
    elif dated := [span for span in named_spans(text, now - timedelta(366), now) if span[0] <= now]:
        if dated[-1][1] - dated[-1][0] > timedelta(1) and not weekday:
            return dated[-1]
        day = dated[-1][0]
        if weekday and dated[-1][1] - day > timedelta(1):
            day = today - timedelta(today.weekday() + 7 - DAYS.index(weekday[1].title()))
    elif weekday:
        day = today - timedelta((today.weekday() - DAYS.index(weekday[1].title())) % 7)
        day -= timedelta(7 * (day + start > now or (day == today and "last" in text.split())))
    elif hour is not None or part:
        day = today - timedelta(today + start > now or "last night" in text)
    else:
        return None
    return day + start, day + end


def names_a_time(text: str) -> bool:
    return bool(_STEP.search(text.lower()) or span_named(text, datetime(9000, 1, 1)))


def age_in_words(age: timedelta) -> str:
    """
    >>> age_in_words(timedelta(minutes=61)), age_in_words(timedelta(days=3, hours=2)), age_in_words(timedelta(0))
    ('61 minutes ago', '3 days ago', 'just now')
    """
    for unit, size in (("days", timedelta(1)), ("hours", timedelta(hours=1)), ("minutes", timedelta(minutes=1))):
        if age >= 2 * size:
            return f"{age // size} {unit} ago"
    return "just now"


class Clock:
    """Ages are counted back from `asked_at` if that is set, and else from the latest step."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.asked_at: datetime | None = None

    def note(self, step: Step) -> None:
        time = step.time and local(step.time).isoformat(timespec="microseconds")
        self._store.run("REPLACE INTO steps VALUES (?, ?, ?)", step.index, time, normalise(step.room))

    @property
    def now(self) -> datetime | None:
        latest = self._store.one("SELECT max(time) FROM steps WHERE time IS NOT NULL")
        return local(self.asked_at) if self.asked_at else latest and datetime.fromisoformat(latest)

    def time(self, step: int) -> datetime | None:
        text = self._store.one("SELECT time FROM steps WHERE step = ?", step)
        return datetime.fromisoformat(text) if text else None

    def room(self, step: int) -> str:
        return str(self._store.one("SELECT room FROM steps WHERE step = ?", step) or "")

    def heading(self, step: int) -> str:
        return heading(Step(step, self.room(step), "", time=self.time(step)))

    def stamp(self, step: int) -> str:
        """A step, with its time and age where there is a clock."""
        time, now = self.time(step), self.now
        age = f", {DAYS[time.weekday()]} {time:%Y-%m-%d %H:%M}, {age_in_words(now - time)}" if time and now else ""
        return f"step {step}{age}"

    def brief(self, step: int) -> str:
        time, now = self.time(step), self.now
        if not (time and now):
            return f"step {step}"
        return f"{DAYS[time.weekday()][:3]} {time:{'%H:%M' if now - time < timedelta(6) else '%m-%d %H:%M'}}"

    def moment(self, text: str) -> Moment | None:
        """None if `text` names no time, or there is no clock to find it by."""
        if found := _STEP.search(text.lower()):
            return Moment(int(found[1]), int(found[1]), f"at {found[0]}")
        if not (now := self.now) or not (span := span_named(text, now)):
            return None
        start, end = span
        words = f"{DAYS[start.weekday()]} {start:%Y-%m-%d %H:%M}"
        if start == end:
            return Moment(step := self._latest_before(start + timedelta(minutes=1)), step, f"on {words}")
        until = f"{end:%H:%M}" if end - start < timedelta(1) else f"{end:%Y-%m-%d %H:%M}"
        return Moment(self._latest_before(start) + 1, self._latest_before(end), f"from {words} to {until}")

    def _latest_before(self, time: datetime) -> int:
        latest = "SELECT step FROM steps WHERE time < ? ORDER BY time DESC, step DESC LIMIT 1"
        step = self._store.one(latest, time.isoformat(timespec="microseconds"))
        return -1 if step is None else int(step)
