import base64
import io
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from PIL import Image
from pydantic import BaseModel

from emem_agent import ContextOverflow, InfrastructureError, InputError, Prompt, QuotaExhausted
from emem_agent.models import MeteredModel, ModelSpec, Request, connect, estimate_tokens, preflight
from model_server import (
    BUSY,
    HANG_UP,
    OVERFLOW,
    QUOTA,
    REVOKED,
    Response,
    blocks,
    completion,
    error,
    images_of,
    schema_of,
    text_of,
)

PROMPT = Prompt("act", "You are a robot.", ("Fetch the mug.",), max_tokens=50)
NO_PROJECTOR = error(500, "image input is not supported - hint: you may need to provide the mmproj")
ONE_IMAGE = error(400, "At most 1 image(s) may be provided in one request.")


class Act(BaseModel):
    action: str


def asked(server):
    """How often the prompt was sent. Other requests are the client's checks of the server."""
    return sum("Fetch the mug." in text_of(request) for request in server.requests)


def gemini(status, message, *details):
    return Response(status, [{"error": {"code": status, "message": message, "details": details}}])


def test_images_arrive_in_place_and_unchanged(server, client_with):
    frames = [Image.effect_noise((9, 7), 80), Image.new("RGBA", (4, 4), "blue")]
    client_with().send(Request(Prompt("act", "System.", ("One", "two", frames[0], "three", frames[1]))))
    (request,) = server.requests
    assert [block.get("text") for block in blocks(request)] == ["System.", "One\ntwo", None, "three", None]
    for url, frame in zip(images_of(request), frames, strict=True):
        sent = Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,"))))
        assert sent.tobytes() == frame.convert("RGB").tobytes()


def test_the_schema_is_shown_whether_or_not_it_is_enforced(server, client_with):
    client_with().send(Request(PROMPT, Act))
    client_with(constrain="false").send(Request(PROMPT, Act))
    assert [schema_of(request) is not None for request in server.requests] == [True, False]
    assert all('{"action":{"type":"string"}}' in text_of(request) for request in server.requests)


