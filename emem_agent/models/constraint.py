"""Holding a transformers model to a reply's schema, with llguidance."""

import json

import llguidance
import llguidance.hf
import numpy as np
import torch
from pydantic import BaseModel
from transformers import PreTrainedTokenizerFast

from emem_agent.errors import FormatError, InputError
from emem_agent.models.messages import reply_schema

# Free white space lets a weak model spend its whole reply on it. Keywords that llguidance lacks are passed over here,
# and checked with the rest when the reply is read.
_LAYOUT = {
    "whitespace_flexible": False,
    "item_separator": ", ?",
    "key_separator": ": ?",
    "coerce_one_of": True,
    "lenient": True,
}


class Grammars:
    """The vocabulary in llguidance's form, which takes a second to build."""

    def __init__(self, tokenizer: PreTrainedTokenizerFast, vocabulary_size: int, stops: list[int]) -> None:
        size = max(vocabulary_size, len(tokenizer))
        self._tokenizer = llguidance.hf.from_tokenizer(tokenizer, n_vocab=size, eos_token=stops)

    def constraint(self, reply: type[BaseModel]) -> "Constraint":
        # Some templates put a space before the reply, as part of its first token.
        schema = json.dumps(reply_schema(reply) | {"x-guidance": _LAYOUT})
        grammar = llguidance.LLMatcher.grammar_from_lark(f'start: " "? reply\nreply: %json {schema}')
        matcher = llguidance.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise InputError(
                f"cannot constrain replies to {reply.__name__}: {matcher.get_error()}. "
                "Decode freely with `options` model.constrain=false"
            )
        return Constraint(matcher)


class Constraint:
    """A logits processor for one reply."""

    def __init__(self, matcher: llguidance.LLMatcher) -> None:
        self._matcher = matcher
        self._started = False

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if self._started and not self._matcher.consume_token(int(input_ids[0, -1])):
            raise FormatError(f"the reply could not be held to its schema: {self._matcher.get_error()}")
        self._started = True
        # llguidance's own masking goes through torch.compile, which needs a compiler.
        bits = np.unpackbits(np.frombuffer(self._matcher.compute_bitmask(), np.uint8), bitorder="little")
        banned = torch.from_numpy(bits[: scores.shape[-1]] == 0).to(scores.device)
        return scores.masked_fill(banned, -torch.inf)
