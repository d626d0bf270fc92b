"""Reading no more of a file or a picture than its kind may hold. The table in docs/formats.md states each limit."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emem_agent.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

MB, GB = 2**20, 2**30
LARGEST_PICTURE, MOST_PIXELS = 64 * MB, 64_000_000
LARGEST_RECORD = 256 * MB
"""Of any one thing that we store: a manifest, a history, a trace, a journal's line, a row of a memory file."""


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
            if max(size, total) > largest:
                raise too_large(path, largest)
            return b"".join(parts)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except MemoryError:
        raise InputError(f"{path}: the file does not fit in this machine's memory") from None


def too_large(name: object, largest: int, what: str = "such a file") -> InputError:
    size = f"{largest // GB} GB" if largest >= GB else f"{largest // MB} MB"
    return InputError(f"{name}: {what} may be {size} at most")


def as_text(data: bytes, name: object) -> str:
    """UTF-8, or UTF-16 with its mark, and with any system's line ends."""
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{name}: this is not UTF-8 text ({error}). Save it as UTF-8.") from error
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{name}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
    return re.sub(r"\r\n?", "\n", text)


def nests_beyond(value: Any, deepest: int) -> bool:
    """
    >>> nests_beyond({"a": [1]}, 2), nests_beyond({"a": [[]]}, 2)
    (False, True)
    """
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(deepest):
        inner = (one for outer in level for one in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [one for one in inner if isinstance(one, (dict, list))]):
            return False
    return True


def open_picture(content: bytes, name: object) -> "Image.Image":
    """A PNG or JPEG whose size has been checked. Its pixels are decoded only when they are first read."""
    from PIL import Image

    try:
        picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        if len(content) <= LARGEST_PICTURE and picture.width * picture.height <= MOST_PIXELS:
            return picture
    except Image.DecompressionBombError:
        pass
    except (OSError, TypeError, SyntaxError, ValueError) as error:
        raise InputError(f"{name} is damaged: it is not a PNG or a JPEG") from error
    raise picture_too_large(name)


def picture_too_large(name: object) -> InputError:
    return InputError(
        f"{name}: a picture may have {LARGEST_PICTURE // MB} MB and {MOST_PIXELS // 10**6} million pixels at most"
    )
