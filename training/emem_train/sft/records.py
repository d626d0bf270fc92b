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
from matplotlib.ticker import LogFormatter, MaxNLocator

from emem_bench.storage.files import write_atomically
from emem_train.data.rows import KINDS
from emem_train.sft.course import TrainingSet

Series = dict[int, float]


@dataclass(frozen=True)
class Losses:
    """Nats a completion token, by step. Step 0 is before training."""

    train: Series
    validation: dict[str, Series]

    @classmethod
    def of(cls, log: Sequence[Mapping[str, Any]]) -> Self:
        def series(name: str) -> Series:
            return {entry["step"]: entry[name] for entry in log if name in entry}

        return cls(series("loss"), {kind: some for kind in KINDS if (some := series(f"eval_{kind}_loss"))})

    def figures(self) -> dict[str, Any]:
        def ends(series: Series) -> dict[str, float]:
            return {"first": series[min(series)], "last": series[max(series)]}

        return {"loss": ends(self.train), "validation": {kind: ends(some) for kind, some in self.validation.items()}}

    def write(self, out: Path) -> None:
        figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
        axes = figure.subplots()
        axes.plot(list(self.train), list(self.train.values()), color="0.65", linewidth=1, label="training")
        for kind, series in self.validation.items():
            axes.plot(list(series), list(series.values()), marker="o", markersize=4, label=f"validation: {kind}")
        axes.set(xlabel="step", ylabel="loss (nats a completion token)", yscale="log")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(LogFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        write_atomically(out / "loss.png", picture.getvalue())
        write_atomically(out / "loss.json", json.dumps(asdict(self)).encode() + b"\n")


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
        figures=course.figures() | losses.figures(),
        versions={name: version(name) for name in ("emem-bench", "torch", "transformers", "trl", "peft")},
    )
    write_atomically(config.out / "README.md", card.encode())
