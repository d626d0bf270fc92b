import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from PIL import Image
from pydantic import BaseModel

from emem_agent import FormatError, InfrastructureError, Prompt
from emem_agent.models import ModelSpec, Request, connect, load_processor
from emem_agent.models.processors import encode
from tiny_qwen import build_tiny_qwen

torch = pytest.importorskip("torch", reason="needs the hf extra")
peft = pytest.importorskip("peft", reason="needs the hf extra")
transformers = pytest.importorskip("transformers", reason="needs the hf extra")

from emem_agent.models import local, passes  # noqa: E402
from emem_agent.models.constraint import Constraint  # noqa: E402


class Colour(BaseModel):
    colour: Literal["red", "blue"]


def asking(words, limit, *frames, reply=None):
    images = (Image.new("RGB", (size, size), colour) for colour, size in frames)
    return Request(Prompt("act", "You are a robot.", ("mug " * words, *images, "Go."), max_tokens=limit), reply)


TEXTS = [asking(3, 30), asking(90, 4), asking(40, 1), asking(17, 25, reply=Colour), asking(5, 18)]
MIXED = [*TEXTS, asking(9, 22, ("red", 128)), asking(2, 9, ("blue", 64), ("red", 96)), asking(290, 14)]


def load(source, **options):
    return connect(ModelSpec.parse(f"hf/{source}", None, {key: str(value) for key, value in options.items()}))


def outcome(client, request):
    try:
        reply = client.send(request)
    except Exception as error:
        return type(error)
    return reply.text, reply.completion_tokens, reply.capped


def together(client, requests):
    """The outcomes, and the number of rows in each shared pass. No pass runs until all have asked."""
    batcher, sizes, first = client._writer, [], threading.Event()
    read, advance = batcher._passes.read, batcher._passes.advance

    def read_when_all_wait(*arguments):
        deadline = time.monotonic() + 60
        while not first.is_set() and len(batcher._waiting) < len(requests) and time.monotonic() < deadline:
            time.sleep(0.005)
        first.set()
        return read(*arguments)

    batcher._passes.read = read_when_all_wait
    batcher._passes.advance = lambda pasts, tokens: sizes.append(len(pasts)) or advance(pasts, tokens)
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(lambda request: outcome(client, request), requests)), sizes


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return build_tiny_qwen(tmp_path_factory.mktemp("qwen"), terse=False)


@pytest.fixture(scope="module")
def text_qwen(tmp_path_factory):
    return build_tiny_qwen(tmp_path_factory.mktemp("text"), vision=False, terse=False)


@pytest.fixture(scope="module")
def alone(qwen):
    client = load(qwen)
    return [outcome(client, request) for request in MIXED]


def test_replies_share_passes_leave_when_they_end_and_are_those_given_alone(qwen, alone):
    outcomes, sizes = together(load(qwen), MIXED)
    lengths = [length for _, length, _ in alone]
    assert outcomes == alone and len(set(alone)) == len(alone)
    assert sizes == [sum(length > step for length in lengths) for step in range(1, max(lengths))]


def test_free_replies_are_those_of_stock_generate(qwen, alone):
    model, processor = transformers.AutoModelForImageTextToText.from_pretrained(qwen), load_processor(str(qwen))
    for request, (text, _, _) in zip(MIXED, alone, strict=True):
        if not request.reply:
            inputs = encode(processor, request.prompt)
            tokens = model.generate(**inputs, max_new_tokens=request.prompt.max_tokens, do_sample=False)
            assert processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True) == text


@pytest.mark.parametrize("kind", ["llama", "qwen2", "qwen3"])
def test_each_text_architecture_replies_in_a_batch_as_it_does_through_generate(kind, text_qwen, tmp_path, monkeypatch):
    sizes = json.loads((shutil.copytree(text_qwen, tmp_path / kind) / "config.json").read_text())
    kept = ("vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers", "initializer_range")
    config = transformers.AutoConfig.for_model(
        kind, **{name: sizes[name] for name in kept}, num_attention_heads=4, num_key_value_heads=2
    )
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / kind)
    outcomes, rows = together(load(tmp_path / kind, temperature=0.3), TEXTS)
    monkeypatch.setattr(local, "can_share", lambda model: False)
    in_turn = load(tmp_path / kind, temperature=0.3)
    assert outcomes == [outcome(in_turn, request) for request in TEXTS] and max(rows) == 4


def test_a_model_with_a_sliding_window_takes_turns_and_keeps_its_window(text_qwen, tmp_path):
    path = shutil.copytree(text_qwen, tmp_path / "window") / "config.json"
    window = {"use_sliding_window": True, "sliding_window": 8, "layer_types": ["sliding_attention"] * 2}
    path.write_text(json.dumps(json.loads(path.read_text()) | window))
    client = load(path.parent)
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda request: outcome(client, request), TEXTS))
    assert outcomes == [outcome(load(path.parent), request) for request in TEXTS]
    assert outcomes[0] != outcome(load(text_qwen), TEXTS[0])


