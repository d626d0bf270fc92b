"""Choosing between this machine's processes and Ray."""

from emem_bench.executor.jobs import Executor
from emem_bench.executor.local import LocalExecutor, usable_cores


def open_executor(
    workers: int | None = None, *, ray: str | None = None, threads: int = 1, patience: float = 900.0, gpus: float = 0.0
) -> Executor:
    if ray is not None:
        raise NotImplementedError
    return LocalExecutor(workers or min(usable_cores(), 8), threads, patience)
