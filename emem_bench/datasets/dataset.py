"""A stored dataset, opened for reading. docs/formats.md describes its files."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, overload

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from emem_agent import InputError
from emem_agent.limits import GB, LARGEST_RECORD
from emem_bench.datasets import frames
from emem_bench.datasets.packing import PARTS, Kind, PackedPair, StoredEpisode, file_of
from emem_bench.env.contract import Pair, pair_of, twin_of
from emem_bench.storage.files import explain, read_inside
from emem_bench.storage.folder import read_manifest
from emem_bench.suites.recorded.episode import RecordedEpisode

LARGEST_FRAMES = 16 * GB  # Twin histories of 10,000 steps take about 3.


class Listing(BaseModel):
    """A pair's line in the manifest."""

    id: str = Field(pattern=r"^[a-z]+-\d+$")
    family: str
    variants: tuple[str, ...]
    digest: str
    files: dict[str, str]  # SHA-256 by path.
    rejections: dict[str, int] = {}
    house: str | None = None  # Its file's name, and its number there.


def digest_of(listings: Iterable[Listing]) -> str:
    return hashlib.sha256("\n".join(f"{pair.id} {pair.digest}" for pair in listings).encode()).hexdigest()


class Dataset:
    """Every file is checked against the manifest as it is read."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.manifest = manifest = read_manifest(self.folder, "dataset")
        if "pairs" not in manifest:
            raise InputError(
                f"{folder}: this dataset is unfinished. Run the same `generate` or `import` command again to finish it."
            )
        try:
            listings = TypeAdapter(list[Listing]).validate_python(manifest["pairs"])
        except ValidationError as error:
            raise InputError(f"{self.folder / 'dataset.json'}: pairs.{explain(error)}") from error
        self.settings: dict[str, Any] = manifest["settings"]
        self.suite: str = self.settings.get("suite", "standard")
        self.note = str(manifest.get("note", ""))  # What every report of a run on it must say.
        self.listings = {listing.id: listing for listing in listings}
        self.digest = digest_of(listings)
        self.intact = self.digest == manifest.get("digest")

    def packed(self, pair: str) -> PackedPair:
        return PackedPair(pair, {part: self._read(pair, file_of(part, pair)) for part in PARTS})

    def has_frames(self, pair: str) -> bool:
        return frames.file_of(pair) in self.listings[pair].files

    def frames(self, pair: str) -> bytes | None:
        """The pair's archive of history frames, if they were stored."""
        return self._read(pair, frames.file_of(pair), LARGEST_FRAMES) if self.has_frames(pair) else None

    def shows_stored(self, pair: str, backend: str, renderer: str) -> bool:
        """Frames serve only the back end and renderer that drew them, or the history would look unlike the task."""
        made = self.settings["backend"], self.settings.get("renderer")
        return made == (backend, renderer) and self.has_frames(pair)

    def frames_for(self, pair: str, backend: str, renderer: str) -> bytes | None:
        """What `open_environment` takes as `frames`."""
        return self.frames(pair) if self.shows_stored(pair, backend, renderer) else None

    def episode(self, name: str) -> StoredEpisode:
        return self._unpacked(pair_of(name), StoredEpisode).twins[twin_of(name)]

    def rejections(self) -> dict[str, int]:
        """How many attempts generation threw away, by reason."""
        return dict(sum((Counter(listing.rejections) for listing in self.listings.values()), Counter()).most_common())

    @overload
    def pairs(self) -> Iterator[Pair[StoredEpisode]]: ...
    @overload
    def pairs(self, kind: type[Kind]) -> Iterator[Pair[Kind]]: ...
    def pairs(self, kind: Any = StoredEpisode) -> Iterator[Pair[StoredEpisode]]:
        """A caller that takes one suite alone names its class as `kind`."""
        return (self._unpacked(pair, kind) for pair in self.listings)

    @overload
    def episodes(self) -> Iterator[StoredEpisode]: ...
    @overload
    def episodes(self, kind: type[Kind]) -> Iterator[Kind]: ...
    def episodes(self, kind: Any = StoredEpisode) -> Iterator[StoredEpisode]:
        return (twin for pair in self.pairs(kind) for twin in pair.twins)

    def _unpacked(self, name: str, kind: Any) -> Pair[StoredEpisode]:
        """A recorded episode's frames cannot be drawn again, so it is told where they are."""
        pair: Pair[StoredEpisode] = self.packed(name).unpack(kind)
        if isinstance(only := pair.twins[0], RecordedEpisode):
            return Pair(name, (replace(only, frames=partial(self.frames, name)),))
        return pair

    def _read(self, pair: str, name: str, largest: int = LARGEST_RECORD) -> bytes:
        content = read_inside(self.folder, name, largest)
        if hashlib.sha256(content).hexdigest() != self.listings[pair].files.get(name):
            raise InputError(f"{self.folder / name}: changed or cut since it was written (its checksum differs)")
        return content
