"""What an embedder must do."""

import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """What `load_embedder` takes."""

    @property
    def identity(self) -> str:
        """Equal for two embedders only if their documents' vectors can be mixed."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """One unit vector a text."""


def instructed(instruction: str, query: str) -> str:
    """A query with a task instruction, in LMEB's form. An embedder with a form of its own rewrites it."""
    return f"Instruct: {' '.join(instruction.split())}\nQuery: {query}"


def split_instruction(query: str) -> tuple[str | None, str]:
    """
    >>> split_instruction(instructed("Find the step", "red mug"))
    ('Find the step', 'red mug')
    """
    found = re.fullmatch(r"Instruct: ([^\n]*)\nQuery: (.*)", query, re.DOTALL)
    return (found[1], found[2]) if found else (None, query)
