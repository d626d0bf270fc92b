"""The client against a real `llama-server`, which serves a text model with a context of 2,048 tokens."""

import json
import os
from dataclasses import replace

import pytest

from emem_agent import ContextOverflow, InputError, Prompt
from emem_agent.emem.decisions import Query
from emem_agent.models import ModelSpec, Request, connect, preflight

ADDRESS = os.environ.get("EMEM_TEST_LLAMA_CPP")
pytestmark = pytest.mark.skipif(not ADDRESS, reason="EMEM_TEST_LLAMA_CPP does not give the address of a llama-server")


def client(**options):
    return connect(ModelSpec.parse("openai/served", ADDRESS, {"retries": "0", **options}))


def asking(text, max_tokens=200):
    return Prompt("query", "You are a robot.", (text,), max_tokens)


@pytest.mark.parametrize("strict", ["true", "false"])
def test_a_reply_is_held_to_its_schema(strict):
    reply = client(strict=strict).send(Request(asking("Step 1: a red mug is on the table. Fetch the mug."), Query))
    Query.model_validate_json(reply.text)
    assert reply.dropped == ()
    assert strict == "false" or list(json.loads(reply.text)) == list(Query.model_fields)


def test_tokens_are_counted_in_full_even_when_the_prompt_is_cached():
    first, again = (client().send(Request(asking("Tell a long story.", 4))) for _ in range(2))
    assert (first.completion_tokens, first.capped, first.counted, first.prompt_cut) == (4, True, True, False)
    assert replace(again, seconds=0, text="") == replace(first, seconds=0, text="")


def test_a_long_prompt_is_an_overflow():
    with pytest.raises(ContextOverflow):
        client().send(Request(asking("a mug, " * 1500)))


def test_a_text_model_passes_the_check_for_text_only():
    preflight(client(), vision=False)
    with pytest.raises(InputError, match="takes no images"):
        preflight(client(), vision=True)
