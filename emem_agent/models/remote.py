"""Any OpenAI-compatible server. The `openai` client carries requests; retries and the reading of errors are ours."""

import base64
import io
import json
import logging
import random
from dataclasses import replace
from time import monotonic, sleep
from typing import Any
from urllib.parse import parse_qsl

import openai
from PIL.Image import Image
from pydantic import BaseModel, Field

from emem_agent.errors import ContextOverflow, InfrastructureError, InputError, QuotaExhausted
from emem_agent.models.client import Reply, Request
from emem_agent.models.keys import Key
from emem_agent.models.messages import chat_messages, prompt_images, reply_schema, without_system
from emem_agent.models.refusals import Cause, Refusal, read_refusal
from emem_agent.models.spec import ModelSpec
from emem_agent.models.truncation import TruncationCheck
from emem_agent.models.usage import estimate_tokens, text_tokens

_LOG = logging.getLogger(__name__)
_OPENAI = "https://api.openai.com/v1"
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 1.0, 30.0, 120.0
_CONNECT_SECONDS = 10.0
_QUOTED_CHARACTERS = 400
_ERRORS: dict[Cause, tuple[type[Exception], str]] = {
    "quota": (QuotaExhausted, "the quota at {address} is spent. Run the same command again once it is renewed"),
    "key": (QuotaExhausted, "{address} refused the key. Set a valid one in {variable}"),
    "overflow": (ContextOverflow, "the prompt does not fit the model's context"),
    "image_limit": (
        ContextOverflow,
        "the server allows too few images in a prompt. For vLLM, raise --limit-mm-per-prompt",
    ),
    "no_vision": (InputError, "--model {name} takes no images. Use a vision model, or --track captioned"),
    "model": (InputError, "--model {name}: {address} has no such model"),
    "path": (InputError, "--base-url: {address} has no chat completions for {name}. Most addresses end in /v1"),
    "unreachable": (InfrastructureError, "cannot reach {address}. Check --base-url, and that the server is running"),
    "passing": (InfrastructureError, "{address} gave no usable answer, and the retries are used up"),
    "other": (InfrastructureError, "{address} refused the request"),
}


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None


