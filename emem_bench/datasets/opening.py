"""Opening a dataset by its name, whether it was generated, exported or put on the Hub."""

import re
from pathlib import Path

from emem_agent import InputError
from emem_agent.extras import require
from emem_bench.datasets.dataset import Dataset

_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)@(\w[\w./-]*)")


def open_dataset(name: Path | str, *, strict: bool = True) -> Dataset:
    """A generated or exported folder, or `ORG/NAME@REVISION` on the Hub.

    Unless `strict`, a manifest that has been changed is left for validation to report.
    """
    on_hub = None if Path(name).exists() else _HUB_ID.fullmatch(str(name))
    if on_hub or "tables" in (dataset := Dataset(name)).manifest:
        require("parquet", "An exported dataset", "pyarrow")
        from emem_bench.datasets.hub.reader import ExportedDataset, from_hub

        dataset = from_hub(*on_hub.groups()) if on_hub else ExportedDataset(Path(name))
    if strict and not dataset.intact:
        raise InputError(f"{dataset.folder / 'dataset.json'}: its list of pairs has been changed (the digest differs)")
    return dataset
