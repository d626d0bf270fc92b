"""Training both networks from scratch, in a folder where the same command resumes and a longer one goes on."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from emem_agent import InputError
from emem_bench.storage.files import replacing
from emem_bench.storage.folder import claim
from emem_train.detector.batches import Examples
from emem_train.detector.examples import ARRAYS, SHARD, draw_shard, label_table, shard_path
from emem_train.detector.export import export
from emem_train.detector.networks import FinderNetwork, NamerNetwork

_RATES = 0.006, 0.003  # Of Muon for the convolutions, and of AdamW for the rest.
_WARM_UP = 30
_COOLING = 0.6  # The last share of a stint's steps, over which the rates fall to nothing.
_SAVE_EVERY = 100


@dataclass(frozen=True)
class DetectorRecipe:
    """Steps are counted from the start of training, so larger numbers in the same folder train the networks further."""

    frames: int
    finder_steps: int
    namer_steps: int
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("frames", "finder_steps", "namer_steps"):
            if getattr(self, name) < 1:
                raise InputError(f"`{name}` must be at least 1, not {getattr(self, name)}")


def train_detector(out: Path, recipe: DetectorRecipe, report: Callable[[str], None]) -> Path:
    """Gives the folder of the weights."""
    labels, shards = label_table(), -(-recipe.frames // SHARD)
    with claim(out, "detector", {"seed": recipe.seed, "kinds": len(labels.kinds)}):
        for number in range(shards):
            if not all(shard_path(out, number, name).exists() for name in ARRAYS):
                draw_shard(out, number, recipe.seed)
                report(f"Drew {(number + 1) * SHARD:,} of {shards * SHARD:,} frames.")
        examples = Examples(out, shards)
        torch.manual_seed(recipe.seed)
        finder, namer, stints = FinderNetwork(labels), NamerNetwork(labels), {}
        for name, network, loss, steps in (
            ("namer", namer, examples.namer_loss, recipe.namer_steps),
            ("finder", finder, examples.finder_loss, recipe.finder_steps),
        ):
            fitting = _Fitting(network, out / f"{name}.pt", recipe.seed)
            for step, mean in fitting.run(loss, steps, shards * SHARD):
                report(f"The {name} is at step {step:,} of {steps:,}, with a loss of {mean:.3f}.")
            stints[name] = fitting.stints
        return export(finder, namer, labels, out / "weights", {"seed": recipe.seed, "stints": stints})


class _Fitting:
    """A stint is a stretch of steps on one number of frames, with one fall of the learning rate."""

    def __init__(self, network: nn.Module, checkpoint: Path, seed: int) -> None:
        self._network, self._checkpoint, self._seed = network, checkpoint, seed
        named = dict(network.named_parameters())
        matrices = [named.pop(name) for name in list(named) if name.endswith("matrix")]
        self._parts: dict[str, Any] = {
            "network": network,
            "muon": torch.optim.Muon(matrices, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            "adam": torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True),
        }
        self.stints: list[dict[str, Any]] = []
        if checkpoint.exists():
            try:
                saved = torch.load(checkpoint, weights_only=True)
                for name, part in self._parts.items():
                    part.load_state_dict(saved[name])
                self.stints = saved["stints"]
            except Exception as error:
                raise InputError(f"{checkpoint} is damaged. Delete it to train that network again.") from error

    def run(self, loss_of: Callable[[nn.Module], Tensor], steps: int, frames: int) -> Iterator[tuple[int, float]]:
        """Gives the step and the mean loss at each checkpoint."""
        done = self.stints[-1]["reached"] if self.stints else 0
        if done >= steps:
            return
        if not self.stints or (self.stints[-1]["steps"], self.stints[-1]["frames"]) != (steps, frames):
            self.stints.append({"start": done, "reached": done, "steps": steps, "frames": frames, "cpu_seconds": 0.0})
        stint, optimisers = self.stints[-1], (self._parts["muon"], self._parts["adam"])
        losses, clock = [], time.process_time()
        for step in range(done, steps):
            torch.manual_seed(self._seed * 10**7 + step)  # So a resumed run takes the same batches.
            share = min(
                1, (step + 1 - stint["start"]) / _WARM_UP, (steps - step) / (_COOLING * (steps - stint["start"]))
            )
            loss = loss_of(self._network)
            loss.backward()  # type: ignore[no-untyped-call]
            for optimiser, rate in zip(optimisers, _RATES, strict=True):
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
                optimiser.zero_grad()
            losses.append(loss.item())
            if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
                stint |= {"reached": step + 1, "cpu_seconds": stint["cpu_seconds"] + time.process_time() - clock}
                with replacing(self._checkpoint) as file:
                    torch.save(
                        {name: part.state_dict() for name, part in self._parts.items()} | {"stints": self.stints}, file
                    )
                yield step + 1, sum(losses) / len(losses)
                losses, clock = [], time.process_time()
