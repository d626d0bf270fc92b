"""Ctrl-C and SIGTERM as a request to stop, so that calls that are already paid for can still be kept."""

import _thread
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

GRACE_SECONDS = 20.0  # Slurm and Kubernetes allow 30 between SIGTERM and SIGKILL.


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether a stop was asked for. If one was, the block ends in `KeyboardInterrupt`.

    A second signal, or the end of the grace, raises that at once.
    """
    if threading.current_thread() is not threading.main_thread():
        yield bool
        return
    asked = False
    timer = threading.Timer(GRACE_SECONDS, _thread.interrupt_main, (signal.SIGTERM,))
    timer.daemon = True

    def stop(number: int, frame: object) -> None:
        nonlocal asked
        if asked:
            raise KeyboardInterrupt
        asked = True
        timer.start()
        with suppress(OSError):  # Not `print`, which the signal may have interrupted.
            os.write(2, b"Stopping once the calls in flight are answered. Ctrl-C again stops at once.\n")

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: asked
    finally:
        timer.cancel()
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if asked:
        raise KeyboardInterrupt
