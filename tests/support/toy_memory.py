"""Embedders and models for testing memories with no download. They prove mechanisms, never a score."""

import re
import zlib

import numpy as np

from emem_agent import Context
from emem_agent.memories.words import FUNCTION_WORDS, terms


class Hashed:
    """Texts are alike only by the stems that they share."""

    size = 512

    def embed(self, texts, *, query=False):
        vectors = np.zeros((len(texts), self.size), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in terms(text, FUNCTION_WORDS):
                vector[zlib.crc32(term.encode()) % self.size] += 1
        return vectors


class Synonyms(Hashed):
    """Knows that a hound is a dog, and has vectors of another size."""

    size = 384

    def embed(self, texts, *, query=False):
        return super().embed([text.replace("hound", "dog") for text in texts])


HASHED, SYNONYMS = "toy_memory:Hashed", "toy_memory:Synonyms"


def context(model=None, embedder=HASHED, trace=lambda event, **fields: None, **settings):
    options = {f"memory.{key}": str(value) for key, value in settings.items()}
    return Context(model, {"embedder": embedder, **options}, trace=trace)


def cited(found):
    return [record.id for piece in found for record in piece.records]


def turns_of(material):
    return re.findall(r"^\[\d+\] (.*)$", material, re.MULTILINE)


def plain_reply(kind, material):
    """What a diligent model with no imagination would say."""
    turns = turns_of(material)
    facts = [{"text": text, "turns": [n], "entity": "", "bridges": []} for n, text in enumerate(turns, 1)]
    return {
        "Cuts": {"starts": []},
        "Reading": {"topic": "life", "profile": "", "facts": facts, "horizons": []},
        "Digest": {"summary": material[:300], "keywords": material.split()[:15]},
        "Kept": {"keep": [1, 2, 3, 4, 5]},
    }[kind]


class Scribe:
    """A model. Each of `changes` takes the material of one kind of reply, and gives fields in place of the plain."""

    def __init__(self, **changes):
        self.changes, self.asked = changes, []

    def ask(self, prompt, reply):
        kind, (material,) = reply.__name__, prompt.parts
        self.asked.append((kind, material))
        return reply.model_validate(plain_reply(kind, material) | self.changes.get(kind, lambda _: {})(material))
