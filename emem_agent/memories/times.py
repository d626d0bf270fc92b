"""Time search: how near each record lies to a date that an English query names."""

import re
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from emem_agent.memories.words import Scores

Span = tuple[datetime, datetime]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
# The most exact first. A month alone needs a preposition, since April, May and June are also people.
_DATES = (
    rf"\b{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
    rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    rf"\b(?:in|during|early|late|mid|last|(?:end|start|beginning|week|weekend) of)[ -]{_MONTH}",
    rf"\b{_YEAR}",
)
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_AGO = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)}) (day|week|month|year)s? ago\b")
_LATEST = re.compile(r"\b(latest|newest|most recent(ly)?|current(ly)?|now|last (time|seen|see|saw|left|put))\b")


def asks_for_latest(query: str) -> bool:
    return _LATEST.search(query.lower()) is not None


def named_spans(query: str, first: datetime, last: datetime, now: datetime | None = None) -> list[Span]:
    """The stretches of time that a query may mean. A date with no year may be in any from `first` to `last`.

    >>> [str(edge.date()) for edge in named_spans("Who came in May?", datetime(2023, 1, 1), datetime(2023, 9, 1))[0]]
    ['2023-05-01', '2023-06-01']
    """
    query = query.lower()
    try:
        for pattern in _DATES:
            if found := re.search(pattern, query):
                parts = found.groupdict()
                years = [int(parts["year"])] if parts.get("year") else range(first.year, last.year + 1)
                spans = (_span(year, parts.get("month"), parts.get("day")) for year in years)
                return [span for span in spans if span]
        now = now or last
        return _relative(query, datetime(now.year, now.month, now.day))
    except OverflowError:
        return []


def _span(year: int, month: str | None, day: str | None) -> Span | None:
    try:
        if month is None:
            return datetime(year, 1, 1), datetime(year + 1, 1, 1)
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        start = datetime(year, number, int(day or 1))
        return start, start + timedelta(1) if day else datetime(year + number // 12, number % 12 + 1, 1)
    except ValueError:  # No such day.
        return None


def _relative(query: str, today: datetime) -> list[Span]:
    if found := _AGO.search(query):
        unit = timedelta(_DAYS_IN[found[2]])
        noon = today + timedelta(0.5) - unit * int(_NUMBERS.get(found[1], found[1]))
        return [(noon - unit / 2, noon + unit / 2)]
    if found := re.search(r"\b(?:last|past) (week|month|year)\b", query):
        return [(today - timedelta(1.5 * _DAYS_IN[found[1]]), today)]
    if found := re.search(r"\b(yesterday|today)\b", query):
        start = today - timedelta(found[1] == "yesterday")
        return [(start, start + timedelta(1))]
    return []


def nearness(query: str, times: NDArray[np.datetime64], now: datetime | None = None) -> Scores:
    """1 within a named span, and 0 before it. It fades in the days after, when people still tell of what happened.

    Without `now`, the query is taken to be asked at the last of `times`.
    """
    scores, known = np.zeros(len(times)), times[~np.isnat(times)]
    if len(known):
        for start, end in named_spans(query, known.min().item(), known.max().item(), now):
            days_late = np.maximum((times - np.datetime64(end)) / np.timedelta64(1, "D"), 0)
            scores = np.maximum(scores, np.where(times >= np.datetime64(start), np.exp(-days_late / 3), 0))
    return scores
