"""Tiny detectors with random weights prove the plumbing. The real DETR proves that its weights are read rightly."""

import json

import pytest
from PIL import Image, ImageDraw

from emem_agent import Context, InputError, Step
from emem_agent.perception import find_perceiver
from emem_agent.perception.naming import Namer, colour_of
from house_files import outside_data

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    torch.manual_seed(0)
    labels = {"id2label": {0: "Couch", 1: "cup"}, "label2id": {"Couch": 0, "cup": 1}}
    config = transformers.YolosConfig(image_size=[32, 32], num_detection_tokens=4, **labels, **SMALL)
    model = transformers.YolosForObjectDetection(config)
    model.class_labels_classifier.layers[-1].bias.data = torch.tensor([9.0, 0, 0])
    model.save_pretrained(folder := tmp_path_factory.mktemp("closed"))
    reader = {"image_processor_type": "YolosImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(reader))
    return folder


@pytest.fixture(scope="module")
def open_ended(tmp_path_factory):
    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    words = {word: number for number, word in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])}
    text, vision = SMALL | {"vocab_size": len(words)}, SMALL | {"image_size": 32, "patch_size": 16}
    config = transformers.OwlViTConfig(text_config=text, vision_config=vision, projection_dim=16)
    model = transformers.OwlViTForObjectDetection(config)
    model.box_head.dense2.weight.data.zero_()
    model.save_pretrained(folder := tmp_path_factory.mktemp("open"))
    transformers.CLIPTokenizer(vocab=words, merges=[], model_max_length=16, pad_token="!").save_pretrained(folder)
    reader = {"image_processor_type": "OwlViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(reader))
    return folder


def see(source, frame=None, **options):
    context = Context(options={f"perceiver.{name}": value for name, value in options.items()})
    step = Step(0, "den", "look", draw=lambda: frame or Image.new("RGB", (80, 60), "red"))
    return find_perceiver(f"hf/{source}").build(context).see(step)


def test_a_fixed_vocabulary_gives_plain_nouns_with_boxes_in_the_frame(closed):
    things = see(closed)
    assert {thing.name for thing in things} == {"sofa"}
    assert all(0 <= one.box[0] < one.box[2] <= 80 and 0 <= one.box[1] < one.box[3] <= 60 for one in things)
    assert not see(closed, labels="cup") and not see(closed, threshold="0.99999")


def test_an_open_vocabulary_looks_for_the_labels_that_it_is_given(open_ended):
    assert {thing.name for thing in see(open_ended, labels='["Widget"]', threshold="1e-30")} == {"red widget"}


def test_a_run_knows_a_folder_by_its_files(closed, open_ended):
    says = [find_perceiver(f"hf/{folder}").member("equipment", "options")({}) for folder in (closed, open_ended)]
    assert says[0]["detector"] != says[1]["detector"]


def test_mistakes_are_named(closed, tmp_path):
    for options, message in [
        ({"labels": "mug"}, "fixed vocabulary, without 'mug'"),
        ({"treshold": "0.5"}, "Did you mean 'perceiver.threshold'"),
        ({"device": "abacus"}, "cannot use abacus"),
    ]:
        with pytest.raises(InputError, match=message):
            see(closed, **options)
    with pytest.raises(InputError, match="cannot load"):
        see(tmp_path)
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="detects no objects"):
        see(tmp_path)
    transformers.YolosModel(transformers.YolosConfig(image_size=[32, 32], **SMALL)).save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"lacks \d+ of its weights"):
        see(tmp_path)


def test_detr_finds_the_fridge_in_a_frame_of_unitys():
    frame = Image.open(outside_data("ithor/traces/frames") / "open_fridge_00.jpg")
    assert "fridge" in {thing.kind for thing in see("facebook/detr-resnet-50", frame)}


def test_things_are_named_by_colour_and_placed_by_the_robots_actions():
    frame, namer = Image.new("RGB", (100, 100), (150, 110, 70)), Namer()
    ImageDraw.Draw(frame).ellipse((10, 10, 40, 40), (36, 92, 208))
    found = [("cup", (10, 10, 40, 40)), ("remote", (70, 80, 95, 95))]

    def named(action):
        return [str(one).partition(" [")[0] for one in namer.name(Step(0, "den", action, draw=lambda: frame), found)]

    assert named("goto desk") == ["blue cup on desk", "desk", "remote control on desk"]
    assert named("open desk drawer")[0] == "blue cup in desk drawer"
    assert named("pick remote control")[2] == "remote control held"
    assert colour_of(frame, (5, 5, 5, 9)) is None
