"""An exported dataset, in a folder or on the Hub, read like any other."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.hub.tables import episode_of, read_rows
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import Pair
from emem_bench.storage.files import checksum, explain, inside


class _Tables(BaseModel):
    files: dict[str, str]
    rows: dict[str, dict[str, tuple[str, int, int]]]


class ExportedDataset(Dataset):
    """`fetch` brings a file into the folder just before it is first read."""

    def __init__(self, folder: Path, fetch: Callable[[str], object] = lambda name: None) -> None:
        super().__init__(folder)
        self._fetch, self._checked = fetch, set[str]()
        try:
            self._tables = _Tables.model_validate(self.manifest.get("tables"))
        except ValidationError as error:
            raise InputError(f"{folder / 'dataset.json'}: tables: {explain(error)}") from error

    def packed(self, pair: str) -> PackedPair:
        try:
            a, b = map(episode_of, self._rows(pair, "episodes"))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.folder}: the rows of {pair} are not two episodes") from error
        return PackedPair.of(Pair(pair, (a, b)))

    def has_frames(self, pair: str) -> bool:
        return bool(self.settings.get("frames", True))

    def frames(self, pair: str) -> bytes | None:
        if not self.has_frames(pair):
            return None
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for row in self._rows(pair, "frames"):
                archive.writestr(row["frame"].removeprefix(f"{pair}/"), row["image"]["bytes"])
        return content.getvalue()

    def _rows(self, pair: str, table: str) -> Iterator[dict[str, Any]]:
        if table not in self._tables.rows.get(pair, ()):
            raise InputError(f"{self.folder / 'dataset.json'}: it does not say where the {table} of {pair} are")
        name, first, count = self._tables.rows[pair][table]
        path = inside(self.folder, name)
        if name not in self._checked:
            self._fetch(name)
            if not path.is_file():
                raise InputError(f"{path}: No such file or directory")
            if checksum(path) != self._tables.files.get(name):
                raise InputError(f"{path}: changed or cut since it was written (its checksum differs)")
            self._checked.add(name)
        return read_rows(path, first, count)


def from_hub(repository: str, revision: str) -> ExportedDataset:
    """Downloads each table when it is first needed, so the captioned track fetches no frames."""
    from huggingface_hub import constants, hf_hub_download

    # A folder of real files, since the Hub's cache is made of links that lead out of it.
    folder = Path(constants.HF_HOME, "emem-bench", f"{repository}@{revision}".replace("/", "--"))

    def fetch(name: str) -> None:
        try:
            hf_hub_download(repository, name, repo_type="dataset", revision=revision, local_dir=folder)
        except Exception as error:  # The hub's client raises many unrelated types.
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
            raise InputError(f"{repository}@{revision}: cannot download {name} from the Hub: {cause}") from error

    fetch("dataset.json")
    return ExportedDataset(folder, fetch)
