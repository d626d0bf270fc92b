"""The rows of a training run, chosen, counted and checked before any weight is loaded."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from emem_agent import InputError
from emem_bench.jobs.progress import progress
from emem_train.data.rows import KINDS, Kind
from emem_train.data.supervision import RowAddress, Supervision
from emem_train.sft.config import Training
from emem_train.sft.encoding import RowEncoder

_MOST_HELD_OUT = 0.25


@dataclass(frozen=True)
class TrainingSet:
    """`tokens` holds each row's prompt and completion tokens."""

    config: Training
    supervision: Supervision
    encoder: RowEncoder
    train: list[RowAddress]
    validation: list[RowAddress]
    tokens: dict[RowAddress, tuple[int, int]]

    @property
    def steps(self) -> int:
        return self.config.steps or math.ceil(
            self.config.epochs * math.ceil(len(self.train) / self.config.rows_per_step)
        )

    @property
    def longest(self) -> RowAddress:
        return max(self.tokens, key=lambda row: sum(self.tokens[row]))

    def figures(self) -> dict[str, Any]:
        def of(rows: Sequence[RowAddress]) -> dict[str, int]:
            counts = [self.tokens[row] for row in rows]
            lengths = [sum(count) for count in counts]
            supervised = sum(completion for _, completion in counts)
            return {"rows": len(rows), "tokens": sum(lengths), "supervised": supervised, "longest": max(lengths)}

        kinds = {kind: of(rows) for kind, rows in by_kind(self.train).items()}
        return of(self.train) | {"kinds": kinds, "validation_rows": len(self.validation), "steps": self.steps}


def by_kind(rows: Sequence[RowAddress]) -> dict[Kind, list[RowAddress]]:
    return {kind: some for kind in KINDS if (some := [row for row in rows if row.kind == kind])}


def plan_course(config: Training, context: int | None, *, quiet: bool = False) -> TrainingSet:
    """`context` is the most tokens that the model reads."""
    supervision = Supervision(config.data)
    train, validation = divide(config, supervision)
    encoder = RowEncoder(config.model, short_system=config.short_system)
    if supervision.vision and not encoder.vision:
        raise InputError(
            f"{config.model} takes no images, and would drop those of {config.data}. "
            "Use a vision model, or export the captioned track."
        )
    limit, tokens = min(config.max_tokens, context or config.max_tokens), {}
    with nullcontext(lambda more: None) if quiet else progress("check rows", len(train) + len(validation)) as advance:
        for stored in (*train, *validation):
            row = stored.read()
            tokens[stored] = encoder.count(row)
            if (length := sum(tokens[stored])) > limit:
                bound = "max_tokens" if limit == config.max_tokens else "the model's context"
                raise InputError(
                    f"{stored.path}: the {row.kind} row of {row.episode}, step {row.step}, has {length:,} tokens, and "
                    f"{bound} is {limit:,}. No row is ever cut. "
                    + ("Raise max_tokens, or export" if limit == config.max_tokens else "Export")
                    + " with a smaller value of EMem's option `batch`."
                )
            advance(1)
    course = TrainingSet(config, supervision, encoder, train, validation, tokens)
    encoder.batch([course.longest.read()])  # Raises if the processor loses one of a real row's images.
    return course


def divide(config: Training, supervision: Supervision) -> tuple[list[RowAddress], list[RowAddress]]:
    """Whole pairs are held out, as twins share most of their steps."""
    pairs = [supervision.of(shard) for shard in supervision.shards]
    if config.validation:
        other = _on_track(config.validation, "validation", supervision)
        if other.settings.get("dataset") == supervision.settings.get("dataset"):
            raise InputError(f"validation: {config.validation} and {config.data} are made from the same dataset")
        validation = list(other)[: config.validation_rows]
    else:
        validation, most = [], _MOST_HELD_OUT * sum(map(len, pairs))
        while len(validation) < config.validation_rows and len(validation) + len(pairs[-1]) <= most:
            validation += pairs.pop()  # The families take turns, so the last pairs are of all of them.
    train = [row for pair in pairs for row in _kept(pair, config)]
    if not train:
        raise InputError(f"keep: no row of {config.data} is left to train on")
    if mistakes := [row for folder in config.mistakes for row in _on_track(folder, "mistakes", supervision)]:
        # As many of the teacher's own rows go with them, so that what was learnt is not lost.
        train = mistakes + Random(config.seed).sample(train, min(len(train), len(mistakes)))
    return train, validation


def _on_track(folder: Path, setting: str, supervision: Supervision) -> Supervision:
    if (other := Supervision(folder)).vision != supervision.vision:
        raise InputError(f"{setting}: {folder} and {supervision.folder} are on different tracks")
    return other


def _kept(pair: list[RowAddress], config: Training) -> list[RowAddress]:
    return [
        row for kind, rows in by_kind(pair).items() for row in rows[: math.ceil(config.keep.get(kind, 1) * len(rows))]
    ]
