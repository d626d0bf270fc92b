"""Any OpenAI-compatible server: retries, fields that it refuses, and telling one bad request from an outage."""

import json
import logging
import random
from dataclasses import replace
from time import monotonic, sleep
from typing import Any, TypeGuard

from PIL import Image
from pydantic import BaseModel

from emem_agent.errors import ContextOverflow, InfrastructureError, InputError, QuotaExhausted, RequestRefused
from emem_agent.models.client import Reply, Request
from emem_agent.models.completions import Completion, TokenCounts, request_body
from emem_agent.models.keys import ApiKey
from emem_agent.models.messages import prompt_images
from emem_agent.models.refusals import Cause, Refusal, read_refusal
from emem_agent.models.spec import ModelSpec
from emem_agent.models.transport import Transport
from emem_agent.models.truncation import TruncationCheck
from emem_agent.models.usage import estimate_tokens, text_tokens

MAX_REPLY_CHARACTERS = 400_000
_LOG = logging.getLogger(__name__)
_OPENAI = "https://api.openai.com/v1"
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 1.0, 30.0, 120.0
_QUOTED_CHARACTERS = 400
_CONTROL_TOKENS = 16
_SCHEMA_FIELDS = {"strict", "response_format"}
_USED_UP = (InfrastructureError, "{address} gave no usable answer, and the retries are used up")
_ERRORS: dict[Cause, tuple[type[Exception], str]] = {
    "quota": (QuotaExhausted, "the quota at {address} is spent. Run the same command again once it is renewed"),
    "key": (QuotaExhausted, "{address} refused the key. Set a valid one in {spec.key_variable}"),
    "overflow": (ContextOverflow, "the prompt does not fit the model's context"),
    "image_limit": (
        ContextOverflow,
        "the server allows too few images in a prompt. For vLLM, raise --limit-mm-per-prompt",
    ),
    "no_vision": (InputError, "`model` {spec.name} takes no images. Use a vision model, or `track=captioned`"),
    "model": (InputError, "`model` {spec.name}: {address} has no such model"),
    "path": (InputError, "`base_url`: {address} has no chat completions for {spec.name}. Most addresses end in /v1"),
    "unreachable": (InfrastructureError, "cannot reach {address}. Check `base_url`, and that the server is running"),
    "busy": _USED_UP,
    "failed": _USED_UP,
    "other": (InfrastructureError, "{address} refused the request"),
    "schema": (
        InfrastructureError,
        "{address} answers only requests without a schema. If that lasts, set `options` model.constrain=false",
    ),
    "this_request": (RequestRefused, "{address} answers other requests, but not this one"),
    "oversize": (RequestRefused, "the response from {address} is too large to read"),
}


