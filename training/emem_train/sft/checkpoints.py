"""Checkpoints that appear whole or not at all, hold no pickle, and fit any number of processes.

Each is also an adapter, or a whole model, that `eval` can load.
"""

import copy
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.distributed.fsdp import FSDPModule
from torch.distributed.tensor import DTensor, distribute_tensor

from emem_agent import InputError
from emem_agent.limits import LARGEST_RECORD, read_within
from emem_bench.storage.files import stored_json

ADAPTER = "adapter_model.safetensors"
OPTIMISER = "optimizer.safetensors"
STATE = "trainer_state.json"
_WHOLE = ("model.safetensors", "model.safetensors.index.json")  # A large model has an index of several files.
_KEPT = 2

Tensors = dict[str, torch.Tensor]


def checkpoints(out: Path) -> list[Path]:
    """Oldest first."""
    found = [path for path in out.glob("checkpoints/step-*") if path.name.removeprefix("step-").isdigit()]
    return sorted(found, key=lambda path: int(path.name.removeprefix("step-")))


def latest(out: Path) -> Path | None:
    return next(reversed(checkpoints(out)), None)


def has_model(folder: Path) -> bool:
    return any((folder / name).exists() for name in (ADAPTER, *_WHOLE))


def step_of(folder: Path) -> int:
    try:
        return int(stored_json(read_within(folder / STATE, LARGEST_RECORD), STATE)["global_step"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder / STATE) from error


def model_tensors(model: Any) -> Tensors:
    """An adapter, or a whole model. Every process must call this, since FSDP has to gather the shards."""
    _reshard(model)
    if isinstance(model, peft.PeftModel):
        trained = {name: _whole(weight) for name, weight in model.named_parameters() if weight.requires_grad}
        return dict(peft.get_peft_model_state_dict(model, trained, save_embedding_layers=False))
    tied = dict(model.named_parameters(remove_duplicate=False)).keys() - dict(model.named_parameters()).keys()
    return {name: _whole(tensor) for name, tensor in model.state_dict().items() if name not in tied}


def optimiser_tensors(model: Any, optimiser: Any) -> Tensors:
    _reshard(model)
    states = ((name, optimiser.state.get(weight, {})) for name, weight in model.named_parameters())
    return {f"{name}/{key}": _whole(value) for name, state in states for key, value in state.items()}


def write_adapter(folder: Path, model: Any, tensors: Tensors) -> None:
    settings = copy.copy(model.active_peft_config)
    settings.inference_mode = True
    settings.save_pretrained(folder)
    save_file(tensors, folder / ADAPTER, {"format": "pt"})


def write_whole(folder: Path, model: Any, tensors: Tensors, shape: Any, dtype: torch.dtype) -> None:
    """`shape` is the model's configuration from before the trainer changed it. The model will load in `dtype`."""
    model.save_pretrained(folder, state_dict=dict(tensors))
    for part in (shape, *(getattr(shape, name) for name in shape.sub_configs)):
        if part is not None:
            part.dtype = dtype
    shape.save_pretrained(folder)


def write_result(out: Path, write_model: Callable[[Path], None]) -> None:
    """The file that `has_model` looks for appears last."""
    shutil.rmtree(partial := out / ".partial", ignore_errors=True)
    write_model(partial)
    _sync(partial)
    for path in sorted(partial.iterdir(), key=lambda path: path.name in (ADAPTER, *_WHOLE)):
        shutil.rmtree(out / path.name, ignore_errors=True)  # A folder of templates, from an earlier attempt.
        path.replace(out / path.name)
    partial.rmdir()


def write_checkpoint(out: Path, state: Any, write_model: Callable[[Path], None], optimiser: Tensors) -> None:
    partial, old = out / "checkpoints" / ".partial", out / "checkpoints" / ".old"
    for leftover in (partial, old):
        shutil.rmtree(leftover, ignore_errors=True)
    write_model(partial)
    save_file(optimiser, partial / OPTIMISER)
    state.save_to_json(partial / STATE)
    _sync(partial)
    partial.rename(partial.with_name(f"step-{state.global_step}"))
    for stale in checkpoints(out)[:-_KEPT]:
        shutil.rmtree(stale.rename(old))


def restore_adapter(model: Any, folder: Path) -> None:
    peft.set_peft_model_state_dict(model, _read(folder / ADAPTER))


def start_from(model: Any, folder: Path) -> None:
    """Takes the weights of an earlier run's adapter. peft would pass over those that fit no layer."""
    given = {name: tensor.shape for name, tensor in _read(folder / ADAPTER).items()}
    if given != {name: tensor.shape for name, tensor in model_tensors(model).items()}:
        raise InputError(f"adapter: {folder} was trained with another model, lora_rank, lora_layers or lora_vision")
    restore_adapter(model, folder)


def restore_optimiser(model: Any, optimiser: Any, folder: Path) -> None:
    weights = dict(model.named_parameters())
    for key, value in _read(folder / OPTIMISER).items():
        name, _, part = key.partition("/")
        weight = weights[name]
        if value.ndim and isinstance(weight, DTensor):
            value = distribute_tensor(value.to(weight.device), weight.device_mesh, weight.placements)
        elif value.ndim or optimiser.defaults.get("fused"):
            value = value.to(weight.device)
        optimiser.state[weight][part] = value


def _reshard(model: Any) -> None:
    """After validation FSDP holds gathered copies of some weights, in 16 bits and unknown to the optimiser."""
    for part in model.modules():
        if isinstance(part, FSDPModule):
            part.reshard()


def _whole(tensor: torch.Tensor) -> torch.Tensor:
    """Only the first process keeps the values. The others would each hold the whole model for nothing."""
    whole = (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach()
    first = not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0
    return whole.to("cpu" if first else "meta").contiguous()


def _sync(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _read(path: Path) -> Tensors:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: missing or damaged. Delete {path.parent} to resume from the checkpoint before it.")
