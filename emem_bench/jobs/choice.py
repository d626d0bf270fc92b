"""Choosing between this machine's processes and Ray."""

from emem_agent import InputError
from emem_agent.extras import require
from emem_bench.jobs.contract import Executor
from emem_bench.jobs.local import LocalExecutor, default_workers

RENDERING_SHARE = 0.25
"""Of a GPU, for a worker that draws on one."""


def open_executor(
    workers: int | None = None,
    *,
    ray: str | None = None,
    threads: int = 1,
    patience: float = 900.0,
    gpus: float = 0.0,
) -> Executor:
    """`ray` is a cluster's address, or empty for RAY_ADDRESS, or failing that for a Ray of our own.

    `gpus` is the share of a GPU that each Ray worker takes, if the cluster has any. Nothing starts before a job does.
    """
    for name, count in ("--workers", workers), ("--threads", threads):
        if count is not None and count < 1:
            raise InputError(f"{name}: give 1 or more, not {count}")
    if ray is None:
        return LocalExecutor(workers or default_workers(), threads, patience)
    require("ray", "--ray", "ray")
    from emem_bench.jobs.cluster import RayExecutor

    return RayExecutor(ray, workers, threads, patience, gpus)