class RemoteClient:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self._key = ApiKey(spec)
        self._transport = Transport(spec.base_url or _OPENAI, self._key.header(), spec.timeout)
        self._refused: set[str] = set()
        self._refused_schemas: dict[type[BaseModel] | None, set[str]] = {}  # Each is refused on its own merits.
        self._warned: set[str] = set()
        self._check = TruncationCheck(self._send)
        self._jitter = random.Random()

    def send(self, request: Request) -> Reply:
        return self._check(request, self._send(request))

    def _send(self, request: Request) -> Reply:
        refused = self._refused | self._refused_schemas.get(request.reply, set())
        outcome = self._insist(request, refused, self.spec.retries)
        if request.patient:
            outcome = self._diagnose(request, refused, outcome)
        if isinstance(outcome, Refusal):
            kind, advice = _ERRORS[outcome.cause]
            advice = advice.format(address=self._transport.address, spec=self.spec)
            raise kind(f"{advice} ({self._quote(outcome.message)})")
        # Only a success shows that the fields were to blame.
        self._refused |= refused - _SCHEMA_FIELDS
        self._refused_schemas.setdefault(request.reply, set()).update(refused & _SCHEMA_FIELDS)
        # A renamed token limit loses nothing, and `strict` is a part of `response_format`.
        dropped = refused - {"max_tokens", "strict" if "response_format" in refused else ""}
        for field in sorted(dropped - self._warned):
            self._warned.add(field)
            _LOG.warning("%s refuses %s, so requests go without it. That can move the score.", self.spec.name, field)
        return replace(outcome, dropped=tuple(sorted(dropped)))

    def _insist(self, request: Request, refused: set[str], retries: int = 0) -> Reply | Refusal:
        """Tries again after a failure that may pass, and adds to `refused` each field that the server names."""
        failures = 0
        while True:
            body = request_body(self.spec, request, refused)
            outcome = self._attempt(request, body)
            if isinstance(outcome, Reply):
                return outcome
            if field := next((name for name in outcome.fields if name in _droppable(body) - refused), None):
                refused.add(field)
                continue
            if outcome.cause not in ("busy", "failed", "unreachable" if request.patient else None):
                return outcome
            if (outcome.wait or 0) > _LONGEST_WAIT:
                return Refusal("quota", f"retry in {outcome.wait:.0f} s; {outcome.message}")
            if failures >= retries:
                return outcome
            backoff = min(_LONGEST_BACKOFF, _FIRST_WAIT * 2 ** min(failures, 10)) * self._jitter.uniform(0.5, 1)
            sleep(backoff if outcome.wait is None else outcome.wait)
            failures += 1

    def _diagnose(self, request: Request, refused: set[str], outcome: Reply | Refusal) -> Reply | Refusal:
        """Small control requests show what is to blame for a failure: the server, the schema, or this request."""
        if not _is_suspect(outcome):
            return outcome
        blank = [Image.new("RGB", image.size, "grey") for image in prompt_images(request.prompt)[:1]]
        control = replace(request.prompt, system="", parts=(*blank, "This is a check. Give the shortest reply."))
        plain = self._insist(Request(replace(control, max_tokens=_CONTROL_TOKENS)), refused - _SCHEMA_FIELDS)
        if isinstance(plain, Refusal):
            return plain if plain.cause in ("quota", "key") else outcome
        outcome = self._insist(request, refused)  # An outage may have just ended.
        if not _is_suspect(outcome):
            return outcome
        enforced = request.reply and self.spec.constrain and "response_format" not in refused
        if not enforced or isinstance(self._insist(Request(control, request.reply), set(refused)), Reply):
            return replace(outcome, cause="this_request")
        # Dropping the whole schema for a failure that does not name it could turn an outage into a low score.
        if self.spec.strict:
            refused.add("strict")
            outcome = self._insist(request, refused)
        return replace(outcome, cause="schema") if _is_suspect(outcome) else outcome

    def _attempt(self, request: Request, body: dict[str, Any]) -> Reply | Refusal:
        start = monotonic()
        response = self._transport.post(body)
        if isinstance(response, Refusal):
            return response
        try:
            completion = Completion.model_validate(json.loads(response.text) if response.status < 300 else None)
        except (ValueError, RecursionError):
            refusal = read_refusal(*response)
            return Reply("", capped=True, counted=False) if refusal.cause == "no_room" else refusal
        choice, counts = completion.choices[0], completion.usage or TokenCounts()
        if choice.finish_reason in ("error", "abort"):
            return Refusal("failed", "the server broke off its reply")
        # Half of a surrogate pair could not be written to a journal.
        text = choice.text(structured=bool(request.reply)).encode(errors="replace").decode()
        text = self._key.strike_from_reply(text)
        written = counts.completion_tokens or 0
        if counts.prompt_tokens:  # Gemini bills reasoning, but shows it only in the total.
            written = max(written, (counts.total_tokens or 0) - counts.prompt_tokens)
        return Reply(
            text[:MAX_REPLY_CHARACTERS],
            counts.prompt_tokens or estimate_tokens(request.prompt, request.reply),
            written if counts.prompt_tokens else written or text_tokens(text[:MAX_REPLY_CHARACTERS]),
            round(monotonic() - start, 4),
            capped=choice.finish_reason == "length" or len(text) > MAX_REPLY_CHARACTERS,
            counted=bool(counts.prompt_tokens),
            served_by=self._quote(str(completion.model or ""), is_error=False),
        )

    def _quote(self, said: str, *, is_error: bool = True) -> str:
        struck = self._key.strike_from_error(said) if is_error else self._key.strike_from_reply(said)
        return "".join(filter(str.isprintable, struck[:_QUOTED_CHARACTERS]))


def _is_suspect(outcome: Reply | Refusal) -> TypeGuard[Refusal]:
    """Whether it is a failure for which either the request or the server may be to blame."""
    return isinstance(outcome, Refusal) and outcome.cause in ("failed", "other")


def _droppable(body: dict[str, Any]) -> set[str]:
    """The fields of a body, with those of their parts that can be refused by themselves."""
    parts = {
        "strict": "strict" in body.get("response_format", {}).get("json_schema", ()),
        "system": body["messages"][0]["role"] == "system",
    }
    return {name for name, is_sent in parts.items() if is_sent} | body.keys()
