"""A transformers model in this process, with an optional PEFT adapter."""

import threading
import time
import warnings
from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import jinja2
import torch
import transformers

from emem_agent.errors import ContextOverflow, InfrastructureError, InputError
from emem_agent.models.batching import Batcher, OneAtATime
from emem_agent.models.client import Reply, Request
from emem_agent.models.constraint import Grammars
from emem_agent.models.decoding import Generation
from emem_agent.models.messages import without_system
from emem_agent.models.passes import can_share, native_bfloat16
from emem_agent.models.processors import (
    adapter_base,
    cannot_load,
    encode,
    find_file,
    load_processor,
    locate,
    sees_images,
)
from emem_agent.models.spec import ModelSpec

_REMEMBERED = 2048  # Replies.


class LocalClient:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        base, adapter = _sources(spec)
        # An adapter's own processor is the one that it was trained with, if its base model is still where it was.
        self._processor = load_processor(adapter if adapter and _stands_alone(adapter) else base)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        model = _load_model(spec, base, adapter, vision=sees_images(self._processor))
        text_config = model.config.get_text_config()
        self._context: int | None = getattr(text_config, "max_position_embeddings", None)
        stops = model.generation_config.eos_token_id
        stops = [*(stops if isinstance(stops, list) else [stops]), self._tokenizer.eos_token_id]
        self._stops = [stop for stop in dict.fromkeys(stops) if stop is not None]
        self._writer = Batcher(model) if can_share(model) else OneAtATime(model, self._stops)
        # Reasoning comes before the JSON, so a schema would forbid it.
        constrained = spec.constrain and not spec.reasoning_tokens
        self._grammars = Grammars(self._tokenizer, text_config.vocab_size, self._stops) if constrained else None
        self._tokenizing = threading.Lock()  # A tokenizer changes its own settings at each call.
        self._recalling = threading.Lock()
        self._recent: dict[Hashable, Future[list[int]]] = {}

    def send(self, request: Request) -> Reply:
        start = time.monotonic()
        with self._tokenizing:
            inputs, dropped = self._encode(request)
            constraint = self._grammars.constraint(request.reply) if self._grammars and request.reply else None
        if request.reply and self.spec.constrain and not self._grammars:
            dropped = ("response_format", *dropped)
        length = inputs["input_ids"].shape[1]
        wanted = request.prompt.max_tokens + self.spec.reasoning_tokens
        room = min(wanted, self._context - length) if self._context else wanted
        draft = Generation(self.spec, inputs, room, self._stops, constraint)
        try:
            written = self._write_once(draft, request.reply) if room > 0 else []
        except torch.OutOfMemoryError as error:
            raise InfrastructureError(f"out of memory on a prompt of {length} tokens") from error
        capped = not written or written[-1] not in self._stops
        if capped and room < wanted:
            raise ContextOverflow(f"a prompt of {length} tokens leaves no room to reply within {self._context}")
        with self._tokenizing:
            text = self._tokenizer.decode(written, skip_special_tokens=True, clean_up_tokenization_spaces=False)
            if self._tokenizer.decode(inputs["input_ids"][0, -4:]).rstrip().endswith("<think>"):
                text = "<think>" + text  # The template opened it, and the model may not have closed it.
        return Reply(text, length, len(written), round(time.monotonic() - start, 4), capped, dropped=dropped)

    def _write_once(self, draft: Generation, reply: type | None) -> list[int]:
        """Twins ask the same for most of their steps, and a reply depends on nothing but its request."""
        key, mine = (draft.digest(), reply), Future[list[int]]()
        with self._recalling:
            known = self._recent[key] = self._recent.pop(key, mine)
            if len(self._recent) > _REMEMBERED:
                del self._recent[next(iter(self._recent))]
        if known is mine:
            try:
                self._writer.write(draft)
                mine.set_result(draft.written)
            except BaseException as error:
                with self._recalling:
                    self._recent.pop(key, None)
                mine.set_exception(error)
        return known.result()

    def _encode(self, request: Request) -> tuple[Any, tuple[str, ...]]:
        prompt, thinking = request.prompt, self.spec.reasoning_tokens > 0
        if marker := getattr(self._processor, "image_token", None):
            # In text, such as a quoted reply, the marker would claim an image that is not there.
            parts = tuple(p.replace(str(marker), "[image]") if isinstance(p, str) else p for p in prompt.parts)
            prompt = replace(prompt, parts=parts)
        try:
            return encode(self._processor, prompt, request.reply, thinking=thinking), ()
        except jinja2.TemplateError:
            return encode(self._processor, without_system(prompt, request.reply), thinking=thinking), ("system",)


