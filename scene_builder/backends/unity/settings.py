"""How Unity is started. It comes from environment variables, which workers inherit."""

import math
import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Self

from scene_builder.errors import SceneInputError
from scene_builder.render.scene import FRAME_SIZE

CLIENT = "5.0.0"
FIELD_OF_VIEW = 60.0
PLATFORMS = ("CloudRendering", "Linux64", "OSXIntel64")
_LONGEST_DEADLINE = 86_400


@dataclass(frozen=True)
class UnitySettings:
    build: Path | None = None
    platform: str = "OSXIntel64" if sys.platform == "darwin" else "CloudRendering"
    # Two tries at either must fit in the 600 seconds of silence after which evaluation takes an agent to have hung.
    start_seconds: float = 240.0
    step_seconds: float = 100.0
    houses: tuple[str, ...] = ()

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        def value(name: str) -> str:
            return environment.get(f"EMEM_UNITY_{name}", "").strip()

        return cls(
            _build(value("BUILD")),
            _platform(value("PLATFORM") or cls.platform),
            _seconds("EMEM_UNITY_START_SECONDS", value("START_SECONDS") or cls.start_seconds),
            _seconds("EMEM_UNITY_STEP_SECONDS", value("STEP_SECONDS") or cls.step_seconds),
            tuple(filter(None, value("HOUSES").split(os.pathsep))),
        )

    @property
    def renderer(self) -> str:
        """Each release of the client names one build, so its version stands for the build's."""
        return f"ai2thor-{CLIENT}/{f'local:{self.build.name}' if self.build else self.platform}"

    @staticmethod
    def gpu_is_chosen() -> bool:
        """The client takes the first number in CUDA_VISIBLE_DEVICES, and ignores UUIDs."""
        return any(part.strip().isdigit() for part in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(","))

    def controller_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {
            "width": FRAME_SIZE,
            "height": FRAME_SIZE,
            "fieldOfView": FIELD_OF_VIEW,
            "renderInstanceSegmentation": True,
            "snapToGrid": False,  # Snapping allows only right angles.
            # The deadlines are kept from outside, since the client's own miss a Unity that never opens its pipe.
            "server_timeout": 2 * max(self.step_seconds, self.start_seconds),
            "server_start_timeout": 2 * self.start_seconds,
        }
        if self.build is None:
            return options | {"platform": self.platform}
        # The client splits the path as a shell would, and wants a display's name even for a build that uses none.
        display = os.environ.get("DISPLAY") or ":0"
        return options | {"local_executable_path": shlex.quote(str(self.build)), "x_display": display}


def require_client() -> None:
    try:
        found = f"ai2thor {version('ai2thor')} is installed"
    except PackageNotFoundError:
        found = "it is not installed"
    if found != f"ai2thor {CLIENT} is installed":
        raise SceneInputError(
            f"`backend=ai2thor` needs ai2thor {CLIENT}, but {found}. "
            'In a clone of emem-bench, run: pip install ".[ai2thor]"'
        )
    if sys.platform == "win32":
        raise SceneInputError("`backend=ai2thor` needs Linux or macOS: AI2-THOR has no build for Windows.")


def _build(text: str) -> Path | None:
    if not text:
        return None
    path = Path(text).expanduser().absolute()
    if not path.is_file():
        cause = "a folder: give the executable inside it" if path.is_dir() else "no such file"
    elif not os.access(path, os.X_OK):
        cause = "not executable: run `chmod +x` on it"
    else:
        return path
    raise SceneInputError(f"`unity_build` (EMEM_UNITY_BUILD): {text}: {cause}")


def _platform(text: str) -> str:
    for platform in PLATFORMS:
        if platform.lower() == text.lower():
            return platform
    raise SceneInputError(f"EMEM_UNITY_PLATFORM: give one of {', '.join(PLATFORMS)}, not {text!r}")


def _seconds(name: str, text: str | float) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _LONGEST_DEADLINE:
        raise SceneInputError(f"{name}: give seconds, above 0 and at most {_LONGEST_DEADLINE:,}, not {text!r}")
    return seconds
