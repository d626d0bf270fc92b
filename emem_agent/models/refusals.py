"""What a server's error means. Servers agree on neither status nor shape, so the table reads both status and words."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from emem_agent.models.spec import SAMPLING

Cause = Literal[
    "quota",
    "key",
    "overflow",
    "image_limit",
    "no_vision",
    "no_room",
    "model",
    "path",
    "unreachable",
    "busy",  # It passes, whatever the request.
    "failed",  # It may pass, or this request may always cause it.
    "other",
    "schema",
    "this_request",
    "oversize",
]

_READ_CHARACTERS = 4000  # Of a message. Some patterns take quadratic time.
_ANY = range(200, 600)
_BAD_REQUEST = (400, 413, 422, 500, 501)
# The first row that matches decides. Spent quotas are told by code: Gemini's passing 429s use OpenAI's words.
_CAUSES: tuple[tuple[Cause, range | tuple[int, ...], str], ...] = (
    ("quota", _ANY, r"insufficient_quota|billing_hard_limit|billing_not_active|credit balance is too low"),
    ("quota", (429,), r'"quotaId":\s*"[^"]*PerDay'),
    ("quota", (402,), ""),
    ("other", (403,), r"moderation|flagged"),
    ("key", (401, 403), ""),
    ("key", (400,), r"api[ _]key (not valid|expired)|api_key_invalid|(invalid|incorrect|valid)[ _]api[ _]key"),
    ("other", (429,), r"request too large"),
    ("busy", (429,), ""),
    ("image_limit", _BAD_REQUEST, r"at most [1-9]\d* image|too many images|only supports one image|number of images"),
    (
        "overflow",
        _BAD_REQUEST,
        r"context_length_exceeded|exceed_context_size|context (length|size|window)|maximum model length|max.model.len"
        r"|prompt is too long|input token count.*exceeds",
    ),
    (
        "no_vision",
        (*_BAD_REQUEST, 404),
        r"mmproj|not (a )?multimodal|at most 0 image|image_url is only supported|unknown variant .image_url"
        r"|(not|n't|that) support (image|vision|multimodal)|image input\w* (is|are) not (supported|enabled)"
        r"|missing data required for image",
    ),
    ("no_room", (400,), r"output limit was reached"),
    ("model", (400, 404), r"model_not_found|(invalid|unknown) model|model.{0,200}(not found|not exist)|pinned to"),
    ("path", (404, 405), ""),
    ("other", (501,), ""),
    ("busy", (408, 409, 425, 503, 504, 529), ""),
    ("failed", (200, *range(500, 600)), ""),
)
_SCHEMA = (
    r"response_format|schema|grammar|structured output|guided|json mode"
    r"|too many states|contains an invalid argument|(for|invalid) format\b"  # Gemini's words, and Ollama's.
)
# Fields that a request can do without, and the words by which a server refuses each. The first that was sent goes.
_OPTIONAL = {
    "max_tokens": r"max_completion_tokens.{0,3} instead|(unsupported|unknown|unrecognized)[^.]*\bmax_tokens",
    "temperature": r"\btemperature\b.*(support|deprecated|only)|(unsupported|unknown|unrecognized).*\btemperature",
    "seed": r"\bseed\b",
    **{name: rf"\b{name}\b" for name in SAMPLING},
    "strict": rf"\bstrict\b|{_SCHEMA}",
    "response_format": _SCHEMA,
    "system": r"system (role|message)s? (is |are )?not (supported|allowed)|support .system.|developer instruction",
}


@dataclass(frozen=True)
class Refusal:
    """A failed attempt. `fields` are the optional ones that it blames, and `wait` is the server's own delay."""

    cause: Cause
    message: str
    fields: tuple[str, ...] = ()
    wait: float | None = None


def read_refusal(status: int, body: str, headers: Mapping[str, str]) -> Refusal:
    error = _error_object(body)
    message = " ".join(str(error.get("message") or error.get("detail") or body or "no details").split())
    message = message[:_READ_CHARACTERS]
    if status == 200 and isinstance(error.get("code"), int):  # Gateways report a failure upstream in this way.
        status = error["code"]
    # Some servers repeat the request in the body, and its words must not be taken for theirs.
    words = " ".join([message, *(str(error.get(key) or "")[:_READ_CHARACTERS] for key in ("code", "type", "param"))])
    words += json.dumps(error.get("details", ""))[:_READ_CHARACTERS]
    rows = (cause for cause, statuses, pattern in _CAUSES if status in statuses and re.search(pattern, words, re.I))
    cause: Cause = next(rows, "other")
    optional = _OPTIONAL if status in _BAD_REQUEST and cause in ("other", "failed") else {}
    fields = tuple(name for name, pattern in optional.items() if re.search(pattern, words, re.I))
    return Refusal(cause, f"HTTP {status}: {message}", fields, _wait(headers, words))


def _error_object(body: str) -> dict[str, Any]:
    """The error, whether it is nested under `error`, flat, in an array, a bare string, or not JSON."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    value = value[0] if isinstance(value, list) and value else value
    value = (value.get("error") or value) if isinstance(value, dict) else value
    if not isinstance(value, dict):
        return {"message": value}
    if isinstance(value.get("detail"), list):  # FastAPI's list of faults.
        faults = [f"{fault.get('loc')}: {fault.get('msg')}" for fault in value["detail"] if isinstance(fault, dict)]
        return {"message": "; ".join(faults)}
    return value


def _wait(headers: Mapping[str, str], words: str) -> float | None:
    header = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    if delay := re.search(r'"retryDelay": "(\d+(\.\d+)?)s"', words):
        return float(delay[1])
    try:
        date = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
