"""Checking an installation. Each finding says what is so, and how to mend it if it is not well."""

import ctypes.util
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from typing import Literal

from packaging.requirements import Requirement

from emem_agent import InputError, QuotaExhausted
from emem_agent.extras import install
from emem_agent.models import ModelSpec, connect, preflight
from scene_builder.backends import RendererChoice, open_backend
from scene_builder.backends.conformance import CHECKS, BrokenContract, Trial, draws_a_frame
from scene_builder.backends.contract import Backend, Disagreement
from scene_builder.backends.unity.settings import UnitySettings
from scene_builder.errors import BackendError, SceneInputError, UnusableHomeError
from scene_builder.render.choice import has_gpu

Status = Literal["ok", "absent", "failed"]  # What is absent is not needed for what was asked about.

_VULKAN = "Install libvulkan1, vulkan-tools and the GPU's driver. In Docker, set NVIDIA_DRIVER_CAPABILITIES=all."
_UNITY = "See ~/.ai2thor/log/unity.log, and `When it fails` in docs/ai2thor.md."
_TOOL_SECONDS = 30


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Status
    detail: str
    mend: str = ""


def examine(backend: str | None = None, model: ModelSpec | None = None, *, vision: bool = True) -> Iterator[Finding]:
    """With `backend` it runs the contract suite too, and with `model` it sends that model a small request."""
    # A wrong name or variable is bad input, and is raised before anything is reported.
    unity = UnitySettings.from_environment() if backend == "ai2thor" else None
    if backend and not unity:
        open_backend(backend)
    yield from _packages()
    yield _renderer("cpu")
    if has_gpu() and find_spec("moderngl"):
        yield _renderer("gpu")
    else:
        yield Finding("gpu renderer", "absent", "frames are drawn on the CPU", "It needs a GPU and the gpu extra.")
    yield _gpus()
    yield (vulkan := _vulkan(unity))
    if model:
        yield _model(model, vision)
    if backend and vulkan.status != "failed":
        yield from _contract(backend)


def _packages() -> Iterator[Finding]:
    extras: dict[str, list[Requirement]] = defaultdict(list)
    for line in metadata.requires("emem-bench") or ():
        requirement, named = Requirement(line), re.search(r"""extra == ['"](.+?)['"]""", line)
        extra = named[1] if named else ""
        if extra != "dev" and (not requirement.marker or requirement.marker.evaluate({"extra": extra})):
            extras[extra].append(requirement)
    for extra, requirements in sorted(extras.items()):
        subject = f"extra {extra}" if extra else "dependencies"
        if lacks := [lack for requirement in requirements if (lack := _lack(requirement))]:
            mend = install(extra)
            yield Finding(subject, "absent" if extra else "failed", f"needs {', '.join(lacks)}", mend)
        else:
            yield Finding(subject, "ok", "installed")


def _lack(requirement: Requirement) -> str:
    try:
        found = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return requirement.name
    fits = requirement.specifier.contains(found, prereleases=True)
    return "" if fits else f"{requirement.name}{requirement.specifier} (not {found})"


def _renderer(choice: RendererChoice) -> Finding:
    try:
        backend = open_backend("embedded", choice)
        draws_a_frame(Trial(backend))
    except Exception as error:  # Compilers and drivers raise all sorts.
        if choice == "gpu":
            return Finding("gpu renderer", "absent", str(error), "Install libegl1 and the driver's OpenGL libraries.")
        return Finding("cpu renderer", "failed", str(error), "Run: pip install --force-reinstall numba llvmlite")
    return Finding(f"{choice} renderer", "ok", f"{backend.renderer} draws a frame")


def _output(*command: str) -> str | None:
    """What a tool prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=_TOOL_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")


def _gpus() -> Finding:
    names = (_output("nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader") or "").strip().splitlines()
    if not names:
        mend = "Unity and training need one. Install NVIDIA's driver, and give Docker `--gpus all`."
        return Finding("GPUs", "absent", "nvidia-smi shows none", mend)
    given = os.environ.get("CUDA_VISIBLE_DEVICES")
    return Finding("GPUs", "ok", "; ".join(names) + ("" if given is None else f" (CUDA_VISIBLE_DEVICES={given})"))


def _vulkan(unity: UnitySettings | None) -> Finding:
    """CloudRendering needs the library. The client also runs vulkaninfo, once it is given a GPU."""
    cloud = unity is not None and unity.build is None and unity.platform == "CloudRendering"
    given = unity is not None and sys.platform == "linux" and unity.gpu_is_chosen()
    if (summary := _output("vulkaninfo")) is None:
        if cloud and not given and ctypes.util.find_library("vulkan"):
            return Finding("Vulkan", "absent", "the library is here, but vulkaninfo does not run", _VULKAN)
        return Finding("Vulkan", "failed" if cloud or given else "absent", "vulkaninfo does not run", _VULKAN)
    devices = re.findall(r"deviceName\s*=\s*(.+)", summary)
    if real := [name.strip() for name in dict.fromkeys(devices) if "llvmpipe" not in name]:
        return Finding("Vulkan", "ok", "; ".join(real))
    return Finding("Vulkan", "failed" if given else "absent", "it sees no GPU", _VULKAN)


def _model(spec: ModelSpec, vision: bool) -> Finding:
    try:
        preflight(connect(spec), vision)
    except (InputError, QuotaExhausted) as error:
        mend = "Check `model`, `base_url` and the key. For a text model, give `track=captioned`."
        return Finding("model", "failed", str(error), mend)
    return Finding("model", "ok", f"{spec.name} answers" + ", and takes images" * vision)


def _contract(name: str) -> Iterator[Finding]:
    mend = _UNITY if name == "ai2thor" else "Install emem-bench again."
    try:
        backend: Backend = open_backend(name)
        trial = Trial(backend)
    except SceneInputError as error:
        yield Finding(name, "failed", str(error), install(name))
        return
    except (BackendError, BrokenContract, UnusableHomeError) as error:
        yield Finding(name, "failed", str(error), mend)
        return
    home = trial.home
    yield Finding(name, "ok", f"{backend.renderer}: {len(home.receptacles)} receptacles, {len(home.devices)} devices")
    for check in CHECKS:
        claim = check.__name__.replace("_", " ")
        try:
            check(trial)
        except (BackendError, BrokenContract) as error:
            yield Finding("contract", "failed", f"{claim}: {error}", mend)
            if not isinstance(error, Disagreement | BrokenContract):
                return  # Every later check would wait out the same deadline.
        else:
            yield Finding("contract", "ok", claim)
