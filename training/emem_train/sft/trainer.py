"""trl's `SFTTrainer`, given our rows, our order of rows and our checkpoints."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import datasets
import torch
import transformers
import trl

from emem_agent import InputError
from emem_train.data.supervision import RowAddress
from emem_train.sft import checkpoints
from emem_train.sft.config import Training
from emem_train.sft.course import TrainingSet, by_kind
from emem_train.sft.encoding import IGNORED, RowEncoder
from emem_train.sft.weights import dtype_of, trainable

_GPU_MULTIPLE, _CPU_MULTIPLE = 128, 16  # cuDNN builds a graph for each length, and oneDNN compiles kernels.
# AdamW's rates then mean the same for Muon. Its usual momentum of 0.95 lags too far behind in a short run.
_MUON = {"adjust_lr_fn": "match_rms_adamw", "momentum": 0.8, "weight_decay": 0.0}
_WAITS, _WAITS_FOR_EPISODES = 1800, 86_400  # Seconds, for the first process: it alone plays a checkpoint's episodes.


def arguments(config: Training, out: Path, steps: int = 1) -> Any:
    """Also joins the other processes, if accelerate started any."""
    accelerated = torch.accelerator.is_available()
    try:
        args = trl.SFTConfig(
            output_dir=str(out),
            max_steps=steps,
            per_device_train_batch_size=config.batch_size,
            per_device_eval_batch_size=config.batch_size,
            learning_rate=config.learning_rate,
            warmup_steps=math.ceil(config.warmup * steps),
            seed=config.seed,
            bf16=config.precision == "bf16",
            use_cpu=not accelerated,
            activation_checkpointing=config.activation_checkpointing,
            train_sampling_strategy="sequential",
            dataloader_num_workers=config.loader_workers,
            dataloader_pin_memory=torch.cuda.is_available(),
            ddp_find_unused_parameters=bool(config.vision_part),  # A row without frames leaves those layers unused.
            ddp_timeout=_WAITS_FOR_EPISODES if config.validation_dataset else _WAITS,
            max_length=None,
            dataset_kwargs={"skip_prepare_dataset": True},
            remove_unused_columns=False,
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_steps=config.save_every,
            eval_steps=config.validate_every,
            report_to="none",
            disable_tqdm=True,
        )
    except ValueError as error:
        if "bf16" not in str(error):
            raise
        raise InputError("precision: this device has no bf16. Set `precision: fp32`.") from error
    args._n_gpu = min(args.n_gpu, 1)  # One process takes one GPU: trl refuses torch's DataParallel.
    at_once = config.batch_size * args.world_size
    if config.rows_per_step % at_once:
        raise InputError(
            f"rows_per_step: {config.rows_per_step} is not a multiple of batch_size times the processes, {at_once}"
        )
    args.gradient_accumulation_steps = config.rows_per_step // at_once
    return args


def schedule(course: TrainingSet) -> list[RowAddress]:
    """Every row of every step. It is the same for any number of processes, and so are the gradients."""
    rng, size, rows = Random(course.config.seed), course.config.rows_per_step, list[RowAddress]()
    while len(rows) < course.steps * size:
        rows += rng.sample(course.train, len(course.train))
    steps = (rows[step * size : (step + 1) * size] for step in range(course.steps))
    # Rows of like length then share a batch, or run side by side.
    return [row for step in steps for row in sorted(step, key=lambda row: -sum(course.tokens[row]))]


@dataclass(frozen=True)
class _Collator:
    encoder: RowEncoder
    multiple: int

    def __call__(self, places: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        rows = [RowAddress(Path(place["path"]), place["number"]).read() for place in places]
        return self.encoder.batch(rows, self.multiple)


def _places(rows: Sequence[RowAddress]) -> Any:
    """A dataset of where the rows lie, so that no frame is copied into a cache."""
    return datasets.Dataset.from_dict({"path": [str(row.path) for row in rows], "number": [row.number for row in rows]})


class Trainer(trl.SFTTrainer):  # type: ignore[misc]
    """To `resume` full fine-tuning, `base` must have been loaded from that checkpoint."""

    def __init__(
        self, base: Any, course: TrainingSet, args: Any, rows: Sequence[RowAddress], resume: Path | None = None
    ) -> None:
        transformers.set_seed(course.config.seed)
        self._course, self._shape = course, copy.deepcopy(base.config)
        self.adapted: Any = trainable(base, course.config)
        if resume and not course.config.full:
            checkpoints.restore_adapter(self.adapted, resume)
        elif course.config.adapter:
            checkpoints.start_from(self.adapted, course.config.adapter)
        validation = {kind: _places(some) for kind, some in by_kind(course.validation).items()}
        args.eval_strategy, args.eval_on_start = "steps" if validation else "no", bool(validation) and not resume
        muon = course.config.optimiser == "muon"
        super().__init__(
            self.adapted,
            args,
            data_collator=_Collator(course.encoder, _GPU_MULTIPLE if args.device.type == "cuda" else _CPU_MULTIPLE),
            train_dataset=_places(rows),
            eval_dataset=validation or None,
            processing_class=course.encoder.processor,
            optimizer_cls_and_kwargs=(torch.optim.Muon, _MUON | {"lr": args.learning_rate}) if muon else None,
        )
        if self.is_fsdp_enabled and muon:
            raise InputError("optimiser: muon needs whole matrices, which FSDP splits. Use adamw, or leave FSDP out.")
        if self.is_fsdp_enabled and course.config.vision_part:
            raise InputError(
                f"{course.config.method}_vision: with FSDP, a row without frames would leave other processes waiting"
            )
        self.remove_callback(transformers.PrinterCallback)

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """The same loss as trl's, which without CUDA would score every token of the prompt too."""
        if self.args.device.type == "cuda":
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        inputs = dict(inputs)
        labels = inputs.pop("labels")[:, 1:]
        scored = (labels != IGNORED).any(dim=0).nonzero()[:, 0]
        logits, labels = model(**inputs, use_cache=False, logits_to_keep=scored).logits, labels[:, scored]
        total = torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="sum")
        if num_items_in_batch is None:
            return total / (labels != IGNORED).sum()
        return total * self.accelerator.num_processes / num_items_in_batch

    def save_result(self) -> None:
        """Every process must call this. The trained model goes in `out` itself."""
        config, tensors = self._course.config, checkpoints.model_tensors(self.adapted)
        if config.full:  # Only checkpoints need all 32 bits.
            tensors = {name: t.to(dtype_of(config)) if t.is_floating_point() else t for name, t in tensors.items()}
        if self.args.should_save:
            checkpoints.write_result(config.out, partial(self._write_model, tensors))

    def _write_model(self, tensors: checkpoints.Tensors, folder: Path) -> None:
        if self._course.config.full:
            checkpoints.write_whole(folder, self.adapted, tensors, self._shape, dtype_of(self._course.config))
        else:
            checkpoints.write_adapter(folder, self.adapted, tensors)
        self._course.encoder.save(folder)

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        tensors = checkpoints.model_tensors(self.adapted)
        optimiser = checkpoints.optimiser_tensors(self.adapted, self.optimizer)
        if self.args.should_save:
            out = Path(str(self.args.output_dir))
            checkpoints.write_checkpoint(out, self.state, partial(self._write_model, tensors), optimiser)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        """The weights were restored before they could be sharded."""

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        if checkpoint:
            checkpoints.restore_optimiser(self.adapted, self.optimizer, Path(checkpoint))
            scheduler: Any = self.lr_scheduler
            scheduler.last_epoch = step = checkpoints.step_of(Path(checkpoint))
            groups = scheduler.optimizer.param_groups
            for group, share in zip(groups, scheduler.lr_lambdas, strict=True):
                group["lr"] = group["initial_lr"] * share(step)
            scheduler._last_lr = [group["lr"] for group in groups]

    def _load_rng_state(self, checkpoint: str | None) -> None:
        """Nothing is drawn at random once training has begun."""

    def _send_telemetry(self) -> None:
        """trl would report each run to its makers."""
