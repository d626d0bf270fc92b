import base64
import json
import logging
import traceback
from urllib.parse import quote

import pytest

from emem_agent import InfrastructureError, InputError, Prompt
from emem_agent.models import MeteredModel, ModelSpec, connect, preflight
from model_server import Response, error

KEY = "test-Zq81xVb7/Lm40+PwT6yRn25Kd"
PROMPT = Prompt("act", "", ("Hello.",))


def leaks(text):
    return any(KEY[start : start + 5] in text for start in range(5, len(KEY) - 4))


def whole_story(exception):
    assert exception.__cause__ is None
    return "".join(traceback.format_exception(exception)) + repr(exception.__context__)


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Incorrect API key provided: {KEY}."),
        error(401, f"Incorrect API key provided: {KEY[:10]}******{KEY[-5:]}."),
        error(400, f"Bad header: Bearer {KEY[:20]}..."),
        error(400, "x" * 380 + KEY),
        Response(500, f"<html>?key={quote(KEY, safe='')}</html>"),
        Response(200, {"headers": {"authorization": KEY}}),
    ],
)
def test_an_echoed_key_reaches_no_exception_or_log(server, client_with, monkeypatch, caplog, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server.answer, client = echo, client_with(retries="1")
    with pytest.raises(InfrastructureError) as running:
        MeteredModel(client).complete(PROMPT)
    with pytest.raises(InputError) as starting:
        preflight(client, vision=False)
    assert server.headers[0].get_all("Authorization") == [f"Bearer {KEY}"]
    assert not leaks(whole_story(running.value) + whole_story(starting.value) + caplog.text + repr(vars(client)))


def test_a_key_in_a_reply_reaches_no_trace_or_journal(server, client_with, monkeypatch):
    monkeypatch.setenv("MY_KEY", f" {KEY}\n")
    server.key, server.answer, kept = KEY, f"You sent {KEY}.", []
    client = client_with(key_variable="MY_KEY")
    model = MeteredModel(client, on_reply=kept.append, trace=lambda event, **fields: kept.append(fields))
    assert model.complete(PROMPT) == "You sent [key]."
    assert len(kept) == 2
    assert not leaks(json.dumps([kept, client.spec.to_json()]))


def test_a_placeholder_key_leaves_replies_alone(server, client_with, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.script("none of them")
    assert MeteredModel(client_with()).complete(PROMPT) == "none of them"


@pytest.mark.parametrize(
    ("url", "options"),
    [
        (f"http://me:{quote(KEY, safe='')}@127.0.0.1/v1", {}),
        (f"http://me:{KEY}@127.0.0.1/v1", {}),
        (f"http://me:80/{KEY}@127.0.0.1/v1", {}),
        (f"http://127.0.0.1/v1?key={KEY}", {}),
        (f"me:{KEY}@127.0.0.1", {}),
        (None, {"api_key": KEY}),
        (None, {"key_variable": KEY}),
    ],
)
def test_a_key_on_the_command_line_is_refused_and_not_repeated(url, options):
    with pytest.raises(InputError) as caught:
        ModelSpec.parse("openai/test", url, options)
    assert not leaks(whole_story(caught.value))


def test_a_password_comes_from_the_environment_too(server, client_with, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"me:{KEY}")
    encoded = base64.b64encode(f"me:{KEY}".encode()).decode()
    server.script(error(401, f"No user with {KEY} in {encoded}"))
    with pytest.raises(InputError, match=r"No user with \[key\] in \[key\]"):
        preflight(client_with(auth="basic"), vision=False)
    assert server.headers[0].get_all("Authorization") == [f"Basic {encoded}"]


def test_a_missing_or_garbled_key_is_named(client_with, monkeypatch):
    with pytest.raises(InputError, match="set OPENAI_API_KEY"):
        connect(ModelSpec.parse("openai/test"))
    with pytest.raises(InputError, match="set MY_KEY"):
        client_with(key_variable="MY_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(InputError, match="line break") as caught:
        client_with()
    assert not leaks(whole_story(caught.value))