def _sources(spec: ModelSpec) -> tuple[str, str | None]:
    """The base model and the adapter."""
    source = locate(spec.model)
    if base := adapter_base(source):
        if spec.adapter:
            raise InputError(f"`options` model.adapter: {source} is an adapter already")
        return base, source
    return source, locate(spec.adapter) if spec.adapter else None


def _stands_alone(adapter: str) -> bool:
    try:
        return bool(find_file(adapter, "tokenizer_config.json") and adapter_base(adapter))
    except InputError:
        return False


def _load_model(spec: ModelSpec, base: str, adapter: str | None, *, vision: bool) -> Any:
    # peft would fall back on a pickle.
    for name in ("adapter_config.json", "adapter_model.safetensors") if adapter else ():
        if not find_file(str(adapter), name):
            raise InputError(f"the adapter {adapter} has no {name}")
    device = _device(spec.device)
    loader: Any = transformers.AutoModelForImageTextToText if vision else transformers.AutoModelForCausalLM
    try:
        model, report = loader.from_pretrained(
            base,
            dtype=_cpu_dtype(base) if spec.dtype == "auto" and device == "cpu" else spec.dtype,
            device_map=device,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except Exception as error:  # The loaders have no common exception.
        raise cannot_load(base, error) from error
    if report["missing_keys"]:
        raise InputError(f"{base} lacks weights, which would be left random: {min(report['missing_keys'])} and others")
    return _adapt(model, adapter) if adapter else model.eval()


def _cpu_dtype(base: str) -> torch.dtype:
    stored = transformers.AutoConfig.from_pretrained(base, trust_remote_code=False).dtype
    return torch.bfloat16 if stored == torch.bfloat16 and native_bfloat16() else torch.float32


def _adapt(model: Any, adapter: str) -> Any:
    """Folds a LoRA adapter into the weights, so that it costs nothing to run. Any other keeps its own layers."""
    import peft

    try:
        with warnings.catch_warnings():
            # peft only warns of an adapter that fits no layer, and the base model would be scored in its name.
            warnings.filterwarnings("error", message=".*missing adapter keys")
            adapted = peft.PeftModel.from_pretrained(model, adapter).eval()
    except Exception as error:
        raise cannot_load(f"the adapter {adapter}", error) from error
    if adapted.active_peft_config.is_prompt_learning:
        raise InputError(
            f"the adapter {adapter} is a learned prompt; only those that change layers, such as LoRA, work"
        )
    settings, ends = adapted.active_peft_config, (model.get_input_embeddings(), model.get_output_embeddings())
    foldable = (
        isinstance(settings, peft.LoraConfig)
        and not settings.alora_invocation_tokens
        and not getattr(model, "is_quantized", False)
        and not any(hasattr(end, "base_layer") for end in ends)  # The two may share one weight.
    )
    return adapted.merge_and_unload() if foldable else adapted.get_base_model()


def _device(name: str) -> str:
    if name == "auto":  # With CUDA, it spreads a large model over the visible GPUs.
        return "auto" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.empty(0, device=name)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"`options` model.device: cannot use {name}: {str(error).splitlines()[0]}") from error
    return name