class RemoteClient:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self._key = Key(spec)
        self._address, _, query = (spec.base_url or _OPENAI).partition("?")
        self._openai = openai.OpenAI(
            api_key="none",
            base_url=self._address,
            default_headers=self._key.header(),
            default_query=dict(parse_qsl(query)),
            timeout=openai.Timeout(spec.timeout, connect=min(spec.timeout, _CONNECT_SECONDS)),
            max_retries=0,
        )
        self._refused: set[str] = set()
        self._refused_schemas: set[type[BaseModel] | None] = set()
        self._check = TruncationCheck(self._send)
        self._jitter = random.Random()

    def send(self, request: Request) -> Reply:
        return self._check(request, self._send(request))

    def _send(self, request: Request) -> Reply:
        images = [_data_url(image) for image in prompt_images(request.prompt)]
        known = self._refused | ({"response_format"} if request.reply in self._refused_schemas else set())
        refused, failures = set(known), 0
        while True:
            outcome = self._attempt(request, self._body(request, images, refused))
            if isinstance(outcome, Reply):
                self._learn(refused - known, request)
                return outcome
            if outcome.field and outcome.field not in refused:
                refused.add(outcome.field)
                continue
            if outcome.cause == "passing" and (outcome.wait or 0) > _LONGEST_WAIT:
                outcome = replace(outcome, cause="quota", message=f"retry in {outcome.wait:.0f} s; {outcome.message}")
            retries = {"passing": self.spec.retries, "unreachable": self.spec.retries if request.patient else 0}
            if failures >= retries.get(outcome.cause, 0):
                raise self._error(outcome)
            backoff = min(_LONGEST_BACKOFF, _FIRST_WAIT * 2 ** min(failures, 10)) * self._jitter.uniform(0.5, 1)
            sleep(backoff if outcome.wait is None else outcome.wait)
            failures += 1

    def _learn(self, fields: set[str], request: Request) -> None:
        """Called after a success, which shows that the fields were to blame. A schema is refused on its own merits."""
        for field in fields:
            if field == "response_format":
                self._refused_schemas.add(request.reply)
            else:
                self._refused.add(field)
        if "temperature" in fields:
            _LOG.warning("%s refuses a temperature, so it samples at its own default", self.spec.name)

    def _body(self, request: Request, images: list[str], refused: set[str]) -> dict[str, Any]:
        spec, prompt, shown = self.spec, request.prompt, request.reply
        if "system" in refused:
            prompt, shown = without_system(prompt, shown), None
        messages = chat_messages(prompt, shown, vision=bool(images))
        urls = iter(images)
        for message in messages:
            blocks = message["content"]
            if isinstance(blocks, list):
                message["content"] = (
                    blocks[0]["text"]
                    if message["role"] == "system"
                    else [
                        {"type": "image_url", "image_url": {"url": next(urls)}} if block["type"] == "image" else block
                        for block in blocks
                    ]
                )
        optional: dict[str, Any] = {"temperature": spec.temperature, "seed": spec.seed}
        optional["reasoning_effort"] = spec.reasoning_effort
        if request.reply and spec.constrain:
            schema = {"name": "reply", "schema": reply_schema(request.reply)}
            optional["response_format"] = {"type": "json_schema", "json_schema": schema}
        # The older name goes first: those who need the newer say so, while Ollama would ignore it.
        cap = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body = {"model": spec.model, "messages": messages, cap: prompt.max_tokens + spec.reasoning_tokens}
        return body | {name: value for name, value in optional.items() if value is not None and name not in refused}

    def _attempt(self, request: Request, body: dict[str, Any]) -> Reply | Refusal:
        """Returns a failure rather than raising it, so that no exception is chained to one that holds the key."""
        start = monotonic()
        try:
            raw = self._openai.post("/chat/completions", cast_to=bytes, body=body)
        except openai.APIStatusError as error:
            refusal = read_refusal(error.status_code, error.response.text, error.response.headers)
            return Reply("", capped=True, counted=False) if refusal.cause == "no_room" else refusal
        except openai.APIConnectionError as error:
            failure = type(error.__cause__ or error).__name__
            detail = f"{failure}: {error.__cause__ or error}"
            if failure == "ReadTimeout":
                detail = f"no reply in {self.spec.timeout:g} s; see --option model.timeout"
            return Refusal("unreachable" if failure.startswith("Connect") else "passing", detail)
        seconds = round(monotonic() - start, 4)
        text = raw.decode(errors="replace")
        try:
            completion = _Completion.model_validate(json.loads(text))
        except (ValueError, RecursionError):
            return read_refusal(200, text, {})
        return self._reply(request, completion, seconds)

    def _reply(self, request: Request, completion: _Completion, seconds: float) -> Reply | Refusal:
        choice, counts = completion.choices[0], completion.usage or _Counts()
        if choice.finish_reason in ("error", "abort"):
            return Refusal("passing", "the server broke off its reply")
        content = (choice.message and choice.message.content) or ""
        if isinstance(content, list):
            content = "".join(str(block.get("text", "")) for block in content if block.get("type") == "text")
        # Half of a surrogate pair could not be written to a journal.
        text = self._key.strike_from_reply(content).encode(errors="replace").decode()
        capped = choice.finish_reason == "length"
        if not counts.prompt_tokens:
            estimate = estimate_tokens(request.prompt, request.reply)
            return Reply(text, estimate, counts.completion_tokens or text_tokens(text), seconds, capped, counted=False)
        # Gemini bills reasoning, but shows it only in the total.
        written = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - counts.prompt_tokens)
        return Reply(text, counts.prompt_tokens, written, seconds, capped)

    def _error(self, refusal: Refusal) -> Exception:
        kind, advice = _ERRORS[refusal.cause]
        advice = advice.format(address=self._address, variable=self.spec.key_variable, name=self.spec.name)
        said = "".join(filter(str.isprintable, self._key.strike_from_error(refusal.message)))
        return kind(f"{advice} ({said[:_QUOTED_CHARACTERS]})")


def _data_url(image: Image) -> str:
    """Lossless, so that a served model sees the pixels that a local one does."""
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
