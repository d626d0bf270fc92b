"""Where real servers put an answer, what they refuse, and how one bad request is told from an outage."""

import json
from dataclasses import replace

import pytest
from openai.lib._pydantic import to_strict_json_schema
from PIL import Image

from emem_agent import FormatError, InfrastructureError, InputError, Prompt, QuotaExhausted, RequestRefused
from emem_agent.actor import Plan
from emem_agent.emem.decisions import Note, Query, Write
from emem_agent.models import MeteredModel, Request, preflight
from emem_agent.models.remote import MAX_REPLY_CHARACTERS
from emem_agent.models.transport import MAX_RESPONSE_BYTES
from model_server import BROKEN, BUSY, FILTERED, HANG_UP, QUOTA, Response, completion, error, images_of, text_of

PROMPT = Prompt("act", "You are a robot.", ("Fetch the mug.",))
PLAN = {"actions": ["goto kitchen sink", "pick red mug"]}
ANSWER, DRAFT = json.dumps(PLAN), '{"actions": ["goto bedroom desk"]}'
NO_SCHEMA = error(400, "Unsupported parameter: response_format")


def calls(*arguments):
    return [{"type": "function", "function": {"name": "reply", "arguments": given}} for given in arguments]


@pytest.mark.parametrize(
    "response",
    [
        completion("", reasoning_content=ANSWER),
        completion(None, reasoning=f"Perhaps {DRAFT}, but it was moved.\n{ANSWER}"),
        completion(ANSWER, reasoning=DRAFT),
        completion(None, tool_calls=calls(ANSWER)),
        completion("I will fetch it.", tool_calls=calls(PLAN, ANSWER)),
        completion(ANSWER[:-1] + " \n" * 500, finish="length"),
    ],
)
def test_an_answer_is_read_wherever_the_server_puts_it(server, client_with, response):
    server.script(response)
    assert MeteredModel(client_with()).ask(PROMPT, Plan) == Plan(**PLAN)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (completion("", finish="length", reasoning_content=f"One option is {DRAFT}, though"), "reasoning_tokens"),
        (completion("", finish="length", reasoning_content=f"One option is {DRAFT}"), "reasoning_tokens"),
        (completion("", reasoning_content=f"One option is {DRAFT}, though the sink is better."), "it is empty"),
        (completion(f"One option is {DRAFT}, though", finish="length"), "cut off"),
        (completion('{"actions": ["goto kitchen sink", "pick red', finish="length"), "not closed"),
        (completion(None, tool_calls=calls(ANSWER, DRAFT)), "several"),
    ],
)
def test_a_draft_or_a_half_is_no_answer(server, client_with, response, said):
    server.answer = response
    with pytest.raises(FormatError, match=said):
        MeteredModel(client_with()).ask(PROMPT, Plan)


def test_a_schema_is_strict_until_that_is_refused(server, client_with):
    client = client_with()
    server.script(None, error(400, "Invalid schema for response_format 'reply': 'maxLength' is not permitted."))
    replies = [client.send(Request(PROMPT, reply)) for reply in (Write, Write, Write, Plan)]
    assert [reply.dropped for reply in replies] == [(), ("strict",), ("strict",), ()]
    formats = [request["response_format"]["json_schema"] for request in server.requests]
    assert [sent.get("strict") for sent in formats] == [True, True, None, None, True]
    strict, weak = (formats[n]["schema"]["$defs"]["Note"] for n in (0, 2))
    assert (strict["required"], weak["required"]) == (list(strict["properties"]), ["step"])


def untitled(schema):
    if isinstance(schema, dict):
        return {key: untitled(value) for key, value in schema.items() if key != "title"}
    return [*map(untitled, schema)] if isinstance(schema, list) else schema


@pytest.mark.parametrize("reply", [Write, Query, Plan])
def test_a_strict_schema_is_the_one_that_openais_own_client_sends(server, client_with, reply):
    client_with().send(Request(PROMPT, reply))
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == untitled(to_strict_json_schema(reply))


@pytest.mark.parametrize("meant", [Write(notes=[Note(step=3)]), Query(memories=["event"], entities=["mug"])])
def test_a_reply_with_every_field_has_room_and_reads_as_one_without_the_empty_ones(server, client_with, meant):
    server.answer = completion(meant.model_dump_json(indent=2))
    assert MeteredModel(client_with()).ask(PROMPT, type(meant)) == meant
    assert [request["max_tokens"] for request in server.requests] == [2 * PROMPT.max_tokens]


def test_strictness_can_be_turned_off_for_a_model_that_leaves_empty_fields_out(server, client_with):
    assert client_with(strict="false").send(Request(PROMPT, Write)).dropped == ()
    ((limit, sent),) = [(one["max_tokens"], one["response_format"]["json_schema"]) for one in server.requests]
    assert (limit, sent.get("strict"), sent["schema"]["$defs"]["Note"]["required"]) == (512, None, ["step"])
    server.answer = lambda request: NO_SCHEMA if "response_format" in request else None
    assert client_with(strict="false").send(Request(PROMPT, Write)).dropped == ("response_format",)


