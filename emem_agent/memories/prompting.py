"""What the memories that call a model share: their prompts, the bounds on its replies, and lost writes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Annotated

import yaml
from pydantic import Field

from emem_agent.contracts import Context, Model, Prompt, Record, Trace
from emem_agent.errors import FormatError, InputError, RequestRefused
from emem_agent.events import LostWriteEvent

# The bounds are in the schema, where they stop a small model from running on, but a longer reply is still read.
Phrase = Annotated[str, Field(json_schema_extra={"maxLength": 60})]
Sentence = Annotated[str, Field(json_schema_extra={"maxLength": 240})]
Passage = Annotated[str, Field(json_schema_extra={"maxLength": 600})]


@cache
def _systems() -> dict[str, str]:
    return dict(yaml.safe_load(files("emem_agent.memories").joinpath("prompts.yaml").read_text("utf-8")))


def prompt(name: str, purpose: str, material: str, max_tokens: int = 512) -> Prompt:
    return Prompt(purpose, _systems()[name], (material,), max_tokens)


def numbered(texts: Iterable[str]) -> str:
    return "\n".join(f"[{number}] {text}" for number, text in enumerate(texts, 1))


def places(numbers: Iterable[int], count: int) -> list[int]:
    """The places that a model's numbers point to, less repeats and any that it made up."""
    return [number - 1 for number in dict.fromkeys(numbers) if 1 <= number <= count]


def required_model(context: Context | None, memory: str) -> Model:
    if context is None or context.model is None:
        raise InputError(f"`memory={memory}` needs a model to write its memories: give `model`")
    return context.model


@contextmanager
def tracing_loss(trace: Trace, records: Iterable[Record]) -> Iterator[None]:
    """A reply on these records that is unreadable or refused ends the block, and is traced as a lost write."""
    try:
        yield
    except (FormatError, RequestRefused) as error:
        steps = [record.step.index for record in records if record.step]
        trace("lost_write", **LostWriteEvent(steps=steps, reason=str(error)))
