"""What a run will take, found without fetching a weight: by estimate, or by timing random weights."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
import torch
import transformers

from emem_bench.jobs.progress import progress
from emem_train.sft.config import Training
from emem_train.sft.course import TrainingSet
from emem_train.sft.trainer import Trainer, arguments, schedule
from emem_train.sft.training import episodes_of, prepare
from emem_train.sft.weights import dtype_of, held_in, random_base, trainable

_GIB = 2**30
_BYTES_TRAINED = 16  # A weight, its gradient and Adam's two moments, in 32 bits.
_RUNTIME_GIB = 1.5


def dry_run(config: Training) -> dict[str, Any] | None:
    course, args = prepare(config)
    base = random_base(config, "meta")
    parameters = sum(weight.numel() for weight in base.parameters())
    with torch.device("meta"):
        trained = sum(weight.numel() for weight in trainable(base, config).parameters() if weight.requires_grad)
    if config.full:  # The weights are counted already. For bf16, each is cast, and the copy kept for the backward pass.
        part, each = "gradients and optimiser", _BYTES_TRAINED - 4 + (2 if config.precision == "bf16" else 0)
    else:
        part, each = "adapter and optimiser", _BYTES_TRAINED
    memory = {
        "weights": parameters * held_in(config).itemsize / _GIB,
        part: trained * each / _GIB,
        "activations": _activations(course, base.config.get_text_config()) / _GIB,
        "runtime": _RUNTIME_GIB,
    }
    if episodes_of(course, args):
        memory["copy that plays episodes"] = parameters * dtype_of(config).itemsize / _GIB + _RUNTIME_GIB
    sizes = {
        "parameters": parameters,
        "trained_parameters": trained,
        "memory_gib": memory | {"total": sum(memory.values())},
    }
    return course.figures() | sizes if args.should_save else None


def _activations(course: TrainingSet, text: Any) -> float:
    """Bytes, for a batch of the longest rows, with attention that keeps no matrix of scores."""
    config, width = course.config, dtype_of(course.config).itemsize
    hidden, layers = text.hidden_size, text.num_hidden_layers
    inner = getattr(text, "intermediate_size", None) or 4 * hidden
    # A layer keeps about 14 vectors of its own width and 4 of its MLP's. Its norms and LoRA inputs are in 32 bits.
    layer = (14 * hidden + 4 * inner) * width + (4 * hidden + inner) * 4
    a_token = layers * hidden * width + 2 * layer if config.activation_checkpointing else (layers + 1) * layer
    logits = max(completion for _, completion in course.tokens.values()) * text.vocab_size * 3 * 4
    return float(config.batch_size * (sum(course.tokens[course.longest]) * a_token + logits))


def time_steps(config: Training, steps: int) -> dict[str, Any] | None:
    """Runs the real trainer on the run's first steps. An untimed step on the longest row comes first, for the peak."""
    course, _ = prepare(config)
    brief = replace(course, config=config.model_copy(update={"steps": steps}), validation=[])
    rows = schedule(brief)
    with tempfile.TemporaryDirectory() as scratch:
        args = arguments(config, Path(scratch), steps + 1)
        args.save_strategy = "no"
        # FSDP moves its shards to the GPU itself, and the whole model may not fit there.
        base = random_base(config, "cpu" if args.world_size > 1 else args.device)
        trainer = Trainer(base, brief, args, [course.longest] * config.rows_per_step + rows)
        with progress("time", steps + 1) as advance:
            trainer.add_callback(clock := _TimingCallback(advance if args.should_save else lambda more: None))
            trainer.train()
    seconds, on_gpu = clock.ends[-1] - clock.ends[0], args.device.type == "cuda"
    timing = {
        "device": torch.cuda.get_device_name(args.device) if on_gpu else args.device.type,
        "processes": args.world_size,
        "seconds_per_step": seconds / steps,
        "tokens_per_second": sum(sum(course.tokens[row]) for row in rows) / seconds,
        "peak_gib": (torch.cuda.max_memory_reserved(args.device) if on_gpu else _peak_resident()) / _GIB,
        "steps": course.steps,
        "hours": course.steps * seconds / steps / 3600,
    }
    return timing if args.should_save else None


def _peak_resident() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class _TimingCallback(transformers.TrainerCallback):
    def __init__(self, advance: Any) -> None:
        self.ends: list[float] = []
        self._advance = advance

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.device.type != "cpu":
            torch.accelerator.synchronize()
        self.ends.append(time.perf_counter())
        self._advance(1)
