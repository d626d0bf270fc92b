"""Whole numbers as people write them."""

from contextlib import suppress
from decimal import Decimal

_MOST_DIGITS = 40


def whole_number(text: str) -> int | None:
    """The number, or None if the text is not a whole number of a sensible size.

    >>> [whole_number(text) for text in ("010", "5e7", "2.0", "50_000", "0x1f", "2.5", "1e99", "nan", "yes")]
    [10, 50000000, 2, 50000, 31, None, None, None, None]
    """
    if len(text) <= _MOST_DIGITS:
        with suppress(ValueError):
            return int(text, 0)
        with suppress(ValueError, ArithmeticError):
            if abs((number := Decimal(text)).adjusted()) < _MOST_DIGITS and number == int(number):
                return int(number)
    return None
