import shutil
from dataclasses import replace

import pytest
import torch
import transformers
from PIL import ImageOps

from emem_agent import InputError
from emem_agent.models import prompt_images
from emem_train.data.supervision import Supervision
from emem_train.sft.config import Training
from emem_train.sft.course import plan_course
from emem_train.sft.encoding import IGNORED, RowEncoder


@pytest.fixture(scope="module")
def rows(vision):
    """A write, a query and a plan."""
    return [stored.read() for stored in list(Supervision(vision))[:3]]


@pytest.fixture(scope="module")
def encoder(qwen):
    return RowEncoder(str(qwen))


def plan(settings, context=None, **changes):
    return plan_course(Training(**settings | changes, out="unused"), context, quiet=True)


def test_only_the_completion_and_its_end_are_supervised(encoder, rows):
    batch = encoder.batch(rows, multiple=128)
    assert batch["labels"].shape[1] % 128 == 0
    for row, labels, tokens in zip(rows, batch["labels"], batch["input_ids"], strict=True):
        supervised = labels != IGNORED
        assert encoder.tokenizer.decode(labels[supervised]) == row.completion + "<|im_end|>"
        assert torch.equal(tokens[supervised], labels[supervised])
        assert encoder.tokenizer.decode(tokens[: supervised.nonzero()[0]]).endswith("<|im_start|>assistant\n")


def test_pixels_move_the_loss_and_padding_does_not(encoder, rows, qwen):
    model = transformers.AutoModelForImageTextToText.from_pretrained(qwen)

    def total(some):
        batch = encoder.batch(some)
        with torch.no_grad():
            return float(model(**batch).loss * (batch["labels"] != IGNORED).sum())

    write = rows[0]
    parts = tuple(part if isinstance(part, str) else ImageOps.invert(part) for part in write.prompt.parts)
    assert abs(total([write]) - total([replace(write, prompt=replace(write.prompt, parts=parts))])) > 0.01
    assert total(rows) == pytest.approx(sum(total([row]) for row in rows), rel=1e-5)


def test_counting_without_pixels_gives_the_true_lengths(encoder, rows):
    assert prompt_images(rows[0].prompt)
    assert [sum(encoder.count(row)) for row in rows] == [encoder.encode(row)["labels"].shape[1] for row in rows]


@pytest.mark.parametrize("model", ["qwen", "text_qwen"])
def test_a_short_system_keeps_its_first_line_and_travels_with_the_processor(model, request, rows, tmp_path):
    folder, query = request.getfixturevalue(model), rows[1]
    RowEncoder(str(folder), short_system=True).processor.save_pretrained(tmp_path)
    (tmp_path / "config.json").write_bytes((folder / "config.json").read_bytes())
    loaded = RowEncoder(str(tmp_path))
    text = loaded.tokenizer.decode(loaded.encode(query)["input_ids"][0])
    assert text.startswith(f"<|im_start|>system\n{query.prompt.system.splitlines()[0]}<|im_end|>\n<|im_start|>user\n")
    assert query.prompt.parts[0] in text


def test_a_template_with_no_system_role_gets_the_instructions_in_the_users_turn(text_qwen, rows, tmp_path):
    template = shutil.copytree(text_qwen, tmp_path / "model") / "chat_template.jinja"
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    template.write_text(refusal + template.read_text())
    encoder = RowEncoder(str(template.parent))
    text = encoder.tokenizer.decode(encoder.encode(rows[1])["input_ids"][0])
    assert text.startswith(f"<|im_start|>user\n{rows[1].prompt.system}")


def test_a_row_that_is_too_long_is_named(settings):
    with pytest.raises(InputError, match=r"parquet: the \w+ row of passive-\d+-., step \d+, has .* max_tokens is 100"):
        plan(settings, max_tokens=100)
    with pytest.raises(InputError, match="the model's context is 90"):
        plan(settings, context=90)


def test_a_model_or_template_that_would_drop_images_is_refused(settings, text_qwen, qwen, tmp_path):
    with pytest.raises(InputError, match="takes no images"):
        plan(settings, model=str(text_qwen))
    for path in qwen.iterdir():
        blind = path.read_bytes().replace(b"<|vision_start|><|image_pad|><|vision_end|>", b"")
        (tmp_path / path.name).write_bytes(blind)
    with pytest.raises(InputError, match="would drop images"):
        plan(settings, model=str(tmp_path))


def test_validation_holds_out_whole_pairs_and_never_more_than_a_quarter(settings):
    course = plan(settings, validation_rows=192)
    assert {row.path for row in course.train}.isdisjoint(row.path for row in course.validation)
    assert 0 < len(course.validation) <= (len(course.train) + len(course.validation)) / 4


def test_keep_thins_a_kind(settings, captioned):
    whole, thinned = (plan(settings, data=captioned, keep=keep) for keep in ({}, {"query": 0, "act": 0.1}))
    assert len(whole.train) + len(whole.validation) == len(list(Supervision(captioned)))
    kinds = thinned.figures()["kinds"]
    assert "query" not in kinds and kinds["write"] == whole.figures()["kinds"]["write"]
    assert {row.read().case for row in thinned.train if row.kind == "act"} == {"start"}
    with pytest.raises(InputError, match="same dataset"):
        plan(settings, data=captioned, validation=captioned)
