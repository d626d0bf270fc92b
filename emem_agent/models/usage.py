"""What calls used, and what a prompt is likely to use."""

import math
import re
from dataclasses import astuple, dataclass
from functools import lru_cache

from pydantic import BaseModel

from emem_agent.contracts import Prompt
from emem_agent.models.messages import system_text

# Byte-pair tokenizers give about one token to each of these.
_PIECE = re.compile(r"[A-Za-z]{1,9}|[0-9]{1,2}|[!-/:-@\[-`{-~]{1,3}|\n+|[^\x00-\x7f]")
_PATCH = 32  # Pixels to a side of one image token, in Qwen3-VL and in OpenAI's patch-based models.
_LEAST_IMAGE_TOKENS = 64
_TEMPLATE_TOKENS = 12


@dataclass(frozen=True)
class Usage:
    """`calls` includes `repairs`. `unreadable` counts replies that could not be read, repaired or not.

    >>> (Usage(calls=1, prompt_tokens=90) + Usage(calls=1, completion_tokens=10)).tokens
    100
    """

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    repairs: int = 0
    unreadable: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


@lru_cache(maxsize=1024)  # A packer measures the same evidence again for each budget.
def text_tokens(text: str) -> int:
    return len(_PIECE.findall(text))


def estimate_tokens(prompt: Prompt, reply: type[BaseModel] | None = None) -> int:
    """The tokens of a prompt's text and images, and of the schema of `reply`, with no tokenizer."""
    total = _TEMPLATE_TOKENS + text_tokens(system_text(prompt, reply))
    for part in prompt.parts:
        if isinstance(part, str):
            total += text_tokens(part)
        else:
            total += max(_LEAST_IMAGE_TOKENS, math.ceil(part.width / _PATCH) * math.ceil(part.height / _PATCH))
    return total
