"""A tiny random model of the real Qwen3-VL architecture, with tokenizer and processor. Nothing is downloaded."""

import json
from pathlib import Path

SPECIAL = [
    "<|endoftext|>",
    "<|im_start|>",
    "<|im_end|>",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]
TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}{{ '\\n' }}"
    "{% if turn.content is string %}{{ turn.content }}{% else %}{% for block in turn.content %}"
    "{% if block.type == 'text' %}{{ block.text }}{% else %}<|vision_start|><|image_pad|><|vision_end|>{% endif %}"
    "{% endfor %}{% endif %}<|im_end|>{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}"
)
# Merges for these words keep prompts short. Any other text falls back on bytes.
WORDS = """system user assistant the a an and or of to in on is it you your with that for from not was what which each
step room action task goto open close pick put turn off done kitchen bedroom bathroom living table counter drawer
cabinet dresser shelf sofa desk top bottom left right red blue green yellow white black mug book object place memory
frame reply json schema type string array properties required items description null enum default closed locked"""


def build_tiny_qwen(folder, *, vision=True, terse=True, seed=0, context=32_768):
    """Saves the model in `folder`, laid out as on the hub, and returns the folder.

    Without `vision` it is a Qwen3 text model. A `terse` model favours the marks that end a JSON value, so that under a
    schema it finishes a valid reply in a few tokens; left free, it writes quotation marks. Others write noise.
    """
    import torch
    import transformers

    folder = Path(folder)
    tokenizer = _tokenizer()
    token = tokenizer.convert_tokens_to_ids
    text = {
        "vocab_size": len(tokenizer) + 5,  # As in the real model, the embedding is padded beyond the tokenizer.
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 16,
        "max_position_embeddings": context,
        "initializer_range": 0.1,
    }
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        if vision:
            model = transformers.Qwen3VLForConditionalGeneration(_vision_config(text, token))
        else:
            model = transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**text))
    if terse:
        with torch.no_grad():
            # One channel is the same for every token, and so acts as a bias on the logits.
            model.get_input_embeddings().weight[:, 0] = 2.0
            model.lm_head.weight[:, 0] = 0.0
            for mark, bias in zip('"]},', (2.0, 1.6, 1.2, 0.8), strict=True):
                model.lm_head.weight[token(mark), 0] = bias
    model.generation_config.eos_token_id = token("<|im_end|>")
    model.generation_config.pad_token_id = token("<|endoftext|>")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if vision:
        images = {
            "processor_class": "Qwen3VLProcessor",
            "image_processor_type": "Qwen2VLImageProcessorFast",
            "size": {"shortest_edge": 32 * 32, "longest_edge": 128 * 128},
            "patch_size": 16,
            "temporal_patch_size": 2,
            "merge_size": 2,
            "image_mean": [0.5] * 3,
            "image_std": [0.5] * 3,
        }
        (folder / "preprocessor_config.json").write_text(json.dumps(images))
        videos = {name: value for name, value in images.items() if name != "image_processor_type"}
        videos |= {"video_processor_type": "Qwen3VLVideoProcessor", "fps": 3}
        (folder / "video_preprocessor_config.json").write_text(json.dumps(videos))
    return folder


def _vision_config(text, token):
    from transformers import Qwen3VLConfig

    rope = {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    return Qwen3VLConfig(
        text_config=text | {"rope_parameters": rope},
        vision_config={
            "depth": 2,
            "hidden_size": 32,
            "intermediate_size": 64,
            "num_heads": 2,
            "out_hidden_size": text["hidden_size"],
            "num_position_embeddings": 16,
            "deepstack_visual_indexes": [0],
            "initializer_range": 0.1,
        },
        image_token_id=token("<|image_pad|>"),
        video_token_id=token("<|video_pad|>"),
        vision_start_token_id=token("<|vision_start|>"),
        vision_end_token_id=token("<|vision_end|>"),
    )


def _tokenizer():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import Qwen2Tokenizer

    words = [space + word for space in ("Ġ", "") for word in WORDS.split()]
    merges = list(dict.fromkeys((word[:end], word[end]) for word in words for end in range(1, len(word))))
    pieces = [*sorted(ByteLevel.alphabet()), *("".join(pair) for pair in merges), *SPECIAL]
    return Qwen2Tokenizer(
        vocab={piece: index for index, piece in enumerate(pieces)},
        merges=merges,
        eos_token="<|im_end|>",
        pad_token="<|endoftext|>",
        extra_special_tokens=SPECIAL[1:],
        chat_template=TEMPLATE,
    )
