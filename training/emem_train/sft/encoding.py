"""From rows to tensors. A prompt goes through the same `encode` as when the model is evaluated."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import torch
from PIL import Image

from emem_agent import InputError, Prompt
from emem_agent.models import chat_messages, load_processor, prompt_images, sees_images
from emem_agent.models.messages import without_system
from emem_agent.models.processors import encode, locate, video_settings
from emem_train.data.rows import Row

IGNORED = -100
# Put before a chat template. It is saved with the model, so it applies wherever the model is served.
_SHORT_SYSTEM = (
    "{%- if messages[0]['role'] == 'system' -%}"
    "{%- set whole = messages[0]['content'] -%}"
    "{%- set first = (whole if whole is string else whole[0]['text']).split('\\n')[0] -%}"
    "{%- set short = first if whole is string else [{'type': 'text', 'text': first}] -%}"
    "{%- set messages = [{'role': 'system', 'content': short}] + messages[1:] -%}"
    "{%- endif -%}"
)


class RowEncoder:
    def __init__(self, model: str, *, short_system: bool = False) -> None:
        self.processor = load_processor(model)
        self.vision = sees_images(self.processor)
        self.tokenizer = self.processor.tokenizer if self.vision else self.processor
        self._video = video_settings(locate(model)) if self.vision else None
        if short_system and not self.processor.chat_template.startswith(_SHORT_SYSTEM):
            self.processor.chat_template = self.tokenizer.chat_template = _SHORT_SYSTEM + self.processor.chat_template
        self._has_system = self._takes_system()
        self._stop = self._end_of_turn(model)
        self._pad = self._stop if self.tokenizer.pad_token_id is None else self.tokenizer.pad_token_id
        self._image_tokens: dict[tuple[int, int], int] = {}

    def save(self, folder: Path) -> None:
        """Writes the processor, with the files that stock transformers and servers look for."""
        self.processor.save_pretrained(folder)
        if self.vision:
            self.processor.image_processor.save_pretrained(folder)
        if self._video:
            (folder / "video_preprocessor_config.json").write_bytes(self._video)

    def encode(self, row: Row) -> dict[str, torch.Tensor]:
        """A batch of one. Only the completion and its end of turn have labels."""
        inputs, completion = dict(self._inputs(row.prompt)), torch.tensor([self._completion(row)])
        labels = torch.cat([torch.full_like(inputs["input_ids"], IGNORED), completion], dim=1)
        tails = {"input_ids": completion, "attention_mask": torch.ones_like(completion)}
        for name in filter(_by_token, inputs):
            inputs[name] = torch.cat([inputs[name], tails.get(name, torch.zeros_like(completion))], dim=1)
        return inputs | {"labels": labels}

    def batch(self, rows: Sequence[Row], multiple: int = 1) -> dict[str, torch.Tensor]:
        """Rows padded on the right, to a `multiple` of tokens."""
        encoded = [self.encode(row) for row in rows]
        length = -(-max(one["labels"].shape[1] for one in encoded) // multiple) * multiple
        batch = {}
        for name in dict.fromkeys(name for one in encoded for name in one):
            parts = [one[name] for one in encoded if name in one]
            if _by_token(name):
                value = {"input_ids": self._pad, "labels": IGNORED}.get(name, 0)
                parts = [one.get(name, torch.zeros_like(one["labels"])) for one in encoded]
                parts = [torch.nn.functional.pad(part, (0, length - part.shape[1]), value=value) for part in parts]
            elif len({part.shape[1:] for part in parts}) > 1:
                raise InputError(f"batch_size: this model's {name} of several rows cannot be joined. Set it to 1.")
            batch[name] = torch.cat(parts)
        return batch

    def count(self, row: Row) -> tuple[int, int]:
        """The tokens of the prompt and of the completion. Frames of one size cost the same, so none is decoded."""
        frames = sum(self._cost(image.size) for image in prompt_images(row.prompt))
        return self._text_tokens(row.prompt) + frames, len(self._completion(row))

    def _takes_system(self) -> bool:
        try:
            encode(self.processor, Prompt("check", "Look.", ("Ask.",)))
        except jinja2.TemplateError:
            return False
        return True

    def _fitted(self, prompt: Prompt) -> Prompt:
        return prompt if self._has_system else without_system(prompt, None)

    def _inputs(self, prompt: Prompt) -> Any:
        return encode(self.processor, self._fitted(prompt))

    def _text_tokens(self, prompt: Prompt) -> int:
        if not prompt_images(prompt):
            return int(self._inputs(prompt)["input_ids"].shape[1])
        turns = chat_messages(self._fitted(prompt))
        text = self.processor.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        return len(self.tokenizer.encode(text, add_special_tokens=False))

    def _cost(self, size: tuple[int, int]) -> int:
        if size not in self._image_tokens:
            probe = Prompt("check", "Look.", (Image.new("RGB", size), "Describe it."))
            twice = replace(probe, parts=probe.parts * 2)
            spent = [self._inputs(one)["input_ids"].shape[1] - self._text_tokens(one) for one in (probe, twice)]
            self._image_tokens[size] = spent[1] - spent[0]
        return self._image_tokens[size]

    def _completion(self, row: Row) -> list[int]:
        return [*self.tokenizer.encode(row.completion, add_special_tokens=False, split_special_tokens=True), self._stop]

    def _end_of_turn(self, model: str) -> int:
        """The token with which the chat template closes a reply. It is not always the tokenizer's last."""
        turns = chat_messages(Prompt("check", "", ("Ask.",)), vision=self.vision)
        turns.append({"role": "assistant", "content": [{"type": "text", "text": "{}"}] if self.vision else "{}"})
        tail = self.processor.apply_chat_template(turns, tokenize=False).rpartition("{}")[2]
        special = self.tokenizer.added_tokens_decoder
        closing = [token for token in self.tokenizer.encode(tail, add_special_tokens=False) if token in special]
        if not closing and self.tokenizer.eos_token_id is None:
            raise InputError(f"{model} has no token that ends a reply")
        return int(closing[0] if closing else self.tokenizer.eos_token_id)


def _by_token(name: str) -> bool:
    return name in ("input_ids", "attention_mask", "labels") or name.endswith("token_type_ids")
