"""Choosing between this process, this machine's others, and Ray."""

from emem_agent import InputError
from emem_agent.extras import require
from emem_bench.jobs.contract import Executor
from emem_bench.jobs.in_process import InProcessExecutor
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
    """With `workers=0`, jobs run in this process.

    `ray` is a cluster's address, or empty for RAY_ADDRESS, or failing that for a Ray of our own.

    `gpus` is the share of a GPU that each Ray worker takes, if the cluster has any. Nothing starts before a job does.
    """
    for name, count, least in ("workers", workers, 0), ("threads", threads, 1):
        if count is not None and count < least:
            raise InputError(f"`{name}`: give {least} or more, not {count}")
    if ray is None:
        return (
            InProcessExecutor(threads)
            if workers == 0
            else LocalExecutor(workers or default_workers(), threads, patience)
        )
    if workers == 0:
        raise InputError("`workers=0` runs jobs in this process, so it cannot go with `ray`")
    require("ray", "`ray`", "ray")
    from emem_bench.jobs.cluster import RayExecutor

    return RayExecutor(ray, workers, threads, patience, gpus)
