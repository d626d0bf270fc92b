"""A training run, from a config to a folder that `eval` loads. The same command resumes it."""

import logging
import math
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
import transformers

from emem_agent import InputError
from emem_bench.errors import IncompleteError
from emem_bench.jobs.progress import progress
from emem_bench.storage.files import checksum
from emem_bench.storage.folder import claim, read_manifest, write_manifest
from emem_train.data.supervision import Supervision
from emem_train.sft import checkpoints, weights
from emem_train.sft.config import Training
from emem_train.sft.course import TrainingSet, plan_course
from emem_train.sft.records import Losses, write_card
from emem_train.sft.trainer import Trainer, arguments, schedule

MANIFEST = "training"


def prepare(config: Training) -> tuple[TrainingSet, Any]:
    """All that can be checked without the weights. Gives the rows and the trainer's arguments."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    first = arguments(config, config.out)
    main = first.should_save
    if main and first.use_cpu and first.bf16 and not _cpu_has_bf16():
        logging.getLogger(__name__).warning("This CPU emulates bf16, many times slower. Set `precision: fp32`.")
    context = getattr(weights.architecture(config).get_text_config(), "max_position_embeddings", None)
    course = plan_course(config, context, quiet=not main)
    return course, arguments(config, config.out, course.steps)


def _cpu_has_bf16() -> bool:
    mkldnn: Any = torch.backends.mkldnn
    return bool(mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def train(config: Training) -> dict[str, Any] | None:
    """Gives the run's summary, or None in all processes but the first."""
    (course, args), out = prepare(config), config.out
    settings = config.identity() | {"data": course.supervision.digest, "rows": len(course.train)}
    if config.mistakes:
        settings["mistakes"] = [Supervision(folder).digest for folder in config.mistakes]
    if config.adapter:
        if not (config.adapter / checkpoints.ADAPTER).is_file():
            raise InputError(f"adapter: {config.adapter} has no {checkpoints.ADAPTER}")
        settings["adapter"] = checksum(config.adapter / checkpoints.ADAPTER)
    with ExitStack() as held:
        fresh = not (out / f"{MANIFEST}.json").exists()
        # A model that cannot be loaded must not claim the folder, or the corrected command would be refused.
        base = weights.load_base(config) if fresh else None
        args.distributed_state.wait_for_everyone()
        if args.should_save:
            held.enter_context(claim(out, MANIFEST, settings))
        args.distributed_state.wait_for_everyone()
        summary: dict[str, Any] | None = read_manifest(out, MANIFEST).get("summary")
        if summary is None or not (out / checkpoints.ADAPTER).exists():
            summary = _fit(base or weights.load_base(config), course, args)
        del base
        if not args.should_save:
            return None
        write_manifest(out, MANIFEST, settings, summary=summary)
        if config.merge and not (out / "merged").exists():
            weights.merge(config, out, course.encoder.processor, out / "merged")
    return summary | {"out": str(out), "merged": str(out / "merged") if config.merge else None}


def _fit(base: Any, course: TrainingSet, args: Any) -> dict[str, Any]:
    out = course.config.out
    resume = next(reversed(checkpoints.checkpoints(out)), None)
    done = checkpoints.step_of(resume) if resume else 0
    trainer = Trainer(base, course, args, schedule(course), resume)
    with ExitStack() as shown:
        advance = shown.enter_context(progress("train", course.steps, done)) if args.should_save else None
        trainer.add_callback(_ProgressCallback(out, advance))
        try:
            if done < course.steps:
                trainer.train(resume_from_checkpoint=str(resume) if resume else None)
            else:
                trainer.state = trainer.state.load_from_json(str(Path(str(resume), checkpoints.STATE)))
        except torch.OutOfMemoryError as error:
            raise IncompleteError(
                "out of memory. Lower batch_size, set activation_checkpointing, or shard the model with FSDP; "
                "the same command then resumes. `dry_run` estimates what is needed."
            ) from error
    adapter, losses = checkpoints.adapter_tensors(trainer.adapted), Losses.of(trainer.state.log_history)
    summary = course.figures() | losses.figures() | {"resumed_from": done, "processes": args.world_size}
    if args.should_save:
        checkpoints.write_adapter(out, trainer.adapted, adapter, course.encoder.processor)
        losses.write(out)
        write_card(course, losses)
    return summary


class _ProgressCallback(transformers.TrainerCallback):
    """`advance` is None in all processes but the first."""

    def __init__(self, out: Path, advance: Callable[[int], None] | None) -> None:
        self._out, self._advance = out, advance

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._advance:
            self._advance(1)
        if state.global_step == state.max_steps and args.eval_strategy != "no":
            control.should_evaluate = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if not all(math.isfinite(logs.get(name, 0.0)) for name in ("loss", "grad_norm")):
            raise IncompleteError(
                f"the loss is not finite at step {state.global_step}. Train in a new folder with a lower learning_rate."
            )

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._advance:
            Losses.of(state.log_history).write(self._out)
