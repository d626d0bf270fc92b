"""Checkpoints that appear whole or not at all, hold no pickle, and fit any number of processes.

Each is also an adapter that `eval` can load.
"""

import copy
import os
import shutil
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch.distributed.tensor import DTensor, distribute_tensor

from emem_agent import InputError
from emem_agent.limits import LARGEST_RECORD, read_within
from emem_bench.storage.files import stored_json, write_atomically

ADAPTER = "adapter_model.safetensors"
OPTIMISER = "optimizer.safetensors"
STATE = "trainer_state.json"
_KEPT = 2

Tensors = dict[str, torch.Tensor]


def checkpoints(out: Path) -> list[Path]:
    """Oldest first."""
    found = [path for path in out.glob("checkpoints/step-*") if path.name.removeprefix("step-").isdigit()]
    return sorted(found, key=lambda path: int(path.name.removeprefix("step-")))


def step_of(folder: Path) -> int:
    try:
        return int(stored_json(read_within(folder / STATE, LARGEST_RECORD), STATE)["global_step"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder / STATE) from error


def adapter_tensors(model: Any) -> Tensors:
    """Every process must call this, since FSDP has to gather the shards."""
    trained = {name: _whole(weight) for name, weight in model.named_parameters() if weight.requires_grad}
    return dict(peft.get_peft_model_state_dict(model, trained, save_embedding_layers=False))


def optimiser_tensors(model: Any, optimiser: Any) -> Tensors:
    states = ((name, optimiser.state.get(weight, {})) for name, weight in model.named_parameters())
    return {f"{name}/{key}": _whole(value) for name, state in states for key, value in state.items()}


def write_adapter(folder: Path, model: Any, tensors: Tensors, processor: Any) -> None:
    settings = copy.copy(model.active_peft_config)
    settings.inference_mode = True
    settings.save_pretrained(folder)
    processor.save_pretrained(folder)
    write_atomically(folder / ADAPTER, save(tensors, {"format": "pt"}))


def write_checkpoint(out: Path, state: Any, model: Any, adapter: Tensors, optimiser: Tensors, processor: Any) -> None:
    partial, old = out / "checkpoints" / ".partial", out / "checkpoints" / ".old"
    for leftover in (partial, old):
        shutil.rmtree(leftover, ignore_errors=True)
    write_adapter(partial, model, adapter, processor)
    write_atomically(partial / OPTIMISER, save(optimiser))
    state.save_to_json(partial / STATE)
    with (partial / STATE).open("rb+") as file:
        os.fsync(file.fileno())
    partial.rename(partial.with_name(f"step-{state.global_step}"))
    for stale in checkpoints(out)[:-_KEPT]:
        shutil.rmtree(stale.rename(old))


def restore_adapter(model: Any, folder: Path) -> None:
    peft.set_peft_model_state_dict(model, _read(folder / ADAPTER))


def start_from(model: Any, folder: Path) -> None:
    """Takes the weights of an earlier run's adapter. peft would pass over those that fit no layer."""
    given = {name: tensor.shape for name, tensor in _read(folder / ADAPTER).items()}
    if given != {name: tensor.shape for name, tensor in adapter_tensors(model).items()}:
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


def _whole(tensor: torch.Tensor) -> torch.Tensor:
    return (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach().cpu().contiguous()


def _read(path: Path) -> Tensors:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: missing or damaged. Delete {path.parent} to resume from the checkpoint before it.")
