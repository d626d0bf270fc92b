"""A training run, from a config to a folder that `eval` loads. The same command resumes it."""

import logging
import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch
import transformers

from emem_agent import InputError
from emem_agent.models.passes import native_bfloat16
from emem_bench.errors import IncompleteError
from emem_bench.jobs.progress import progress
from emem_bench.storage.files import checksum
from emem_bench.storage.folder import claim, read_manifest, write_manifest
from emem_train.data.supervision import Supervision
from emem_train.sft import checkpoints, weights
from emem_train.sft.config import Training
from emem_train.sft.course import TrainingSet, plan_course
from emem_train.sft.episodes import ValidationEpisodes, successes
from emem_train.sft.records import Losses, write_card
from emem_train.sft.tracking import Report, require_trackers, tracking
from emem_train.sft.trainer import Trainer, arguments, schedule

MANIFEST = "training"


def prepare(config: Training) -> tuple[TrainingSet, Any]:
    """All that can be checked without the weights. Gives the rows and the trainer's arguments."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    require_trackers(config)
    first = arguments(config, config.out)
    main = first.should_save
    if main and first.use_cpu and first.bf16 and not _cpu_has_bf16():
        logging.getLogger(__name__).warning("This CPU emulates bf16, many times slower. Set `precision: fp32`.")
    context = getattr(weights.architecture(config).get_text_config(), "max_position_embeddings", None)
    course = plan_course(config, context, quiet=not main)
    return course, arguments(config, config.out, course.steps)


def episodes_of(course: TrainingSet, args: Any) -> ValidationEpisodes | None:
    config = course.config
    return ValidationEpisodes(config, course.supervision, args.device) if config.validation_dataset else None


def _cpu_has_bf16() -> bool:
    if torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return native_bfloat16()  # oneDNN says yes to any CPU with AVX-512, even where it only emulates.
    mkldnn: Any = torch.backends.mkldnn
    return bool(mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def train(config: Training) -> dict[str, Any] | None:
    """Gives the run's summary, or None in all processes but the first."""
    (course, args), out = prepare(config), config.out
    episodes = episodes_of(course, args)
    merged = out / "merged" if config.merge and not config.full else None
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
        if summary is None or not checkpoints.has_model(out) or (episodes and _last_is_unplayed(episodes, course)):
            summary = _fit(base, course, args, episodes)
        del base
        if not args.should_save:
            return None
        write_manifest(out, MANIFEST, settings, summary=summary)
        if merged and not merged.exists():
            weights.merge(config, out, course.encoder, merged)
    return summary | {"out": str(out), "method": config.method, "merged": merged and str(merged)}


def _last_is_unplayed(episodes: ValidationEpisodes, course: TrainingSet) -> bool:
    return bool((checkpoint := episodes.unplayed()) and checkpoints.step_of(checkpoint) == course.steps)


def _fit(base: Any, course: TrainingSet, args: Any, episodes: ValidationEpisodes | None) -> dict[str, Any]:
    config, out = course.config, course.config.out
    resume = checkpoints.latest(out)
    done = checkpoints.step_of(resume) if resume else 0
    trainer = Trainer(base or _load(config, resume), course, args, schedule(course), resume)
    trainer.add_callback(_CheckingCallback())
    args.distributed_state.wait_for_everyone()  # Each has seen which checkpoints are played, and so has come here.
    with ExitStack() as held:
        if args.should_save:
            report = held.enter_context(tracking(config, done))
            recorder = held.enter_context(closing(_RecordingCallback(course, episodes, report)))
            recorder.go_on_from(done)
            trainer.add_callback(recorder)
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
    trainer.save_result()
    losses = Losses.of(trainer.state.log_history, out)
    if args.should_save:
        losses.write(out)
        write_card(course, losses)
    return course.figures() | losses.figures() | {"resumed_from": done, "processes": args.world_size}


def _load(config: Training, resume: Path | None) -> Any:
    if not (resume and config.full):
        return weights.load_base(config)
    try:
        return weights.load_base(config, resume)
    except InputError as error:
        raise InputError(f"{error}. If it is damaged, delete {resume} to resume from the one before it.") from error


class _CheckingCallback(transformers.TrainerCallback):
    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step == state.max_steps and args.eval_strategy != "no":
            control.should_evaluate = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if not all(math.isfinite(logs.get(name, 0.0)) for name in ("loss", "grad_norm")):
            raise IncompleteError(
                f"the loss is not finite at step {state.global_step}. Train in a new folder with a lower learning_rate."
            )


class _RecordingCallback(transformers.TrainerCallback):
    """What the first process alone does: it shows progress, reports figures, and plays each checkpoint."""

    def __init__(self, course: TrainingSet, episodes: ValidationEpisodes | None, report: Report) -> None:
        self._course, self._episodes, self._report = course, episodes, report
        self._shown = ExitStack()
        self._advance: Callable[[int], None] | None = None

    def go_on_from(self, step: int) -> None:
        if self._episodes and self._episodes.unplayed():
            self.close()  # The episodes have a progress bar of their own.
            self._episodes.play()
            if success := successes(self._course.config.out).get(step):
                self._report(step, {"success": success["value"]})
        if not self._advance and step < self._course.steps:
            self._advance = self._shown.enter_context(progress("train", self._course.steps, step))

    def close(self) -> None:
        self._shown.close()
        self._advance = None

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._advance:
            self._advance(1)

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        self._report(state.global_step, logs)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.go_on_from(state.global_step)
        out = self._course.config.out
        Losses.of(state.log_history, out).write(out)
