"""Where vectors come from. Each loads its model on first use, so a run that is wholly cached loads none."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import ArrayLike

from emem_agent.contracts import Context
from emem_agent.embedders.batches import BatchRefused
from emem_agent.embedders.onnx import BATCH, REPOSITORY, default_embedder
from emem_agent.errors import InfrastructureError, InputError, QuotaExhausted
from emem_agent.extras import install
from emem_agent.limits import LARGEST_RECORD, too_large
from emem_agent.plugins import Plugin

_TOO_LONG = re.compile(r"too (large|long)|context length", re.IGNORECASE)  # llama.cpp and Ollama say so with a 500.


class VectorSource(Protocol):
    batch: int
    """The most texts to give `encode`, unless the user says otherwise."""

    @property
    def identity(self) -> str:
        """Changes when the vectors would."""

    def encode(self, texts: Sequence[str], query: bool, prompted: bool) -> ArrayLike:
        """`prompted` says that the texts carry their prefixes already."""


class OnnxSource:
    identity = f"onnx/{REPOSITORY}"
    batch = BATCH

    def encode(self, texts: Sequence[str], query: bool, prompted: bool) -> ArrayLike:
        model = default_embedder()
        if model is None:
            raise InfrastructureError(
                f"{REPOSITORY} could not be downloaded. Connect once, or name another embedder with `embedder`."
            )
        return model.embed(texts, batch=len(texts))


class PluginSource:
    batch = 256

    def __init__(self, plugin: Plugin) -> None:
        self.identity = f"{plugin.name}@{plugin.digest}"
        self._embedder = plugin.build(Context())

    def encode(self, texts: Sequence[str], query: bool, prompted: bool) -> ArrayLike:
        vectors: ArrayLike = self._embedder.embed(texts, query=query)
        return vectors


def load_sentence_transformer(kind: str, name: str, option: str) -> Any:
    """The class `kind` of the sentence-transformers package, loaded from the hub or a folder."""
    for variable in ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK"):
        os.environ.setdefault(variable, "1")
    try:
        import sentence_transformers
    except ImportError as error:
        raise InputError(f"{option}: {name} needs an extra. {install('embedders')}") from error
    try:
        return getattr(sentence_transformers, kind)(name)
    except Exception as error:  # The hub's client and each architecture raise their own types.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"{option}: cannot load {name}: {cause}") from error


class SentenceTransformerSource:
    """A sentence-transformers model. One that we have no prompts for uses those saved with it."""

    batch = 32

    def __init__(self, name: str) -> None:
        self._name = name
        self.identity = f"hf/{name}"
        if Path(name).is_dir():  # A checkpoint that is trained further keeps its path.
            files = [file.stat() for file in Path(name).rglob("*") if file.is_file()]
            self.identity = f"{Path(name).resolve()}@{max((file.st_mtime_ns for file in files), default=0)}"

    @cached_property
    def _model(self) -> Any:
        return load_sentence_transformer("SentenceTransformer", self._name, "`embedder`")

    def encode(self, texts: Sequence[str], query: bool, prompted: bool) -> ArrayLike:
        method = self._model.encode_query if query else self._model.encode_document
        prompt = "" if prompted else None
        vectors: ArrayLike = method(list(texts), prompt=prompt, batch_size=len(texts), show_progress_bar=False)
        return vectors


class EndpointSource:
    """An OpenAI-compatible `/embeddings`."""

    batch = 64

    def __init__(self, model: str, base_url: str | None) -> None:
        import openai

        from emem_agent.models.keys import ApiKey
        from emem_agent.models.spec import ModelSpec

        try:
            spec = ModelSpec.parse(f"openai/{model}", base_url)
            self._key = ApiKey(spec)
        except InputError as error:
            message = str(error).replace("`model`", "`embedder`").replace("`base_url`", "`options` embedder.base_url")
            raise InputError(message) from None
        self._model = model
        self._client = openai.OpenAI(
            base_url=spec.base_url, api_key="none", default_headers=self._key.header(), max_retries=4, timeout=120
        )
        self.identity = f"openai/{model} at {self._client.base_url}"

    def encode(self, texts: Sequence[str], query: bool, prompted: bool) -> ArrayLike:
        import openai

        from emem_agent.models.refusals import read_refusal

        try:
            batch = [text or " " for text in texts]  # OpenAI refuses an empty text.
            with self._client.embeddings.with_streaming_response.create(
                model=self._model, input=batch, encoding_format="float"
            ) as response:
                content = self._received(response.iter_bytes())
        except openai.APIError as error:
            message = f"`embedder` {self.identity}: {self._key.strike_from_error(error.message)[:300]}"
            status = getattr(error, "status_code", 500)
            if error.code == "insufficient_quota":
                raise QuotaExhausted(message) from None
            wrong_setting = read_refusal(status, error.message, {}).cause in ("key", "model", "quota")
            if (status in (400, 413, 422) and not wrong_setting) or (status == 500 and _TOO_LONG.search(message)):
                raise BatchRefused(message) from None
            passing = status >= 500 or status in (408, 409, 429)
            raise (InfrastructureError if passing else InputError)(message) from None
        try:
            return [item["embedding"] for item in sorted(json.loads(content)["data"], key=lambda item: item["index"])]
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"`embedder` {self.identity}: the reply holds no embeddings") from error

    def _received(self, chunks: Iterable[bytes]) -> bytearray:
        content = bytearray()
        try:
            for chunk in chunks:
                content += chunk
                if len(content) > LARGEST_RECORD:
                    break
            else:
                return content
        except Exception as error:  # Which HTTP library raised it depends on the version of `openai`.
            failure = type(error).__name__
            raise InfrastructureError(f"`embedder` {self.identity}: the reply broke off ({failure})") from None
        raise too_large(f"`embedder` {self.identity}", LARGEST_RECORD, "a reply")
