"""Writing trained networks as the `builtin` perceiver reads them, with a card that says how they were made."""

import hashlib
import io
import warnings
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from jinja2 import StrictUndefined, Template
from torch import Tensor, nn

from emem_agent.perception.labels import DetectorLabels
from emem_agent.perception.views import CROP, OVERVIEW
from emem_agent.perception.weights import MANIFEST, WeightsManifest
from emem_bench.storage.files import write_atomically


def export(
    finder: nn.Module, namer: nn.Module, labels: DetectorLabels, folder: Path, training: Mapping[str, Any]
) -> Path:
    frames, crops = (torch.zeros(1, side, side, 3, dtype=torch.uint8) for side in (OVERVIEW, CROP))
    graphs = {
        "finder": _graph(finder, {"frames": frames, "views": torch.zeros(1, dtype=torch.long)}),
        "namer": _graph(namer, {"crops": crops}),
    }
    for name, graph in graphs.items():
        write_atomically(folder / f"{name}.onnx", graph)
    digests = {name: hashlib.sha256(graph).hexdigest() for name, graph in graphs.items()}
    manifest = WeightsManifest(labels=labels, table=labels.digest, **digests)
    write_atomically(folder / MANIFEST, manifest.model_dump_json().encode() + b"\n")
    source = files(__package__).joinpath("card.jinja").read_text("utf-8")
    card = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    sizes = {name: sum(one.numel() for one in net.parameters()) for name, net in (("finder", finder), ("namer", namer))}
    write_atomically(
        folder / "README.md", card.render(labels=labels, sizes=sizes, torch=torch.__version__, **training).encode()
    )
    return folder


def _graph(network: nn.Module, inputs: Mapping[str, Tensor]) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The newer exporter needs onnxscript, and is ten times as slow.
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={"crops": {0: "count"}} if "crops" in inputs else None,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
