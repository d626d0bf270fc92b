"""Loading a transformers processor that is proven to read images. Inference and training both load theirs here."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import BaseModel

from emem_agent.contracts import Prompt
from emem_agent.errors import InputError
from emem_agent.extras import require
from emem_agent.limits import LARGEST_RECORD, read_within
from emem_agent.models.messages import chat_messages, prompt_images

_VIDEO = "video_processor"


def load_processor(source: str) -> Any:
    """The processor of a vision model, or the tokenizer of a text model. `source` may be an adapter.

    The model's configuration decides which. `AutoProcessor` is not asked: it needs torchvision for a video processor
    that nothing here uses, and answers a class name that it does not know with a tokenizer, which drops images.
    """
    require("hf", "An hf/ model", "torch", "transformers")
    import transformers

    source = locate(source)
    base = adapter_base(source) or source
    # An adapter may have been trained with a template of its own.
    files = source if find_file(source, "tokenizer_config.json") else base
    try:
        config = transformers.AutoConfig.from_pretrained(base, trust_remote_code=False)
        if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            if not any(find_file(files, name) for name in ("processor_config.json", "preprocessor_config.json")):
                files = base
            stock: Any = transformers.PROCESSOR_MAPPING[type(config)]
            processor = _without_video(stock).from_pretrained(files)
        else:
            processor = transformers.AutoTokenizer.from_pretrained(files, trust_remote_code=False)
    except Exception as error:  # The loaders have no common exception.
        raise cannot_load(source, error) from error
    if not processor.chat_template:
        raise InputError(f"{source} has no chat template. Use a model that is tuned to follow instructions")
    if sees_images(processor):
        if hasattr(processor.image_processor, "do_image_splitting"):
            processor.image_processor.do_image_splitting = False  # Or one small frame is enlarged to 17 tiles.
        try:
            encode(processor, Prompt("check", "", (Image.new("RGB", (64, 64)), "Describe it.")))
        except ValueError as error:
            raise InputError(f"{source} would drop images: {error}") from error
    return processor


def sees_images(processor: Any) -> bool:
    """The `vision` to give `chat_messages` for this processor."""
    return hasattr(processor, "image_processor")


def encode(processor: Any, prompt: Prompt, reply: type[BaseModel] | None = None, *, thinking: bool = False) -> Any:
    """The tensors that make a model answer `prompt`. Raises `InputError` rather than lose an image."""
    images, vision = prompt_images(prompt), sees_images(processor)
    if images and not vision:
        raise InputError(f"{processor.name_or_path} takes no images. Use a vision model, or `track=captioned`")
    switches = {"enable_thinking": thinking} if "enable_thinking" in str(processor.chat_template) else {}
    messages = chat_messages(prompt, reply, vision=vision)
    text = processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **switches)
    pixels = {"images": [images]} if images else {}
    # Only some vision templates leave the first token to the tokenizer.
    unopened = vision and not text.startswith(processor.tokenizer.bos_token or "")
    inputs = processor(text=[text], **pixels, add_special_tokens=unopened, return_tensors="pt")
    marker = getattr(processor, "image_token_id", None)
    if images and ("pixel_values" not in inputs or (marker and (inputs["input_ids"] == marker).sum() < len(images))):
        raise InputError("its processor and chat template give no pixels, or no place for them")
    return inputs


def video_settings(source: str) -> bytes | None:
    """What a saved processor needs in `video_preprocessor_config.json`, since `load_processor` leaves that part out."""
    nested = find_file(source, "processor_config.json")
    if nested and (settings := json.loads(nested.read_bytes()).get(_VIDEO)):
        return json.dumps(settings, indent=2).encode()
    path = find_file(source, "video_preprocessor_config.json")
    return path.read_bytes() if path else None


def locate(source: str) -> str:
    """A folder or a name on the hub. A missing folder is not looked for there."""
    path = Path(source).expanduser()
    if path.is_dir():
        return str(path)
    if path.exists() or source.startswith((".", "~", "/")) or source.count("/") > 1:
        raise InputError(f"{source} is not a folder")
    return source


def find_file(source: str, name: str) -> Path | None:
    if Path(source).is_dir():
        return path if (path := Path(source, name)).is_file() else None
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, name))
    except Exception:  # If the model itself cannot be had, loading it says why.
        return None


def adapter_base(source: str) -> str | None:
    """The model that `source` adapts, if it is a PEFT adapter and not a whole model."""
    path = None if find_file(source, "config.json") else find_file(source, "adapter_config.json")
    if path is None:
        return None
    try:
        base = json.loads(read_within(path, LARGEST_RECORD))["base_model_name_or_path"]
        if not base:
            raise ValueError("the name is empty")
        return locate(base)
    except (ValueError, KeyError, TypeError, OSError, RecursionError) as error:
        raise InputError(
            f"{path} names no base model that can be found ({error}). "
            f"Give both: `model` hf/BASE and `options` model.adapter={source}"
        ) from error


def cannot_load(source: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:400] or type(error).__name__
    return InputError(f"cannot load {source}, as a folder or from the model hub: {cause}")


@cache
def _without_video(stock: Any) -> Any:
    """`stock` less its video processor. It keeps the stock name, so what it saves names a class that others know."""
    from transformers import ProcessorMixin

    parent: Any = ProcessorMixin
    wanted = stock.get_attributes()
    if _VIDEO not in wanted:
        return stock
    kept = [name for name in wanted if name != _VIDEO]

    def drop_video(self: Any, *parts: Any, **settings: Any) -> None:
        settings = dict(zip(wanted, parts, strict=False)) | settings
        settings.pop(_VIDEO, None)
        parent.__init__(self, **settings)

    members = {
        "get_attributes": classmethod(lambda cls: kept),
        "__reduce__": lambda self: (_blank, (stock,), vars(self)),  # For data loaders in other processes.
    }
    # Placed after `stock`, the mixin receives what `stock` passes up to its parent.
    return type(stock.__name__, (stock, type("NoVideo", (parent,), {"__init__": drop_video})), members)


def _blank(stock: Any) -> Any:
    return object.__new__(_without_video(stock))
