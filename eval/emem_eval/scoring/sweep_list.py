"""A sweep's `sweep.json`: the folders of its runs, in the config's order, whether or not they have started."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from emem_agent import InputError
from emem_bench.storage.folder import inspect, read_manifest, write_manifest

_KIND = "sweep"


def listed_runs(folder: Path) -> list[str]:
    """Empty for a folder that is no sweep's."""
    if not (path := folder / f"{_KIND}.json").is_file():
        return []
    runs = read_manifest(folder, _KIND).get("runs")
    if not isinstance(runs, list) or not all(isinstance(name, str) and _leads_inside(name) for name in runs):
        raise InputError(f"{path}: runs: give a list of folders within this one")
    return runs


def check_sweep_folder(out: Path) -> None:
    """Refuses a folder that holds something else. Writes nothing."""
    inspect(out, _KIND, {})


def list_runs(out: Path, names: Sequence[str]) -> list[str]:
    """Adds them to the list, and gives the others that it has. Of those, it forgets any that never started.

    The folder is not held beyond this, so that parts of one sweep can run at once. Each run holds its own.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock"):
            check_sweep_folder(out)
            old = [name for name in listed_runs(out) if name in names or (out / name / "run.json").exists()]
            others = [name for name in old if name not in names]
            write_manifest(out, _KIND, {}, runs=list(dict.fromkeys([*old, *names] if others else names)))
    except OSError as error:
        raise InputError(f"`out`: cannot write to {out}: {error.strerror}") from error
    return others


def _leads_inside(name: str) -> bool:
    return bool(name) and "\0" not in name and not Path(name).anchor and ".." not in Path(name).parts
