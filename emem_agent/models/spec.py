"""Which model to call, and how. A spec is safe to store and to send to workers: it never holds a key."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, field, fields
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from emem_agent.errors import InputError
from emem_agent.models.loose_json import load
from emem_agent.models.usage import Usage
from emem_agent.plugins import suggest

_PENALTIES = ("presence_penalty", "frequency_penalty")  # transformers has neither.
SAMPLING = ("top_p", "top_k", "min_p", "repetition_penalty", *_PENALTIES)
_PREFIX = "model."
# These move a score too, but a run that leaves them at these defaults does not list them.
_IF_SET: dict[str, Any] = dict.fromkeys(SAMPLING) | {"extra_body": {}, "strict": True}
# These go to the server unchecked. Each but the first is short for `extra_body.NAME`.
_PASSED_ON = ("extra_body", "stop", "logit_bias", "typical_p", "repeat_penalty", "length_penalty", "min_tokens")
_OWN_FIELDS = ("model", "messages", "stream", "max_tokens", "max_completion_tokens", "response_format")
_SECRETS = ("key", "api_key", "token")
_MOVES_SCORE = (
    "name",
    "weights",
    "adapter",
    "dtype",
    "temperature",
    "seed",
    "reasoning_tokens",
    "reasoning_effort",
    "constrain",
)
_SAMPLES, _SAMPLE_BYTES = 256, 16_384
_ONLY_FOR = {
    "openai": ("reasoning_effort", "timeout", "retries", "key_variable", "auth", "strict", *_PENALTIES, *_PASSED_ON),
    "hf": ("adapter", "device", "dtype"),
}
_Amount = Annotated[float, Field(ge=0)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Count = Annotated[int, Field(ge=0)]


@dataclass(frozen=True, config=ConfigDict(allow_inf_nan=False, extra="forbid", hide_input_in_errors=True))
class ModelSpec:
    """Every field after `weights` is an option `model.KEY`. `ModelSpec(**spec.to_json())` equals `spec`.

    `weights` fingerprints those in local folders, so that a model trained again in place is a different model.

    >>> spec = ModelSpec.parse("openai/my-model", "http://localhost:8000/v1", {"model.temperature": "0.7"})
    >>> spec.provider, spec.model, spec.temperature
    ('openai', 'my-model', 0.7)
    """

    name: str
    base_url: str | None = None
    weights: str | None = None
    temperature: _Amount = 0.0
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    reasoning_tokens: _Count = 0
    reasoning_effort: str | None = None
    constrain: bool = True
    adapter: str | None = None
    device: str = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 180.0
    retries: _Count = 5
    key_variable: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] = "OPENAI_API_KEY"
    auth: Literal["bearer", "basic"] = "bearer"
    input_price: _Amount | None = None
    output_price: _Amount | None = None
    top_p: _Share | None = None
    top_k: Annotated[int, Field(ge=-1)] | None = None
    min_p: _Share | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    repetition_penalty: Annotated[float, Field(gt=0)] | None = None
    extra_body: dict[str, Any] = field(default_factory=dict, hash=False)
    strict: bool = True

    @classmethod
    def parse(cls, name: str, base_url: str | None = None, options: Mapping[str, str] | None = None) -> Self:
        """Reads values given as text. Keys of `options` may keep their `model.` prefix; all must be known."""
        provider, _, model = name.strip().partition("/")
        if provider not in _ONLY_FOR or not model:
            raise InputError(
                "`model`: give openai/NAME for any OpenAI-compatible server (with `base_url`), or hf/NAME_OR_PATH"
                + (f", not {name!r}" if "://" not in name else "")
            )
        if provider == "openai":
            base_url = _address(base_url, "`base_url`") or _address(os.getenv("OPENAI_BASE_URL"), "OPENAI_BASE_URL")
        elif base_url:
            raise InputError(f"`base_url` is for openai/NAME models, but {name} runs in this process")
        settings: dict[str, Any] = {key.removeprefix(_PREFIX): value for key, value in (options or {}).items()}
        nested = {key: head for key in sorted(settings) if (head := key.partition(".")[0]) in _PASSED_ON}
        _check_keys([nested.get(key, key) for key in settings], provider)
        settings["extra_body"] = _extra_body({key: settings.pop(key) for key in nested}, settings)
        weights = _fingerprint(model, settings.get("adapter")) if provider == "hf" else None
        try:
            return cls(f"{provider}/{model}", base_url or None, weights, **settings)
        except ValidationError as error:
            # The value is not repeated: it may be a key, pasted in the wrong place.
            key, cause = error.errors()[0]["loc"][0], error.errors()[0]["msg"]
        if key == "key_variable":
            cause = "give the name of an environment variable, in capitals, and not the key itself"
        raise InputError(f"`options` {_PREFIX}{key}: {cause}")

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def model(self) -> str:
        return self.name.partition("/")[2]

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in _IF_SET or value != _IF_SET[key]}

    def score_settings(self) -> dict[str, Any]:
        """The settings that can move a score. The address is not one: a server may move while a run is paused."""
        return {key: value for key, value in self.to_json().items() if key in (*_MOVES_SCORE, *_IF_SET)}

    def cost(self, usage: Usage) -> float | None:
        """In the currency of the prices, which are per million tokens. None without prices."""
        if self.input_price is None or self.output_price is None:
            return None
        return (usage.prompt_tokens * self.input_price + usage.completion_tokens * self.output_price) / 1e6


def _check_keys(keys: list[str], provider: str) -> None:
    foreign = {key: other for other, own in _ONLY_FOR.items() if other != provider for key in own}
    known = [key for key in (*(own.name for own in fields(ModelSpec)[3:]), *_PASSED_ON[1:]) if key not in foreign]
    for key in keys:
        if key in foreign:
            raise InputError(f"`options` {_PREFIX}{key} applies only to {foreign[key]}/ models")
        if key in _SECRETS:
            raise InputError(
                f"`options` {_PREFIX}{key}: options are stored with the run. Put the key in OPENAI_API_KEY, "
                f"or name another variable with {_PREFIX}key_variable"
            )
        if key not in known:
            other = f" Any other field for the server goes in {_PREFIX}extra_body.NAME." if provider == "openai" else ""
            raise InputError(
                f"`options` {_PREFIX}{key} is unknown.{suggest(key, known)} Give one of {', '.join(known)}.{other}"
            )
    if ("input_price" in keys) != ("output_price" in keys):
        raise InputError(f"`options` {_PREFIX}input_price and {_PREFIX}output_price go together: give both")


def _extra_body(options: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    """Nests dotted keys. A value is JSON where it can be, and otherwise text.

    >>> _extra_body({"extra_body": '{"a": {"b": 1}}', "extra_body.a.c": "false", "stop": "END"}, {})
    {'a': {'b': 1, 'c': False}, 'stop': 'END'}
    """
    top: dict[str, Any] = {}
    for key, value in options.items():
        try:
            value = load(value) if isinstance(value, str) else value
        except ValueError as error:
            if value.lstrip().startswith(("{", "[")):
                raise InputError(f"`options` {_PREFIX}{key} is not valid JSON: {error}") from None
        *path, last = (key if key.startswith("extra_body") else f"extra_body.{key}").split(".")
        holder = reduce(lambda outer, name: outer.setdefault(name, {}) if isinstance(outer, dict) else None, path, top)
        if not isinstance(holder, dict) or not last or (key == "extra_body" and not isinstance(value, dict)):
            raise InputError(f'`options` {_PREFIX}{key}: give extra_body as nested objects, such as {{"top_k": 20}}')
        holder[last] = value
    body: dict[str, Any] = top.get("extra_body", {})
    for name in body:
        if name in _SECRETS:
            _check_keys([name], "openai")
        if name in _OWN_FIELDS or name in others:
            owner = f"{_PREFIX}{name}" if name in others else "the client"
            raise InputError(f"`options` {_PREFIX}extra_body may not hold {name}, which {owner} sets")
    return body


def _fingerprint(*sources: str | None) -> str | None:
    """Hashes samples from all through each file: reading 16 GB would delay every start."""
    files = [file for source in sources if source for file in sorted(Path(source).expanduser().glob("*.safetensors"))]
    digest = hashlib.sha256()
    for file in files:
        try:
            with file.open("rb") as stream:
                size = file.stat().st_size
                for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                    stream.seek(offset)
                    digest.update(stream.read(_SAMPLE_BYTES))
        except OSError as error:
            raise InputError(f"`model`: cannot read {file}: {error.strerror}") from error
    return digest.hexdigest()[:16] if files else None


def _address(url: str | None, origin: str) -> str | None:
    """Checks a base URL, which no message repeats until it is known to hold no credentials."""
    if not url or not url.strip():
        return None
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s\x00-\x1f]", url.strip()):
        raise InputError(f"{origin}: give a full address, such as http://localhost:8000/v1")
    if "@" in url or any(key != "api-version" for key, _ in parse_qsl(parts.query, keep_blank_values=True)):
        raise InputError(
            f"{origin} is stored with the run, so it may hold no credentials and no query but api-version. Put a key "
            f"in OPENAI_API_KEY; or put USER:PASSWORD there and add `options` {_PREFIX}auth=basic"
        )
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"), fragment="").geturl()
