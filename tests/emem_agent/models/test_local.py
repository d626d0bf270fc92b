import json
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import pytest
from PIL import Image
from pydantic import BaseModel, Field

from emem_agent import ContextOverflow, FormatError, InputError, Prompt
from emem_agent.models import MeteredModel, ModelSpec, Request, connect, load_processor, preflight
from tiny_qwen import TEMPLATE, build_tiny_qwen

torch = pytest.importorskip("torch", reason="needs the hf extra")
peft = pytest.importorskip("peft", reason="needs the hf extra")
transformers = pytest.importorskip("transformers", reason="needs the hf extra")

TEXT = Prompt("act", "You are a robot.", ("Fetch the mug.",), max_tokens=12)


class Choice(BaseModel):
    colour: Literal["red", "blue"]
    steps: list[Literal[1, 2]] = Field(min_length=1, max_length=2)


class Notes(BaseModel):
    thought: str
    facts: list[str]
    count: int


def showing(*colours):
    return replace(TEXT, parts=("Look.", *(Image.new("RGB", (64, 64), colour) for colour in colours)))


def load(source, **options):
    return connect(ModelSpec.parse(f"hf/{source}", None, {key: str(value) for key, value in options.items()}))


def says(client, prompt=TEXT):
    return client.send(Request(prompt)).text


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return build_tiny_qwen(tmp_path_factory.mktemp("qwen"), terse=False)


@pytest.fixture(scope="module")
def text_qwen(tmp_path_factory):
    return build_tiny_qwen(tmp_path_factory.mktemp("text"), vision=False, terse=False, context=400)


@pytest.fixture
def copy(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "copy")


def save_adapter(base, folder):
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_pretrained(base)
    config = peft.LoraConfig(r=4, lora_alpha=32, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(model, config).save_pretrained(folder)
    return folder


def test_each_image_moves_the_reply(qwen):
    client = load(qwen)
    preflight(client, vision=True)
    replies = [says(client, showing(*pair)) for pair in [("red", "red"), ("red", "blue"), ("blue", "red")]]
    assert says(load(qwen), showing("blue", "red")) == replies[2]
    assert len(set(replies)) == 3


def test_the_schema_holds_a_random_model_unless_decoding_is_free(qwen):
    prompt = replace(showing("red"), max_tokens=60)
    held, free = MeteredModel(load(qwen)), MeteredModel(load(qwen, constrain=False))
    assert held.ask(prompt, Choice).colour in ("red", "blue")
    assert (held.usage.calls, held.usage.unreadable) == (1, 0)
    with pytest.raises(FormatError):
        free.ask(prompt, Choice)


def test_a_terse_model_finishes_open_ended_replies(tmp_path):
    assert MeteredModel(load(build_tiny_qwen(tmp_path))).ask(replace(TEXT, max_tokens=80), Notes).thought == ""


def test_a_text_model_answers_text_and_refuses_images(text_qwen):
    client = load(text_qwen)
    assert MeteredModel(client).ask(replace(TEXT, max_tokens=60), Choice).steps
    with pytest.raises(InputError, match="takes no images"):
        preflight(client, vision=True)


@pytest.mark.parametrize("words", [365, 500])
def test_a_prompt_that_leaves_no_room_is_an_overflow(text_qwen, words):
    with pytest.raises(ContextOverflow, match="within 400"):
        load(text_qwen).send(Request(Prompt("act", "", (" mug" * words,), max_tokens=60)))


def test_sampled_replies_depend_on_the_seed_and_not_on_other_threads(qwen):
    client, prompts = load(qwen, temperature=1), [showing(*["red"] * n) for n in range(4)]
    alone = [says(load(qwen, temperature=1), prompt) for prompt in prompts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda prompt: says(client, prompt), prompts[::-1])) == alone[::-1]
    assert says(load(qwen, temperature=1, seed=1), prompts[0]) != alone[0]


@pytest.mark.parametrize("narrow", [{"top_k": 1}, {"top_p": 0.0001}, {"min_p": 1}])
def test_sampling_options_narrow_the_choice(qwen, narrow):
    assert says(load(qwen, temperature=1, **narrow)) == says(load(qwen)) != says(load(qwen, temperature=1))


def test_a_repetition_penalty_applies_without_sampling(qwen):
    assert says(load(qwen, repetition_penalty=0.1)) != says(load(qwen))


def test_a_checkpoint_s_own_sampling_is_ignored(qwen, copy):
    path = copy / "generation_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"do_sample": True, "repetition_penalty": 0.1}))
    assert says(load(copy)) == says(load(qwen))


def test_an_adapter_applies_however_it_is_named(qwen, tmp_path):
    adapter = save_adapter(qwen, tmp_path)
    assert says(load(adapter)) == says(load(qwen, adapter=adapter)) != says(load(qwen))