def test_refused_fields_are_learned_once(server, client_with):
    def fussy(request):
        if "max_tokens" in request:
            said = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return error(400, said, param="max_tokens")
        if "temperature" in request:
            return error(400, "Only the default (1) is allowed.", param="temperature", code="unsupported_value")
        if "seed" in request:
            return gemini(400, 'Invalid JSON payload received. Unknown name "seed": Cannot find field.')
        if "response_format" in request:
            return Response(422, {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs"}]})
        if request["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return {"action": "done"}

    server.answer = fussy
    model = MeteredModel(client_with(seed="1", reasoning_tokens="1000", retries="0"))
    assert model.ask(PROMPT, Act) == model.ask(PROMPT, Act) == Act(action="done")
    assert len(server.requests) == 6 + 2
    assert (server.requests[0]["max_tokens"], server.requests[-1]["max_completion_tokens"]) == (1050, 1050)
    assert text_of(server.requests[-1]).split() == text_of(server.requests[0]).split()


def test_a_field_is_kept_if_dropping_it_did_not_help(server, client_with):
    client = client_with()
    server.script(*[error(400, "Unsupported temperature")] * 3)
    with pytest.raises(InfrastructureError):
        client.send(Request(PROMPT))
    client.send(Request(PROMPT))
    assert ["temperature" in request for request in server.requests] == [True, False, False, True]


@pytest.mark.parametrize(
    ("response", "raised", "said"),
    [
        (OVERFLOW, ContextOverflow, "does not fit"),
        (Response(400, {"message": "This model's maximum context length is 4096 tokens."}), ContextOverflow, "4096"),
        (error(500, "Try increasing it", type="exceed_context_size_error"), ContextOverflow, "does not fit"),
        (gemini(400, "The input token count (9) exceeds the maximum allowed (8)."), ContextOverflow, "count"),
        (ONE_IMAGE, ContextOverflow, "limit-mm-per-prompt"),
        (QUOTA, QuotaExhausted, "quota"),
        (Response(402, {"error": "Out of credits"}), QuotaExhausted, "Out of credits"),
        (gemini(429, "Exceeded", {"violations": [{"quotaId": "RequestsPerDay"}]}), QuotaExhausted, "quota"),
        (error(429, "Later", {"Retry-After": "3600"}), QuotaExhausted, "3600 s"),
        (REVOKED, QuotaExhausted, "OPENAI_API_KEY"),
        (gemini(400, "API key expired. Please renew the API key."), QuotaExhausted, "refused the key"),
        (NO_PROJECTOR, InputError, "takes no images"),
        (error(404, "model 'test' not found"), InputError, "no such model"),
        (error(429, "Request too large for tokens per min"), InfrastructureError, "too large"),
        (error(403, "Your input was flagged"), InfrastructureError, "flagged"),
        (Response(400, "<h1>Bad\x1b request</h1>" + "x " * 9000), InfrastructureError, "<h1>Bad request"),
    ],
)
def test_a_lasting_error_is_named_and_not_retried(server, client_with, response, raised, said):
    server.answer = response
    with pytest.raises(raised, match=said) as caught:
        client_with().send(Request(PROMPT))
    assert (type(caught.value), asked(server)) == (raised, 1)
    assert len(str(caught.value)) < 600


@pytest.mark.parametrize(
    "response",
    [
        BUSY,
        HANG_UP,
        gemini(429, "You exceeded your current quota, please check your plan and billing details."),
        Response(408),
        Response(502, "<html>Bad gateway</html>"),
        Response(200, '{"choices": [{"mess'),
        Response(200, {"choices": []}),
        Response(200, {"error": {"code": 503, "message": "Upstream failed"}}),
        completion("half a", finish="error"),
    ],
)
def test_a_passing_error_is_retried_a_bounded_number_of_times(server, client_with, response):
    client = client_with(retries="2")
    server.script(response, response, "fine", *[response] * 9)
    assert client.send(Request(PROMPT)).text == "fine"
    with pytest.raises(InfrastructureError, match="retries are used up") as caught:
        client.send(Request(PROMPT))
    assert (type(caught.value), asked(server)) == (InfrastructureError, 6)


def test_waits_follow_the_server_and_otherwise_grow(server, client_with, waits):
    server.script(
        error(429, "Slow down", {"Retry-After": "7"}),
        error(429, "Slow down", {"Retry-After": formatdate(time.time() + 100, usegmt=True)}),
        gemini(429, "Slow down", {"retryDelay": "13s"}),
        error(429, "Slow down", {"Retry-After": "soon"}),
        Response(500),
    )
    client_with().send(Request(PROMPT))
    assert (waits[0], waits[2]) == (7, 13)
    assert 60 < waits[1] <= 100
    assert 4 <= waits[3] <= 8 <= waits[4] <= 16


def test_a_silent_server_times_out(server, client_with):
    server.script(Response(200, delay=600))
    with pytest.raises(InfrastructureError, match=r"model\.timeout"):
        client_with(timeout="0.2", retries="0").send(Request(PROMPT))


@pytest.mark.parametrize(
    "response",
    [
        completion("goto sofa", reasoning="goto bed"),
        completion("goto sofa", reasoning_content="goto bed"),
        completion("<think>goto bed</think>\n\ngoto sofa"),
        completion("goto bed</think>goto sofa"),
        completion("goto sofa<think>goto bed"),
        completion([{"type": "thinking", "text": "goto bed"}, {"type": "text", "text": "goto sofa"}]),
    ],
)
def test_reasoning_is_not_the_reply(server, client_with, response):
    server.script(response)
    assert MeteredModel(client_with()).complete(PROMPT) == "goto sofa"


def test_tokens_are_estimated_if_missing_and_include_hidden_reasoning(server, client_with):
    hidden = {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 122}
    server.script(completion("goto sofa"), completion("done", usage=hidden))
    missing, given = client_with().send(Request(PROMPT)), client_with().send(Request(PROMPT))
    assert (missing.prompt_tokens, missing.completion_tokens, missing.counted) == (estimate_tokens(PROMPT), 2, False)
    assert (given.prompt_tokens, given.completion_tokens) == (20, 102)


def test_half_a_surrogate_pair_can_still_be_journalled(server, client_with):
    server.script("mug \ud83d")
    assert json.dumps(client_with().send(Request(PROMPT)).text, ensure_ascii=False).encode() == b'"mug ?"'


def test_threads_share_a_client_and_wait_together(server, client_with):
    together, client = threading.Barrier(32), client_with(retries="0")
    server.answer = lambda request: (together.wait(60), text_of(request))[1]
    with ThreadPoolExecutor(32) as pool:
        replies = pool.map(lambda n: MeteredModel(client).complete(Prompt("act", "", (str(n),))), range(32))
        assert list(replies) == [str(n) for n in range(32)]
    assert server.peak == 32


def test_an_api_version_stays_a_query(server):
    connect(ModelSpec.parse("openai/test", server.url + "?api-version=1")).send(Request(PROMPT))
    assert server.paths == ["/v1/chat/completions?api-version=1"]


@pytest.mark.parametrize(("vision", "images"), [(False, 0), (True, 2)])
def test_preflight_is_one_small_request(server, client_with, vision, images):
    preflight(client_with(), vision)
    (request,) = server.requests
    assert len(images_of(request)) == images
    assert request["max_tokens"] < 50


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (REVOKED, "refused the key"),
        (QUOTA, "quota"),
        (error(404, "The model `test` does not exist."), "no such model"),
        (Response(404, "404 page not found"), "`base_url`"),
        (NO_PROJECTOR, "`track=captioned`"),
        (ONE_IMAGE, "too few images"),
        (completion(None, 30, "length", reasoning="Hm"), "reasoning_tokens"),
        (error(400, "Could not finish the message because max_tokens or model output limit was reached."), "reasoning"),
    ],
)
def test_preflight_names_what_is_wrong(server, client_with, response, said):
    server.script(response)
    with pytest.raises(InputError, match=said):
        preflight(client_with(), vision=True)


def test_preflight_notices_ignored_images_but_not_odd_counts(server, client_with):
    server.count = lambda request: 10
    preflight(client_with(), vision=True)
    server.count = lambda request: len(text_of(request)) // 4
    with pytest.raises(InputError, match="does not read them"):
        preflight(client_with(), vision=True)
    server.script("Green and orange.")
    preflight(client_with(), vision=True)


def test_a_run_waits_for_an_absent_server_but_preflight_does_not(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        client = connect(ModelSpec.parse("openai/test", f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))
        with pytest.raises(InputError, match=r"cannot reach http://127\.0\.0\.1"):
            preflight(client, vision=False)
        assert not waits
        with pytest.raises(InfrastructureError, match="cannot reach"):
            client.send(Request(PROMPT))
    assert len(waits) == client.spec.retries
