"""What a cheap camera does to a frame, and cheap odometry to its pose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image, ImageFilter

from emem_agent import PinholeCamera

NoiseLevel = Literal["none", "mild", "moderate", "severe"]


@dataclass(frozen=True)
class Noise:
    blur: float  # The largest radius of a Gaussian blur, in pixels. A frame gets between half of it and all.
    grain: float  # The standard deviation of each channel of each pixel, in levels of 255.
    exposure: float  # The most by which a frame is too dark or too bright, in stops.
    position: float  # The standard deviation of the camera's reported position along each axis, in metres.
    angle: float  # That of its reported yaw and pitch, in degrees.


NOISE: dict[NoiseLevel, Noise] = {
    "mild": Noise(blur=0.8, grain=4, exposure=0.3, position=0.01, angle=0.5),
    "moderate": Noise(blur=1.6, grain=9, exposure=0.7, position=0.03, angle=1.5),
    "severe": Noise(blur=3.0, grain=18, exposure=1.4, position=0.1, angle=4.0),
}
_GAMMA = 2.2


def degrade(frame: Image.Image, level: NoiseLevel, seed: int | Sequence[int]) -> Image.Image:
    """An RGB frame with blur, wrong exposure and grain. They depend on the seed alone, which cannot be negative."""
    if level == "none":
        return frame
    noise, random = NOISE[level], np.random.default_rng(seed)
    radius, stops = noise.blur * random.uniform(0.5, 1), noise.exposure * random.uniform(-1, 1)
    levels = np.asarray(frame.filter(ImageFilter.GaussianBlur(radius)), np.float32) * np.float32(2 ** (stops / _GAMMA))
    levels += np.float32(noise.grain) * random.standard_normal(levels.shape, np.float32)
    return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))


def misplace(camera: PinholeCamera, level: NoiseLevel, seed: int | Sequence[int]) -> PinholeCamera:
    """The pose that the robot believes it has. The frame is still taken from the true one."""
    if level == "none":
        return camera
    noise, random = NOISE[level], np.random.default_rng(seed)
    x, y, z = random.normal(camera.position, noise.position).round(4).tolist()
    yaw, pitch = random.normal((camera.yaw, camera.pitch), noise.angle).round(3).tolist()
    return replace(camera, position=(x, y, z), yaw=yaw % 360, pitch=pitch)
