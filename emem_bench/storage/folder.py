"""An output folder belongs to one command: the same one resumes there, and any other is refused."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from emem_agent import InputError
from emem_bench.storage.files import check_pinned, pinned, read_inside, stored_json, write_atomically

FORMATS = (1, 2)
"""Format 1 is the first release's, and is frozen. Format 2 adds episodes and runs with many tasks."""


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    """The content of `dataset.json` or `run.json`, if this version can read it."""
    path = folder / f"{kind}.json"
    if not folder.exists():
        raise InputError(f"{folder}: no such {kind}")
    if not path.is_file():
        raise InputError(f"{folder}: not a {kind} folder (it has no {path.name})")
    manifest = stored_json(read_inside(folder, path.name), path)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("settings"), dict):
        raise InputError(f"{path}: not the manifest of an emem-bench {kind}")
    if type(found := manifest.get("format")) is not int or found not in FORMATS:
        raise InputError(f"{path}: format {found!r}, but this version reads 1 and 2. Upgrade emem-bench.")
    return manifest


def write_manifest(folder: Path, kind: str, settings: Mapping[str, Any], *, format: int = 1, **more: Any) -> None:
    """`format` is for a new folder. One that has been claimed keeps its own."""
    if (folder / f"{kind}.json").exists():
        format = read_manifest(folder, kind)["format"]
    manifest = {"format": format, "settings": settings, **more}
    write_atomically(folder / f"{kind}.json", json.dumps(manifest, indent=1).encode() + b"\n")


def differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> list[str]:
    """
    >>> differences({"seed": 0, "model": {"name": "a"}}, {"seed": 0, "model": {"name": "b"}})
    ["model.name was 'a' and is now 'b'"]
    """
    found = []
    for name in sorted({*old, *new}):
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(now, dict):
            found += differences(before, now, f"{prefix}{name}.")
        elif before != now:
            found.append(f"{prefix}{name} was {before!r} and is now {now!r}")
    return found


def inspect(folder: Path, kind: str, settings: Mapping[str, Any], *, format: int = 1) -> dict[str, Any] | None:
    """The manifest that `claim` would go on from, or None if the folder is free. Writes nothing."""
    if not (folder / f"{kind}.json").exists():
        try:
            taken = folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
        except OSError as error:
            raise InputError(f"`out`: cannot write to {folder}: {error.strerror}") from error
        if taken and not (folder / f"{kind}.json").exists():  # Another process may have just claimed it.
            raise InputError(f"`out`: {folder} holds other files, and is not a {kind}. Choose a new folder.")
        return None
    stored = read_manifest(folder, kind)
    if stored["format"] != format:
        raise InputError(
            f"`out`: {folder} holds a {kind} in format {stored['format']}, and this command writes format {format}. "
            "It can still be read, but not added to. Choose a new folder."
        )
    if changed := differences(stored["settings"], json.loads(json.dumps(settings))):
        raise InputError(f"`out`: {folder} holds a different {kind}: {'; '.join(changed)}. Choose a new folder.")
    return stored


@contextmanager
def claim(folder: Path, kind: str, settings: Mapping[str, Any], *, format: int = 1) -> Iterator[dict[str, Any]]:
    """Holds the folder for this process, and gives its manifest. `settings` are all that can change the results.

    `format` is the one that the caller writes. A folder in another is refused, so that none holds a mixture.
    If the work fails before it has stored anything, the folder is left free for a corrected command.
    If the folder is moved or deleted, the work stops at its next write.
    """
    inspect(folder, kind, settings, format=format)
    manifest = folder / f"{kind}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(f"`out`: another process is writing to {folder}") from None
    except OSError as error:
        raise InputError(f"`out`: cannot write to {folder}: {error.strerror}") from error
    try:
        if (stored := inspect(folder, kind, settings, format=format)) is None:
            write_manifest(folder, kind, settings, format=format)
        with pinned(folder / ".lock"):
            try:
                yield stored or read_manifest(folder, kind)
            except BaseException:
                check_pinned(manifest)  # If it was moved, that is the cause, and what is here now is not ours.
                with suppress(OSError):
                    if not stored and all(path == manifest or path.name.startswith(".") for path in folder.iterdir()):
                        manifest.unlink()
                raise
    finally:
        lock.release()
