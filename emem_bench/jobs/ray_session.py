"""Joining a Ray cluster, or starting a Ray that stays on loopback and calls out to nobody."""

import atexit
import logging
import os
import secrets
import shutil
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from emem_agent import InputError
from emem_bench.errors import IncompleteError
from emem_bench.jobs.local import usable_cores

_OBJECT_STORE_BYTES = 512 * 2**20  # Ray's default is a third of the memory, and our messages are small.
PATIENT = {"RAY_agent_register_timeout_ms": "300000", "RAY_worker_register_timeout_seconds": "300"}
_STARTS = 3  # Ray gives a node 30 seconds to start, which a busy machine can miss.
_CONNECT_SECONDS = 20


@dataclass(frozen=True)
class RaySession:
    """`environment` is what workers need to be given back, having inherited Ray's."""

    ours: bool
    environment: Mapping[str, str]


def quiet_environment(home: Path) -> dict[str, str]:
    """Turning Ray's usage statistics off is not enough. Writes one file into `home`."""
    # Without this file, Ray asks cloud metadata addresses before it looks at the opt-out.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    cache_home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return {
        "HOME": str(home),
        "HF_HOME": os.environ.get("HF_HOME") or str(Path(cache_home, "huggingface")),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1/",  # One report can be posted even so.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Else Ray swaps 127.0.0.1 for the routable address.
    }


@cache
def open_session(address: str) -> RaySession:
    """Lasts until the process ends. A Ray that the calling program has already opened is used as it is."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        return RaySession(False, {})
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    with _own_signals():
        return _start() if address == "local" else _join(address)


def _start() -> RaySession:
    home, environment = Path(tempfile.mkdtemp(prefix="emem-ray-")), {"HOME": str(Path.home())}
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    (home / ".ray").mkdir(0o700)
    (home / ".ray/auth_token").touch(0o600)
    (home / ".ray/auth_token").write_text(secrets.token_hex(32))  # Ray would make one itself, with a line of log.
    with _environment(PATIENT | dict(os.environ) | quiet_environment(home)):
        from ray._private import ray_constants

        ray_constants.ENABLE_RAY_CLUSTER = False  # It is read on import, which may have been earlier.
        sizes = {"num_cpus": usable_cores(), "object_store_memory": _OBJECT_STORE_BYTES}
        for _ in range(_STARTS):
            try:
                _init("local", include_dashboard=False, **sizes)
            except Exception as error:  # Ray has no common exception for this.
                cause = gist(error)
            else:
                return RaySession(True, environment)
    raise IncompleteError(f"`ray`: Ray could not be started: {cause}")


def _init(address: str, **settings: Any) -> None:
    import ray
    from ray._private import auto_init_hook, worker

    # Else a thread's call just after Ray has shut down would start another, with Ray's own defaults.
    auto_init_hook.enable_auto_connect = False
    # Ray announces a lost node on standard output, which belongs to the results, and has no setting for that.
    if printer := getattr(worker, "print_worker_logs", None):
        vars(worker)["print_worker_logs"] = lambda data, file, *rest: printer(data, sys.stderr, *rest)
    ray.init(address, logging_level=logging.ERROR, **settings)


def _join(address: str) -> RaySession:
    if address != "auto":
        _knock(address)
    try:
        _init(address)
    except Exception as error:
        raise InputError(f"`ray` {address}: cannot join the cluster: {gist(error)}") from error
    return RaySession(False, {})


def _knock(address: str) -> None:
    """Ray would try a wrong address for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme not in ("", "ray") or not parts.hostname or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise InputError(f"`ray`: give the head's HOST:PORT, `auto`, or nothing, not {address!r}") from None
    except OSError as error:
        raise InputError(f"`ray` {address}: no cluster answers there ({error.strerror or error})") from error


def gist(error: BaseException) -> str:
    """The last line of one of Ray's messages, which may hold a whole traceback."""
    return (str(error).strip().splitlines() or [type(error).__name__])[-1][:400]


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            if name in before:
                os.environ[name] = before[name]
            else:
                os.environ.pop(name, None)


@contextmanager
def _own_signals() -> Iterator[None]:
    """Ray takes SIGTERM for itself, but a run has replies to keep first."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if callable(handler) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
