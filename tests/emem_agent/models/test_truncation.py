import pytest
from PIL import Image

from emem_agent import ContextOverflow, Prompt
from emem_agent.models import MeteredModel
from model_server import OVERFLOW, QUOTA, count_tokens, text_of


def history(steps, *frames):
    lines = (f"Step {n}: goto kitchen counter. You see a red mug." for n in range(steps))
    return Prompt("act", "You are a robot.", (*lines, *frames))


def cached(limit=10**9):
    """Counts only what follows the prefix shared with the last request."""
    last = [""]

    def count(request):
        last.append(text_of(request)[: limit * 4])
        differ = (n for n, (old, new) in enumerate(zip(last[-2] + "\0", last[-1] + "\1", strict=False)) if old != new)
        return (len(last[-1]) - next(differ)) // 4 + 1

    return count


@pytest.mark.parametrize(
    ("prompt", "limit"),
    [
        (history(1000), 4096),
        (history(290), 4096),  # Only a little too long.
        (history(290), 4095),
        (history(1000), 3000),
        (history(5, *[Image.new("RGB", (8, 8))] * 60), 4096),
    ],
)
def test_a_cut_prompt_is_an_overflow_even_when_replayed(server, client_with, prompt, limit):
    server.count, journal = lambda request: min(count_tokens(request), limit), []
    model = MeteredModel(client_with(), on_reply=journal.append)
    assert model.complete(history(100)) == "done"
    with pytest.raises(ContextOverflow, match="silently cut"):
        model.complete(prompt)
    assert model.usage.prompt_tokens == sum(map(server.count, server.requests))
    sent = len(server.requests)
    with pytest.raises(ContextOverflow):
        MeteredModel(client_with(), journal).complete(prompt)
    assert len(server.requests) == sent


def test_a_template_that_keeps_one_line_of_the_system_message_is_no_cut(server, client_with):
    """As that of a model trained with `short_system` does."""
    server.count = lambda request: 20 + len(text_of(request).partition("\n")[0].split())
    system = "You keep the memory of a robot. " * 4 + "\nWrite a note for each step." * 100
    assert MeteredModel(client_with()).complete(Prompt("write", system, ("Step 0: goto desk.",))) == "done"
    assert len(server.requests) == 2


def test_a_cache_does_not_hide_a_cut(server, client_with):
    server.count, model = cached(limit=3000), MeteredModel(client_with())
    for steps in (200, 201, 200):  # Each near the limit, and the last leaves its prefix in the cache.
        assert model.complete(history(steps)) == "done"
    with pytest.raises(ContextOverflow):
        model.complete(history(260))


def test_a_thrifty_tokenizer_does_not_hide_a_cut(server, client_with):
    server.count, model = lambda request: min(len(text_of(request)) // 7, 3000), MeteredModel(client_with())
    model.complete(history(200))
    with pytest.raises(ContextOverflow):
        model.complete(history(600))


@pytest.mark.parametrize(
    ("count", "most_probes"),
    [
        pytest.param(count_tokens, 0, id="usual"),
        pytest.param(lambda request: len(text_of(request)), 0, id="bytes"),
        pytest.param(lambda request: len(text_of(request)) // 7, 1, id="thrifty"),
        pytest.param(lambda request: None, 0, id="absent"),
        pytest.param(lambda request: 100, 2, id="constant"),
        pytest.param(cached(), 4, id="cached"),
    ],
)
def test_other_ways_of_counting_raise_no_alarm_and_cost_few_probes(server, client_with, count, most_probes):
    server.count, model = count, MeteredModel(client_with())
    sizes = [100, 101, 102, 102, 400, 400, 401, 402, 403, 100]
    assert {model.complete(history(steps)) for steps in sizes} == {"done"}
    assert len(server.requests) <= len(sizes) + most_probes


@pytest.mark.parametrize("refusal", [OVERFLOW, QUOTA])
def test_a_refused_probe_loses_no_reply(server, client_with, refusal):
    server.count = lambda request: 100
    server.script("kept", refusal)
    assert MeteredModel(client_with()).complete(history(100)) == "kept"
    assert len(server.requests) == 2
