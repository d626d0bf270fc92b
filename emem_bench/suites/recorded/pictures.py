"""Pictures from outside, and the frames that are stored for them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from emem_agent import InputError
from emem_agent.limits import LARGEST_PICTURE, MOST_PIXELS, picture_too_large
from emem_bench.storage.files import checksum

LONGEST_SIDE = 1024
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP")
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations.


@dataclass(frozen=True)
class Picture:
    """`where` says who named it. `size` is the picture's once it is upright. A frame keeps only its first `rows`."""

    path: Path
    where: str
    digest: str
    size: tuple[int, int]
    rows: int | None = None

    @classmethod
    def at(cls, path: Path, where: str, rows: int | None = None) -> "Picture":
        with _opened(path, where) as image:
            # A PNG's EXIF may follow its pixels, and asking for it would decode them all.
            sideways = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
            return cls(path, where, checksum(path)[:16], image.size[::-1] if sideways else image.size, rows)

    @property
    def frame_size(self) -> tuple[int, int]:
        width, height = self.size[0], self.rows or self.size[1]
        scale = min(1.0, LONGEST_SIDE / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))

    def frame(self) -> tuple[str, bytes]:
        """Its suffix and content. Only the pixels are kept, and a photograph stays a JPEG, at a tenth of the size."""
        with _opened(self.path, self.where) as image:
            photograph = image.format in ("JPEG", "MPO")
            upright = (ImageOps.exif_transpose(image) if "exif" in image.info else image).convert("RGB")
        frame = upright.crop((0, 0, upright.width, self.rows or upright.height))
        frame, file = frame.resize(self.frame_size, Image.Resampling.LANCZOS), io.BytesIO()
        frame.info = {}
        if photograph:
            frame.save(file, "JPEG", quality=95, subsampling=0)
        else:
            frame.save(file, "PNG", compress_level=3)
        return ".jpg" if photograph else ".png", file.getvalue()


@contextmanager
def _opened(path: Path, where: str) -> Iterator[Image.Image]:
    try:
        if not path.is_file():
            raise InputError(f"{where}: the picture {path} is missing")
        if path.stat().st_size > LARGEST_PICTURE:
            raise picture_too_large(f"{where}: {path}")
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise picture_too_large(f"{where}: {path}")
            if image.mode.startswith(("I", "F")):  # Converting a depth map would clip it to white.
                raise InputError(f"{where}: {path} has more than 8 bits a channel")
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise picture_too_large(f"{where}: {path}") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{where}: {path} is not a whole PNG, JPEG, WebP or BMP picture ({error})") from error