def test_a_waiting_reply_joins_while_another_is_being_written(text_qwen):
    client, sizes, late = load(text_qwen), [], []
    advance = client._writer._passes.advance
    with ThreadPoolExecutor(1) as pool:

        def ask_at_the_third_pass(pasts, tokens):
            sizes.append(len(pasts))
            if len(sizes) == 3:
                late.append(pool.submit(outcome, client, asking(90, 4)))
                while not client._writer._waiting and not late[0].done():
                    time.sleep(0.005)
            return advance(pasts, tokens)

        client._writer._passes.advance = ask_at_the_third_pass
        outcome(client, asking(3, 10))
    assert sizes == [1, 1, 1, 2, 2, 2, 1, 1, 1] and late[0].result()[1] == 4


@pytest.mark.parametrize(
    ("where", "error", "raised"),
    [
        ("read", ValueError, ValueError),
        ("read", torch.OutOfMemoryError, InfrastructureError),
        ("advance", ValueError, ValueError),
        ("advance", torch.OutOfMemoryError, InfrastructureError),
    ],
)
def test_a_pass_that_fails_for_one_request_harms_no_other(qwen, alone, monkeypatch, where, error, raised):
    client, forward = load(qwen), passes.SharedPasses._forward
    capacity = load(qwen).send(MIXED[0]).prompt_tokens + MIXED[0].prompt.max_tokens

    def fail_late(self, pasts, **inputs):
        logits = forward(self, pasts, **inputs)
        if any(past.capacity == capacity and bool(past.length) == (where == "advance") for past in pasts):
            raise error("no")
        return logits

    monkeypatch.setattr(passes.SharedPasses, "_forward", fail_late)
    assert together(client, MIXED)[0] == [raised, *alone[1:]]


def test_a_schema_that_fails_harms_no_other(qwen, alone, monkeypatch):
    def refuse(*_):
        raise FormatError("no")

    monkeypatch.setattr(Constraint, "__call__", refuse)
    assert together(load(qwen), MIXED)[0] == [*alone[:3], FormatError, *alone[4:]]


def test_prompts_wait_while_memory_is_full(qwen, alone):
    client = load(qwen)
    read = client._writer._passes.read

    def hold_two(*arguments):
        if len(client._writer._running) == 2:
            raise torch.OutOfMemoryError
        return read(*arguments)

    client._writer._passes.read = hold_two
    outcomes, sizes = together(client, MIXED)
    assert outcomes == alone and max(sizes) == 2


def test_a_request_that_is_asked_again_is_written_once_unless_anything_in_it_differs(qwen, monkeypatch):
    monkeypatch.setattr(local, "_REMEMBERED", 4)
    client, drafts, red = load(qwen), [], asking(3, 9, ("red", 64))
    write = client._writer.write
    client._writer.write = lambda draft: drafts.append(draft) or write(draft)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda request: outcome(client, request), [red] * 8))) == len(drafts) == 1
    for other in asking(3, 9, ("blue", 64)), asking(3, 8, ("red", 64)), asking(4, 9, ("red", 64)), asking(3, 9), red:
        client.send(other)
    assert len(drafts) == 6  # The first was forgotten meanwhile.


def test_the_model_serves_on_after_an_interruption(qwen, alone, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    client = load(qwen)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(passes.SharedPasses, "advance", interrupt)
        client.send(MIXED[0])
    outcomes, sizes = together(client, MIXED[:1])
    assert outcomes == alone[:1] and max(sizes) == 1


@pytest.mark.parametrize(("targets", "folded"), [(["q_proj", "down_proj"], True), (["q_proj", "lm_head"], False)])
def test_a_lora_adapter_is_folded_in_and_replies_as_peft_does(text_qwen, tmp_path, targets, folded):
    torch.manual_seed(0)
    config = peft.LoraConfig(r=4, lora_alpha=8, target_modules=targets, init_lora_weights=False)
    adapted = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(text_qwen), config)
    adapted.save_pretrained(tmp_path)
    client, tokenizer = load(tmp_path), load_processor(str(text_qwen))
    inputs = encode(tokenizer, TEXTS[0].prompt)
    tokens = adapted.generate(**inputs, max_new_tokens=30, do_sample=False)[0, inputs["input_ids"].shape[1] :]
    assert together(client, TEXTS)[0][0][0] == tokenizer.decode(tokens, skip_special_tokens=True)
    assert any("lora" in name for name, _ in client._writer._passes._model.named_modules()) != folded


@pytest.mark.parametrize("native", [True, False])
def test_a_bfloat16_checkpoint_stays_so_only_on_a_cpu_that_computes_in_it(qwen, tmp_path, monkeypatch, native):
    if native and not passes.native_bfloat16():
        pytest.skip("this CPU has no bfloat16")
    folder = shutil.copytree(qwen, tmp_path / "half")
    stock = transformers.AutoModelForImageTextToText.from_pretrained(qwen, dtype=torch.bfloat16)
    stock.save_pretrained(folder)
    monkeypatch.setattr(local, "native_bfloat16", lambda: native)
    shared, inputs = load(folder)._writer._passes, encode(load_processor(str(qwen)), MIXED[5].prompt)
    assert shared._model.dtype == (torch.bfloat16 if native else torch.float32)
    assert load(qwen)._writer._passes._model.dtype == torch.float32
    with torch.inference_mode():
        expected = stock(**passes.place(inputs, stock)).logits[0, -1].float()
        assert torch.allclose(shared.read(inputs, 1)[1], expected, atol=0.1) and expected.std() > 0.3