def test_an_adapter_whose_base_has_moved_says_what_to_do(qwen, copy, tmp_path):
    adapter = save_adapter(copy, tmp_path / "adapter")
    load_processor(str(copy)).save_pretrained(adapter)
    expected = says(load(adapter), showing("red"))
    shutil.rmtree(copy)
    with pytest.raises(InputError, match=r"model\.adapter="):
        load(adapter)
    assert says(load(qwen, adapter=adapter), showing("red")) == expected


def test_an_adapter_that_does_not_fit_or_is_a_pickle_is_refused(qwen, text_qwen, tmp_path):
    adapter = save_adapter(qwen, tmp_path)
    with pytest.raises(InputError, match="missing adapter keys"):
        load(text_qwen, adapter=adapter)
    (adapter / "adapter_model.safetensors").rename(adapter / "adapter_model.bin")
    with pytest.raises(InputError, match=r"no adapter_model\.safetensors"):
        load(adapter)


def test_a_saved_processor_keeps_its_stock_name_and_an_unknown_name_loses_no_image(qwen, copy):
    load_processor(str(qwen)).save_pretrained(copy)
    path = copy / "processor_config.json"
    assert json.loads(path.read_text())["processor_class"] == "Qwen3VLProcessor"
    for file in copy.glob("*_config.json"):
        file.write_text(file.read_text().replace("Qwen3VLProcessor", "SomeSubclass"))
    assert says(load(copy), showing("red")) == says(load(qwen), showing("red"))


def test_a_template_that_drops_images_is_refused(copy):
    (copy / "chat_template.jinja").write_text(TEMPLATE.replace("<|image_pad|>", ""))
    with pytest.raises(InputError, match="would drop images"):
        load(copy)


def test_a_template_without_a_system_role_still_gets_the_text(copy):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}"
    (copy / "chat_template.jinja").write_text(refusal + TEMPLATE)
    client = load(copy)
    assert client.send(Request(TEXT)).prompt_tokens > client.send(Request(replace(TEXT, system=""))).prompt_tokens


def test_an_image_marker_in_text_is_only_text(qwen):
    client, (_, frame) = load(qwen), showing("red").parts
    marked, plain = (replace(TEXT, parts=(text, frame)) for text in ("<|image_pad|>", "[image]"))
    assert says(client, marked) == says(client, plain)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("config.json", "cannot load"),
        ("model.safetensors", "cannot load"),
        ("preprocessor_config.json", "cannot load"),
        ("chat_template.jinja", "no chat template"),
    ],
)
def test_an_incomplete_folder_is_named(copy, name, said):
    (copy / name).unlink()
    with pytest.raises(InputError, match=said) as caught:
        load(copy)
    assert str(copy) in str(caught.value)


def test_a_wrong_path_device_or_install_is_named(qwen, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not a folder"):
        load(tmp_path / "absent")
    with pytest.raises(InputError, match=r"model\.device"):
        load(qwen, device="abacus")
    monkeypatch.setitem(sys.modules, "llguidance", None)
    with pytest.raises(InputError, match=r'llguidance.*pip install "\.\[hf\]"'):
        load(qwen)


def test_transformers_serve_gives_the_reply_of_the_local_model(text_qwen, tmp_path):
    """With a text model: the server loads Qwen3-VL's processor only where torchvision is installed."""
    if not transformers.utils.import_utils.is_serve_available():
        pytest.skip("needs fastapi and uvicorn")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(text_qwen), "--device", "cpu"]
    offline = dict.fromkeys(["HF_HUB_OFFLINE", "HF_HUB_DISABLE_UPDATE_CHECK", "HF_HUB_DISABLE_TELEMETRY"], "1")
    url, log = f"http://127.0.0.1:{port}/v1", tmp_path / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            env=os.environ | offline,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 300
        while not listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        client = connect(ModelSpec.parse(f"openai/{text_qwen}", url))
        preflight(client, vision=False)
        served, local = client.send(Request(TEXT)), load(text_qwen).send(Request(TEXT))
        assert (served.text.strip(), served.prompt_tokens) == (local.text.strip(), local.prompt_tokens)
        with pytest.raises(FormatError):  # It does not enforce the schema.
            MeteredModel(client).ask(TEXT, Choice)
        with pytest.raises(InputError, match="`track=captioned`"):
            preflight(client, vision=True)
        with pytest.raises(ContextOverflow):
            client.send(Request(Prompt("act", "", (" mug" * 500,))))
        with pytest.raises(InputError, match="no such model"):
            preflight(connect(ModelSpec.parse("openai/other", url)), vision=False)
    finally:
        process.kill()
        process.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
