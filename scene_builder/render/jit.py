"""How kernels are compiled: without fastmath, so that every instruction set gives the same pixels, and without the GIL.

numba keys its cache by a kernel's own file. After a change to something that a kernel takes from another file, such
as `cpu/lanes.py`, delete `__pycache__`.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the installation nor the user's cache folder can be written.
        return cast(Function, numba.njit(**options)(function))


def part(function: Function) -> Function:
    """A piece of a kernel, which Python never calls."""
    options = {"error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(_nrt=False, **options)(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the cache."""

    def __init__(self) -> None:
        self._once = threading.Lock()

    def on_start(self, happening: Any) -> None:
        ours = str(happening.data["dispatcher"].py_func.__module__).startswith(__package__)
        if ours and self._once.acquire(blocking=False):
            print("Compiling the renderer. Later runs load it from a cache.", file=sys.stderr, flush=True)

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
