import json
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from PIL import Image
from pydantic import BaseModel

from emem_agent import FormatError, InputError, Prompt, QuotaExhausted
from emem_agent.models import MeteredModel
from model_server import QUOTA, completion, count_tokens, images_of, text_of

PROMPT = Prompt("act", "You are a robot.", ("Before.", Image.new("RGB", (8, 6), "red"), "After."))


class Act(BaseModel):
    action: str


def test_a_call_is_counted_and_traced(server, client_with):
    events = []
    model = MeteredModel(client_with(), trace=lambda event, **fields: events.append((event, fields)))
    server.script({"action": "goto sofa"})
    assert model.ask(PROMPT, Act) == Act(action="goto sofa")
    assert (model.usage.calls, model.usage.prompt_tokens) == (1, count_tokens(server.requests[0]))
    assert model.usage.seconds > 0
    ((event, fields),) = json.loads(json.dumps(events))
    assert (event, fields["purpose"], fields["reply"]) == ("call", "act", '{"action": "goto sofa"}')
    assert fields["prompt"] == "Before.\n[image 8x6]\nAfter."


def test_an_unreadable_reply_gets_one_repair(server, client_with):
    model = MeteredModel(client_with())
    server.script({"action": 7}, {"action": "done"})
    assert model.ask(PROMPT, Act).action == "done"
    assert '{"action": 7}\nIt could not be read: action:' in text_of(server.requests[1])
    assert images_of(server.requests[1]) == images_of(server.requests[0])
    assert (model.usage.calls, model.usage.repairs, model.usage.unreadable) == (2, 1, 1)


def test_a_second_unreadable_reply_is_an_error(server, client_with):
    model = MeteredModel(client_with())
    server.script(completion(None), "goto sofa")
    with pytest.raises(FormatError, match="after one repair"):
        model.ask(PROMPT, Act)
    assert (len(server.requests), model.usage.repairs, model.usage.unreadable) == (2, 1, 2)


@pytest.mark.parametrize("text", [None, "<think>The mug was"])
def test_a_reply_spent_on_reasoning_is_paid_for_once(server, client_with, text):
    model = MeteredModel(client_with())
    server.script(completion(text, 50, "length"))
    with pytest.raises(FormatError, match="reasoning_tokens"):
        model.ask(PROMPT, Act)
    assert (len(server.requests), model.usage.prompt_tokens, model.usage.unreadable) == (1, 50, 1)


def episode(model):
    return [model.complete(PROMPT), model.complete(PROMPT), model.ask(PROMPT, Act), model.complete(PROMPT)]


@pytest.mark.parametrize("stop", range(5))
def test_an_episode_stopped_at_any_call_resumes_and_pays_for_nothing_twice(server, client_with, stop):
    replies, journal = ["one", "two", "unreadable", {"action": "three"}, "four"], []
    server.script(*replies[:stop], QUOTA, *replies[stop:])
    with pytest.raises(QuotaExhausted):
        episode(MeteredModel(client_with(), on_reply=journal.append))
    resumed = MeteredModel(client_with(), json.loads(json.dumps(journal))[::-1], journal.append)
    assert episode(resumed) == ["one", "two", Act(action="three"), "four"]
    assert (len(server.requests), len(journal), resumed.usage.calls, resumed.usage.repairs) == (6, 5, 5, 1)

    replayed = MeteredModel(client_with(), journal)
    episode(replayed)
    assert (len(server.requests), replayed.usage) == (6, resumed.usage)


def test_a_different_request_is_not_replayed(server, client_with):
    journal, numbers = [], count()
    server.answer = lambda request: str(next(numbers))
    MeteredModel(client_with(), on_reply=journal.append).complete(PROMPT)
    frame = PROMPT.parts[1].copy()
    frame.putpixel((7, 5), (254, 0, 0))
    changes = [{"parts": ("Before.", frame, "After.")}, {"system": "Other."}, {"max_tokens": 9}]
    replies = [MeteredModel(client_with(), journal).complete(replace(PROMPT, **change)) for change in changes]
    replies.append(MeteredModel(client_with(temperature="1"), journal).complete(PROMPT))
    replies.append(MeteredModel(client_with(retries="1"), journal).complete(PROMPT))
    assert replies == ["1", "2", "3", "4", "0"]


@pytest.mark.parametrize("entry", [{"text": "no key"}, {"key": "k"}, {"key": "k", "text": 3}, "line"])
def test_a_damaged_journal_is_refused(client_with, entry):
    with pytest.raises(InputError, match="journal"):
        MeteredModel(client_with(), [entry])


def test_the_example_in_the_docs_runs(server, capsys):
    page = (Path(__file__).parents[3] / "docs" / "models.md").read_text()
    exec(page.split("```python")[1].split("```")[0].replace("http://localhost:8000/v1", server.url), {})
    assert capsys.readouterr().out == "done\n1\n"
