"""A pair as the bytes of its files, in which form it also travels between processes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from emem_agent import InputError
from emem_bench.env.contract import Pair, episode_ids
from emem_bench.storage.files import compress, expand, explain
from emem_bench.suites.standard.episode import History, Key, StandardEpisode
from scene_builder.world.home import Home


@dataclass(frozen=True)
class _Keys:
    family: str
    variants: tuple[str, ...]
    seed: int
    twins: tuple[Key, Key]


PARTS = ("homes", "histories", "keys")


@cache
def _adapter(part: str) -> TypeAdapter[Any]:
    return TypeAdapter({"homes": Home, "histories": tuple[History, History], "keys": _Keys}[part])


def file_of(part: str, pair: str) -> str:
    return f"{part}/{pair}.json.gz"


@dataclass(frozen=True)
class PackedPair:
    id: str
    parts: Mapping[str, bytes]

    @classmethod
    def of(cls, pair: Pair[StandardEpisode]) -> "PackedPair":
        a, b = pair.twins
        values = a.home, (a.history, b.history), _Keys(a.family, a.variants, a.seed, (a.key, b.key))
        content = (
            _adapter(part).dump_json(value, exclude_defaults=True) for part, value in zip(PARTS, values, strict=True)
        )
        return cls(pair.id, dict(zip(PARTS, map(compress, content), strict=True)))

    def digest(self) -> str:
        """Of the content, since compressed bytes vary with zlib."""
        return hashlib.sha256(b"\n".join(self._content(part) for part in PARTS)).hexdigest()

    def unpack(self) -> Pair[StandardEpisode]:
        home, histories, keys = map(self._parse, PARTS)
        a, b = (
            StandardEpisode(name, keys.family, keys.variants, keys.seed, home, history, key)
            for name, history, key in zip(episode_ids(self.id), histories, keys.twins, strict=True)
        )
        return Pair(self.id, (a, b))

    def _content(self, part: str) -> bytes:
        return expand(self.parts[part], file_of(part, self.id))

    def _parse(self, part: str) -> Any:
        try:
            return _adapter(part).validate_json(self._content(part))
        except ValidationError as error:
            raise InputError(f"{file_of(part, self.id)}: {explain(error)}") from error
