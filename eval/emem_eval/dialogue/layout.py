"""Finding the subsets of an LMEB or BEIR folder, and the task and memory type of each."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from emem_agent import InputError
from emem_eval.dialogue.tasks import Subset

MEMORY_TYPES = ("episodic", "dialogue", "semantic", "procedural", "embodied")
FILES = ("queries.jsonl", "corpus.jsonl", "candidates.jsonl", "qrels.tsv")
_DEEPEST = 4  # TYPE/TASK/GROUP/SUBSET


def find_subsets(root: Path) -> dict[Path, tuple[str, Subset]]:
    """Each folder that holds `queries.jsonl`, with its name. One that was plainly meant to hold it is refused."""
    folders, corpora = [], []
    for folder, names in _walk(root):
        for name in names:
            if name.lower() in FILES and not (folder / name.lower()).is_file():
                cause = "this leads to no file" if name.islower() else f"name this file {name.lower()}"
                raise InputError(f"{folder / name}: {cause}")
        if (folder / "queries.jsonl").is_file():
            folders.append(folder)
        elif (folder / "qrels.tsv").is_file() or any(folder.glob("qrels/*.tsv")):
            raise InputError(f"{folder}: there are judgements, but no queries.jsonl")
        elif (folder / "corpus.jsonl").is_file():
            corpora.append(folder)
    if not folders:
        raise InputError(f"{root}: there is no queries.jsonl in this folder or below it")
    for folder in corpora:
        if not any(subset.parent == folder for subset in folders):
            raise InputError(f"{folder}: there is a corpus.jsonl, but no queries.jsonl beside it or one folder down")
    nested = any(len(folder.relative_to(root).parts) > 1 for folder in folders)
    return {folder: _describe(root, folder.relative_to(root).parts, nested) for folder in sorted(folders)}


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each real folder once. Links wait until last, so that a folder keeps its own name."""
    seen, waiting = set(root.resolve().parents), deque([root])
    while waiting:
        if (real := (folder := waiting.popleft()).resolve()) in seen:
            continue
        seen.add(real)
        try:
            names = sorted(path.name for path in folder.iterdir())
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from error
        yield folder, names
        for inner in (folder / name for name in names if (folder / name).is_dir()):
            (waiting.append if inner.is_symlink() else waiting.appendleft)(inner)


def _describe(root: Path, inner: tuple[str, ...], nested: bool) -> tuple[str, Subset]:
    """A task is the folder under a memory type's. Without one, it is `root`, or each folder in it if they nest."""
    name = "/".join(inner) or root.resolve().name
    paths = [(*Path(os.path.normpath(root.absolute())).parts, *inner), root.joinpath(*inner).resolve().parts]
    for path in paths:
        for depth in (*range(2, _DEEPEST + 1), 1):
            if depth <= len(path) and path[-depth].lower() in MEMORY_TYPES:
                return name, Subset(path[-depth].lower(), "/".join(path[-depth:][:2]), path)
    return name, Subset("unspecified", inner[0] if nested and inner else root.resolve().name, paths[0])
