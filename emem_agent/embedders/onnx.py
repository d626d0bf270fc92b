"""The default embedder: all-MiniLM-L6-v2 through onnxruntime, with no torch."""

import logging
import os
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
BATCH = 32
_MAX_TOKENS = 256


class MiniLM:
    name = "all-MiniLM-L6-v2"

    def __init__(self) -> None:
        for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK"):
            os.environ.setdefault(variable, "1")
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Workers already fill the cores.
        self._session = onnxruntime.InferenceSession(_fetch("onnx/model.onnx"), options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str], *, query: bool = False, batch: int = BATCH) -> NDArray[np.float32]:
        """One unit vector a text. This model treats queries and documents alike."""
        vectors = np.zeros((len(texts), 384), np.float32)
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), batch):
            places = order[start : start + batch]
            encoded = self._tokenizer.encode_batch([texts[index] for index in places])
            ids = np.array([text.ids for text in encoded], np.int64)
            mask = np.array([text.attention_mask for text in encoded], np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            pooled = (self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
            vectors[places] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors


def _fetch(filename: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, filename)
    return cached if isinstance(cached, str) else str(hf_hub_download(REPOSITORY, filename))


@cache
def default_embedder() -> MiniLM | None:
    """MiniLM, downloaded on first use (90 MB), or None, with a warning, where it cannot be had."""
    try:
        return MiniLM()
    except Exception as error:  # The hub's client raises many unrelated types when offline.
        logging.getLogger(__name__).warning(
            "%s could not be loaded (%s), so memories match by words alone.", REPOSITORY, type(error).__name__
        )
        return None
