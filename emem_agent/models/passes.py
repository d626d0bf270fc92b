"""Forward passes that serve several replies at once, with no padding.

transformers' own continuous batching takes neither images nor a constraint for each request. So the model runs as it
is, but for its attention: each reply has its own keys and values, and attends to those alone.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
import transformers
from torch.nn.functional import scaled_dot_product_attention

# Language models whose tokens meet only in plain causal attention. Others may have windows, recurrent layers or masks.
_PLAIN = ("llama", "qwen2", "qwen3", "qwen3_vl_text")
_ATTENTION = "emem_separate"
_BLOCK, _BLOCKED = 64, range(256, 1024)  # Queries at a time, and the lengths of prompt for which that pays.


@dataclass
class Past:
    """What the model has read of a prompt and its reply: keys and values by layer, with room for `capacity` tokens."""

    capacity: int
    length: int = 0
    position: int = 0  # Of the next token. With Qwen3-VL an image takes fewer positions than tokens.
    layers: dict[int, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)


_PASTS: ContextVar[Sequence[Past]] = ContextVar("pasts")


def can_share(model: Any) -> bool:
    config = model.config.get_text_config()
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type")
    return (
        config.model_type in _PLAIN
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        and rope not in ("dynamic", "longrope")  # These scale by the longest row of a batch.
        and model.is_backend_compatible()
    )


def place(inputs: Any, model: Any) -> dict[str, torch.Tensor]:
    return {name: t.to(model.device, model.dtype if t.is_floating_point() else None) for name, t in inputs.items()}


class SharedPasses:
    """Takes over a model that `can_share`. Logits are returned on the CPU, in 32 bits, for the last position only."""

    def __init__(self, model: Any) -> None:
        self._model, self._device = model, model.device
        transformers.AttentionInterface.register(_ATTENTION, _attend)
        text_only = model.config.get_text_config() is model.config
        model.set_attn_implementation(_ATTENTION if text_only else {"text_config": _ATTENTION})
        _pack_weights(model)

    def read(self, inputs: Any, room: int) -> tuple[Past, torch.Tensor]:
        """Reads one prompt. It fills a pass well enough alone, and in company it would need padding."""
        length, core = inputs["input_ids"].shape[1], self._model.base_model
        past = Past(length + room)
        if hasattr(core, "rope_deltas"):
            core.rope_deltas = None  # The model keeps those of the last prompt that had images.
        logits = self._forward([past], **place(inputs, self._model))
        past.length, past.position = length, length + int(getattr(core, "rope_deltas", None) or 0)
        return past, logits[0]

    def advance(self, pasts: Sequence[Past], tokens: Sequence[int]) -> torch.Tensor:
        """Adds a token to each past. If it fails, none is changed."""
        ids, positions = torch.tensor([tokens, [past.position for past in pasts]], device=self._device)[..., None]
        logits = self._forward(pasts, input_ids=ids, position_ids=positions)
        for past in pasts:
            past.length, past.position = past.length + 1, past.position + 1
        return logits

    def _forward(self, pasts: Sequence[Past], **inputs: torch.Tensor) -> torch.Tensor:
        before = _PASTS.set(pasts)
        try:
            logits: torch.Tensor = self._model(**inputs, use_cache=False, logits_to_keep=1).logits
        finally:
            _PASTS.reset(before)
        return logits[:, -1].float().cpu()


def _attend(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, scaling: float, **__: Any
) -> tuple[torch.Tensor, None]:
    """The tensors are rows x heads x tokens x width, with one whole prompt or with one token for each past."""
    pasts, (rows, heads, tokens, width) = _PASTS.get(), query.shape
    if not pasts[0].length:
        keys, values = (new.new_empty(1, new.shape[1], pasts[0].capacity, width) for new in (key, value))
        keys[:, :, :tokens], values[:, :, :tokens] = key, value
        pasts[0].layers[module.layer_idx] = keys, values
        return _attend_causally(query, keys[:, :, :tokens], values[:, :, :tokens], scaling).transpose(1, 2), None
    # Heads that share their keys are asked as one head with several queries, so the keys are read once.
    queries = query.reshape(rows, key.shape[1], -1, width)
    answers = []
    for past, asked, new_key, new_value in zip(pasts, queries[:, None], key[:, None], value[:, None], strict=True):
        keys, values = past.layers[module.layer_idx]
        keys.narrow(2, past.length, 1).copy_(new_key)
        values.narrow(2, past.length, 1).copy_(new_value)
        keys, values = keys.narrow(2, 0, past.length + 1), values.narrow(2, 0, past.length + 1)
        answers.append(scaled_dot_product_attention(asked, keys, values, scale=scaling))
    return torch.cat(answers).reshape(rows, 1, heads, width), None


def _attend_causally(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
    attend, tokens = partial(scaled_dot_product_attention, scale=scale, enable_gqa=True), query.shape[2]
    if not query.is_cpu or tokens not in _BLOCKED:
        return attend(query, key, value, is_causal=True)
    # On a CPU torch skips hidden keys only 512 at a time, and so does up to twice the work that it needs to.
    hidden = query.new_full((_BLOCK, tokens + _BLOCK), -torch.inf).triu(tokens + 1)
    blocks = []
    for start in range(0, tokens, _BLOCK):
        end = min(start + _BLOCK, tokens)
        mask = hidden[: end - start, tokens - start : tokens - start + end]
        blocks.append(attend(query[:, :, start:end], key[:, :, :end], value[:, :, :end], mask))
    return torch.cat(blocks, dim=2)


def native_bfloat16() -> bool:
    """Whether this CPU computes in bfloat16. Most only emulate it, many times slower than in 32 bits."""
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return bool(supported and supported())


def _pack_weights(model: Any) -> None:
    """On a CPU, torch lays a bfloat16 weight out for oneDNN at every use, which takes as long as a small batch does."""
    onednn = torch.ops.mkldnn
    if not (native_bfloat16() and hasattr(onednn, "_reorder_linear_weight") and hasattr(onednn, "_linear_pointwise")):
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.bfloat16:
            packed: Any = layer
            weight = onednn._reorder_linear_weight(layer.weight.detach(), 16)
            del packed.weight  # Frees it, and lets a plain tensor take its name.
            packed.weight, packed.forward = weight, partial(_packed_linear, weight, layer.bias)


def _packed_linear(weight: torch.Tensor, bias: torch.Tensor | None, inputs: torch.Tensor) -> Any:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")
