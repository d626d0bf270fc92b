"""The `mem0ai` and `telemem` packages as memories. They run on this run's model and embedder, so calls are metered."""

import importlib
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, PositiveInt

from emem_agent.contracts import Context, Evidence, Model, Prompt, Record
from emem_agent.embedders import Embedder, embedder_from
from emem_agent.embedders.cache import cache_folder
from emem_agent.errors import FormatError, InputError
from emem_agent.extras import install
from emem_agent.memories.prompting import required_model, tracing_loss
from emem_agent.models.parsing import Unreadable, read_reply
from emem_agent.options import MemoryOptions

# The packages build clients of their own, which are replaced before any call. This one could reach no other machine.
_UNUSED_CLIENT = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}}
# Mem0 resolves "yesterday" against these dates. It takes both from this machine's clock, and has no setting for them.
_DATES = re.compile(r"^(## (?:Observation|Current) Date\n)\d{4}-\d\d-\d\d$", re.MULTILINE)


class AdapterOptions(MemoryOptions):
    batch: PositiveInt | Literal["session"] = 1


class _Extracted(BaseModel):
    memory: list[dict[str, Any]]


class _Stored(BaseModel):
    stored_memories: list[dict[str, Any]]


def _import(package: str) -> ModuleType:
    if getattr(sys.modules.get("mem0.memory.telemetry"), "MEM0_TELEMETRY", False):
        raise InputError(f"`memory={package}`: mem0 was imported with telemetry on. Set MEM0_TELEMETRY=False first.")
    os.environ["MEM0_TELEMETRY"] = "False"
    os.environ.setdefault("MEM0_DIR", str(cache_folder().parent / "mem0"))
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise InputError(f"`memory={package}` needs an extra. {install(package)}") from error


class _Bridge:
    """Stands in for the package's model and embedder. It keeps their errors, which the package wraps or only logs.

    `reply` is the JSON that the package asks for. It would take a reply in a code fence for one with no memories.
    """

    def __init__(self, model: Model, embedder: Embedder, reply: type[BaseModel]) -> None:
        self._model, self._embedder, self._reply = model, embedder, reply
        self.replies_read = 0
        self._failure: Exception | None = None
        self.today = "unknown"

    def generate_response(self, messages: Sequence[Mapping[str, str]], response_format: Any = None, **_: Any) -> str:
        system = "\n\n".join(message["content"] for message in messages if message["role"] == "system")
        texts = (message["content"] for message in messages if message["role"] != "system")
        rest = tuple(_DATES.sub(rf"\g<1>{self.today}", text) for text in texts)
        text = self._keeping_errors(partial(self._model.complete, Prompt("write", system, rest, 2000)))
        return str(self._keeping_errors(partial(self._read, text)) if response_format else text)

    def _read(self, text: str) -> str:
        try:
            reply = read_reply(text, self._reply)
        except Unreadable as fault:
            raise FormatError(f"the write reply is unreadable: {fault}") from None
        self.replies_read += 1
        return json.dumps(reply.model_dump())

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text], memory_action)[0]

    def embed_batch(self, texts: Sequence[str], memory_action: str | None = None) -> list[list[float]]:
        return list(
            self._keeping_errors(partial(self._embedder.embed, texts, query=memory_action == "search")).tolist()
        )

    def _keeping_errors(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:
            self._failure = error
            raise

    def results(self, call: Callable[[], Any]) -> list[dict[str, Any]]:
        self._failure = None
        try:
            return list(call()["results"])
        finally:
            if self._failure is not None:
                raise self._failure


class _Adapter(ABC):
    package: ClassVar[str]
    reply: ClassVar[type[BaseModel]]

    def __init__(self, context: Context | None = None) -> None:
        context = context or Context()
        self.settings = AdapterOptions.of(context)
        self._bridge = _Bridge(required_model(context, self.package), embedder_from(context.options), self.reply)
        module = _import(self.package)
        store = {"path": ":memory:", "embedding_model_dims": len(self._bridge.embed("size"))}
        self._memory = module.Memory(
            self._config_class(module)(
                llm=_UNUSED_CLIENT,
                embedder=_UNUSED_CLIENT,
                history_db_path=":memory:",
                vector_store={"provider": "qdrant", "config": store},
            )
        )
        self._memory.llm = self._memory.embedding_model = self._bridge
        self._batches: list[tuple[Record, ...]] = []
        self._waiting: list[Record] = []
        self._trace, self._stored = context.trace, 0

    def write(self, record: Record) -> None:
        batch = self.settings.batch
        if batch == "session" and self._waiting and (not record.session or record.session != self._waiting[0].session):
            self._add_waiting()
        self._waiting.append(record)
        if batch != "session" and len(self._waiting) >= batch:
            self._add_waiting()

    def search(self, query: str, k: int) -> list[Evidence]:
        self._add_waiting()
        if self._batches and not self._stored:
            self._trace("note", text=f"{self.package} stored nothing: it read no memory in the model's replies.")
        if k <= 0 or not self._stored or not query.strip():
            return []
        hits = sorted(self._bridge.results(partial(self._search, query, k)), key=lambda hit: -hit["score"])
        return [
            Evidence(hit["memory"], float(hit["score"]), self._batches[hit["metadata"]["batch"]]) for hit in hits[:k]
        ]

    def _add_waiting(self) -> None:
        if self._waiting:
            # As one message: TeleMem summarises only the last, and reads the others as its context.
            messages = [{"role": "user", "content": "\n".join(record.text for record in self._waiting)}]
            self._batches.append(tuple(self._waiting))
            self._bridge.today = f"{time:%Y-%m-%d}" if (time := self._waiting[-1].time) else "unknown"
            read = self._bridge.replies_read
            with tracing_loss(self._trace, self._waiting):
                self._stored += len(self._bridge.results(partial(self._add, messages, len(self._batches) - 1)))
                if self._bridge.replies_read == read:  # TeleMem drops a summary of over 400 characters in this way.
                    raise FormatError(f"{self.package} read no summary in the model's reply")
            self._waiting = []

    @abstractmethod
    def _config_class(self, module: ModuleType) -> Any: ...

    @abstractmethod
    def _add(self, messages: list[dict[str, str]], batch: int) -> Any: ...

    @abstractmethod
    def _search(self, query: str, k: int) -> Any: ...


class Mem0(_Adapter):
    package = "mem0"
    reply = _Extracted

    def _config_class(self, module: ModuleType) -> Any:
        return module.configs.base.MemoryConfig

    def _add(self, messages: list[dict[str, str]], batch: int) -> Any:
        return self._memory.add(messages, user_id="user", metadata={"batch": batch})

    def _search(self, query: str, k: int) -> Any:
        return self._memory.search(query, top_k=k, filters={"user_id": "user"})


class TeleMem(_Adapter):
    package = "telemem"
    reply = _Stored

    def _config_class(self, module: ModuleType) -> Any:
        return module.TeleMemoryConfig

    def _add(self, messages: list[dict[str, str]], batch: int) -> Any:
        # Given a user, version 1.7.1 leaves the new turn out of its prompt. Given none, it stores what no search finds.
        # So the turn is summarised for no user, and labelled as a shared event, which every search looks at.
        return self._memory.add(messages, metadata={"batch": batch, "user_id": "events"})

    def _search(self, query: str, k: int) -> Any:
        return self._memory.search(query, limit=k)
