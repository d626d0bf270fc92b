"""What the memories that call a model share: their prompts, and the bounds on its replies."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Annotated

import yaml
from pydantic import Field

from emem_agent.contracts import Context, Model, Prompt
from emem_agent.errors import InputError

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
