"""Telling a task set's format, and reading it."""

from collections import Counter
from pathlib import Path

from emem_agent import InputError
from emem_agent.limits import GB
from emem_bench.storage.text import read_items
from emem_eval.dialogue.dialogues import Wanted, read_locomo, read_locomo_plus, read_longmemeval
from emem_eval.dialogue.folders import read_folder
from emem_eval.dialogue.layout import FILES
from emem_eval.dialogue.tasks import Problems, Subset, TaskSet

_LARGEST = 4 * GB  # LongMemEval's largest file has under 3.
# Each format, by a field that only its items have.
_FORMATS = {
    "conversation": ("locomo", read_locomo),
    "cue_dialogue": ("locomo-plus", read_locomo_plus),
    "haystack_sessions": ("longmemeval", read_longmemeval),
}


def read_tasks(path: Path, *, captions: bool = False, answers: bool = False) -> TaskSet:
    """An LMEB or BEIR folder, or a LoCoMo, LoCoMo-Plus or LongMemEval file. See `Wanted` for the options."""
    try:
        tasks = _read(path, Wanted(captions, answers))
    except MemoryError:
        raise InputError(f"{path}: the data does not fit in this machine's memory") from None
    if answers and tasks.format not in ("locomo", "longmemeval"):
        raise InputError(f"{path}: this is {tasks.format} data, which has no answers. Give LoCoMo or LongMemEval.")
    return tasks


def _read(path: Path, wanted: Wanted) -> TaskSet:
    if path.is_dir():
        lone = list(path.glob("*.json"))
        if len(lone) != 1 or next(path.rglob("*.jsonl"), None):
            return read_folder(path)
        path = lone[0]
    if path.name in FILES:
        raise InputError(f"{path}: give the folder that holds this file")
    items = list(read_items(path, _LARGEST))
    if not items:
        raise InputError(f"{path}: the file is empty")
    field = next((field for field in _FORMATS if isinstance(items[0][1], dict) and field in items[0][1]), None)
    if field is None:
        raise InputError(
            f"{path}: this is not a LoCoMo, LoCoMo-Plus or LongMemEval file: "
            f"its first item has none of the fields {', '.join(_FORMATS)}"
        )
    (name, read), problems = _FORMATS[field], Problems()
    pools = tuple(read(items, problems, wanted))
    for id, count in Counter(pool.id for pool in pools).items():
        if count > 1:
            raise InputError(f"{path}: the id {id!r} is used by {count} items")
    subsets = sorted({query.subset for pool in pools for query in pool.queries})
    return TaskSet(name, pools, {subset: Subset("dialogue", name, (name, subset)) for subset in subsets}, problems)
