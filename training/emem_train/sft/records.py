"""What a run leaves for people to read: its losses, their curve, and a model card."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import jinja2
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

from emem_bench.storage.files import write_atomically
from emem_train.data.rows import KINDS
from emem_train.data.supervision import Supervision
from emem_train.sft.course import TrainingSet
from emem_train.sft.episodes import Successes, successes

Series = dict[int, float]


@dataclass(frozen=True)
class Losses:
    """Nats a completion token, by step. Step 0 is before training. `success` is on the validation episodes."""

    train: Series
    validation: dict[str, Series]
    success: Successes

    @classmethod
    def of(cls, log: Sequence[Mapping[str, Any]], out: Path) -> Self:
        def series(name: str) -> Series:
            return {entry["step"]: entry[name] for entry in log if name in entry}

        validation: dict[str, Series] = {kind: some for kind in KINDS if (some := series(f"eval_{kind}_loss"))}
        return cls(series("loss"), validation, successes(out))

    def figures(self) -> dict[str, Any]:
        def ends(series: Series) -> dict[str, float]:
            return {"first": series[min(series)], "last": series[max(series)]}

        validation = {kind: ends(some) for kind, some in self.validation.items()}
        success = [{"step": step, **rate} for step, rate in self.success.items()]
        return {"loss": ends(self.train), "validation": validation, "success": success}

    def write(self, out: Path) -> None:
        figure = Figure(figsize=(11 if self.success else 7, 4), dpi=120, layout="constrained")
        axes = figure.add_subplot(1, 2 if self.success else 1, 1)
        axes.plot(list(self.train), list(self.train.values()), color="0.65", linewidth=1, label="training")
        for kind, series in self.validation.items():
            axes.plot(list(series), list(series.values()), marker="o", markersize=4, label=f"validation: {kind}")
        axes.set(xlabel="step", ylabel="loss (nats a completion token)", yscale="log")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(LogFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        if self.success:
            self._draw_success(figure.add_subplot(1, 2, 2, sharex=axes))
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        write_atomically(out / "loss.png", picture.getvalue())
        write_atomically(out / "loss.json", json.dumps(asdict(self)).encode() + b"\n")

    def _draw_success(self, axes: Any) -> None:
        steps = list(self.success)
        value, low, high = ([rate[key] for rate in self.success.values()] for key in ("value", "low", "high"))
        axes.vlines(steps, low, high, color="0.65")
        axes.plot(steps, value, color="0.15", marker="o", markersize=4, clip_on=False)
        axes.set(xlabel="step", ylabel="validation success, with 95% interval", ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)


def write_card(course: TrainingSet, losses: Losses) -> None:
    config, export = course.config, course.supervision.settings
    source = files("emem_train.sft").joinpath("card.jinja").read_text("utf-8")
    card = jinja2.Template(
        source, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    ).render(
        config=config,
        settings=config.identity() | ({"epochs": None} if config.steps else {}),
        on_hub=not Path(config.model).expanduser().is_dir(),
        export=export,
        mistakes=[(rows.settings, sum(1 for _ in rows)) for rows in map(Supervision, config.mistakes)],
        figures=course.figures() | losses.figures(),
        versions={name: version(name) for name in ("emem-bench", "torch", "transformers", "trl", "peft")},
    )
    write_atomically(config.out / "README.md", card.encode())
