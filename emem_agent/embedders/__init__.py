"""Sentence embeddings: the ONNX default, any sentence-transformers model, an endpoint, or a class of your own."""

import re
from collections.abc import Mapping
from functools import lru_cache

from emem_agent.embedders.cache import CachedEmbedder
from emem_agent.embedders.contract import Embedder, instructed
from emem_agent.errors import InputError
from emem_agent.plugins import find_plugin, suggest

__all__ = ["DEFAULT", "OPTIONS", "Embedder", "embedder_from", "instructed", "load_embedder"]

DEFAULT = "all-MiniLM-L6-v2"
OPTIONS = (
    "embedder",
    "embedder.base_url",
    "embedder.query_prefix",
    "embedder.document_prefix",
    "embedder.cache",
    "embedder.batch",
)
_SHORT_NAMES = {
    "default": DEFAULT,
    "sentence-transformers/all-MiniLM-L6-v2": DEFAULT,
    "Xenova/all-MiniLM-L6-v2": DEFAULT,
    "e5-small-v2": "intfloat/e5-small-v2",
    "embeddinggemma-300m": "google/embeddinggemma-300m",
    "Qwen3-Embedding-0.6B": "Qwen/Qwen3-Embedding-0.6B",
}


def embedder_from(options: Mapping[str, str]) -> Embedder:
    """The embedder that `options` name, or the default."""
    for key in options:
        if key.startswith("embedder.") and key not in OPTIONS:
            raise InputError(f"`options` {key} is unknown.{suggest(key, list(OPTIONS))}")
    cache = options.get("embedder.cache", "true").lower()
    if cache not in ("true", "false"):
        raise InputError(f"`options` embedder.cache={cache}: give true or false")
    batch = options.get("embedder.batch")
    if batch is not None and not re.fullmatch(r"[1-9][0-9]{0,8}", batch.strip()):
        raise InputError(f"`options` embedder.batch={batch}: give a whole number, 1 or more")
    return load_embedder(
        options.get("embedder", DEFAULT),
        base_url=options.get("embedder.base_url"),
        query_prefix=options.get("embedder.query_prefix"),
        document_prefix=options.get("embedder.document_prefix"),
        cache=cache == "true",
        batch=None if batch is None else int(batch),
    )


def is_class(name: str) -> bool:
    """Whether `name` has the form `module:Class` or `file.py:Class`, so that loading it runs someone's code."""
    return not name.startswith(("openai/", "hf/")) and name.rpartition(":")[2].isidentifier() and ":" in name


def load_embedder(
    name: str = DEFAULT,
    *,
    base_url: str | None = None,
    query_prefix: str | None = None,
    document_prefix: str | None = None,
    cache: bool = True,
    batch: int | None = None,
) -> Embedder:
    """One embedder a process for each name. Its model loads when a text is first missing from the disk cache.

    `batch` is the most texts that the model is given at once.
    """
    if batch is not None and batch < 1:
        raise InputError(f"`batch`: give 1 or more, not {batch}")
    return _load(_SHORT_NAMES.get(name, name), base_url, query_prefix, document_prefix, cache, batch)


@lru_cache(maxsize=8)
def _load(
    name: str,
    base_url: str | None,
    query_prefix: str | None,
    document_prefix: str | None,
    cache: bool,
    batch: int | None,
) -> Embedder:
    from emem_agent.embedders.encoders import (
        EndpointSource,
        OnnxSource,
        PluginSource,
        SentenceTransformerSource,
        VectorSource,
    )
    from emem_agent.embedders.prefixes import Prefixes

    encoder: VectorSource
    if name == DEFAULT:
        encoder = OnnxSource()
    elif name.startswith("openai/"):
        encoder = EndpointSource(name.removeprefix("openai/"), base_url)
    elif is_class(name) or name.endswith(".py"):
        plugin = find_plugin(name, option="`embedder`", built_in={}, group="emem_bench.embedders", methods=("embed",))
        encoder, cache = PluginSource(plugin), False  # Its weights may change with no sign that we could see.
    elif name.removeprefix("hf/").strip():
        encoder = SentenceTransformerSource(name.removeprefix("hf/"))
    else:
        raise InputError("`embedder`: the name is empty")
    return CachedEmbedder(name, encoder, Prefixes.of(name, query_prefix, document_prefix), cache, batch)
