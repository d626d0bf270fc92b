"""Writing a pair's files into a dataset that is being made."""

from pathlib import Path

from emem_bench.datasets import frames
from emem_bench.datasets.dataset import Listing
from emem_bench.datasets.packing import PackedPair, file_of
from emem_bench.datasets.spool import Spool
from emem_bench.storage.files import checksum, write_atomically


def store(out: Path, packed: PackedPair) -> dict[str, str]:
    """Writes its parts, and the frames that were spooled for it. Gives each file's checksum."""
    names = []
    for part, content in packed.parts.items():
        names.append(file_of(part, packed.id))
        write_atomically(out / names[-1], content)
    if Spool(out / "frames").seal(packed.id):
        names.append(frames.file_of(packed.id))
    return {name: checksum(out / name) for name in names}


def is_whole(listing: Listing, out: Path) -> bool:
    return all((out / name).is_file() and checksum(out / name) == known for name, known in listing.files.items())
