import json
import subprocess
import sys

import pytest
from PIL import Image

from emem_agent import InputError, Prompt
from emem_agent.models import ModelSpec, Request, Usage, connect, estimate_tokens

URL = "http://127.0.0.1:8000/v1"


def test_importing_loads_neither_openai_nor_torch():
    code = "import sys, emem_agent.models; sys.exit(bool({'openai', 'torch', 'transformers'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_options_are_typed_and_survive_json():
    spec = ModelSpec.parse("openai/org/name", URL, {"model.temperature": "0.5", "constrain": "false", "seed": "3"})
    assert (spec.model, spec.temperature, spec.constrain, spec.seed) == ("org/name", 0.5, False, 3)
    assert ModelSpec(**json.loads(json.dumps(spec.to_json()))) == spec


@pytest.mark.parametrize("given", [URL + "/", URL + "/chat/completions", f" {URL}\n"])
def test_a_pasted_address_is_tidied(given):
    assert ModelSpec.parse("openai/m", given).base_url == URL


def test_an_address_from_the_environment_is_recorded(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    assert ModelSpec.parse("openai/m").base_url == URL
    assert ModelSpec.parse("hf/m").base_url is None


@pytest.mark.parametrize(
    ("name", "url", "options", "said"),
    [
        ("gpt", None, {}, "`model`: give openai/NAME"),
        ("hf/", None, {}, "`model`"),
        ("hf/m", URL, {}, "`base_url` is for openai"),
        ("openai/m", "localhost:8000", {}, "`base_url`: give a full address"),
        ("openai/m", "http://localhost:port", {}, "`base_url`"),
        ("openai/m", URL, {"temprature": "1"}, "Did you mean 'temperature'"),
        ("openai/m", URL, {"temperature": "warm"}, "model.temperature"),
        ("openai/m", URL, {"temperature": "nan"}, "model.temperature"),
        ("openai/m", URL, {"retries": "-1"}, "model.retries"),
        ("openai/m", URL, {"timeout": "0"}, "model.timeout"),
        ("openai/m", URL, {"name": "other"}, "model.name is unknown"),
        ("openai/m", URL, {"adapter": "folder"}, "only to hf/"),
        ("openai/m", URL, {"input_price": "1"}, "give both"),
        ("openai/m", URL, {"top_p": "2"}, "model.top_p"),
        ("openai/m", URL, {"mirostat": "2"}, "model.extra_body.NAME"),
        ("openai/m", URL, {"extra_body": '{"top_k": '}, "not valid JSON"),
        ("openai/m", URL, {"extra_body": "20"}, "nested objects"),
        ("openai/m", URL, {"extra_body.a": "1", "extra_body.a.b.c": "2"}, "nested objects"),
        ("openai/m", URL, {"extra_body.stream": "true"}, "may not hold stream"),
        ("openai/m", URL, {"extra_body.top_k": "5", "top_k": "9"}, "which model.top_k sets"),
        ("openai/m", URL, {"extra_body.api_key": "secret"}, "stored with the run"),
        ("hf/m", None, {"extra_body.top_k": "5"}, "only to openai/"),
    ],
)
def test_bad_input_is_named(name, url, options, said):
    with pytest.raises(InputError, match=said):
        ModelSpec.parse(name, url, options)


def test_only_some_settings_move_a_score():
    settings = ModelSpec.parse("openai/m", URL).score_settings()
    same = {"retries": "1", "timeout": "9", "input_price": "1", "output_price": "2", "key_variable": "OTHER"}
    assert ModelSpec.parse("openai/m", "http://127.0.0.1:9000/v1", same).score_settings() == settings
    for key in ("temperature", "seed", "reasoning_tokens", "reasoning_effort"):
        assert ModelSpec.parse("openai/m", URL, {key: "1"}).score_settings() != settings
    assert ModelSpec.parse("openai/m", URL, {"strict": "false"}).score_settings() == settings | {"strict": False}
    assert ModelSpec.parse("hf/m", None, {"adapter": "a"}).score_settings() != ModelSpec("hf/m").score_settings()


def test_weights_trained_again_in_place_are_another_model(tmp_path):
    def settings(weights):
        (tmp_path / "adapter_model.safetensors").write_bytes(b"header" * 9000 + weights)
        specs = ModelSpec.parse(f"hf/{tmp_path}"), ModelSpec.parse("hf/org/base", None, {"adapter": str(tmp_path)})
        return [spec.score_settings() for spec in specs]

    assert settings(b"one") == settings(b"one")
    assert all(old != new for old, new in zip(settings(b"one"), settings(b"two"), strict=True))


def test_money_needs_prices():
    usage = Usage(prompt_tokens=1_500_000) + Usage(prompt_tokens=500_000, completion_tokens=100_000)
    assert ModelSpec.parse("openai/m").cost(usage) is None
    assert ModelSpec.parse("openai/m", None, {"input_price": "0.5", "output_price": "10"}).cost(usage) == 2.0


def test_an_estimate_counts_words_and_pixels():
    def estimate(*parts):
        return estimate_tokens(Prompt("act", "", parts)) - estimate_tokens(Prompt("act", "", ()))

    assert estimate("Fetch the red mug.") == 5
    assert estimate(Image.new("RGB", (640, 480))) == 20 * 15


def test_a_run_without_sampling_options_has_the_settings_of_the_release():
    unset = dict.fromkeys(["weights", "adapter", "seed", "reasoning_effort"])
    given = {"name": "openai/m", "dtype": "auto", "temperature": 0, "reasoning_tokens": 0, "constrain": True}
    assert ModelSpec.parse("openai/m", URL).score_settings() == unset | given


def test_any_option_reaches_the_server_is_stored_and_moves_the_score(server):
    options = {
        "model.presence_penalty": "1.5",
        "model.extra_body.chat_template_kwargs.enable_thinking": "false",
        "model.extra_body": '{"top_k": 20}',
        "model.extra_body.service_tier": "flex",
        "model.stop": '["END"]',
    }
    extra = {"top_k": 20, "chat_template_kwargs": {"enable_thinking": False}, "service_tier": "flex", "stop": ["END"]}
    spec = ModelSpec.parse("openai/m", server.url, options)
    connect(spec).send(Request(Prompt("act", "", ("Go.",))))
    assert server.requests[0].items() >= (extra | {"presence_penalty": 1.5}).items()
    assert spec.score_settings().items() >= {"presence_penalty": 1.5, "extra_body": extra}.items()
    assert {ModelSpec(**json.loads(json.dumps(spec.to_json())))} == {spec}
