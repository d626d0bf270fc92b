"""The full file of a ProcTHOR house, which Unity builds from. A home keeps only its digest, in its name."""

import gzip
import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, cast
from zlib import compress, decompress

import yaml

from scene_builder.errors import SceneInputError
from scene_builder.homes.procthor import House, procthor_10k, read_houses
from scene_builder.homes.procthor_files import procthor_10k_rows
from scene_builder.world.home import Split

ADDED = "added"
_NAME = re.compile(r"house-[0-9a-f]{12}")
_BETWEEN = re.compile(r"[\s\ufeff\[\],]*")


def house_file(name: str, origins: Sequence[str]) -> dict[str, Any]:
    """The house that the home called `name` was made of. Once found it is cached, for evaluation on this machine."""
    kept = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "emem-bench", "houses", f"{name}.json")
    if _NAME.fullmatch(name):
        with suppress(SceneInputError, KeyError):  # Missing or damaged.
            return dict(json.loads(decompress(dict(_houses_at(kept))[name])))
        for origin in origins:
            if packed := _index(origin).get(name):
                _keep(kept, decompress(packed))
                return dict(json.loads(decompress(packed)))
    raise SceneInputError(
        f"Unity needs the file of {name}, which a dataset does not hold. Set EMEM_UNITY_HOUSES to the file or folder "
        "that the dataset was generated from, or to procthor-10k/test, procthor-10k/val or procthor-10k/train."
    )


@cache
def assets() -> dict[str, str]:
    return dict(yaml.safe_load(files(__package__).joinpath("assets.yaml").read_text("utf-8")))


def stocked(house: dict[str, Any]) -> dict[str, Any]:
    """The house with one more object of every kind, since most have too few. They wait out of the way, under it."""
    added = [
        {
            "id": f"{ADDED}|{kind}",
            "assetId": asset,
            "position": {"x": n % 8, "y": -2, "z": n // 8},
            "rotation": {"x": 0, "y": 0, "z": 0},
            "kinematic": True,
        }
        for n, (kind, asset) in enumerate(assets().items())
    ]
    return house | {"objects": [*map(_lit_anywhere, house["objects"]), *added]}


def _lit_anywhere(thing: dict[str, Any]) -> dict[str, Any]:
    """A room's lamp skips the other rooms' layers, so an item that kept its own would be dark wherever it was taken.

    A file does not say what can be picked up, but ProcTHOR makes none of that kinematic.
    """
    lit = {key: value for key, value in thing.items() if key != "layer" or thing.get("kinematic")}
    return lit | {"children": list(map(_lit_anywhere, lit["children"]))} if lit.get("children") else lit


@cache
def _index(origin: str) -> dict[str, bytes]:
    source, _, split = origin.lower().partition("/")
    if source == "procthor-10k" and split in ("train", "val", "test"):
        houses, rows = procthor_10k(cast(Split, split)), procthor_10k_rows(split)
        return {house.home_name: row for house, row in zip(houses, rows, strict=True)}
    return {} if origin.lower() == "ithor" else dict(_houses_at(Path(origin)))


def _houses_at(path: Path) -> Iterator[tuple[str, bytes]]:
    by_file: dict[str, list[House]] = {}
    for house in read_houses(path):
        by_file.setdefault(house.name.rpartition(":")[0], []).append(house)
    for file, houses in by_file.items():
        yield from map(_entry, houses, _texts(path / file if path.is_dir() else path))


def _texts(path: Path) -> Iterator[str]:
    """Each house in a file that `read_houses` has accepted."""
    content = path.read_bytes()
    content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    text, end = content.decode(json.detect_encoding(content)), 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        end = json.JSONDecoder().raw_decode(text, gap.end())[1]
        yield text[gap.end() : end]


def _entry(house: House, text: str) -> tuple[str, bytes]:
    return house.home_name, compress(text.encode(), 1)


def _keep(path: Path, content: bytes) -> None:
    with suppress(OSError):  # Without a cache, EMEM_UNITY_HOUSES serves.
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(content)
        Path(file.name).replace(path)
