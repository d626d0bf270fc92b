"""Sending texts in batches that an embedder will take, and shortening any text that it will not."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from emem_agent.embedders.contract import Vectors
from emem_agent.errors import InputError

_SHORTEST = 128  # Characters. Every embedder reads so many, so a refusal of fewer has another cause.
_SHARE_KEPT = 2 / 3


class BatchRefused(InputError):
    """A server refused a request, and may take one with fewer or shorter texts."""


def _warn(text: str) -> None:
    logging.getLogger(__name__).warning("The embedder refused a text, so its start was embedded: %.60r", text)


# One embedder serves all the memories of a process, so it cannot hold their traces.
_LISTENER = ContextVar[Callable[[str], None]]("shortened", default=_warn)


@contextmanager
def noting_shortened(listener: Callable[[str], None]) -> Iterator[None]:
    """Inside it, `listener` is given each text that had to be shortened, in place of a warning."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


class Batches:
    """`size` falls to what the embedder takes, and stays there."""

    def __init__(self, size: int) -> None:
        self.size = size

    def encode(
        self, texts: Sequence[str], encode: Callable[[Sequence[str]], Vectors]
    ) -> Iterator[tuple[int, Vectors, bool]]:
        """For each batch: its first text's place, its vectors, and whether they are of whole texts.

        Texts must come shortest first, so that those which are too long are last.
        """
        start, size = 0, self.size
        while start < len(texts):
            batch, whole = texts[start : start + size], True
            try:
                vectors = encode(batch)
            except BatchRefused as refusal:
                if len(batch) > 1:
                    size = (len(batch) + 1) // 2
                    continue
                vectors, whole = _shortened(batch[0], encode, refusal), False
            yield start, vectors, whole
            start += len(batch)
        if texts and whole:  # Otherwise it was a text that was refused, and not their number.
            self.size = size


def _shortened(text: str, encode: Callable[[Sequence[str]], Vectors], refusal: BatchRefused) -> Vectors:
    length = len(text)
    while (length := int(length * _SHARE_KEPT)) >= _SHORTEST:
        try:
            vectors = encode([text[:length]])
        except BatchRefused:
            continue
        _LISTENER.get()(text)
        return vectors
    raise InputError(f"{refusal} (It refuses even the start of {text[:60]!r}.)")
