"""The one way from a prompt to chat messages. Servers, local models and training all go through it."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypedDict

from emem_agent.contracts import Prompt

if TYPE_CHECKING:
    from PIL.Image import Image
    from pydantic import BaseModel

_SCHEMA_MAPS = ("properties", "$defs", "patternProperties")
_SUBSCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


class ChatMessage(TypedDict):
    role: str
    content: str | list[dict[str, Any]]


def chat_messages(prompt: Prompt, reply: type[BaseModel] | None = None, *, vision: bool = True) -> list[ChatMessage]:
    """A system and a user message, as transformers' chat templates take them.

    With `vision`, content is a list in which `{"type": "image"}` stands for the next of `prompt_images`. Without, it is
    a string, which is all that a text model's template reads.

    >>> chat_messages(Prompt("act", "", ("Fetch the mug.", "You hold nothing.")), vision=False)
    [{'role': 'user', 'content': 'Fetch the mug.\\nYou hold nothing.'}]
    """
    system = system_text(prompt, reply)
    turns = [("system", (system,)), ("user", prompt.parts)] if system else [("user", prompt.parts)]
    return [ChatMessage(role=role, content=_blocks(parts) if vision else _text(parts)) for role, parts in turns]


def prompt_images(prompt: Prompt) -> list[Image]:
    """The prompt's images in order, as RGB."""
    return [part if part.mode == "RGB" else part.convert("RGB") for part in prompt.parts if not isinstance(part, str)]


def system_text(prompt: Prompt, reply: type[BaseModel] | None) -> str:
    """The system prompt, then the schema: a server that enforces a schema need not show it to the model."""
    if reply is None:
        return prompt.system
    return f"{prompt.system}\n\nReply with JSON only, following this schema:\n{_schema_text(reply)}".lstrip()


def without_system(prompt: Prompt, reply: type[BaseModel] | None) -> Prompt:
    """The same text in the user's turn, for templates that have no system role. Pass it on with no `reply`."""
    system = system_text(prompt, reply)
    return replace(prompt, system="", parts=(system + "\n", *prompt.parts)) if system else prompt


def reply_schema(reply: type[BaseModel], *, strict: bool = False) -> dict[str, Any]:
    """The schema to enforce. Its objects are closed, or a constrained model could invent keys without end.

    A `strict` one requires every property, as OpenAI's strict mode demands.
    """
    schema: dict[str, Any] = _tidy(json.loads(_schema_text(reply)), close=True, strict=strict)
    return schema


@lru_cache(maxsize=256)
def _schema_text(reply: type[BaseModel]) -> str:
    return json.dumps(_tidy(reply.model_json_schema(), close=False), separators=(",", ":"), ensure_ascii=False)


def _tidy(schema: Any, *, close: bool, strict: bool = False) -> Any:
    """Drops pydantic's titles, which repeat the names at a price."""
    if isinstance(schema, list):
        return [_tidy(item, close=close, strict=strict) for item in schema]
    if not isinstance(schema, dict):
        return schema
    tidy = {key: value for key, value in schema.items() if key != "title"}
    for key in tidy.keys() & _SCHEMA_MAPS:
        tidy[key] = {name: _tidy(value, close=close, strict=strict) for name, value in tidy[key].items()}
    for key in tidy.keys() & _SUBSCHEMAS:
        tidy[key] = _tidy(tidy[key], close=close, strict=strict)
    if close and "properties" in tidy:
        tidy.setdefault("additionalProperties", False)
    if strict and "properties" in tidy:
        tidy["required"] = list(tidy["properties"])
    if strict and tidy.get("default", "") is None:
        del tidy["default"]
    return tidy


def _blocks(parts: tuple[str | Image, ...]) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    for is_text, run in groupby((part for part in parts if part != ""), key=lambda part: isinstance(part, str)):
        alike = tuple(run)
        blocks += [{"type": "text", "text": _text(alike)}] if is_text else [{"type": "image"} for _ in alike]
    return blocks


def _text(parts: tuple[str | Image, ...]) -> str:
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) < len(parts):
        raise ValueError("a prompt with images needs vision=True")
    return "\n".join(text for text in texts if text)