@pytest.mark.parametrize(
    "refusal",
    [
        NO_SCHEMA,
        Response(400, [{"error": {"code": 400, "message": "This schema needs too many states to be served."}}]),
        error(500, "this model lacks the vocabulary required for format", type="api_error"),
        error(400, "Request contains an invalid argument."),
    ],
)
def test_a_schema_that_is_refused_is_dropped_and_recorded(server, client_with, caplog, refusal):
    server.answer = lambda request: refusal if "response_format" in request else completion(ANSWER, model="m-q4-0611")
    journal = []
    model = MeteredModel(client_with(), on_reply=journal.append)
    assert model.ask(PROMPT, Plan) == Plan(**PLAN)
    sent = len(server.requests)
    model.ask(PROMPT, Plan)
    assert len(server.requests) == sent + 1
    assert [(entry["served_by"], entry["dropped"]) for entry in journal] == [("m-q4-0611", ("response_format",))] * 2
    assert caplog.text.count("refuses response_format") == 1


@pytest.mark.parametrize("failure", [BROKEN, error(400, "No.")])
def test_a_failure_that_does_not_name_the_schema_costs_only_strictness(server, client_with, failure):
    server.answer = lambda request: failure if "response_format" in request else None
    with pytest.raises(InfrastructureError, match=r"model\.constrain=false") as caught:
        client_with().send(Request(PROMPT, Plan))
    assert caught.type is InfrastructureError
    server.answer = lambda request: failure if '"strict"' in json.dumps(request) else None
    assert client_with().send(Request(PROMPT, Plan)).dropped == ("strict",)


def test_a_refused_sampling_option_is_recorded_but_a_wrong_extra_body_stops_the_run(server, client_with):
    server.answer = lambda request: next(
        (error(400, f"Unrecognized request argument supplied: {name}") for name in request.keys() & {"top_k", "tpo_k"}),
        None,
    )
    assert client_with(top_k="20", top_p="0.8").send(Request(PROMPT)).dropped == ("top_k",)
    assert server.requests[-1]["top_p"] == 0.8
    with pytest.raises(InputError, match="tpo_k"):
        preflight(client_with(extra_body='{"tpo_k": 20}'), vision=False)


@pytest.mark.parametrize("failure", [FILTERED, BROKEN, HANG_UP, completion("half", finish="error")])
@pytest.mark.parametrize("reply", [None, Plan])
def test_a_request_that_always_fails_is_told_from_an_outage(server, client_with, failure, reply):
    client = client_with()
    server.answer = lambda request: failure if "mug" in text_of(request) else None
    with pytest.raises(RequestRefused, match="answers other requests"):
        client.send(Request(PROMPT, reply))
    assert client.send(Request(replace(PROMPT, parts=("Fetch the cup.",)), reply)).dropped == ()

    server.answer = failure
    with pytest.raises(InfrastructureError) as caught:
        client.send(Request(PROMPT, reply))
    assert caught.type is InfrastructureError


@pytest.mark.parametrize(
    "answer",
    [
        lambda request: BUSY if "mug" in text_of(request) else None,
        lambda request: BROKEN if images_of(request) else None,
    ],
    ids=["overloaded", "no image works"],
)
def test_a_server_that_half_works_is_an_outage(server, client_with, answer):
    server.answer = answer
    with pytest.raises(InfrastructureError) as caught:
        client_with().send(Request(replace(PROMPT, parts=(Image.new("RGB", (8, 8)), "Fetch the mug."))))
    assert caught.type is InfrastructureError


def test_an_outage_that_ends_with_the_retries_costs_nothing(server, client_with):
    server.script(BROKEN, BROKEN, None, ANSWER)
    reply = client_with(retries="1").send(Request(PROMPT, Plan))
    assert (reply.text, reply.dropped) == (ANSWER, ())


def test_a_quota_that_ends_during_the_check_stops_the_run(server, client_with):
    server.script(FILTERED, QUOTA)
    with pytest.raises(QuotaExhausted):
        client_with().send(Request(PROMPT))


def test_a_resume_replays_a_refusal_and_pays_for_nothing(server, client_with):
    def episode(model):
        with pytest.raises(RequestRefused, match="content policy"):
            model.complete(PROMPT)
        return model.complete(PROMPT), model.usage

    journal = []
    server.script(FILTERED, None, FILTERED, "second")
    first = episode(MeteredModel(client_with(), on_reply=journal.append))
    assert episode(MeteredModel(client_with(), json.loads(json.dumps(journal)))) == first
    assert (first[0], len(server.requests)) == ("second", 4)


def test_a_journal_of_the_release_is_replayed(server, client_with):
    entry = {"key": "cf012fa7c8a3b2c2c68159fa0838b9e1-0", "text": ANSWER, "prompt_tokens": 9, "capped": False}
    assert MeteredModel(client_with(), [entry]).ask(PROMPT, Plan) == Plan(**PLAN)
    assert not server.requests


@pytest.mark.parametrize("response", [completion(ANSWER), BROKEN])
def test_the_timeout_is_a_deadline_for_a_server_that_drips(server, client_with, response):
    server.script(replace(response, drip=600))
    with pytest.raises(InfrastructureError, match=r"no whole reply in 0\.5 s"):
        client_with(timeout="0.5", retries="0").send(Request(PROMPT))


def test_a_reply_has_a_size_limit(server, client_with):
    server.script(ANSWER + " " * MAX_REPLY_CHARACTERS, "x" * MAX_RESPONSE_BYTES)
    reply = client_with().send(Request(PROMPT))
    assert (len(reply.text), reply.capped) == (MAX_REPLY_CHARACTERS, True)
    with pytest.raises(RequestRefused, match="too large"):
        client_with().send(Request(PROMPT))
    assert len(server.requests) == 2
