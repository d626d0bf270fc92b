"""The wire format of chat completions: the body of a request, and the reply in a response."""

import base64
import io
import json
from typing import Any

from PIL.Image import Image
from pydantic import BaseModel, Field

from emem_agent.models.client import Request
from emem_agent.models.messages import chat_messages, prompt_images, reply_schema, without_system
from emem_agent.models.parsing import stalled
from emem_agent.models.spec import SAMPLING, ModelSpec

_MOST_FOR_EMPTY_FIELDS = 1024  # Tokens. A strict reply spells out every field: about 70 tokens for an empty note.


def request_body(spec: ModelSpec, request: Request, refused: set[str]) -> dict[str, Any]:
    """The request as the spec asks for it, less what the server has refused."""
    prompt, shown = request.prompt, request.reply
    if "system" in refused:
        prompt, shown = without_system(prompt, shown), None
    images = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in prompt_images(prompt)]
    messages = chat_messages(prompt, shown, vision=bool(images))
    for message in messages:
        if isinstance(blocks := message["content"], list):
            filled = [images.pop(0) if block["type"] == "image" else block for block in blocks]
            message["content"] = blocks[0]["text"] if message["role"] == "system" else filled
    optional = {name: getattr(spec, name) for name in ("temperature", "seed", "reasoning_effort", *SAMPLING)}
    limit = prompt.max_tokens + spec.reasoning_tokens
    if request.reply and spec.constrain and "response_format" not in refused:
        strict = spec.strict and "strict" not in refused
        schema: dict[str, Any] = {"name": "reply", "schema": reply_schema(request.reply, strict=strict)}
        schema |= {"strict": True} if strict else {}
        optional["response_format"] = {"type": "json_schema", "json_schema": schema}
        if schema["schema"] != reply_schema(request.reply):
            limit += min(prompt.max_tokens, _MOST_FOR_EMPTY_FIELDS)
    # The older name goes first: those who need the newer say so, while Ollama would ignore it.
    cap = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    body = {"model": spec.model, "messages": messages, cap: limit}
    optional = {name: value for name, value in optional.items() if value is not None} | spec.extra_body
    return body | {name: value for name, value in optional.items() if name not in refused}


def _data_url(image: Image) -> str:
    """Lossless, so that a served model sees the pixels that a local one does."""
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


class _Function(BaseModel):
    arguments: Any = None


class _ToolCall(BaseModel):
    function: _Function = _Function()


class _AssistantTurn(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: Any = None
    reasoning: Any = None


class _Choice(BaseModel):
    message: _AssistantTurn | None = None
    finish_reason: str | None = None

    def text(self, *, structured: bool) -> str:
        """The content. A `structured` answer may also be in a tool call, or be the last thing in the reasoning."""
        turn = self.message or _AssistantTurn()
        content = turn.content or ""
        if isinstance(content, list):
            content = "".join(str(block.get("text", "")) for block in content if block.get("type") == "text")
        if not structured:
            return content
        calls = [call.function.arguments for call in turn.tool_calls or () if call.function.arguments]
        text = "\n".join(part if isinstance(part, str) else json.dumps(part) for part in (content, *calls) if part)
        thought = turn.reasoning_content or turn.reasoning
        if text.strip() or not isinstance(thought, str):
            return text
        finished = self.finish_reason != "length" or stalled(thought)
        return thought if finished and thought.rstrip().endswith(("}", "]", "```")) else text


class TokenCounts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: TokenCounts | None = None
    model: Any = None
