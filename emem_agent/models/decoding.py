"""One reply of a transformers model while it is written: how its next token is chosen, and when it ends."""

import hashlib
import zlib
from typing import Any

import torch
import transformers

from emem_agent.models.constraint import Constraint
from emem_agent.models.spec import ModelSpec


class Generation:
    """`inputs` are the prompt's tensors, and `room` is the most tokens to write."""

    def __init__(
        self, spec: ModelSpec, inputs: Any, room: int, stops: list[int], constraint: Constraint | None = None
    ) -> None:
        self.inputs, self.room = inputs, room
        self.written: list[int] = []
        self._stops = stops
        self._ids = inputs["input_ids"]
        self._filters = _filters(spec, constraint)
        # Seeded by the prompt, a reply does not depend on which worker gives it, or beside what.
        seed = (spec.seed or 0) + zlib.crc32(self._ids.numpy().tobytes())
        self._chance = torch.Generator().manual_seed(seed) if spec.temperature > 0 else None

    def digest(self) -> bytes:
        """Of the prompt's tokens and pixels, and the room."""
        digest = hashlib.sha256(repr((self.room, [tensor.shape for tensor in self.inputs.values()])).encode())
        for tensor in self.inputs.values():
            digest.update(tensor.contiguous().view(torch.uint8).numpy())
        return digest.digest()

    @property
    def finished(self) -> bool:
        return len(self.written) >= self.room or any(last in self._stops for last in self.written[-1:])

    def extend(self, logits: torch.Tensor) -> None:
        """Chooses the next token from its logits, which are one row of 32-bit floats on the CPU."""
        scores = logits[None]
        for narrow in self._filters:
            scores = narrow(self._ids, scores)
        if self._chance is None:
            token = int(scores.numpy().argmax())  # Many times faster than torch's.
        else:
            token = int(torch.multinomial(scores.softmax(-1), 1, generator=self._chance))
        self._ids = torch.cat([self._ids, torch.tensor([[token]])], dim=1)
        self.written.append(token)


def _filters(spec: ModelSpec, constraint: Constraint | None) -> list[Any]:
    """In the order in which `generate` applies them."""
    filters: list[Any] = []
    if spec.repetition_penalty:
        filters.append(transformers.RepetitionPenaltyLogitsProcessor(spec.repetition_penalty))
    if constraint:
        filters.append(constraint)
    if spec.temperature > 0:
        filters.append(transformers.TemperatureLogitsWarper(spec.temperature))
        if spec.top_k and spec.top_k > 0:
            filters.append(transformers.TopKLogitsWarper(spec.top_k))
        if spec.top_p is not None and spec.top_p < 1:
            filters.append(transformers.TopPLogitsWarper(spec.top_p))
        if spec.min_p is not None:
            filters.append(transformers.MinPLogitsWarper(spec.min_p))
    return filters
