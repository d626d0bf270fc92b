"""The wrappers that give a robot its senses: depth, noise, and a perceiver's captions."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from emem_agent import Perceiver, Step
from emem_agent.perception.seeing import perceive
from emem_bench.env.contract import Environment, Episode, pair_of
from emem_bench.env.noise import NoiseLevel, degrade, misplace
from emem_bench.env.wrappers import Wrapper
from scene_builder.backends.contract import SensingSimulation

ExtraSense = Literal["depth"]


@dataclass(frozen=True)
class Sensors:
    """What a robot senses besides frames and its pose, and how well."""

    senses: tuple[ExtraSense, ...] = ()
    noise: NoiseLevel = "none"

    def phrases(self) -> list[str]:
        """For a table's title, which says only what is not plain.

        >>> Sensors(("depth",), "mild").phrases(), Sensors().phrases()
        (['with depth', 'mild noise'], [])
        """
        return [f"with {sense}" for sense in self.senses] + [f"{self.noise} noise"] * (self.noise != "none")


PLAIN = Sensors()


def in_millimetres(depth: NDArray[np.float32]) -> Image.Image:
    """Depth as the 16-bit picture that depth cameras give."""
    return Image.fromarray((depth * 1000).round().clip(0, 2**16 - 1).astype(np.uint16))


class WithDepth(Wrapper):
    def __init__(self, inner: Environment, simulation: SensingSimulation) -> None:
        super().__init__(inner)
        self._simulation = simulation

    def show(self, step: Step) -> Step:
        return replace(step, draw_depth=self._simulation.depth(self.state))


class Noisy(Wrapper):
    """Twins get the same noise at the same step. Agents know the episode's seed, so the pair's id is mixed in."""

    def __init__(self, inner: Environment, level: NoiseLevel, episode: Episode) -> None:
        super().__init__(inner)
        self._level, self._seed = level, zlib.crc32(f"{pair_of(episode.id)}/{episode.seed}".encode())

    def show(self, step: Step) -> Step:
        clean, seed = step.draw, (self._seed, step.index)
        draw = (lambda: degrade(clean(), self._level, (*seed, 1))) if clean else None
        return replace(step, draw=draw, camera=step.camera and misplace(step.camera, self._level, (*seed, 2)))


class Perceived(Wrapper):
    """A perceiver's captions. It is made at the first step, so that its faults are scored as the agent's."""

    def __init__(self, inner: Environment, make: Callable[[], Perceiver]) -> None:
        super().__init__(inner)
        self._make = make

    @cached_property
    def _perceiver(self) -> Perceiver:
        return self._make()

    def show(self, step: Step) -> Step:
        return replace(step, seen=perceive(self._perceiver, step))
