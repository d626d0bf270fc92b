"""Opening the built-in detector's weights, once a process."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError, model_validator

from emem_agent.errors import InputError
from emem_agent.limits import LARGEST_RECORD, read_within
from emem_agent.perception.labels import DetectorLabels

MANIFEST = "weights.json"
_VARIABLE = "EMEM_DETECTOR"
_SHIPPED = Path(__file__).with_name("builtin_weights")


class WeightsManifest(BaseModel, frozen=True):
    """`finder` and `namer` are the SHA-256 of those networks' files, and `table` is that of the labels."""

    finder: str
    namer: str
    table: str
    labels: DetectorLabels

    @model_validator(mode="after")
    def _intact(self) -> Self:
        if self.table != self.labels.digest:  # With a label lost or moved, every later one would be misread.
            raise ValueError("the labels have changed")
        return self


@dataclass(frozen=True)
class DetectorWeights:
    """The networks are onnxruntime sessions, which threads may share. `digest` covers all three files."""

    finder: Any
    namer: Any
    labels: DetectorLabels
    digest: str


def open_weights() -> DetectorWeights:
    """The shipped weights, or those in the folder that the variable `EMEM_DETECTOR` names."""
    return _opened(Path(os.environ.get(_VARIABLE) or _SHIPPED).expanduser())


@cache
def _opened(folder: Path) -> DetectorWeights:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    own = f"Set {_VARIABLE} to the weights folder that training wrote, or unset it."
    cure = "Install emem-bench again." if folder == _SHIPPED else own

    def read(name: str, digest: str | None = None) -> bytes:
        try:
            content = read_within(folder / name, LARGEST_RECORD)
        except InputError as error:
            raise InputError(f"cannot read the detector's weights, {error}. {cure}") from error
        if digest is not None and digest != hashlib.sha256(content).hexdigest():
            raise InputError(f"{folder / name} is damaged: its checksum is not the one in {MANIFEST}. {cure}")
        return content

    try:
        manifest = WeightsManifest.model_validate_json(read(MANIFEST).decode("utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: it is not as training wrote it. {cure}") from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Workers take a core each, and more threads would change the sums.
    finder, namer = (
        onnxruntime.InferenceSession(read(f"{name}.onnx", digest), options, providers=["CPUExecutionProvider"])
        for name, digest in (("finder", manifest.finder), ("namer", manifest.namer))
    )
    digest = hashlib.sha256(manifest.model_dump_json().encode()).hexdigest()[:16]
    return DetectorWeights(finder, namer, manifest.labels, digest)
