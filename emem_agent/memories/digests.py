"""A session's summary and keywords, written by a model or drawn from its own words."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from emem_agent.memories.prompting import Passage, Phrase
from emem_agent.memories.words import FUNCTION_WORDS, words

_KEYWORDS = 40
_SUMMARY_TURNS = 5


class Digest(BaseModel):
    summary: Passage
    keywords: Annotated[list[Phrase], Field(json_schema_extra={"maxItems": 15})]


def extract(sessions: Sequence[Sequence[str]]) -> list[Digest]:
    """The keywords are a session's heaviest words by TF-IDF, and its summary is the turns that hold most weight."""
    split = [[words(turn, FUNCTION_WORDS) for turn in turns] for turns in sessions]
    spread = Counter(word for turns in split for turn in turns for word in set(turn))
    total = sum(map(len, split)) + 1
    digests = []
    for texts, turns in zip(sessions, split, strict=True):
        counts = Counter(word for turn in turns for word in turn)
        weights = {word: (1 + math.log(count)) * math.log(total / spread[word]) for word, count in counts.items()}
        held = [-math.fsum(weights[word] for word in set(turn)) for turn in turns]
        chosen = sorted(sorted(range(len(turns)), key=held.__getitem__)[:_SUMMARY_TURNS])
        keywords = sorted(weights, key=weights.__getitem__, reverse=True)[:_KEYWORDS]
        digests.append(Digest(summary=" ".join(texts[place] for place in chosen), keywords=keywords))
    return digests
