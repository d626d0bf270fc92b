"""Reading no more of a file than its kind may hold. The table in docs/formats.md states each limit."""

import os
from pathlib import Path

from emem_agent.errors import InputError

MB = 2**20


def read_within(path: Path, largest: int) -> bytes:
    """The whole file, if it has at most `largest` bytes. A larger one is refused unread, unless it is a pipe."""
    try:
        with path.open("rb") as file:
            size, parts = os.fstat(file.fileno()).st_size, []
            # `read` sets aside all that it is asked for, so it is never asked for `largest`.
            wanted, total = size or MB, 0
            while max(size, total) <= largest and (part := file.read(wanted)):
                parts.append(part)
                wanted, total = MB, total + len(part)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if max(size, total) > largest:
        raise InputError(f"{path}: such a file may be {largest // MB:,} MB at most")
    return b"".join(parts)
