"""Collecting frames as workers send them, on disk rather than in memory, into one archive a pair."""

import shutil
import zipfile
from pathlib import Path

from emem_bench.storage.files import make_parent, replacing


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, pair: str, frame: tuple[str, bytes]) -> None:
        """Not atomic: a job that is cut short sends all its frames again."""
        name, content = frame
        path = self._folder / f".{pair}" / name
        make_parent(path)
        path.write_bytes(content)

    def seal(self, pair: str) -> Path | None:
        """The pair's archive, or None if it sent no frames."""
        loose, path = self._folder / f".{pair}", self._folder / f"{pair}.zip"
        if not loose.exists():
            return None
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for frame in sorted(loose.glob("*/*")):
                archive.writestr(zipfile.ZipInfo(frame.relative_to(loose).as_posix()), frame.read_bytes())
        shutil.rmtree(loose)
        return path
