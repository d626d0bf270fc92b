"""The `hf/NAME` perceiver: a detector from transformers, with a fixed or an open vocabulary."""

import hashlib
import re
import threading
from collections.abc import Mapping
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image
from pydantic import Field

from emem_agent.contracts import Context, Seen, Step
from emem_agent.errors import InputError
from emem_agent.extras import require
from emem_agent.models.processors import cannot_load, find_file, locate
from emem_agent.options import Options
from emem_agent.perception import PERCEIVER_PREFIX
from emem_agent.perception.boxes import PixelBox, distinct
from emem_agent.perception.naming import HOUSEHOLD, Namer

_LOCK = threading.Lock()  # A worker's threads share one model.
_OWLS = ("owlvit", "owlv2")  # They take a list of phrases, and score low. Other open models take one sentence.
_MEMORY = 256
# timm's names for the layers of a ResNet-50, and transformers' own.
_RESNET = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
    **{rf"model\.layer{n + 1}\.": f"model.encoder.stages.{n}.layers." for n in range(4)},
    **{rf"\.conv{n + 1}\.": f".layer.{n}.convolution." for n in range(3)},
    **{rf"\.bn{n + 1}\.": f".layer.{n}.normalization." for n in range(3)},
    r"\.downsample\.0\.": ".shortcut.convolution.",
    r"\.downsample\.1\.": ".shortcut.normalization.",
}


class HubOptions(Options):
    prefix = PERCEIVER_PREFIX

    threshold: float | None = Field(default=None, gt=0, lt=1)
    labels: str = ""
    device: str = "auto"

    @property
    def wanted(self) -> tuple[str, ...]:
        """Names with commas between, or a list as a config gives it."""
        names = (name.strip("[]\"' ").lower() for name in self.labels.split(","))
        return tuple(dict.fromkeys(filter(None, names)))


class HubDetector:
    """Such a model gives only labels and boxes. Colours and supports are the `Namer`'s guesses."""

    def __init__(self, source: str, context: Context) -> None:
        self._options, self._namer = HubOptions.read(context.options, "this perceiver"), Namer()
        with _LOCK:
            self._model = _load(source, self._options.device)
        if unknown := [name for name in self._options.wanted if name not in (self._model.labels or (name,))]:
            raise InputError(
                f"`options` perceiver.labels: {source} has a fixed vocabulary, without {unknown[0]!r}. "
                f"It has {', '.join(self._model.labels)}."
            )

    @staticmethod
    def equipment(source: str, options: Mapping[str, str]) -> Mapping[str, str]:
        """Loads the model, so that a wrong name or option stops a run before it starts."""
        return {"detector": HubDetector(source, Context(options=options))._model.identity}

    def see(self, step: Step) -> tuple[Seen, ...]:
        if step.image is None:
            return self._namer.name(step, [])
        with _LOCK:
            found = self._model.detect(step.image.convert("RGB"), self._options.wanted, self._options.threshold)
        return self._namer.name(step, found)


class _Loaded:
    """`labels` is empty for an open vocabulary."""

    def __init__(self, source: str, device: str) -> None:
        import torch
        import transformers

        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        is_open = type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
        if not (is_open or type(config) in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING):
            raise InputError(f"`perceiver`: {source} is a {config.model_type} model, which detects no objects")
        auto: Any = transformers.AutoModelForZeroShotObjectDetection
        auto = auto if is_open else transformers.AutoModelForObjectDetection
        model, loading = auto.from_pretrained(source, config=config, output_loading_info=True, **_without_timm(config))
        if lacking := sorted(loading["missing_keys"]):  # They would be random, and so would all that it sees.
            raise InputError(f"`perceiver`: {source} lacks {len(lacking)} of its weights, such as {lacking[0]}")
        device = device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self._model = model.to(device).eval()
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"`options` perceiver.device: cannot use {device}: {error}") from error
        reader: Any = transformers.AutoProcessor if is_open else transformers.AutoImageProcessor
        self._processor = reader.from_pretrained(source, trust_remote_code=False)
        self._is_owl, self._recent = config.model_type in _OWLS, dict[object, list[tuple[str, PixelBox]]]()
        self._names = {} if is_open else {number: name.lower() for number, name in config.id2label.items()}
        self.labels = tuple(sorted(set(self._names.values()) - {"n/a"}))
        self.identity = _identity(source)

    def detect(self, frame: Image, wanted: tuple[str, ...], threshold: float | None) -> list[tuple[str, PixelBox]]:
        """Half of a standard history's frames are repeats, and twins share most of the rest."""
        key = frame.size, hashlib.blake2b(frame.tobytes()).digest(), wanted, threshold
        if key not in self._recent:
            self._recent = dict([*self._recent.items(), (key, self._detect(frame, wanted, threshold))][-_MEMORY:])
        return self._recent[key]

    def _detect(self, frame: Image, wanted: tuple[str, ...], threshold: float | None) -> list[tuple[str, PixelBox]]:
        import torch

        phrases, sizes = list(wanted or HOUSEHOLD), [(frame.height, frame.width)]
        given = {} if self.labels else {"text": [phrases], "truncation": self._is_owl, "padding": True}
        inputs = self._processor(images=frame, return_tensors="pt", **given).to(self._model.device)
        with torch.inference_mode():
            outputs = self._model(**inputs)
        least = {"threshold": threshold or (0.7 if self.labels else 0.1 if self._is_owl else 0.3)}
        if self.labels:
            (found,) = self._processor.post_process_object_detection(outputs, target_sizes=sizes, **least)
            names = [self._names[number] for number in found["labels"].tolist()]
        else:
            finish = self._processor.post_process_grounded_object_detection
            (found,) = finish(outputs, target_sizes=sizes, text_labels=[phrases], **least)
            names = list(found["text_labels"])
        boxes, scores = (found[part].float().cpu().numpy() for part in ("boxes", "scores"))
        boxes = boxes.clip(0, frame.size * 2)
        labels = np.where((boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 1, np.array(names, str), "")
        return [
            (name, tuple(np.rint(box).astype(int).tolist()))
            for name in sorted(set(names) & set(wanted or self.labels or HOUSEHOLD))
            for box, _ in distinct(boxes[labels == name], scores[labels == name])
        ]


@lru_cache(1)
def _load(source: str, device: str) -> _Loaded:
    require("hf", "An hf/ perceiver", "torch", "transformers")
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]  # Weights that are missing are refused here.
    try:
        return _Loaded(locate(source), device)
    except InputError:
        raise
    except Exception as error:  # The loaders have no common exception.
        raise InputError(f"`perceiver`: {cannot_load(source, error)}") from error
    finally:
        logging.set_verbosity(verbosity)


def _without_timm(config: Any) -> dict[str, Any]:
    """DETR's backbone is by timm, which needs torchvision. Where it is missing, transformers' own ResNet stands in."""
    from transformers import ResNetConfig

    backbone = getattr(config, "backbone_config", None)
    if getattr(backbone, "backbone", None) != "resnet50" or getattr(config, "dilation", False) or find_spec("timm"):
        return {}
    config.backbone_config = ResNetConfig.from_dict({"out_indices": list(config.backbone_config.out_indices)})
    return {"key_mapping": _RESNET}


def _identity(source: str) -> str:
    """The revision on the hub, or a digest of a folder's files."""
    if not Path(source).is_dir():
        revision = re.search(r"snapshots.([0-9a-f]{16})", str(find_file(source, "config.json")))
        return revision[1] if revision else source
    digest = hashlib.sha256()
    for path in sorted(path for path in Path(source).iterdir() if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
