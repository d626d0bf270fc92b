"""The base model, what is trained of it, and the merged model."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from emem_agent import InputError
from emem_agent.models.processors import adapter_base, cannot_load, locate
from emem_train.sft.config import Training, VisionPart
from emem_train.sft.encoding import RowEncoder


def base_name(config: Training) -> str:
    """An adapter records this, so a folder is made absolute."""
    source = locate(config.model)
    if adapter_base(source):
        raise InputError(f"model: {source} is an adapter. Give a whole model, such as the one that `merge` writes.")
    return str(Path(source).resolve()) if Path(source).is_dir() else source


def architecture(config: Training) -> Any:
    source = base_name(config)
    try:
        return transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    except Exception as error:  # The loaders have no common exception.
        raise cannot_load(source, error) from error


def dtype_of(config: Training) -> torch.dtype:
    return torch.bfloat16 if config.precision == "bf16" else torch.float32


def held_in(config: Training) -> torch.dtype:
    """Weights that are trained are held in 32 bits. In 16, most updates would be rounded away."""
    return torch.float32 if config.full else dtype_of(config)


def load_base(config: Training, checkpoint: Path | None = None) -> Any:
    """A `checkpoint` of full fine-tuning takes the base model's place."""
    source = str(checkpoint) if checkpoint else base_name(config)
    try:
        model, report = _loader(architecture(config)).from_pretrained(
            source, dtype=held_in(config), use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:
        raise cannot_load(source, error) from error
    if report["missing_keys"]:
        raise InputError(
            f"{source} lacks weights, which would be left random: {min(report['missing_keys'])} and others"
        )
    return model


def random_base(config: Training, device: torch.device | str) -> Any:
    """The model's architecture with no weights fetched. On the `meta` device it takes no memory."""
    shape = architecture(config)
    with torch.device(device):
        return _loader(shape).from_config(shape, dtype=held_in(config))


def trainable(base: Any, config: Training) -> Any:
    """`base` with LoRA layers, or for full fine-tuning with only the idle part of its vision tower frozen."""
    if not config.full:
        return peft.get_peft_model(base, lora_for(base, config))
    for part in _seeing(base, True) - _seeing(base, config.full_vision):
        for weight in part.parameters(recurse=False):
            weight.requires_grad_(False)
    return base


def lora_for(model: Any, config: Training) -> peft.LoraConfig:
    """The linear layers of the language model's blocks, and with `lora_vision` those of the vision tower too."""
    blocks = _blocks(model.get_decoder().modules())
    adapted = set(blocks[-(config.lora_layers or len(blocks)) :].modules()) | _seeing(model, config.lora_vision)
    names = [name for name, layer in model.named_modules() if layer in adapted and isinstance(layer, torch.nn.Linear)]
    return peft.LoraConfig(
        r=config.lora_rank, lora_alpha=config.lora_alpha, target_modules=names, task_type="CAUSAL_LM"
    )


def merge(config: Training, adapter: Path, encoder: RowEncoder, out: Path) -> None:
    """Writes the base model with the adapter folded in. `out` appears only when it is whole."""
    partial = out.with_name(f".{out.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    model: Any = peft.PeftModel.from_pretrained(load_base(config), adapter, torch_device="cpu")
    model.merge_and_unload().save_pretrained(partial)
    encoder.save(partial)
    partial.rename(out)


def _seeing(model: Any, part: VisionPart) -> set[torch.nn.Module]:
    """The `connector` is what lies outside the tower's blocks. Training only that is cheap."""
    seeing = set(model.modules()) - set(model.get_decoder().modules()) - {model.get_output_embeddings()}
    return seeing - set(_blocks(seeing).modules() if part == "connector" else ()) if part else set()


def _blocks(parts: Iterable[torch.nn.Module]) -> torch.nn.ModuleList:
    lists = (part for part in parts if isinstance(part, torch.nn.ModuleList))
    return max(lists, key=len, default=torch.nn.ModuleList())


def _loader(shape: Any) -> Any:
    vision = type(shape) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return transformers.AutoModelForImageTextToText if vision else transformers.AutoModelForCausalLM
